package history

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/pack/mcpb"
)

const strayCopy = "it has the document, and is not named as an image of any mount; delete it"

// searchCopies names the extensions in the folder, and the images and histories
// in its subfolders, that have the document. It goes by their names, since the
// folder may also hold every document.
func (w *withdrawal) searchCopies(ctx context.Context) error {
	return fs.WalkDir(os.DirFS(w.folder.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		name = filepath.FromSlash(name)
		leaveIfHeld := func(advice string) func(*image.Image) {
			return func(img *image.Image) {
				if holdsAny(img, w.mustGo) {
					w.leave(name, advice)
				}
			}
		}
		switch suffix := strings.ToLower(filepath.Ext(name)); {
		case err != nil || entry.IsDir():
		case suffix == mcpb.Suffix:
			err = mcpb.EachImage(w.folder.path(name), w.ID, leaveIfHeld("this extension has the document; make it again, and have colleagues install the new one"))
		case filepath.Dir(name) == ".": // the folder's own files are searched by their content
		case mountOf(entry.Name()) == w.ID:
			err = eachImageIn(w.folder.path(name), leaveIfHeld("it has the document, and lies in a subfolder; withdraw it with that folder as --out"))
		case suffix == ".knolo" && mountOf(entry.Name()) == "":
			err = eachImageIn(w.folder.path(name), leaveIfHeld(strayCopy))
		}
		if err != nil {
			w.result.Unchecked = append(w.result.Unchecked, Kept{name, err.Error()})
		}
		return ctx.Err()
	})
}
