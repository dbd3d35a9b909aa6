package search

import (
	"fmt"
	"iter"
	"runtime"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/parallel"
	"github.com/knolomcp/knolo-mcp/internal/find/analysis"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

// NewIndex indexes an image's objects of kind "chunk" on all cores, for a
// version that has passed [CheckVersion].
func NewIndex(img *image.Image, version int) (*Index, error) {
	return build(img, version, runtime.GOMAXPROCS(0))
}

// build works in two parallel passes. First each worker reads one stretch of
// the chunks and logs its postings by shard. Then each shard's logs are sorted
// by term into arrays of the exact size.
func build(img *image.Image, version, workers int) (*Index, error) {
	x := &Index{img: img, version: version, rules: rankers[version], objects: make([]int32, 0, img.Len())}
	size := 0
	for i := range img.Len() {
		if object := img.Object(i); object.Kind == document.ChunkKind {
			x.objects = append(x.objects, int32(i))
			size += len(object.Bytes)
		}
	}
	chunks := len(x.objects)
	if chunks >= maxChunks {
		return nil, fmt.Errorf("the image has %d chunks, and an index holds fewer than %d", chunks, maxChunks)
	}
	x.language = analysis.Detect(x.samples())
	x.paths = make([]string, chunks)

	// Ids are hashes, so equal stretches of them hold about equal text.
	workers = min(workers, chunks)
	words := &vocabulary{index: x}
	logs := make([]*[shardCount]postingLog, workers)
	lengths := make([]uint64, chunks)
	err := parallel.For(workers, func(n int) error {
		w := newWorker(words, size/workers)
		for chunk := chunks * n / workers; chunk < chunks*(n+1)/workers; chunk++ {
			x.paths[chunk], lengths[chunk] = w.read(chunk, x.object(chunk))
		}
		logs[n] = w.logs
		return nil
	})
	if err != nil {
		return nil, err
	}

	dampings := toDampings(lengths)
	err = parallel.For(shardCount, func(n int) error {
		own := make([]postingLog, workers)
		for i := range logs {
			own[i], logs[i][n] = logs[i][n], postingLog{}
		}
		x.shards[n].fill(own, dampings)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return x, nil
}

// samples yields the text that decides the language: the starts of the first
// chunks, which in the order of their ids are a fair draw.
func (x *Index) samples() iter.Seq[[]byte] {
	const mostChunks, mostBytes = 512, 256 << 10
	return func(yield func([]byte) bool) {
		chunks := min(len(x.objects), mostChunks)
		for chunk := range chunks {
			text := x.object(chunk).Bytes
			if !yield(text[:min(len(text), mostBytes/chunks)]) {
				return
			}
		}
	}
}

// toDampings replaces each chunk's length with its damping.
func toDampings(lengths []uint64) []uint64 {
	var total uint64
	for _, length := range lengths {
		total += length
	}
	for chunk, length := range lengths {
		lengths[chunk] = damping(length, total, len(lengths))
	}
	return lengths
}

// fill makes the shard's postings from logs that ascend by chunk, with a
// counting sort.
func (s *shard) fill(logs []postingLog, dampings []uint64) {
	// Term n is counted at n+2. After the running sum, n+1 is then the place for
	// its next posting, and ends up as the start of the next term.
	starts := make([]uint32, s.terms.len+2)
	for i := range logs {
		for entry := range logs[i].all {
			starts[entry.term+2]++
		}
	}
	for n := 2; n < len(starts); n++ {
		starts[n] += starts[n-1]
	}
	s.postings = make([]posting, starts[len(starts)-1])
	s.peaks = make([]uint16, s.terms.len)
	for i := range logs {
		for entry := range logs[i].all {
			value := impact(uint64(entry.tf), dampings[entry.chunk])
			s.postings[starts[entry.term+1]] = newPosting(entry.chunk, value)
			starts[entry.term+1]++
			s.peaks[entry.term] = max(s.peaks[entry.term], uint16(value))
		}
	}
	s.starts = starts
}
