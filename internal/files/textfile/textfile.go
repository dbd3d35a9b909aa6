// Package textfile reads the small files that people edit, in whatever way
// their editor or shell saved them.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// MaxSettingsBytes bounds a config or policy file.
const MaxSettingsBytes = 1 << 20

// Open opens a regular file for reading. It refuses anything else without
// waiting, as a plain open of a FIFO would.
func Open(path string) (*os.File, fs.FileInfo, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	switch {
	case err != nil:
	case info.IsDir():
		err = fmt.Errorf("%s is a folder, not a file", path)
	case !info.Mode().IsRegular():
		err = fmt.Errorf("%s is a pipe or device, not a regular file", path)
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}

// Read returns the bytes of a regular file of at most limit bytes.
func Read(path string, limit int64) (data []byte, err error) {
	file, info, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	size := info.Size()
	if size <= limit {
		buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
		if size, err = buffer.ReadFrom(io.LimitReader(file, limit+1)); err != nil {
			return nil, err
		}
		data = buffer.Bytes()
	}
	if size > limit {
		return nil, fmt.Errorf("%s: the file is too large: it has %d bytes, and the limit is %d", path, size, limit)
	}
	return data, nil
}
