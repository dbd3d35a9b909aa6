package pack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/files/imagefile"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/pack/folder"
	"github.com/knolomcp/knolo-mcp/internal/pack/recipe"
)

// A Result is the outcome of a pack or a check of one mount.
type Result struct {
	*Packed
	Target Target
	// UpToDate says that the run found nothing to change, and Stale what a check found.
	UpToDate bool
	Stale    *Stale
	// Previous is the image that was pinned before, and Changes lead from it if
	// it loads and is another.
	Previous string
	Changes  *Changes
	// Notes tell of what was kept or changed beyond the image.
	Notes []string
}

// An update is one mount on its way through a request.
type update struct {
	Request
	result       Result
	mount        configedit.Present // the zero value if it is new
	others       []string           // the config's mounts
	stored, next recipe.Recipe
	src          Source
	warnings     []string // other than those of the documents
}

// Update packs or checks the mount id, which is one of [Request.Mounts].
func (r Request) Update(ctx context.Context, id string) (*Result, error) {
	r.ID = id
	if r.Progress == nil {
		r.Progress = func(string, ...any) {}
	}
	u := &update{Request: r, result: Result{Target: r.Target}}
	// A broken config, recipe or policy is found before the long work.
	err := u.prepare(ctx)
	if err != nil {
		return nil, err
	}
	if u.result.Packed, err = Build(ctx, u.src); err != nil {
		return nil, err
	}
	for _, glob := range u.result.Unused {
		if !slices.Contains(u.stored.Include, glob.String()) {
			u.warn("--include %q matched nothing; paths start inside the packed folder, and hidden or ignored files stay out", glob)
		}
	}
	if err := u.weighSurprises(); err != nil {
		return nil, err
	}
	if r.Check {
		err = u.check()
	} else {
		err = u.publish(ctx)
	}
	u.result.Warnings = append(u.result.Warnings, u.warnings...)
	return &u.result, err
}

func (u *update) warn(format string, args ...any) {
	u.warnings = append(u.warnings, fmt.Sprintf(format, args...))
}

func (u *update) note(format string, args ...any) {
	u.result.Notes = append(u.result.Notes, fmt.Sprintf(format, args...))
}

func (u *update) prepare(ctx context.Context) error {
	draft, err := configedit.Read(u.Config())
	if err != nil {
		return err
	}
	if err := draft.CheckOwn(u.ID); err != nil {
		return err
	}
	u.mount, _ = draft.Mount(u.ID)
	u.others = draft.IDs()
	if err := u.readRecipe(); err != nil {
		return err
	}
	if err := u.choosePolicy(draft.Principal(u.ID, u.Principal)); err != nil {
		return err
	}
	u.src.OutDir, u.src.AuditDir = u.Dir, draft.Expand(cmp.Or(u.AuditDir, draft.AuditDir()))
	if rel, err := filepath.Rel(u.Dir, u.src.AuditDir); err == nil && filepath.IsLocal(rel) {
		u.warn("auditDir is inside the output folder: receipts hold people's queries, so do not commit or share them with it")
	}
	u.src.Progress, u.src.Pinned = u.Progress, loadPinned(u.mount)
	switch {
	case u.Fresh:
		u.src.Reuse = ReuseNone
	case u.Check: // it must prove that the image is the documents
		u.src.Reuse = ReusePrograms
	default:
		u.src.Reuse = ReuseAll
	}
	return u.checkNewPrograms(ctx)
}

// checkNewPrograms keeps a misspelt language out of the recipe, where it would
// stop the first pack that meets a scan, perhaps a colleague's.
func (u *update) checkNewPrograms(ctx context.Context) (err error) {
	if engine := u.src.Reading.OCR; engine != nil && u.next.OCR != u.stored.OCR {
		_, err = engine.Release(ctx)
	}
	if converter := u.src.Reading.LibreOffice; err == nil && converter != nil && !u.stored.LibreOffice {
		_, err = converter.Release(ctx)
	}
	return err
}

// readRecipe works out this run's recipe from the stored one and the flags.
func (u *update) readRecipe() (err error) {
	if u.stored, err = recipe.Read(u.Dir, u.ID); err != nil {
		return err
	}
	u.next = u.stored
	dir, err := u.findFolder()
	if err != nil {
		return err
	}
	if u.Settings != nil {
		u.Settings(&u.next)
	}
	packedWith := map[string]bool{}
	for _, rule := range u.stored.LastPack {
		packedWith[rule.Text] = packedWith[rule.Text] || rule.File == ""
	}
	var excludes []string
	for _, typed := range u.next.Exclude {
		if packedWith[typed] {
			excludes = append(excludes, typed)
		} else {
			excludes = append(excludes, folder.Inside(dir, typed)...)
		}
	}
	u.next.Include, u.next.Exclude = distinct(u.next.Include), distinct(excludes)
	if u.src, err = SourceOf(u.next); err != nil {
		return fmt.Errorf("the recipe %s: %w", recipe.Path(u.Dir, u.ID), err)
	}
	u.src.Dir = dir
	return nil
}

func (u *update) findFolder() (string, error) {
	if u.Folder != "" {
		dir, err := filepath.Abs(u.Folder)
		if err == nil {
			u.next.SetDir(u.Dir, dir)
		}
		if u.stored.Folder != "" && u.next.Folder != u.stored.Folder && !u.Check {
			u.note("the recipe's folder is now %s, and was %s", u.next.Folder, u.stored.Folder)
		}
		return u.Folder, err
	}
	dir, err := u.stored.Dir(u.Dir)
	switch {
	case err != nil:
		return "", err
	case u.mount.ID == "": // its agents and its policy went with it, and must be given again
		return "", unclear("%s has no mount %s; give a folder to pack as that", u.Config(), u.ID)
	case dir == "":
		return "", fmt.Errorf("no recipe names the folder of %s; pack it once more with its folder and all its flags, as in: knolo-pack DIR --out %s --id %[1]s", u.ID, u.Dir)
	case !exists(dir):
		return "", fmt.Errorf("the folder %s is not there; if it has moved, pack it once from its new place with --id %s", dir, u.ID)
	}
	return dir, nil
}

func distinct(list []string) (out []string) {
	seen := map[string]bool{}
	for _, item := range list {
		if !seen[item] {
			seen[item], out = true, append(out, item)
		}
	}
	return out
}

// loadPinned returns a mount's image, or nil if it has none that holds to its pin.
func loadPinned(mount configedit.Present) *image.Image {
	file, _ := imagefile.Load(mount.Path, image.MaxBytes, func(sum image.Digest) bool { return sum.Hex() == mount.SHA256 })
	return file.Image
}

// weighSurprises stops a pack that may publish or drop documents by accident. A
// check or a forced pack only warns.
func (u *update) weighSurprises() error {
	before, changes := u.src.Pinned, &Changes{}
	if before != nil && u.mount.SHA256 != u.result.SHA256.Hex() {
		changes = Diff(before, u.result.Image)
		u.result.Changes = changes
	}
	lacksRecipe := before != nil && u.stored.Folder == "" && u.wasPackedHere(u.mount)
	recipeIsLost := lacksRecipe && hasCards(before) // cards and recipes came in the same release
	if lacksRecipe && !recipeIsLost && len(changes.Added) > 0 {
		u.warn("release 0.2 stored no flags for this mount; check that no added document is one that an --exclude used to keep out")
	}
	s := u.surprisesIn(changes, recipeIsLost)
	for _, lapse := range s.lapses {
		u.warn("%s", lapse)
	}
	if rules := u.result.Rules; len(s.lapses) > 0 && !u.Force && !slices.Equal(rules.Guarded, rules.Found) {
		u.warn("a pack that adds documents will stop for that; if the change is meant, pack once with --force")
	}
	if len(s.stops) > 0 && !u.Force && !u.Check {
		stop := &StopError{ID: u.ID, Causes: s.stops, Added: s.added}
		if u.mount.Path != "" {
			stop.Pinned = filepath.Base(u.mount.Path)
		}
		return stop
	}
	for _, cause := range s.stops {
		if u.Check {
			cause = "a pack would stop: " + cause
		}
		u.warn("%s", cause)
	}
	return nil
}

func hasCards(img *image.Image) bool {
	for i := range img.Len() {
		if document.IsCard(img.Object(i)) {
			return true
		}
	}
	return false
}

func (u *update) check() (err error) {
	u.Progress("Comparing with the pinned image")
	u.result.Changes, u.src.Pinned = nil, nil
	u.result.Stale, err = Check(u.result.Packed, u.Target)
	u.result.UpToDate = u.result.Stale == nil
	if u.result.Carried > 0 {
		u.note("for %s that OCR or LibreOffice read, only the digest was compared; --fresh reads those again", text.Count(u.result.Carried, "file"))
	}
	return err
}

func (u *update) publish(ctx context.Context) error {
	u.Progress("Writing %s", filepath.Base(u.ImagePath(u.result.Packed)))
	u.result.Previous, u.next.LastPack = u.mount.Path, u.result.Rules.Guarded
	if u.Force {
		u.next.LastPack = u.result.Rules.Found
	}
	u.followWithdrawn()
	if u.next.AllowSecrets && u.stored.AllowSecrets {
		u.note("the recipe allows secrets; --allow-secrets=false ends that")
	}
	if u.result.Figures > 0 && u.next.Pictures == "" {
		u.note("the documents have %s, which agents cannot see; --pictures figures stores pictures, but cannot scan them for secrets", text.Count(u.result.Figures, "figure"))
	}
	if err := makeOutDir(u.Dir, u.src.Dir); err != nil {
		return err
	}
	done, err := Publish(ctx, u.result.Packed, u.Target, Recipes{Was: u.stored, Next: u.next})
	if err != nil && ctx.Err() != nil {
		return ErrInterrupted
	}
	u.result.UpToDate = !done.Changed
	u.result.Notes, u.warnings = append(u.result.Notes, done.Notes...), append(u.warnings, done.Warnings...)
	return err
}

// ErrInterrupted reports a pack whose context ended. A file that is being
// written is finished first, and a program that is running is ended.
var ErrInterrupted = errors.New("interrupted; the pin has not moved")
