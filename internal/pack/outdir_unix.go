//go:build unix

package pack

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

const groupRights, otherRights fs.FileMode = 0o070, 0o007

// makeOutDir makes an output folder that is not there yet, open to no one who
// cannot read the documents in source.
func makeOutDir(out, source string) error {
	if _, err := os.Lstat(out); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := makeOutDirLike(out, source); err != nil && !errors.Is(err, fs.ErrExist) { // another run may be quicker
		return fmt.Errorf("cannot make the output folder: %w", err)
	}
	return nil
}

func makeOutDirLike(out, source string) error {
	if err := os.MkdirAll(filepath.Dir(out), 0o777); err != nil {
		return err
	}
	mode, group, err := rightsTo(source, filepath.Dir(out))
	if err != nil {
		return err
	}
	if err := os.Mkdir(out, mode); err != nil {
		return err
	}
	made, err := os.Stat(out)
	if err != nil || groupOf(made) == group || mode&groupRights == mode&otherRights<<3 {
		return err
	}
	if os.Chown(out, -1, group) == nil {
		return nil
	}
	// Members of another group are mere others to the documents.
	kept := made.Mode() &^ groupRights
	return os.Chmod(out, kept|kept&otherRights<<3)
}

// rightsTo returns the mode and the group that say who can read the folder
// source. The folders above it count, unless they guard outParent as well.
func rightsTo(source, outParent string) (mode fs.FileMode, group int, err error) {
	if source, err = realPath(source); err != nil {
		return 0, 0, err
	}
	if outParent, err = realPath(outParent); err != nil {
		return 0, 0, err
	}
	info, err := os.Stat(source)
	if err != nil {
		return 0, 0, err
	}
	mode, group = info.Mode().Perm()|0o700, groupOf(info)
	for _, class := range []fs.FileMode{groupRights, otherRights} {
		if toRead := class & 0o555; mode&toRead != toRead {
			mode &^= class
		}
	}
	for dir := filepath.Dir(source); ; dir = filepath.Dir(dir) {
		if rel, _ := filepath.Rel(dir, outParent); filepath.IsLocal(rel) {
			return mode, group, nil // at the root at the latest, as both are absolute
		}
		above, err := os.Stat(dir)
		if err != nil {
			return 0, 0, err
		}
		if above.Mode()&0o001 == 0 {
			mode &^= otherRights
			if above.Mode()&0o010 == 0 || groupOf(above) != group {
				mode &^= groupRights
			}
		}
	}
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

func groupOf(info fs.FileInfo) int {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return int(stat.Gid)
	}
	return -1
}
