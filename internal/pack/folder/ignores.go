package folder

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/unicode/norm"

	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
	"github.com/knolomcp/knolo-mcp/internal/pack/charset"
	"github.com/knolomcp/knolo-mcp/internal/pack/gitignore"
)

const maxIgnoreFileBytes = 8 << 20

// ignores are the rules in force in a folder: those of .gitignore files, and
// those of .knoloignore files, which no negation in the former undoes. Git's
// other sources of rules are not committed, and would make two clones pack differently.
type ignores struct {
	git, knolo gitignore.Rules
	dir        string // the folder, from the top of the rules' tree
}

func (in ignores) under(name string) ignores {
	in.dir = path.Join(in.dir, norm.NFC.String(name))
	return in
}

// read adds the rules of the folder itself, which is at source on the disk.
func (in ignores) read(source string) (ignores, error) {
	git, gitErr := readGitRules(filepath.Join(source, ".gitignore"))
	knolo, knoloErr := readKnoloRules(filepath.Join(source, ".knoloignore"))
	if err := cmp.Or(gitErr, knoloErr); err != nil {
		return in, fmt.Errorf("cannot tell which files to leave out: %w", err)
	}
	in.git, in.knolo = in.git.With(in.dir, norm.NFC.String(string(git))), in.knolo.With(in.dir, norm.NFC.String(string(knolo)))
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

// inheritedIgnores returns the rules that reach root from the folders above it
// in its repository. If those of one kind ignore root itself, as they may a
// folder of generated pages, none of that kind applies: the user has asked for
// that folder by name.
func inheritedIgnores(root string) (ignores, error) {
	var names []string
	dir := root
	for !exists(filepath.Join(dir, ".git")) {
		parent := filepath.Dir(dir)
		if parent == dir {
			return ignores{}, nil
		}
		names, dir = append(names, filepath.Base(dir)), parent
	}
	var in ignores
	var gitIgnored, knoloIgnored bool
	for _, name := range slices.Backward(names) {
		var err error
		if in, err = in.read(dir); err != nil {
			return ignores{}, err
		}
		dir, in = filepath.Join(dir, name), in.under(name)
		gitIgnored, knoloIgnored = gitIgnored || in.git.Ignores(in.dir, true), knoloIgnored || in.knolo.Ignores(in.dir, true)
	}
	if gitIgnored {
		in.git = gitignore.Rules{}
	}
	if knoloIgnored {
		in.knolo = gitignore.Rules{}
	}
	return in, nil
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
