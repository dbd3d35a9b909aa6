package journal

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Probe tries what an append in dir does, and leaves nothing behind.
func (d Disk) Probe(dir Dir) error {
	found, _ := list(dir) // a folder that cannot be listed fails below
	paths := []string{dir.Path(lockName), dir.Path(stateName)}
	if n := len(found.segments); n > 0 {
		paths = append(paths, dir.path(found.segments[n-1].first, plainSuffix))
	}
	for _, path := range paths {
		file, err := d.open(path, os.O_RDWR)
		if err == nil {
			closeQuietly(file)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if err := d.probeFolder(string(dir)); err != nil {
		return err
	}
	return d.probeFolder(dir.files())
}

// probeFolder writes, syncs, renames and locks a file in dir or, if that is yet
// to be made, in the nearest folder above it.
func (d Disk) probeFolder(dir string) error {
	if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) && filepath.Dir(dir) != dir {
		return d.probeFolder(filepath.Dir(dir))
	}
	path := filepath.Join(dir, ".probe-"+rand.Text())
	err := d.publishDurably(path, path+".tmp", func(out io.Writer) error {
		_, err := out.Write([]byte{0})
		return err
	})
	if err == nil {
		probe := newLock(path).file
		_, err = probe.TryLock()
		err = errors.Join(err, probe.Unlock())
	}
	if removed := d.Remove(path); err == nil {
		return removed
	}
	// The name of a file that is gone again would only mislead.
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		op := "write in"
		if errors.Is(err, ErrSync) {
			op = "sync in"
		}
		return &fs.PathError{Op: op, Path: dir, Err: failure.Err}
	}
	return err
}
