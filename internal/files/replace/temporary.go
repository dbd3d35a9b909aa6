package replace

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A running command holds each of its temporary files, and the system lets go
// when the command ends, however it ends. So a file that nobody holds is litter.
const (
	tempPrefix, tempSuffix = ".knolo", ".tmp"
	scratchPrefix          = "knolo-scratch-"
	scratchMark            = ".held"
)

func tempName(dir string) string {
	return filepath.Join(dir, tempPrefix+"-"+rand.Text()+tempSuffix)
}

// createHeld makes and holds a file. Another command may clear it between those
// two steps, and then the next name is tried.
func createHeld(nextName func() string, mode fs.FileMode) (*os.File, error) {
	const tries = 10
	for range tries {
		file, err := os.OpenFile(nextName(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		if err != nil {
			return nil, err
		}
		hold(file)
		if _, err := os.Lstat(file.Name()); err == nil {
			return file, nil
		}
		_ = file.Close() // nothing was written
	}
	return nil, errors.New("something keeps removing its temporary file")
}

// Sweep removes from dir the temporary files of commands that were killed.
// [File] and [Bytes] do so for the folder that they write to.
func Sweep(dir string) {
	entries, _ := os.ReadDir(dir) // what cannot be listed cannot be cleared
	for _, entry := range entries {
		name := entry.Name()
		if entry.Type().IsRegular() && strings.HasPrefix(name, tempPrefix) && strings.HasSuffix(name, tempSuffix) {
			removeIfAbandoned(filepath.Join(dir, name))
		}
	}
}

// Scratch makes a private, empty folder under the system's temporary one, and
// returns it with the function that removes it. It first removes those of
// commands that were killed, which may hold a user's documents.
func Scratch() (dir string, remove func(), err error) {
	SweepScratch()
	var outer string
	mark, err := createHeld(func() string {
		outer = filepath.Join(os.TempDir(), scratchPrefix+rand.Text())
		_ = os.Mkdir(outer, 0o700) // making the mark reports the failure
		return filepath.Join(outer, scratchMark)
	}, Private)
	if err != nil {
		return "", nil, fmt.Errorf("cannot make a temporary folder in %s: %w", os.TempDir(), err)
	}
	dir = filepath.Join(outer, "files")
	remove = func() { _, _, _ = os.RemoveAll(dir), mark.Close(), os.RemoveAll(outer) } // else the next run clears it
	if err := os.Mkdir(dir, 0o700); err != nil {
		remove()
		return "", nil, fmt.Errorf("cannot make a temporary folder: %w", err)
	}
	return dir, remove, nil
}

// SweepScratch removes the folders that [Scratch] made for commands that were killed.
func SweepScratch() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		outer := filepath.Join(os.TempDir(), entry.Name())
		if entry.IsDir() && strings.HasPrefix(entry.Name(), scratchPrefix) && removeIfAbandoned(filepath.Join(outer, scratchMark)) {
			_ = os.RemoveAll(outer)
		}
	}
}
