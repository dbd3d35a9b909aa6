package imagefile

import (
	"io/fs"
	"os"
	"syscall"
	"time"
)

func changeTime(info fs.FileInfo) time.Time {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return time.Unix(stat.Ctim.Unix())
	}
	return info.ModTime()
}

// adviseHugePages spares a large buffer most of its page faults, which would
// otherwise cost more than hashing it. It is only advice, so it may fail.
func adviseHugePages(buffer []byte) {
	const worthwhile = 4 << 20
	if len(buffer) >= worthwhile {
		_ = syscall.Madvise(buffer[:len(buffer)-len(buffer)%os.Getpagesize()], syscall.MADV_HUGEPAGE)
	}
}
