package sql

import (
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs"
)

// A spill is the only file system that a connection has. It holds temporary
// files in memory, up to a limit, and no file that has a name.
//
// Without temporary files SQLite sorts one linked list of all the rows, and waits
// on the CPU's cache at each step. With them it sorts runs that fit there, and merges those.
type spill struct {
	name string
	room int64
}

var spills atomic.Uint64

func newSpill(maxBytes int64) *spill {
	s := &spill{name: fmt.Sprint("knolo-spill-", spills.Add(1)), room: maxBytes}
	vfs.Register(s.name, s)
	return s
}

func (s *spill) close() { vfs.Unregister(s.name) }

// Open implements vfs.VFS.
func (s *spill) Open(name string, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	if name != "" {
		return nil, flags, sqlite3.CANTOPEN
	}
	return &spillFile{spill: s}, flags, nil
}

// Delete implements vfs.VFS.
func (*spill) Delete(string, bool) error { return nil }

// Access implements vfs.VFS.
func (*spill) Access(string, vfs.AccessFlag) (bool, error) { return false, nil }

// FullPathname implements vfs.VFS.
func (*spill) FullPathname(name string) (string, error) { return name, nil }

// spillBlockBytes lets a file grow without being copied.
const spillBlockBytes = 64 << 10

// A spillFile implements vfs.File. One statement uses it, so it needs no lock.
type spillFile struct {
	spill  *spill
	blocks [][]byte
	size   int64
}

func (f *spillFile) ReadAt(p []byte, offset int64) (n int, err error) {
	for at := offset; n < len(p); at = offset + int64(n) {
		if at >= f.size {
			return n, io.EOF
		}
		block := f.blocks[at/spillBlockBytes][at%spillBlockBytes:]
		n += copy(p[n:], block[:min(int64(len(block)), f.size-at)])
	}
	return n, nil
}

func (f *spillFile) WriteAt(p []byte, offset int64) (n int, err error) {
	if err := f.Truncate(max(f.size, offset+int64(len(p)))); err != nil {
		return 0, err
	}
	for at := offset; n < len(p); at = offset + int64(n) {
		n += copy(f.blocks[at/spillBlockBytes][at%spillBlockBytes:], p[n:])
	}
	return n, nil
}

func (f *spillFile) Truncate(size int64) error {
	blocks := int((size + spillBlockBytes - 1) / spillBlockBytes)
	growth := int64(blocks-len(f.blocks)) * spillBlockBytes
	if growth > f.spill.room {
		return sqlite3.FULL
	}
	for len(f.blocks) < blocks {
		f.blocks = append(f.blocks, make([]byte, spillBlockBytes))
	}
	f.blocks = slices.Delete(f.blocks, blocks, len(f.blocks))
	if used := size % spillBlockBytes; size < f.size && used > 0 {
		clear(f.blocks[blocks-1][used:])
	}
	f.spill.room, f.size = f.spill.room-growth, size
	return nil
}

func (f *spillFile) Close() error                                  { return f.Truncate(0) }
func (f *spillFile) Size() (int64, error)                          { return f.size, nil }
func (*spillFile) Sync(vfs.SyncFlag) error                         { return nil }
func (*spillFile) Lock(vfs.LockLevel) error                        { return nil }
func (*spillFile) Unlock(vfs.LockLevel) error                      { return nil }
func (*spillFile) CheckReservedLock() (bool, error)                { return false, nil }
func (*spillFile) SectorSize() int                                 { return 0 }
func (*spillFile) DeviceCharacteristics() vfs.DeviceCharacteristic { return 0 }
