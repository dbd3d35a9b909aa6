// Package folder chooses the documents of a folder and reads them as text.
//
// What it chooses depends on the names and contents of files alone: never on
// their times, their order on disk, or settings of the machine.
package folder

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/pack/chunk"
	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/gitignore"
	"github.com/knolomcp/knolo-mcp/internal/pack/read"
)

// A File is one that is to be packed.
type File struct {
	Path   string // relative to the folder, with forward slashes, in NFC
	Source string // where it is read from
	// Format is nil for a file that is packed as the text it is.
	Format *doc.Format
}

// A Skip is a file, or a folder with a final slash, that is left out.
type Skip struct {
	Path   string `json:"path"`
	Reason Reason `json:"reason"`
	// NotText is set for a file of another type that --include could not add.
	NotText bool `json:"-"`
}

// A Reason says why something is left out. Its values are printed by --json.
type Reason string

// The reasons for a Skip, beside each [doc.Cause].
const (
	Hidden       Reason = "hidden"
	Ignored      Reason = "gitignored"
	KnoloIgnored Reason = "knoloignored"
	Excluded     Reason = "excluded"
	OtherType    Reason = "other-type"
	Binary       Reason = "binary"
	Empty        Reason = "empty"
	OwnOutput    Reason = "output"
	Special      Reason = "not-a-file"
	LinkOutside  Reason = "link-outside"
	LinkBroken   Reason = "link-broken"
	LinkFolder   Reason = "link-to-folder"
	LinkSkipped  Reason = "link-to-skipped"
)

// A Selection says which files to take beyond, and to drop from, the document
// types that are always read.
type Selection struct {
	Include, Exclude []Glob
	// OutDir is where the packer writes. It may hold documents too, so only the
	// packer's files in it are left out. AuditDir is left out whole.
	OutDir, AuditDir string
}

// A Listing is the outcome of a walk. Files are sorted by path.
type Listing struct {
	Files   []File
	Skipped []Skip
	// Unused are the globs that took or dropped nothing, which may be misspelt.
	Unused []Glob
}

// List walks the folder dir.
func List(dir string, selection Selection) (*Listing, error) {
	root, err := realFolder(dir)
	if err != nil {
		return nil, err
	}
	w := walker{Selection: selection, root: root, open: map[string]bool{}, used: map[Glob]bool{}}
	w.out, _ = os.Stat(selection.OutDir) // one that is not there has nothing to skip
	w.audit, _ = os.Stat(selection.AuditDir)
	if isFolder(root, w.audit) {
		return nil, fmt.Errorf("%s is also the auditDir, and people's queries must not be packed; give another with --audit-dir", dir)
	}
	ignores, err := inheritedIgnores(root)
	if err != nil {
		return nil, err
	}
	if err := w.walk(root, "", ignores); err != nil {
		return nil, err
	}
	for _, link := range w.links {
		w.follow(link)
	}
	for _, glob := range slices.Concat(selection.Include, selection.Exclude) {
		if !w.used[glob] {
			w.Unused = append(w.Unused, glob)
		}
	}
	slices.SortFunc(w.Files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return &w.Listing, checkNames(w.Files)
}

func realFolder(dir string) (string, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return "", fmt.Errorf("cannot read the folder %s: %w", dir, withoutPath(err))
	}
	if !info.IsDir() {
		return "", fmt.Errorf("%s is a file; give the folder that holds the documents", dir)
	}
	// Links are resolved last too, as the working folder may lie behind one.
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return "", err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

func checkNames(files []File) error {
	for i, f := range files {
		if !utf8.ValidString(f.Path) {
			return fmt.Errorf("the name %q is not UTF-8; rename the file, or drop it with --exclude", f.Path)
		}
		if i > 0 && files[i-1].Path == f.Path {
			return fmt.Errorf("two files are named %s once their accents are normalized; rename one", f.Path)
		}
	}
	return nil
}

type walker struct {
	Selection
	Listing
	root       string
	out, audit fs.FileInfo // nil if there is none
	links      []File
	open       map[string]bool // by source: the files that nothing but their type could keep out
	used       map[Glob]bool
}

func (w *walker) walk(dir, rel string, in ignores) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return fmt.Errorf("cannot read the folder %s: %w; make it readable, or drop it with --exclude", path.Clean(rel), withoutPath(err))
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" }) {
		in.git = gitignore.Rules{} // a repository of its own
	}
	if in, err = in.read(dir); err != nil {
		return err
	}
	isOutput := isFolder(dir, w.out)
	for _, entry := range entries {
		name := norm.NFC.String(entry.Name())
		f := File{Path: path.Join(rel, name), Source: filepath.Join(dir, entry.Name())}
		below := in.under(name)
		switch isDir := entry.IsDir(); {
		case strings.HasPrefix(name, "."), strings.HasPrefix(name, "~$"): // the latter are the lock files of Office
			w.skip(f, isDir, Hidden)
		case isDir && isFolder(f.Source, w.audit), !isDir && isOutput && isOutputName(name):
			w.skip(f, isDir, OwnOutput)
		case w.matches(w.Exclude, f.Path):
			w.skip(f, isDir, Excluded)
		case in.knolo.Ignores(below.dir, isDir):
			w.skip(f, isDir, KnoloIgnored)
		case in.git.Ignores(below.dir, isDir):
			w.skip(f, isDir, Ignored)
		case isDir:
			if err := w.walk(f.Source, f.Path, below); err != nil {
				return err
			}
		case entry.Type()&fs.ModeSymlink != 0:
			w.links = append(w.links, f)
		case !entry.Type().IsRegular():
			w.skip(f, false, Special)
		default:
			w.open[f.Source] = true
			w.take(f)
		}
	}
	return nil
}

// encodedTypes are documents whose files are text that no one can read as it is.
var encodedTypes = []string{".rtf", ".mht", ".mhtml", ".fodt", ".fods", ".fodp", ".ps", ".eps"}

// take packs what --include names as the text it is, unless it is a binary
// format that can only be converted.
func (w *walker) take(f File) {
	included := w.matches(w.Include, f.Path)
	if format := read.FormatOf(f.Path); format != nil && (format.IsBinary() || !included) {
		f.Format = format
	}
	if _, isText := chunk.FormatOf(f.Path); isText || included || f.Format != nil {
		w.Files = append(w.Files, f)
	} else {
		w.Skipped = append(w.Skipped, Skip{Path: f.Path, Reason: OtherType, NotText: slices.Contains(encodedTypes, strings.ToLower(path.Ext(f.Path))) || f.isBinary()})
	}
}

func (w *walker) skip(f File, isDir bool, reason Reason) {
	if isDir {
		f.Path += "/"
	}
	w.Skipped = append(w.Skipped, Skip{Path: f.Path, Reason: reason})
}

// follow takes a link only if it leads to a file that the walk reached, so that
// no link brings in what is hidden, ignored, excluded or outside the folder.
func (w *walker) follow(link File) {
	target, err := filepath.EvalSymlinks(link.Source)
	if err != nil {
		w.skip(link, false, LinkBroken)
		return
	}
	rel, relErr := filepath.Rel(w.root, target)
	switch info, err := os.Stat(target); {
	case w.open[target]:
		w.take(File{Path: link.Path, Source: target})
	case relErr != nil || !filepath.IsLocal(rel):
		w.skip(link, false, LinkOutside)
	case err == nil && info.IsDir():
		w.skip(link, true, LinkFolder) // its files have their own names, and links can loop
	default:
		w.skip(link, false, LinkSkipped)
	}
}

func (w *walker) matches(globs []Glob, path string) (found bool) {
	for _, glob := range globs {
		if glob.matches(path) {
			w.used[glob], found = true, true
		}
	}
	return found
}

// isFolder goes by identity, as links and letter case give a folder many names.
func isFolder(dir string, folder fs.FileInfo) bool {
	info, err := os.Stat(dir)
	return err == nil && os.SameFile(info, folder)
}

// isOutputName tells the output from the documents when they share a folder.
func isOutputName(name string) bool {
	return name == configedit.FileName || strings.HasSuffix(name, ".knolo") || strings.HasSuffix(name, ".policy.json")
}
