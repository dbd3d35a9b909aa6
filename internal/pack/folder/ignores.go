package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/text/unicode/norm"

	"golang.org/x/text/encoding"

	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
	"github.com/knolomcp/knolo-mcp/internal/pack/gitignore"
)

const maxIgnoreFileBytes = 8 << 20

// ignores are the .gitignore rules in force in a folder. Git's other sources of
// rules are not committed, and would make two clones pack differently.
type ignores struct {
	rules gitignore.Rules
	dir   string // the folder, from the top of the rules' tree
}

// read adds the rules of the folder itself, which is at source on the disk.
func (in ignores) read(source string) (ignores, error) {
	file := filepath.Join(source, ".gitignore")
	info, err := os.Lstat(file)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return in, nil // git does not follow a link here either
	}
	data, err := textfile.Read(file, maxIgnoreFileBytes)
	if err != nil {
		return in, fmt.Errorf("cannot tell which files to leave out: %w", err)
	}
	// PowerShell's redirection writes UTF-16. Other encodings match by byte.
	if text, err := textfile.Decode(data, encoding.Nop); err == nil {
		data = text
	}
	in.rules = in.rules.With(in.dir, norm.NFC.String(string(data)))
	return in, nil
}

// inheritedIgnores returns the rules that reach root from the folders above it
// in its repository. If they ignore root itself, as they may a folder of
// generated pages, none applies: the user has asked for that folder by name.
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
	for _, name := range slices.Backward(names) {
		var err error
		if in, err = in.read(dir); err != nil {
			return ignores{}, err
		}
		dir, in.dir = filepath.Join(dir, name), path.Join(in.dir, norm.NFC.String(name))
		if in.rules.Ignores(in.dir, true) {
			return ignores{}, nil
		}
	}
	return in, nil
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
