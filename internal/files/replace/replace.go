// Package replace publishes files whole or not at all, and clears the temporary
// files that a killed command left.
package replace

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
)

// The modes of a new file, before the umask. A file that is replaced keeps its own.
const (
	Private fs.FileMode = 0o600
	Shared  fs.FileMode = 0o666
)

// File puts what write produces at path, durably. A link to a file stays a link.
// An error of write's own is returned as it is.
func File(path string, mode fs.FileMode, write func(io.Writer) error) error {
	return publish(path, mode, write, func(string) error { return nil })
}

// Bytes is [File] for data in memory, which it also reads back before the rename.
func Bytes(path string, mode fs.FileMode, data []byte) error {
	write := func(w io.Writer) error {
		_, err := w.Write(data)
		return cannotWrite(path, err)
	}
	return publish(path, mode, write, func(temp string) error {
		if !Holds(temp, data) {
			return errors.New("it reads back otherwise than it was written")
		}
		return nil
	})
}

func publish(path string, mode fs.FileMode, write func(io.Writer) error, check func(temp string) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, _ := os.Stat(path) // nil for a new file
	if old != nil && !old.Mode().IsRegular() {
		return cannotWrite(path, errors.New("it is a folder, pipe or device; name a file"))
	}
	if old != nil {
		mode = old.Mode().Perm()
	}
	dir := filepath.Dir(path)
	Sweep(dir)
	file, err := createHeld(func() string { return tempName(dir) }, mode)
	if err != nil {
		return cannotWrite(path, err)
	}
	defer func() { _, _ = file.Close(), os.Remove(file.Name()) }() // else the next run clears it
	if old != nil {
		keepOwner(file, old)
		_ = file.Chmod(mode) // undoes the umask; some file systems have no modes
	}
	out := bufio.NewWriterSize(file, 64<<10)
	if err := write(out); err != nil {
		return err
	}
	if err := errors.Join(out.Flush(), file.Sync()); err != nil {
		return cannotWrite(path, err)
	}
	if err := check(file.Name()); err != nil {
		return cannotWrite(path, err)
	}
	if err := renameHeld(file, path); err != nil {
		return cannotWrite(path, err)
	}
	SyncFolder(dir)
	return nil
}

// cannotWrite names the file that the user asked for, and not the temporary one.
func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// Holds reports whether path is a regular file with exactly this data.
func Holds(path string, data []byte) bool {
	file, info, err := textfile.Open(path)
	if err != nil {
		return false
	}
	defer file.Close() //nolint:errcheck // only read
	if info.Size() != int64(len(data)) {
		return false
	}
	buffer := make([]byte, min(len(data), 1<<20))
	for want := range slices.Chunk(data, 1<<20) {
		got := buffer[:len(want)]
		if _, err := io.ReadFull(file, got); err != nil || !bytes.Equal(got, want) {
			return false
		}
	}
	return true
}
