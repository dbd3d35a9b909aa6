package journal

import (
	"errors"
	"io/fs"
	"path/filepath"
)

// Flag is a durable bit that lives and dies with the journal's files, for
// work that spans several appends and must be resumed after a crash.
type Flag string

// In reports whether the flag is set in an audit folder.
func (f Flag) In(fsys fs.FS) (bool, error) {
	_, err := fs.Stat(fsys, filesName+"/"+string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// Set sets or clears flag.
func (tx *Tx) Set(flag Flag, on bool) (err error) {
	dir, disk := tx.w.dir, tx.w.disk
	if path := filepath.Join(dir.files(), string(flag)); on {
		err = disk.NewBlank(dir.Path(tempName)).Publish(path, nil)
	} else {
		err = disk.Remove(path)
	}
	if err != nil {
		return err
	}
	return disk.syncDir(dir.files())
}
