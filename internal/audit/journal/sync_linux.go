package journal

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// syncData flushes a file's bytes and size, but not its times.
func syncData(file *os.File) error {
	for {
		err := syscall.Fdatasync(int(file.Fd()))
		if err == nil {
			return nil
		}
		if !errors.Is(err, syscall.EINTR) {
			return &fs.PathError{Op: "fdatasync", Path: file.Name(), Err: err}
		}
	}
}
