package journal

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// ErrSync marks a failed sync. The kernel may drop the pages and report
// success the next time, so a [Writer] that has met it never writes again.
var ErrSync = errors.New("sync failed")

// Disk makes every change to the audit folder. Its zero value is ready for use.
type Disk struct {
	// Fault, if set, runs before each operation and may fail it.
	// Tests use it to stop a write at each of its steps.
	Fault func(op, path string) error
}

func (d Disk) do(op, path string, run func() error) error {
	if d.Fault != nil {
		if err := d.Fault(op, path); err != nil {
			return &fs.PathError{Op: op, Path: path, Err: err}
		}
	}
	return run()
}

func (d Disk) open(path string, flag int) (file *os.File, err error) {
	err = d.do("open", path, func() error {
		file, err = os.OpenFile(path, flag&^os.O_CREATE|writeFlags, 0)
		if flag&os.O_CREATE != 0 && errors.Is(err, fs.ErrNotExist) {
			file, err = create(path, flag)
		}
		if errors.Is(err, fs.ErrExist) { // another process was quicker
			file, err = os.OpenFile(path, flag&^os.O_CREATE|writeFlags, 0)
		}
		return err
	})
	return file, err
}

// create makes a file that did not exist. Only such a file may be given away:
// an existing name could be a hard link to any file of root's.
func create(path string, flag int) (*os.File, error) {
	file, err := os.OpenFile(path, flag|os.O_CREATE|os.O_EXCL|writeFlags, 0o600)
	if err == nil {
		giveToFolderOwner(file)
	}
	return file, err
}

// fileWriter sends a file's writes through the Disk.
type fileWriter struct {
	disk Disk
	file *os.File
}

func (w fileWriter) Write(data []byte) (n int, err error) {
	err = w.disk.do("write", w.file.Name(), func() error {
		n, err = w.file.Write(data)
		return err
	})
	return n, err
}

func (d Disk) sync(file *os.File) error {
	if err := d.do("sync", file.Name(), func() error { return syncData(file) }); err != nil {
		return fmt.Errorf("%w: %w", ErrSync, err)
	}
	return nil
}

// syncDir makes the names in a folder durable.
func (d Disk) syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer closeQuietly(dir)
	err = d.do("syncdir", path, func() error { return syncNames(dir) })
	// Some network and FUSE file systems cannot sync a folder, and keep names by their own rules.
	if err == nil || errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrSync, err)
}

// syncName makes a folder's own name durable. A parent that we may not read
// is not one in which we made the folder.
func (d Disk) syncName(path string) error {
	if err := d.syncDir(filepath.Dir(path)); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}

// makeFolder also makes the folders above path, and syncs their names, since
// no later writer can tell that they are new.
func (d Disk) makeFolder(path string) error {
	parent := filepath.Dir(path)
	if _, err := os.Lstat(parent); errors.Is(err, fs.ErrNotExist) && parent != path {
		if err := d.makeFolder(parent); err != nil {
			return err
		}
		if err := d.syncName(parent); err != nil {
			return err
		}
	}
	return d.do("mkdir", path, func() error {
		if os.Mkdir(path, 0o700) != nil {
			return os.MkdirAll(path, 0o700) // which accepts a folder that is there
		}
		if made, err := os.OpenFile(path, os.O_RDONLY|folderFlags, 0); err == nil {
			giveToFolderOwner(made)
			closeQuietly(made)
		}
		return nil
	})
}

// truncate opens the file, because os.Truncate would follow a link out of the folder.
func (d Disk) truncate(path string, size int64) error {
	return d.do("truncate", path, func() error {
		file, err := os.OpenFile(path, os.O_WRONLY|writeFlags, 0)
		if err != nil {
			return err
		}
		return errors.Join(file.Truncate(size), file.Close())
	})
}

// Remove deletes a file, if it is there.
func (d Disk) Remove(path string) error {
	err := d.do("remove", path, func() error { return os.Remove(path) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// closeQuietly is for files whose close can lose nothing: they were only
// read, are already synced, or hold a hint.
func closeQuietly(c io.Closer) { _ = c.Close() }
