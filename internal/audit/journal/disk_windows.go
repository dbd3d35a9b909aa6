package journal

import (
	"os"
	"path/filepath"
)

const writeFlags, folderFlags = 0, 0

// A new file inherits its folder's access rules.
func giveToFolderOwner(*os.File) {}

// openShared opens a file for reading without standing in a writer's way:
// unlike [os.Open], [os.OpenInRoot] lets others delete the file meanwhile.
func openShared(path string) (*os.File, error) {
	return os.OpenInRoot(filepath.Dir(path), filepath.Base(path))
}

// Windows cannot flush a folder that is open for reading. NTFS logs changes
// of name in order, and flushing a file flushes that log.
func syncNames(*os.File) error { return nil }
