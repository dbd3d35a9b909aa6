package history

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/files/historyfile"
	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
	"github.com/knolomcp/knolo-mcp/internal/pack/recipe"
)

// plan changes nothing but the history in memory.
func (w *withdrawal) plan(ctx context.Context) error {
	if err := w.open(); err != nil {
		return err
	}
	if err := w.findTarget(ctx); err != nil {
		return err
	}
	if err := w.findSimilar(ctx); err != nil {
		return err
	}
	w.result.Paths = w.target.paths()
	w.result.EarlierNames = append([]string{}, slices.Sorted(maps.Keys(w.target.earlierNames))...)
	if err := w.planPin(); err != nil {
		return err
	}
	return w.planErasure(ctx)
}

func (w *withdrawal) open() (err error) {
	f := w.folder
	if w.ID, err = f.chooseMount(w.ID); err != nil {
		return err
	}
	w.result = Withdrawn{
		ID: w.ID, DryRun: w.DryRun, History: w.ID + historyfile.Suffix,
		Removed: []string{}, Notes: []string{}, Left: []Kept{}, Unchecked: []Kept{},
	}
	if err := w.openRecipe(); err != nil {
		return err
	}
	var mounted bool
	if w.mount, mounted = f.config.Mount(w.ID); mounted {
		if w.pinned, err = openPinned(w.mount); err != nil {
			w.leave(filepath.Base(w.mount.Path), fmt.Sprintf("it is pinned, but does not load (%v); pack the folder again, which leaves the document out, and run this again", err))
		}
	}
	if w.history, err = f.openHistory(w.ID); err != nil {
		w.history, w.historyErr = new(historyfile.History), err
	}
	if w.pinned != nil {
		reinstate(w.history, w.pinned)
	}
	w.own = w.ownImages()
	return nil
}

// openRecipe turns to the file beside a recipe that cannot be read. An entry
// there outlasts any way of mending the recipe, a checkout of it included.
func (w *withdrawal) openRecipe() (err error) {
	w.result.Recipe = w.ID + recipe.Suffix
	if w.recipe, err = recipe.Read(w.folder.dir, w.ID); err == nil {
		return nil
	}
	w.result.Recipe = w.ID + recipe.AsideSuffix
	w.result.Notes = append(w.result.Notes, fmt.Sprintf("no pack runs until this is mended: %v", err))
	w.recipe, err = recipe.ReadFile(w.folder.path(w.result.Recipe))
	return err
}

// chooseMount also takes a mount that has left the config, but not the folder.
func (f *folder) chooseMount(id string) (string, error) {
	ids := f.config.IDs()
	hasFiles := slices.ContainsFunc(f.files, func(file fs.FileInfo) bool { return mountOf(file.Name()) == id })
	switch {
	case id == "" && len(ids) == 1:
		return ids[0], configedit.CheckID(ids[0])
	case id != "" && (hasFiles || slices.Contains(ids, id)):
		return id, configedit.CheckID(id)
	case len(ids) == 0:
		return "", f.errNoMounts()
	case id == "":
		return "", fmt.Errorf("choose a mount with --id: %s", strings.Join(ids, ", "))
	}
	return "", fmt.Errorf("there is no mount %q; %s has %s", id, f.dir, strings.Join(ids, ", "))
}

func (w *withdrawal) planPin() (err error) {
	if w.pinned == nil || !holdsAny(w.pinned, w.isTarget) {
		return nil
	}
	if graph := w.mount.KAR; graph != nil {
		w.folder.config.DropGraph(w.ID)
		w.leave(w.folder.nameOf(graph.GraphPath), "it is the graph of the image that had the document, and may quote it, so the mount goes without it; "+
			"delete it, build a new one, and add that with knolo-mcp pin --graph")
	}
	if w.nextData, err = buildWithout(w.pinned, w.target.objects); err != nil {
		return err
	}
	img, err := image.Open(w.nextData, image.MaxBytes)
	if err != nil {
		return fmt.Errorf("the new image does not verify, which is a fault in knolo-pack: %w", err)
	}
	sum := image.Digest(sha256.Sum256(w.nextData))
	w.result.Pinned = imageName(w.ID, sum)
	w.next = &configedit.Mount{
		ID: w.ID, Path: w.folder.path(w.result.Pinned), PolicyPath: w.mount.PolicyPath,
		SHA256: sum, StateRoot: img.StateRoot(), PolicyRoot: img.PolicyRoot(),
	}
	// A policy that cannot be read is for the server to refuse, under its present name.
	w.policy, err = textfile.Read(w.mount.PolicyPath, textfile.MaxSettingsBytes)
	if err == nil && w.mount.PolicyPath == configedit.PolicyPathFor(w.mount.Path) {
		w.next.PolicyPath = configedit.PolicyPathFor(w.next.Path)
	}
	w.folder.config.Pin(*w.next)
	w.folder.config.FitImage(img.Size())
	_, err = w.folder.config.Bytes() // before anything is erased
	return err
}

func (w *withdrawal) isTarget(id image.Digest) bool { return w.target.objects[id] }

// mustGo is also true of what an earlier run has erased, and files may still hold.
func (w *withdrawal) mustGo(id image.Digest) bool { return w.isTarget(id) || w.history.Erased(id) }

// planErasure folds each image that has the document into the history, and
// erases it there. It need not be one that can be rebuilt: none of them can, now.
func (w *withdrawal) planErasure(ctx context.Context) error {
	moving, affected := "", idSet{}
	if w.next != nil {
		moving = w.ID
	}
	pins := w.folder.pins(moving)
	err := w.eachOwn(ctx, "Erasing", func(own ownImage, img *image.Image, sum image.Digest) {
		if own.record != nil {
			if holdsAny(img, w.isTarget) {
				affected[sum] = true
			}
			return
		}
		if !holdsAny(img, w.mustGo) {
			return
		}
		affected[sum] = true
		w.history.Add(sum, img, own.file.ModTime(), w.folder.policyBeside(own.name))
		if reason := w.whyLeft(own, sum, pins); reason != "" {
			w.leave(own.name, reason)
		} else {
			w.holders = append(w.holders, holder{own.file, sum})
			w.result.Removed = append(w.result.Removed, own.name)
		}
	})
	for id := range w.target.objects {
		w.history.Erase(id)
	}
	if w.result.ErasedFrom = len(affected); w.historyErr != nil {
		w.giveUpOnHistory(w.historyErr)
	}
	return err
}

func (w *withdrawal) whyLeft(own ownImage, sum image.Digest, pins pins) string {
	if own.outside {
		return "it lies outside the folder; delete it once nothing pins it"
	}
	if pinned := pins.onImage(own.name, sum); pinned != "" {
		return pinned + "; move that pin, and run this again"
	}
	if !own.file.Mode().IsRegular() {
		target, _ := filepath.EvalSymlinks(own.path)
		return "it is a link to " + target + "; delete both"
	}
	return ""
}

func (w *withdrawal) leave(file, reason string) {
	if !slices.ContainsFunc(w.result.Left, func(k Kept) bool { return k.File == file }) {
		w.result.Left = append(w.result.Left, Kept{file, reason})
	}
}

// giveUpOnHistory keeps the holders, since removing them would lose the proof of every call on them.
func (w *withdrawal) giveUpOnHistory(cause error) {
	w.leave(w.result.History, cause.Error())
	for _, h := range w.holders {
		w.leave(h.file.Name(), "the history cannot take the rest of it; mend that, and run this again")
	}
	w.holders, w.result.Removed, w.result.ErasedFrom = nil, []string{}, 0
}
