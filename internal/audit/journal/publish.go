package journal

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/knolomcp/knolo-mcp/internal/files/replace"
)

// A Blank is an empty temporary file, to be filled and renamed. The journal's
// lock makes a fixed name safe for it, so a killed writer leaves one file at
// most, and the next one clears it.
type Blank struct {
	disk   Disk
	temp   string
	making sync.WaitGroup
	file   *os.File
	err    error
}

// NewBlank starts to make temp in the background. On some file systems that
// takes as long as a sync, and this way the two overlap. The caller must publish
// or discard the Blank before it gives up the lock.
func (d Disk) NewBlank(temp string) *Blank {
	b := &Blank{disk: d, temp: temp}
	if err := d.do("open", temp, func() error { b.making.Go(b.create); return nil }); err != nil {
		b.err = err
	}
	return b
}

func (b *Blank) create() {
	b.file, b.err = create(b.temp, os.O_WRONLY)
	if errors.Is(b.err, fs.ErrExist) && os.Remove(b.temp) == nil {
		b.file, b.err = create(b.temp, os.O_WRONLY)
	}
}

// Publish puts data at path, without a sync.
func (b *Blank) Publish(path string, data []byte) error {
	return b.replace(path, func(file *os.File) error {
		_, err := fileWriter{b.disk, file}.Write(data)
		return err
	})
}

// Discard removes the file, unless it has been published.
func (b *Blank) Discard() {
	b.making.Wait()
	if b.file != nil {
		closeQuietly(b.file)
		_ = b.disk.Remove(b.temp) // the next Blank clears it otherwise
		b.file = nil
	}
}

// replace renames the file to path once fill has written it.
func (b *Blank) replace(path string, fill func(*os.File) error) error {
	b.making.Wait()
	if b.err != nil {
		return b.err
	}
	err := errors.Join(fill(b.file), b.file.Close())
	b.file = nil
	if err == nil {
		err = b.disk.do("rename", path, func() error { return replace.Rename(b.temp, path) })
	}
	if err != nil {
		return errors.Join(err, b.disk.Remove(b.temp))
	}
	return nil
}

// publishDurably is for bytes that are about to be deleted elsewhere.
func (d Disk) publishDurably(path, temp string, write func(io.Writer) error) error {
	err := d.NewBlank(temp).replace(path, func(file *os.File) error {
		if err := write(fileWriter{d, file}); err != nil {
			return err
		}
		return d.sync(file)
	})
	if err != nil {
		return err
	}
	return d.syncDir(filepath.Dir(path))
}
