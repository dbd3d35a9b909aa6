// Bench measures knolo-mcp on the Go toolchain's source: the server's start
// against one SHA-256 pass over its image, its searches and memory, and the
// ranker against Bleve. Both sides of each ratio come from the same run. From
// the repository's root:
//
//	go run -C internal/test/bench .
//
// It is a module of its own to keep Bleve out of the product's go.mod.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/find/search"
)

// rounds is how often the start and the build are timed, for a median.
const rounds = 5

// servedQueries is how many searches each round sends to the server.
const servedQueries = 200

func main() {
	count := flag.Int("queries", 1000, "how many queries to time")
	seed := flag.Uint64("seed", 1, "which queries to draw")
	flag.Parse()
	if *count < 1 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(*count, *seed); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(count int, seed uint64) (err error) {
	dir, err := os.MkdirTemp("", "knolo-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	c, err := loadCorpus()
	if err != nil {
		return err
	}
	fmt.Printf("corpus   %d chunks, %.0f MB of text, %.0f MB image (%s, %s/%s, %d cores)\n", len(c.chunks),
		float64(c.textBytes)/1e6, float64(len(c.file))/1e6, runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0))
	queries := c.queries(count, seed)
	if err := measureServer(dir, c, queries[:min(count, servedQueries)]); err != nil {
		return err
	}
	index, err := measureBuild(c)
	if err != nil {
		return err
	}
	return measureQueries(dir, c, index, queries)
}

func measureServer(dir string, c *corpus, queries []string) error {
	s, err := newSite(dir, c)
	if err != nil {
		return err
	}
	// Otherwise this process would be tidying its heap while the server is timed.
	debug.FreeOSMemory()
	var passes, starts, firsts, searches, helped, mistyped timings
	var peak int64
	for range rounds {
		pass, err := s.hash()
		if err != nil {
			return err
		}
		run, err := s.serve(append([]question{{Query: queries[0]}}, inThreeForms(queries)...))
		if err != nil {
			return err
		}
		passes, starts, peak = append(passes, pass), append(starts, run.start), max(peak, run.peak)
		firsts = append(firsts, run.searches[0])
		for forms := range slices.Chunk(run.searches[1:], 3) {
			searches, helped, mistyped = append(searches, forms[0]), append(helped, forms[1]), append(mistyped, forms[2])
		}
	}
	start, pass := starts.percentile(50), passes.percentile(50)
	fmt.Printf("start    %.0f ms, %.2f times one read and SHA-256 (%.0f ms)\n", ms(start), ms(start)/ms(pass), ms(pass))
	fmt.Printf("served   first search %.0f ms, then p50 %.2f ms and p99 %.2f ms\n", ms(firsts.percentile(50)), ms(searches.percentile(50)), ms(searches.percentile(99)))
	plain := ms(searches.percentile(50))
	fmt.Printf("forms    p50 %.2f times that with three alternatives, and %.2f times with a typo\n", ms(helped.percentile(50))/plain, ms(mistyped.percentile(50))/plain)
	if peak > 0 {
		fmt.Printf("memory   %.0f MB at most, %.2f times the image\n", float64(peak)/1e6, float64(peak)/float64(len(c.file)))
	}
	return nil
}

func measureBuild(c *corpus) (index *search.Index, err error) {
	var before, after runtime.MemStats
	builds := make(timings, rounds)
	for i := range rounds {
		before = settledMemory()
		begun := time.Now()
		if index, err = search.NewIndex(c.img); err != nil {
			return nil, err
		}
		builds[i] = time.Since(begun)
		after = settledMemory()
	}
	fmt.Printf("index    %.0f ms, %.0f MB allocated, %.0f MB kept\n", ms(builds.percentile(50)),
		float64(after.TotalAlloc-before.TotalAlloc)/1e6, float64(after.HeapAlloc-before.HeapAlloc)/1e6)
	return index, nil
}

func settledMemory() (stats runtime.MemStats) {
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats
}

func measureQueries(dir string, c *corpus, index *search.Index, queries []string) (err error) {
	rival, err := newBleve(filepath.Join(dir, "bleve"), c.chunks)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rival.Close()) }()
	theirs, err := latencies(bleveEngine(rival), queries)
	if err != nil {
		return fmt.Errorf("searching with Bleve: %w", err)
	}
	ours, err := latencies(ranker(index), queries)
	if err != nil {
		return fmt.Errorf("searching with the ranker: %w", err)
	}
	for _, p := range []int{50, 99} {
		our, their := ms(ours.percentile(p)), ms(theirs.percentile(p))
		fmt.Printf("p%d      %.3f ms, %.1f times faster than Bleve (%.3f ms)\n", p, our, their/our, their)
	}
	return nil
}

func ms(d time.Duration) float64 { return d.Seconds() * 1000 }
