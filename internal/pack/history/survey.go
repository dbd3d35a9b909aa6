package history

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/files/historyfile"
	"github.com/knolomcp/knolo-mcp/internal/files/imagefile"
	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
	"github.com/knolomcp/knolo-mcp/internal/pack/recipe"
)

// This file finds what a withdrawal is about. It holds one image at a time.

const imageMagic = "KNLOV5\x00\x00"

// An ownImage is one of the mount's images: a file, or else a record of its history.
type ownImage struct {
	name, path string
	file       fs.FileInfo
	// outside is set, and name is the whole path, for a pinned image in another folder.
	outside bool
	record  *historyfile.Record
}

// ownImages are those in the history, and the files that are named for the
// mount, are pinned by it, or are copies of what its history has.
func (w *withdrawal) ownImages() (own []ownImage) {
	f := w.folder
	for _, r := range w.history.Records {
		own = append(own, ownImage{name: w.result.History, record: r})
	}
	pinnedIsHere := false
	for _, file := range f.files {
		name := file.Name()
		isPinned := w.pinned != nil && f.is(name, w.mount.Path)
		isNamed := mountOf(name) == w.ID && name != w.result.History
		if isPinned || isNamed || mountOf(name) == "" && w.isInHistory(f.path(name)) {
			own = append(own, ownImage{name: name, path: f.path(name), file: file})
		}
		pinnedIsHere = pinnedIsHere || isPinned
	}
	if file, err := os.Stat(w.mount.Path); err == nil && !pinnedIsHere {
		own = append(own, ownImage{name: w.mount.Path, path: w.mount.Path, file: file, outside: true})
	}
	return own
}

func (w *withdrawal) isInHistory(path string) bool {
	if magicOf(path) != imageMagic {
		return false
	}
	sum, _, err := imagefile.Hash(path, image.MaxBytes)
	return err == nil && w.history.Find(sum) != nil
}

// magicOf returns how a file starts, or "" if it cannot be read.
func magicOf(path string) string {
	file, _, err := textfile.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close() //nolint:errcheck // only read
	magic := make([]byte, len(imageMagic))
	n, _ := io.ReadFull(file, magic)
	return string(magic[:n])
}

// eachOwn visits the mount's images. One that cannot be read may hold anything, and is left.
func (w *withdrawal) eachOwn(ctx context.Context, step string, visit func(ownImage, *image.Image, image.Digest)) error {
	for i, own := range w.own {
		if err := ctx.Err(); err != nil {
			return err
		}
		w.Progress("%s: image %d of %d", step, i+1, len(w.own))
		if own.record != nil {
			if img, err := w.history.Image(own.record); err != nil {
				w.historyErr = err
			} else {
				visit(own, img, own.record.SHA256)
			}
		} else if img, sum, err := openFile(own.path); err != nil {
			w.leave(own.name, fmt.Sprintf("it may have the document, but cannot be read as an image; mend or delete it (%v)", err))
		} else {
			visit(own, img, sum)
		}
	}
	return nil
}

// findTarget takes the path as the images have it, or else as a shell does.
func (w *withdrawal) findTarget(ctx context.Context) error {
	paths := []string{w.Path}
	if inFolder := w.pathInFolder(); inFolder != "" {
		paths = append(paths, inFolder)
	}
	for _, path := range paths {
		w.target = newTarget(path)
		err := w.eachOwn(ctx, "Looking for "+path, func(_ ownImage, img *image.Image, _ image.Digest) { w.target.collect(img) })
		alreadyWithdrawn := slices.ContainsFunc(w.recipe.Withdrawn, func(was recipe.Withdrawal) bool { return w.target.matches(was.Path) })
		if err != nil || len(w.target.objects) > 0 || alreadyWithdrawn {
			w.target.passages = newPassages(w.target.texts)
			return err
		}
	}
	switch nearest := w.target.nearestPath(); {
	case w.historyErr != nil:
		return fmt.Errorf("no image file has %q, and the history cannot be searched: %w", w.Path, w.historyErr)
	case len(w.result.Left) > 0:
		return fmt.Errorf("no image that can be read has %q; %s: %s", w.Path, w.result.Left[0].File, w.result.Left[0].Reason)
	case nearest != "":
		return fmt.Errorf("no image of the mount %q has %q; did you mean %q?", w.ID, w.Path, nearest)
	}
	return fmt.Errorf("no image of the mount %q has %q; give the path from the packed folder, as knolo-mcp list shows it", w.ID, w.Path)
}

// pathInFolder returns the typed path from the mount's folder, if it leads into that.
func (w *withdrawal) pathInFolder() string {
	path, err := filepath.Abs(w.Path)
	if err != nil {
		return ""
	}
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if w.recipe.Packs(w.folder.dir, dir) {
			return filepath.ToSlash(path[len(dir)+1:])
		}
	}
	return ""
}

// findSimilar adds the document's earlier names to the target, and notes all
// else in the folder that has some of its text.
func (w *withdrawal) findSimilar(ctx context.Context) error {
	w.result.Similar, w.servedFile = []Similar{}, map[string]bool{}
	served, servedPaths := idSet{}, map[string]bool{}
	if w.pinned != nil {
		for path, v := range versionsIn(w.pinned) {
			served[v.key()], servedPaths[path] = true, true
			if !w.target.matches(path) {
				w.servedFile[v.identity().file] = true
			}
		}
	}
	var alike []likeness
	seen := idSet{}
	err := w.eachOwn(ctx, "Comparing", func(_ ownImage, img *image.Image, _ image.Digest) {
		alike = append(alike, w.target.likenessesIn(img, seen)...)
	})
	if err != nil {
		return err
	}
	alike = slices.DeleteFunc(alike, func(l likeness) bool { return w.target.matches(l.path) })
	pinIsBroken := w.pinned == nil && w.mount.ID != ""
	for _, l := range w.target.addEarlierNames(alike, func(path string) bool { return pinIsBroken || servedPaths[path] }) {
		w.result.Similar = append(w.result.Similar, l.similar(w.ID, "", served[l.key]))
	}
	if err = w.searchOthers(ctx); err == nil {
		err = w.searchCopies(ctx)
	}
	w.result.Similar = mergeSimilar(w.result.Similar)
	return err
}

// searchOthers looks in the other mounts' images, and in any other that lies in the folder.
func (w *withdrawal) searchOthers(ctx context.Context) error {
	f := w.folder
	seen := map[string]idSet{} // by mount or file
	search := func(path, id string, served bool) error {
		file := ""
		if id == "" {
			file = filepath.Base(path)
		}
		if seen[id+"/"+file] == nil {
			seen[id+"/"+file] = idSet{}
		}
		w.Progress("Comparing with %s", filepath.Base(path))
		err := eachImageIn(path, func(img *image.Image) {
			if file != "" && holdsAny(img, w.mustGo) {
				w.leave(file, strayCopy)
				return
			}
			for _, l := range w.target.likenessesIn(img, seen[id+"/"+file]) {
				w.result.Similar = append(w.result.Similar, l.similar(id, file, served))
			}
		})
		if err != nil {
			w.result.Unchecked = append(w.result.Unchecked, Kept{filepath.Base(path), err.Error()})
		}
		return ctx.Err()
	}
	var pinnedPaths []string
	for _, id := range f.config.IDs() {
		if m, _ := f.config.Mount(id); id != w.ID {
			if err := search(m.Path, id, true); err != nil {
				return err
			}
			pinnedPaths = append(pinnedPaths, m.Path)
		}
	}
	for _, file := range f.files {
		name := file.Name()
		isOwn := mountOf(name) == w.ID || slices.ContainsFunc(w.own, func(own ownImage) bool { return own.name == name })
		isTemporary := strings.HasPrefix(name, ".knolo") // and about to be swept
		if isOwn || isTemporary || slices.Contains(pinnedPaths, f.path(name)) {
			continue
		}
		if magic := magicOf(f.path(name)); magic == imageMagic || magic == historyfile.Magic || mountOf(name) != "" {
			if err := search(f.path(name), mountOf(name), false); err != nil {
				return err
			}
		}
	}
	return nil
}

// eachImageIn visits the image in a file, or each one if it is a history.
func eachImageIn(path string, visit func(*image.Image)) error {
	if magicOf(path) != historyfile.Magic {
		img, _, err := openFile(path)
		if err == nil {
			visit(img)
		}
		return err
	}
	h, err := historyfile.Open(path)
	if err != nil {
		return err
	}
	for _, r := range h.Records {
		img, err := h.Image(r)
		if err != nil {
			return err
		}
		visit(img)
	}
	return nil
}
