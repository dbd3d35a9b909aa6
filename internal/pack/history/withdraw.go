package history

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/files/historyfile"
	"github.com/knolomcp/knolo-mcp/internal/files/replace"
	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/pack/recipe"
)

// A Request names a document to withdraw, or a folder of them.
type Request struct {
	Dir string // absolute
	// ID may be empty if Dir has only one mount.
	ID       string
	Path     string
	DryRun   bool
	Progress Progress
}

// Withdrawn says what [Withdraw] did or, in a dry run, would do.
type Withdrawn struct {
	ID     string `json:"id"`
	DryRun bool   `json:"dryRun"`
	// Paths is empty if an earlier run has erased every version.
	Paths        []string `json:"paths"`
	EarlierNames []string `json:"earlierNames"`
	Recipe       string   `json:"recipe"`
	// Pinned is the new image. It is empty if the present one lacked the document.
	Pinned  string `json:"pinned,omitempty"`
	History string `json:"history"`
	// Removed are the files of which the history now has all but the document.
	Removed []string `json:"removed"`
	// ErasedFrom counts the images that lost objects, in those files or in the history.
	ErasedFrom int `json:"erasedFrom"`
	// Notes tell of what needs mending afterwards.
	Notes []string `json:"notes"`

	// Left are files of the mount that still hold the document, or may.
	Left    []Kept    `json:"left"`
	Similar []Similar `json:"similar"`
	// Unchecked are other mounts' files that could not be searched for its text.
	Unchecked []Kept `json:"unchecked"`
	Trail     Traces `json:"trail"`
	// Repository is the git work tree that holds the folder, if there is one.
	Repository string `json:"repository,omitempty"`
}

// Withdraw keeps a document out of later packs, pins the present image without
// it, and erases it from the mount's old images and history. Whatever keeps an
// old file from being erased, the pin moves, and that file is in Left.
func Withdraw(ctx context.Context, request Request) (*Withdrawn, error) {
	if strings.Trim(document.CleanPath(request.Path), "/") == "" {
		return nil, fmt.Errorf("%q is the whole mount; name a document or a folder in it", request.Path)
	}
	w := &withdrawal{Request: request}
	err := editFolder(ctx, request.Dir, func(f *folder) error {
		w.folder = f
		if err := w.plan(ctx); err != nil || w.DryRun {
			return cmp.Or(err, errConfigUnchanged)
		}
		return w.publish(ctx)
	})
	// The config is on the disk now, so no server needs the files that go.
	if err == nil && !w.DryRun {
		err = lockFolder(ctx, request.Dir, func(f *folder) error { return w.removeHolders(ctx, f) })
	}
	if err != nil {
		return nil, err
	}
	w.Progress("Reading the audit trail")
	w.result.Trail = w.target.traces(ctx, w.folder.config.Expand(w.folder.config.AuditDir()), w.ID)
	w.result.Repository = repositoryOf(request.Dir)
	return &w.result, nil
}

type withdrawal struct {
	Request
	folder *folder
	mount  configedit.Present
	pinned *image.Image // nil if it does not load, or only old images remain of the mount
	recipe recipe.Recipe
	// history is empty, and must not be stored, if historyErr is set.
	history    *historyfile.History
	historyErr error
	own        []ownImage
	target     *target
	servedFile map[string]bool // the digests of other documents' files

	next     *configedit.Mount // nil if the pin stays
	nextData []byte
	policy   []byte
	holders  []holder
	result   Withdrawn
}

// A holder is a file that goes, once the history has the rest of its image.
type holder struct {
	file   fs.FileInfo
	sha256 image.Digest
}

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

func repositoryOf(dir string) string {
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if filepath.Dir(dir) == dir {
			return ""
		}
		dir = filepath.Dir(dir)
	}
}
