package search

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

// passage returns the text by which chunks are identical.
func (x *Index) passage(chunk int) []byte {
	text := x.object(chunk).Bytes
	return text[document.HeaderBytes(text):]
}

// copyKey is a chunk's number below the hash of its passage.
func (x *Index) copyKey(chunk int) uint64 {
	return hashOf(x.passage(chunk))&^(maxChunks-1) | uint64(chunk)
}

// findCopies fills x.copies from the chunks' copy keys.
func (x *Index) findCopies(keys []uint64) {
	x.copies, x.copied = make(map[int32][]int32), make([]uint64, len(x.objects)/64+1)
	slices.Sort(keys)
	byPassage := func(a, b int32) int { return bytes.Compare(x.passage(int(a)), x.passage(int(b))) }
	eachRepeat(keys, func(a, b uint64) bool { return a^b < maxChunks }, func(keys []uint64) {
		chunks := make([]int32, len(keys))
		for i, key := range keys {
			chunks[i] = int32(key % maxChunks)
		}
		slices.SortStableFunc(chunks, func(a, b int32) int { return cmp.Or(byPassage(a, b), strings.Compare(x.paths[a], x.paths[b])) })
		eachRepeat(chunks, func(a, b int32) bool { return byPassage(a, b) == 0 }, func(same []int32) {
			for _, chunk := range same {
				x.copies[chunk] = same
				x.copied[chunk/64] |= 1 << (chunk % 64)
			}
		})
	})
}

// eachRepeat calls use with each stretch of two or more equal items.
func eachRepeat[T any](items []T, equal func(a, b T) bool, use func([]T)) {
	for len(items) > 0 {
		n := 1
		for n < len(items) && equal(items[0], items[n]) {
			n++
		}
		if n > 1 {
			use(items[:n])
		}
		items = items[n:]
	}
}

// original returns the one chunk that stands for all with the same passage.
func (x *Index) original(chunk int) int {
	if x.copied[chunk/64]>>(chunk%64)&1 != 0 {
		return int(x.copies[int32(chunk)][0])
	}
	return chunk
}

// MaxCopies is the most other paths that are named for one hit.
const MaxCopies = 20

// A Copy is another document that has a hit's passage.
type Copy struct {
	Source int
	Path   string
}

// Copies returns the other documents, under the request's path, that have a
// merged hit's passage, and whether there are more than MaxCopies. Another
// source's are known only if the passage is among its own best.
func (result *Result) Copies(h Hit) (copies []Copy, more bool) {
	own := Copy{h.Source, result.sources[h.Source].index.paths[result.chunk(h)]}
	for _, twin := range append([]Hit{h}, result.twins[h]...) {
		for _, path := range result.Paths(twin) {
			if c := (Copy{twin.Source, path}); c != own {
				if len(copies) == MaxCopies {
					return copies, true
				}
				copies = append(copies, c)
			}
		}
	}
	return copies, false
}

// Paths returns the first paths, under the request's path, at which a hit's own
// image has its passage: enough for [Result.Copies].
func (result *Result) Paths(h Hit) (paths []string) {
	x, chunk := result.sources[h.Source].index, int32(result.chunk(h))
	same := x.copies[chunk]
	if same == nil {
		same = []int32{chunk}
	}
	for _, chunk := range same {
		if path := x.paths[chunk]; path != "" && document.Under(path, result.Plan.Path) && !slices.Contains(paths, path) {
			if paths = append(paths, path); len(paths) == MaxCopies+2 {
				break
			}
		}
	}
	return paths
}
