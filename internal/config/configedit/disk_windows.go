package configedit

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// rename waits out a reader: Windows does not replace an open file, and a
// server opens the config before each call.
func rename(from, to string) error {
	deadline := time.Now().Add(2 * time.Second)
	for {
		err := os.Rename(from, to)
		busy := errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
		if !busy || time.Now().After(deadline) {
			return err
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// keepOwner has nothing to do: a new file takes its rights from its folder.
func keepOwner(*os.File, fs.FileInfo) {}

// syncFolder has nothing to do: Windows cannot sync a folder.
func syncFolder(string) {}
