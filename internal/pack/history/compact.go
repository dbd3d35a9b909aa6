package history

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/files/historyfile"
	"github.com/knolomcp/knolo-mcp/internal/files/replace"
)

// Compacted says what [Compact] did for one mount.
type Compacted struct {
	ID      string   `json:"id"`
	History string   `json:"history"`
	Folded  []string `json:"folded"`
	// Kept are the old images that stay, besides the one before the pinned one.
	Kept         []Kept `json:"kept"`
	FoldedBytes  int64  `json:"foldedBytes"`
	HistoryBytes int64  `json:"historyBytes"`
}

// Compact folds the old images of each mount in dir into that mount's history.
// It goes on past a mount that fails, and returns what it did for the others.
func Compact(ctx context.Context, dir string, progress Progress) (done []Compacted, err error) {
	err = lockFolder(ctx, dir, func(f *folder) error {
		if len(f.config.IDs()) == 0 {
			return f.errNoMounts()
		}
		replace.Sweep(dir)
		var failures []error
		for _, id := range f.config.IDs() {
			mount, _ := f.config.Mount(id)
			c := &compaction{folder: f, mount: mount, pins: f.pins(""), progress: progress}
			if err := c.run(ctx); err != nil {
				failures = append(failures, fmt.Errorf("mount %q: %w", id, err))
			} else {
				done = append(done, c.result)
			}
		}
		return errors.Join(failures...)
	})
	return done, err
}

// oldImagesOf leaves out the pinned image, and the newest of the others.
func (f *folder) oldImagesOf(m configedit.Present) []fs.FileInfo {
	others := slices.DeleteFunc(f.imagesOf(m.ID), func(file fs.FileInfo) bool { return f.is(file.Name(), m.Path) })
	return others[:max(len(others)-1, 0)]
}

type compaction struct {
	folder   *folder
	mount    configedit.Present
	pins     pins
	progress Progress
	history  *historyfile.History
	result   Compacted
}

func (c *compaction) run(ctx context.Context) (err error) {
	id := c.mount.ID
	c.result = Compacted{ID: id, History: id + historyfile.Suffix, Folded: []string{}, Kept: []Kept{}}
	if old := c.folder.oldImagesOf(c.mount); len(old) > 0 {
		if c.history, err = c.folder.openHistory(id); err != nil {
			return fmt.Errorf("no image was removed: %w", err)
		}
		if pinned, err := openPinned(c.mount); err == nil { // a lost pin need not stop the rest
			reinstate(c.history, pinned)
		}
		if err := c.fold(ctx, old); err != nil {
			return err
		}
	}
	if info, err := os.Stat(c.folder.path(c.result.History)); err == nil {
		c.result.HistoryBytes = info.Size()
	}
	return nil
}

// reinstate takes back a withdrawn document that has been published again.
// Otherwise no image that has it could ever be folded.
func reinstate(h *historyfile.History, pinned *image.Image) {
	for o := range objectsOf(pinned) {
		h.Reinstate(o)
	}
}

func (c *compaction) fold(ctx context.Context, old []fs.FileInfo) error {
	var folded []fs.FileInfo
	var sums []image.Digest
	for i, file := range old {
		if err := ctx.Err(); err != nil {
			return err
		}
		c.progress("Reading %d of %d: %s", i+1, len(old), file.Name())
		if sum, err := c.add(file); err != nil {
			c.result.Kept = append(c.result.Kept, Kept{file.Name(), err.Error()})
		} else {
			folded, sums = append(folded, file), append(sums, sum)
		}
	}
	if len(folded) == 0 {
		return nil
	}
	c.progress("Writing %s", c.result.History)
	err := c.folder.saveHistory(ctx, c.mount.ID, c.history, folded, func(readBack *historyfile.History) error {
		for i, sum := range sums {
			c.progress("Rebuilding %d of %d: %s", i+1, len(sums), folded[i].Name())
			if _, err := rebuildFrom(readBack, readBack.Find(sum)); err != nil {
				return fmt.Errorf("%s: %w", folded[i].Name(), err)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i, file := range folded {
		if err := c.folder.removeImage(ctx, file.Name(), c.history.Find(sums[i]), c.pins); err != nil {
			return err
		}
		c.result.Folded = append(c.result.Folded, file.Name())
		c.result.FoldedBytes += file.Size()
	}
	return nil
}

// add puts a file's image in the history, or says why the file must stay.
func (c *compaction) add(file fs.FileInfo) (image.Digest, error) {
	name := file.Name()
	img, sum, err := openFile(c.folder.path(name))
	if err != nil {
		return sum, fmt.Errorf("it cannot be read as an image: %w", err)
	}
	switch pinned := c.pins.onImage(name, sum); {
	case pinned != "":
		return sum, errors.New(pinned)
	case !file.Mode().IsRegular():
		return sum, errors.New("it is a link")
	case holdsAny(img, c.history.Erased):
		return sum, errors.New("it holds a withdrawn document; run knolo-pack withdraw again to erase that")
	}
	if _, err := rebuild(img, sum); err != nil {
		return sum, err
	}
	if name != imageName(c.mount.ID, sum) {
		return sum, fmt.Errorf("its name is not of its digest, which starts with %.12s", sum.Hex())
	}
	c.history.Add(sum, img, file.ModTime(), c.folder.policyBeside(name))
	return sum, nil
}

// hintRatio is how many times the old images must outweigh the pinned ones.
const hintRatio = 4

// CompactHint returns advice to compact dir, or "" while that would gain little.
// It reads no image.
func CompactHint(dir string) string {
	config, err := configedit.Read(filepath.Join(dir, configedit.FileName))
	if err != nil {
		return ""
	}
	f, err := listFolder(dir, config)
	if err != nil {
		return ""
	}
	var oldBytes, pinnedBytes int64
	for _, id := range config.IDs() {
		mount, _ := config.Mount(id)
		if info, err := os.Stat(mount.Path); err == nil {
			pinnedBytes += info.Size()
		}
		for _, file := range f.oldImagesOf(mount) {
			oldBytes += file.Size()
		}
	}
	if pinnedBytes == 0 || oldBytes < hintRatio*pinnedBytes {
		return ""
	}
	return fmt.Sprintf("old images take %d times the space of what is pinned; knolo-pack compact, with the same --out, folds them into a small history", oldBytes/pinnedBytes)
}
