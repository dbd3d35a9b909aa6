//go:build unix

package replace

import (
	"io/fs"
	"os"
	"syscall"
)

// Rename moves a finished file into place. Every rename that publishes a file goes through it.
func Rename(from, to string) error { return os.Rename(from, to) }

// SyncFolder orders a change of names before the next one across a power cut, on
// the file systems that can sync a folder.
func SyncFolder(dir string) {
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}

// hold may fail on a file system without locks, where no file is then cleared either.
func hold(file *os.File) { _ = syscall.Flock(int(file.Fd()), syscall.LOCK_EX) }

func renameHeld(file *os.File, to string) error { return Rename(file.Name(), to) }

func removeIfAbandoned(path string) (removed bool) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return false
	}
	defer file.Close() //nolint:errcheck // only locked
	return syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) == nil && os.Remove(path) == nil
}

// keepOwner lets the server go on reading a private config that root has
// edited. Other users may not give files away, and keep the group at most.
func keepOwner(file *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok && file.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = file.Chown(-1, int(stat.Gid))
	}
}
