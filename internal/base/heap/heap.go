// Package heap keeps a process that holds large images close to their size.
//
// By default Go lets garbage grow as large as the live heap before collecting
// it, which would double the memory of every server. Images and indexes hold no
// pointers, so collecting far more often costs next to nothing.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// The garbage allowed between collections. A small process may have a fixed
	// amount, so as not to collect all the time, and a large one a share of what is live.
	smallHeadroom = 16 << 20
	largeFrom     = 96 << 20
	liveShare     = 20
	// Go starts collecting at 4 MiB times the percentage, however little is live.
	runtimeFloor = 4 << 20
)

// Tune adjusts the collector now and after each collection, unless GOGC is set.
func Tune() {
	if os.Getenv("GOGC") == "" {
		adjust(0)
	}
}

// A sentinel is garbage from birth, so its cleanup runs after the next collection.
type sentinel struct{ _ *byte }

func adjust(previous uint64) {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(sample[0].Value.Uint64(), runtimeFloor)
	if live < largeFrom {
		debug.SetGCPercent(int(smallHeadroom * 100 / live))
	} else {
		debug.SetGCPercent(100 / liveShare)
	}
	if previous > live+smallHeadroom {
		// An image was let go. The runtime would return its pages only slowly.
		debug.FreeOSMemory()
	}
	runtime.AddCleanup(new(sentinel), adjust, live)
}
