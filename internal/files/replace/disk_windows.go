package replace

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

const renameWait = 2 * time.Second

// Rename moves a finished file into place. Every rename that publishes a file goes
// through it. It waits out a reader, since Windows does not move or replace an open
// file: a server opens the config before each call, and a virus scanner opens new files.
func Rename(from, to string) error {
	deadline := time.Now().Add(renameWait)
	for {
		err := os.Rename(from, to)
		busy := errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
		if !busy || time.Now().After(deadline) {
			return err
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// SyncFolder has nothing to do: Windows cannot sync a folder.
func SyncFolder(string) {}

// hold has nothing to do: Windows does not remove a file that is open.
func hold(*os.File) {}

func renameHeld(file *os.File, to string) error {
	if err := file.Close(); err != nil {
		return err
	}
	return Rename(file.Name(), to)
}

// removeIfAbandoned spares a young file, which may be closed only to be renamed.
func removeIfAbandoned(path string) (removed bool) {
	info, err := os.Lstat(path)
	return err == nil && time.Since(info.ModTime()) > 2*renameWait && os.Remove(path) == nil
}

// keepOwner has nothing to do: a new file takes its rights from its folder.
func keepOwner(*os.File, fs.FileInfo) {}
