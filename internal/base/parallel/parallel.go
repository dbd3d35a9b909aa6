// Package parallel spreads work over the cores. A panic in the work comes back
// as an error, because no caller can recover one on another goroutine.
package parallel

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
)

// For calls work(0) to work(n-1), at most one call a core at a time. After a
// failure it starts no more calls, and returns the error of the lowest index:
// the one that a plain loop would have met first.
func For(n int, work func(i int) error) error {
	return run(n, runtime.GOMAXPROCS(0), work)
}

// All runs a few jobs of uneven length at once, so that the scheduler evens out
// the cores, and returns the first error in the order given.
func All(jobs ...func() error) error {
	return run(len(jobs), len(jobs), func(i int) error { return jobs[i]() })
}

func run(n, workers int, work func(i int) error) error {
	var (
		next     atomic.Int64
		mu       sync.Mutex
		firstAt  = n
		firstErr error
		group    sync.WaitGroup
	)
	worker := func() {
		for i := int(next.Add(1) - 1); i < n; i = int(next.Add(1) - 1) {
			if err := guarded(work, i); err != nil {
				next.Store(int64(n))
				mu.Lock()
				if i < firstAt {
					firstAt, firstErr = i, err
				}
				mu.Unlock()
			}
		}
	}
	for range min(n, workers) - 1 {
		group.Go(worker)
	}
	worker()
	group.Wait()
	return firstErr
}

func guarded(work func(i int) error, i int) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return work(i)
}
