package heap

import (
	"os"
	"syscall"
	"unsafe"
)

const hugePageBytes = 2 << 20

// Fill says that data, which is new, is about to be written whole. Linux may then
// hand it out in huge pages, and spare a fault for every 4 KiB. The caller must call
// done afterwards, so that no later use of the memory is padded.
func Fill(data []byte) (done func()) {
	if len(data) < 2*hugePageBytes {
		return func() {}
	}
	page := os.Getpagesize()
	data = data[-int(uintptr(unsafe.Pointer(&data[0])))&(page-1):]
	data = data[:len(data)/page*page]
	// It is only advice, and a kernel without huge pages refuses it.
	_ = syscall.Madvise(data, syscall.MADV_HUGEPAGE)
	return func() { _ = syscall.Madvise(data, syscall.MADV_NOHUGEPAGE) }
}
