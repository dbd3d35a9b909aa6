package history

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/files/historyfile"
	"github.com/knolomcp/knolo-mcp/internal/files/replace"
	"github.com/knolomcp/knolo-mcp/internal/pack/recipe"
)

// publish writes the recipe first, so that no pack brings the document back
// after a kill. The pin moves last, when editFolder stores the config.
func (w *withdrawal) publish(ctx context.Context) error {
	replace.Sweep(w.folder.dir) // a killed pack may have left most of an image
	if err := w.writeRecipe(ctx); err != nil {
		return err
	}
	if w.next != nil {
		if err := w.writeImage(ctx); err != nil {
			return err
		}
	}
	if w.result.ErasedFrom > 0 {
		w.Progress("Writing %s", w.result.History)
		if err := w.writeHistory(ctx); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			w.giveUpOnHistory(err)
		}
	}
	if w.next == nil {
		return errConfigUnchanged
	}
	return nil
}

func (w *withdrawal) writeRecipe(ctx context.Context) error {
	next := w.recipe
	for _, named := range slices.SortedFunc(maps.Keys(w.target.named), func(a, b recipe.Withdrawal) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.SHA256, b.SHA256))
	}) {
		// The digest would also keep out a copy that is served, and that nobody withdrew.
		if _, err := image.ParseDigest("sha256-" + named.SHA256); err != nil || w.servedFile[named.SHA256] {
			named.SHA256 = ""
		}
		next.Withdraw(named.Path, named.SHA256)
	}
	if dir := w.target.folder(); dir != "" {
		next.Withdraw(dir, "")
	}
	if next.Equal(w.recipe) {
		return nil
	}
	return write(ctx, w.folder.path(w.result.Recipe), replace.Shared, next.Bytes())
}

func (w *withdrawal) writeImage(ctx context.Context) error {
	old, err := os.Stat(w.mount.Path)
	if err != nil {
		return err
	}
	mode := old.Mode().Perm() | replace.Private
	if w.next.PolicyPath != w.mount.PolicyPath {
		if err := write(ctx, w.next.PolicyPath, mode, w.policy); err != nil {
			return err
		}
	}
	return write(ctx, w.next.Path, mode, w.nextData)
}

func (w *withdrawal) writeHistory(ctx context.Context) error {
	var files []fs.FileInfo
	for _, own := range w.own {
		if own.file != nil {
			files = append(files, own.file)
		}
	}
	return w.folder.saveHistory(ctx, w.ID, w.history, files, func(readBack *historyfile.History) error {
		for _, r := range readBack.Records {
			img, err := readBack.Image(r)
			if err != nil {
				return err
			}
			if holdsAny(img, w.isTarget) {
				return errors.New("the new history still has the document, which is a fault in knolo-pack")
			}
		}
		return nil
	})
}

// removeHolders looks at the pins anew, since the lock was let go meanwhile.
func (w *withdrawal) removeHolders(ctx context.Context, f *folder) error {
	pins := f.pins("")
	w.result.Removed = w.result.Removed[:0]
	for _, h := range w.holders {
		name := h.file.Name()
		if pinned := pins.onImage(name, h.sha256); pinned != "" {
			w.leave(name, pinned+"; move that pin, and run this again")
			continue
		}
		switch err := f.removeImage(ctx, name, w.history.Find(h.sha256), pins); {
		case err == nil:
			w.result.Removed = append(w.result.Removed, name)
		case ctx.Err() != nil:
			return err
		default:
			w.leave(name, err.Error())
		}
	}
	return nil
}
