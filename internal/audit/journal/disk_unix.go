//go:build unix

package journal

import (
	"os"
	"syscall"
)

// With O_NONBLOCK a FIFO cannot hang an open, and package os skips four fcntl
// calls. With O_NOFOLLOW a link cannot lead a write out of the folder.
const writeFlags = syscall.O_NONBLOCK | syscall.O_NOFOLLOW

// openShared opens a file for reading without standing in a writer's way.
func openShared(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

func syncNames(dir *os.File) error { return dir.Sync() }
