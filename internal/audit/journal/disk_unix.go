//go:build unix

package journal

import (
	"os"
	"path/filepath"
	"syscall"
)

// With O_NONBLOCK a FIFO cannot hang an open, and package os skips four fcntl
// calls. With O_NOFOLLOW a link cannot lead a write out of the folder.
const writeFlags = syscall.O_NONBLOCK | syscall.O_NOFOLLOW

const folderFlags = writeFlags | syscall.O_DIRECTORY

// giveToFolderOwner keeps what root makes in another user's trail readable by
// that user. A root that may not give files away, as in a container, keeps it.
func giveToFolderOwner(made *os.File) {
	if os.Geteuid() != 0 {
		return
	}
	var folder syscall.Stat_t
	if syscall.Stat(filepath.Dir(filepath.Clean(made.Name())), &folder) == nil && folder.Uid != 0 {
		_ = made.Chown(int(folder.Uid), int(folder.Gid))
	}
}

// openShared opens a file for reading without standing in a writer's way.
func openShared(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

func syncNames(dir *os.File) error { return dir.Sync() }
