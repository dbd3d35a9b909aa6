package folder

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/files/historyfile"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/pack/chunk"
	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/gitignore"
	"github.com/knolomcp/knolo-mcp/internal/pack/read"
	"github.com/knolomcp/knolo-mcp/internal/pack/recipe"
)

type walker struct {
	Selection
	Listing
	root               string
	out, audit         fs.FileInfo // nil if there is none
	includes, excludes globSet
	withdrawn          map[string]bool // by folded path
	links              []place
	open               map[string]bool // by source: the files that nothing but their type could keep out
	included           map[string]bool // the globs that took a file
	tally              *tally
	closed             []closedFolder
	names              nameFinder
}

// A place is a file or a folder that the walk has come to.
type place struct {
	path, source string
	isDir        bool
	in           ignores // those of the folders above it
}

func (p place) child(entry fs.DirEntry) place {
	name := norm.NFC.String(entry.Name())
	return place{path.Join(p.path, name), filepath.Join(p.source, entry.Name()), entry.IsDir(), p.in.under(name)}
}

func newWalker(root string, selection Selection) *walker {
	w := &walker{
		Selection: selection, root: root, includes: newGlobSet(selection.Include), excludes: newGlobSet(selection.Exclude),
		withdrawn: map[string]bool{}, open: map[string]bool{}, included: map[string]bool{}, tally: newTally(selection.Exclude),
		names: nameFinder{},
	}
	for _, withdrawal := range selection.Withdrawn {
		w.withdrawn[folded(document.CleanPath(withdrawal.Path))] = true
	}
	return w
}

func (w *walker) walk(dir place) error {
	entries, err := os.ReadDir(dir.source)
	if err != nil {
		return fmt.Errorf("cannot read the folder %s: %w; make it readable, or drop it with --exclude", path.Clean(dir.path), withoutPath(err))
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" }) {
		dir.in.git = gitignore.Rules{} // a repository of its own
	}
	if dir.in, err = dir.in.read(dir.source, dir.path, w.tally); err != nil {
		return err
	}
	isOutput := isSame(dir.source, w.out)
	for _, entry := range entries {
		if err := checkIgnoreName(dir.source, entry.Name()); err != nil {
			return err
		}
		if err := w.visit(dir, entry, isOutput); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) visit(dir place, entry fs.DirEntry, inOutput bool) error {
	p := dir.child(entry)
	standsFor, isStub := placeholderOf(entry)
	if isStub { // rules are written for the document's own name
		p.path, p.in = path.Join(dir.path, standsFor), dir.in.under(standsFor)
	}
	if reason := w.keepsOut(p, inOutput); reason != "" {
		w.skip(p, reason, "")
		return nil
	}
	switch mode := entry.Type(); {
	case isStub && w.isDocument(p.path), isOnlineDocument(p):
		w.skip(p, Placeholder, "it is a cloud drive's placeholder, without the document's content; download the document, or export it as PDF")
	case p.isDir:
		return w.walk(p)
	case mode&fs.ModeSymlink != 0:
		w.links = append(w.links, p)
	case isJunction(p.source, mode):
		p.isDir = true
		w.skip(p, Junction, "it is a junction, which is not followed; if it leads out of the folder, pack its target as a mount of its own")
	case mode&^fs.ModeIrregular != 0:
		w.skip(p, Special, "")
	default:
		w.open[p.source] = true
		w.take(p)
	}
	return nil
}

// keepsOut returns the reason for which a name is passed over, or "".
func (w *walker) keepsOut(p place, inOutput bool) (reason Reason) {
	rules := w.rulesFor(p)
	switch name := path.Base(p.path); {
	case isHidden(name):
		reason = Hidden
	case p.isDir && isSame(p.source, w.audit), !p.isDir && inOutput && isOutputName(name):
		reason = OwnOutput
	case w.isWithdrawn(p):
		reason = Withdrawn
	case rules.excluded:
		reason = Excluded
	case rules.ignored:
		reason = KnoloIgnored
	case p.in.git.Match(p.in.dir, p.isDir).Ignored():
		reason = Ignored
	case p.isDir && isRecycleBin(name):
		reason = RecycleBin
	case isConflictCopy(p.source):
		reason = Conflict
	}
	byOwnRule := reason == Excluded || reason == KnoloIgnored
	rules.count(byOwnRule && w.holdsDocument(p), byOwnRule && p.isDir)
	if p.isDir && reason != "" {
		w.closed = append(w.closed, closedFolder{p, byOwnRule, rules})
	}
	return reason
}

func (w *walker) isWithdrawn(p place) bool {
	if p.isDir {
		return w.withdrawn[folded(p.path)+"/"]
	}
	return w.withdrawn[folded(p.path)]
}

// isHidden is also true of the lock files of Office.
func isHidden(name string) bool { return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") }

// formatOf returns how a file is read, if it is a document. What --include
// names is the text it is, unless it is a binary format that can only be converted.
func (w *walker) formatOf(name string, included bool) (format *doc.Format, isDocument bool) {
	if format := read.FormatFor(name, w.Reading); format != nil && (format.IsBinary() || !included) {
		return format, true
	}
	_, isText := chunk.FormatOf(name)
	return nil, isText || included
}

func (w *walker) isDocument(name string) bool {
	_, isDocument := w.formatOf(name, len(w.includes.covering(name)) > 0)
	return isDocument
}

// encodedTypes are documents whose files are text that no one can read as it is.
var encodedTypes = []string{".ps", ".eps"}

func (w *walker) take(p place) {
	globs := w.includes.covering(p.path)
	for _, glob := range globs {
		w.included[glob.typed] = true
	}
	format, isDocument := w.formatOf(p.path, len(globs) > 0)
	f := File{Path: p.path, Source: p.source, Format: format}
	if isDocument {
		f.Ignores = func(name string) bool { return w.ignoresBeside(p, name) }
		w.Files = append(w.Files, f)
		return
	}
	notText := slices.Contains(encodedTypes, strings.ToLower(path.Ext(f.Path))) || f.isBinary()
	w.Skipped = append(w.Skipped, Skip{Path: f.Path, Reason: OtherType, NotText: notText, Picture: read.IsPicture(f.Path)})
}

// ignoresBeside is safe for concurrent use.
func (w *walker) ignoresBeside(p place, name string) bool {
	name = norm.NFC.String(name)
	inFolder, forRules := path.Join(path.Dir(p.path), name), path.Join(path.Dir(p.in.dir), name)
	globs := w.excludes.matching(inFolder)
	for _, glob := range globs {
		w.onAttachments.Store(glob.typed, true)
	}
	if len(globs) > 0 || isHidden(name) || w.withdrawn[folded(inFolder)] {
		return true
	}
	return p.in.knolo.Match(forRules, false).Ignored() || p.in.git.Match(forRules, false).Ignored()
}

func (w *walker) skip(p place, reason Reason, warning string) {
	if p.isDir {
		p.path += "/"
	}
	w.Skipped = append(w.Skipped, Skip{Path: p.path, Reason: reason, Warning: warning})
}

// follow takes a link only if it leads to a file that the walk reached, so that
// no link brings in what is hidden, ignored, excluded or outside the folder.
func (w *walker) follow(link place) {
	target, err := filepath.EvalSymlinks(link.source)
	if err != nil {
		w.skip(link, LinkBroken, "")
		return
	}
	rel, relErr := filepath.Rel(w.root, target)
	switch info, err := os.Stat(target); {
	case w.open[target]:
		link.source = target
		w.take(link)
	case relErr != nil || !filepath.IsLocal(rel):
		w.skip(link, LinkOutside, "")
	case err == nil && info.IsDir():
		link.isDir = true
		w.skip(link, LinkFolder, "") // its files have their own names, and links can loop
	default:
		w.skip(link, LinkSkipped, "")
	}
}

// isSame goes by identity, as links and letter case give a file or a folder many names.
func isSame(name string, other fs.FileInfo) bool {
	info, err := os.Stat(name)
	return err == nil && os.SameFile(info, other)
}

// isOutputName tells the output from the documents when they share a folder.
func isOutputName(name string) bool {
	hasSuffix := func(suffix string) bool { return strings.HasSuffix(name, suffix) }
	return name == configedit.FileName || slices.ContainsFunc([]string{".knolo", ".policy.json", recipe.Suffix, recipe.AsideSuffix, historyfile.Suffix}, hasSuffix)
}
