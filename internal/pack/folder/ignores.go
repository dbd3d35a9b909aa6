package folder

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/unicode/norm"

	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
	"github.com/knolomcp/knolo-mcp/internal/pack/charset"
	"github.com/knolomcp/knolo-mcp/internal/pack/gitignore"
)

const (
	ignoreFile         = ".knoloignore"
	maxIgnoreFileBytes = 8 << 20
)

// ignores are the rules in force in a folder: those of .gitignore files, and
// those of .knoloignore files, which no negation in the former undoes. Git's
// other sources of rules are not committed, and would make two clones pack differently.
type ignores struct {
	git, knolo gitignore.Rules
	dir        string // the folder, from the top of the disk
}

func (in ignores) under(name string) ignores {
	in.dir = path.Join(in.dir, norm.NFC.String(name))
	return in
}

// read adds the rules of the folder itself, which is at source on the disk and
// at rel from the packed folder.
func (in ignores) read(source, rel string, t *tally) (ignores, error) {
	in, err := in.withGit(source)
	if err != nil {
		return in, err
	}
	return in.withKnolo(source, rel, t)
}

func (in ignores) withGit(source string) (ignores, error) {
	text, err := readGitRules(filepath.Join(source, ".gitignore"))
	if err != nil {
		return in, fmt.Errorf("cannot tell which files to leave out: %w", err)
	}
	in.git = in.git.With(in.dir, norm.NFC.String(string(text)))
	return in, nil
}

func (in ignores) withKnolo(source, rel string, t *tally) (ignores, error) {
	text, err := readKnoloRules(filepath.Join(source, ignoreFile))
	if err != nil {
		return in, fmt.Errorf("cannot tell which files to leave out: %w", err)
	}
	above := in.knolo
	in.knolo = above.WithTyped(in.dir, norm.NFC.String(string(text)))
	t.addFile(path.Join(rel, ignoreFile), in.knolo.AddedTo(above))
	return in, nil
}

func readGitRules(file string) ([]byte, error) {
	info, err := os.Lstat(file)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return nil, nil // git does not follow a link here either
	}
	data, err := textfile.Read(file, maxIgnoreFileBytes)
	// PowerShell's redirection writes UTF-16. Other encodings match by byte.
	if text, err := textfile.Decode(data, encoding.Nop); err == nil {
		data = text
	}
	return data, err
}

// readKnoloRules passes over no doubt, as the file keeps documents from being published.
func readKnoloRules(file string) ([]byte, error) {
	if exists(file + ".txt") { // as Notepad saves it
		return nil, fmt.Errorf("%s.txt is not read; rename it to .knoloignore", file)
	}
	if !exists(file) {
		return nil, nil
	}
	data, err := textfile.Read(file, maxIgnoreFileBytes)
	if err != nil {
		return nil, err
	}
	text, err := textfile.Decode(data, encoding.Nop)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return nil, fmt.Errorf("%s is not UTF-8; save it as UTF-8", file)
	}
	return charset.UnixLines(text), nil
}

// checkIgnoreName refuses a file that was meant to be the .knoloignore of dir,
// but is not read.
func checkIgnoreName(dir, name string) error {
	meant := strings.TrimSuffix(strings.TrimLeft(strings.ToLower(name), "._ "), ".txt") == ignoreFile[1:]
	if !meant || name == ignoreFile || isSameFile(filepath.Join(dir, name), filepath.Join(dir, ignoreFile)) {
		return nil
	}
	if strings.HasPrefix(name, "._") { // macOS keeps a file's attributes under this name
		return nil
	}
	return fmt.Errorf("cannot tell which files to leave out: %s is not read; rename it to %s", filepath.Join(dir, name), ignoreFile)
}

func isSameFile(a, b string) bool {
	info, err := os.Stat(a)
	return err == nil && isSame(b, info)
}

// inheritedIgnores returns the rules that reach root from the folders above it:
// those of every .knoloignore, and those of .gitignore files in its repository.
//
// The user has asked for root by name, so a rule that names it does not count.
// If git ignores it, as it may a folder of generated pages, git's rules were not
// written with its files in mind, and none of them applies.
func inheritedIgnores(root string, t *tally) (ignores, error) {
	var above []string // nearest first
	repository := -1   // how many of them are in root's repository
	if exists(filepath.Join(root, ".git")) {
		repository = 0
	}
	for dir := root; filepath.Dir(dir) != dir; {
		dir = filepath.Dir(dir)
		above = append(above, dir)
		if repository < 0 && exists(filepath.Join(dir, ".git")) {
			repository = len(above)
		}
	}
	var in ignores
	gitIgnored := false
	for i, dir := range slices.Backward(above) {
		rel, below := strings.Repeat("../", i+1), root
		if i > 0 {
			below = above[i-1]
		}
		var err error
		if in, err = in.withKnolo(dir, rel, t); err == nil && i < repository {
			in, err = in.withGit(dir)
		}
		if err != nil {
			return ignores{}, err
		}
		in = in.under(filepath.Base(below))
		gitIgnored = gitIgnored || in.git.Match(in.dir, true).IgnoredByGit()
		if matches := in.knolo.Match(in.dir, true); matches.IgnoredByGit() {
			in.knolo = in.knolo.WithoutBlankets(matches)
		}
	}
	if gitIgnored {
		in.git = gitignore.Rules{}
	}
	return in, nil
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
