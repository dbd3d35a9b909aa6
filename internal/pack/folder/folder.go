// Package folder chooses the documents of a folder and reads them as text.
//
// What it chooses depends on the names and contents of files alone: never on
// their times, their order on disk, or settings of the machine.
package folder

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/recipe"
)

// A File is one that is to be packed.
type File struct {
	Path   string // relative to the folder, with forward slashes, in NFC
	Source string // where it is read from
	// Format is nil for a file that is packed as the text it is.
	Format *doc.Format
	// Ignores, if set, reports whether a file of the given name beside this one
	// would be kept out, as an attachment of that name is to be.
	Ignores func(name string) bool
}

// A Skip is a file, or a folder with a final slash, that is left out.
type Skip struct {
	Path   string `json:"path"`
	Reason Reason `json:"reason"`
	// NotText is set for a file of another type that --include could not add.
	NotText bool `json:"-"`
	// Picture is set for one that --ocr or --pictures would add.
	Picture bool `json:"-"`
	// Warning gives the cause and the remedy if the user would expect it to be packed.
	Warning string `json:"-"`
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
	Junction     Reason = "junction"
	Placeholder  Reason = "placeholder"
	LFSPointer   Reason = "lfs-pointer"
	Conflict     Reason = "conflict-copy"
	RecycleBin   Reason = "recycle-bin"
	Withdrawn    Reason = "withdrawn"
)

// A Selection says which files to take beyond, and to drop from, the document
// types that are always read.
type Selection struct {
	Include, Exclude []Glob
	// Reading are the options of the readers, some of which add types.
	Reading   doc.Options
	Withdrawn []recipe.Withdrawal
	// LastPack are the rules as the last pack found them.
	LastPack []recipe.Rule
	// OutDir is where the packer writes. It may hold documents too, so only the
	// packer's files in it are left out. AuditDir is left out whole.
	OutDir, AuditDir string
}

// A Listing is the outcome of a walk. Files are sorted by path.
type Listing struct {
	Files   []File
	Skipped []Skip
	// Unused are the globs of Include that took nothing, which may be misspelt.
	Unused []Glob

	rules Rules
	// onAttachments has the globs of Exclude that matched the name of an attachment.
	onAttachments sync.Map
}

// Rules tells how the exclusions fared. It is to be called once the files have
// been read, as a rule may be meant for attachments.
func (l *Listing) Rules() Rules {
	rules := l.rules
	rules.Idle = slices.DeleteFunc(slices.Clone(rules.Idle), func(glob string) bool {
		_, matched := l.onAttachments.Load(glob)
		return matched
	})
	return rules
}

// List walks the folder dir.
func List(dir string, selection Selection) (*Listing, error) {
	root, err := realFolder(dir)
	if err != nil {
		return nil, err
	}
	w := newWalker(root, selection)
	w.out, _ = os.Stat(selection.OutDir) // one that is not there has nothing to skip
	w.audit, _ = os.Stat(selection.AuditDir)
	if isSame(root, w.audit) {
		return nil, fmt.Errorf("%s is also the auditDir, and people's queries must not be packed; give another with --audit-dir", dir)
	}
	ignores, err := inheritedIgnores(root, w.tally)
	if err != nil {
		return nil, err
	}
	if err := w.walk(place{source: root, in: ignores}); err != nil {
		return nil, err
	}
	for _, link := range w.links {
		w.follow(link)
	}
	for _, glob := range selection.Include {
		if !w.included[glob.typed] {
			w.Unused = append(w.Unused, glob)
		}
	}
	w.rules = w.judgeRules()
	slices.SortFunc(w.Files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return &w.Listing, checkNames(w.Files)
}

// IgnoresBeside returns [File.Ignores] for one file, by the ignore files in and above its folder.
func IgnoresBeside(file string) (func(name string) bool, error) {
	root, err := realFolder(filepath.Dir(file))
	if err != nil {
		return nil, err
	}
	w := newWalker(root, Selection{})
	in, err := inheritedIgnores(root, w.tally)
	if err == nil {
		in, err = in.read(root, "", w.tally)
	}
	p := place{path: filepath.Base(file), in: in.under(filepath.Base(file))}
	return func(name string) bool { return w.ignoresBeside(p, name) }, err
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
