package search

import (
	"fmt"
	"iter"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/parallel"
	"github.com/knolomcp/knolo-mcp/internal/find/analysis"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

// NewIndex indexes an image's objects of kind "chunk" on all cores.
func NewIndex(img *image.Image) (*Index, error) {
	return build(img, runtime.GOMAXPROCS(0))
}

// build works in two parallel passes. First each worker reads one stretch of
// the chunks and logs its postings by shard. Then each shard's logs are sorted
// by term into arrays of the exact size.
func build(img *image.Image, workers int) (*Index, error) {
	x := &Index{img: img, objects: make([]int32, 0, img.Len())}
	size := 0
	for i := range img.Len() {
		if object := img.Object(i); object.Kind == document.ChunkKind && !document.IsCard(object) {
			x.objects = append(x.objects, int32(i))
			size += len(object.Bytes)
		}
	}
	chunks := len(x.objects)
	if chunks >= maxChunks {
		return nil, fmt.Errorf("the image has %d chunks, and an index holds fewer than %d", chunks, maxChunks)
	}
	x.paths, x.pairs = make([]string, chunks), make([]stopPairs, chunks)
	b := newBuilder(x, analysis.Detect(x.samples()), min(workers, chunks), size)
	if err := parallel.For(b.workers, b.read); err != nil {
		return nil, err
	}
	if err := b.finish(); err != nil {
		return nil, err
	}
	return x, nil
}

// labelWeight is how often a word of the heading or the path counts, both in tf and in the length.
const labelWeight = 2

// A builder holds what the workers of one build share.
type builder struct {
	index   *Index
	workers int
	size    int // of all the text
	main    *vocabulary

	mu     sync.Mutex
	second map[*analysis.Language]*vocabulary

	// By chunk number.
	lengths   []uint64
	copyKeys  []uint64
	languages []uint8 // its vocabulary's number
}

func newBuilder(x *Index, language *analysis.Language, workers, size int) *builder {
	chunks := len(x.objects)
	b := &builder{
		index: x, workers: workers, size: size, main: newVocabulary(language, 0, workers), second: make(map[*analysis.Language]*vocabulary),
		lengths: make([]uint64, chunks), copyKeys: make([]uint64, chunks), languages: make([]uint8, chunks),
	}
	b.main.foreign = analysis.ForeignTerms(language)
	return b
}

// read is the first pass over stretch n. Ids are hashes, so equal stretches of
// them hold about equal text.
func (b *builder) read(n int) error {
	x, v, size := b.index, viewer{}, b.size/b.workers
	main := newWorker(b.main, n, size)
	workers := map[*analysis.Language]*worker{b.main.part.language: main}
	paths := make(map[string]string) // so that a document's chunks share one string
	for chunk := len(x.objects) * n / b.workers; chunk < len(x.objects)*(n+1)/b.workers; chunk++ {
		fields, path := v.view(x.object(chunk))
		if _, known := paths[path]; !known {
			paths[path] = path
		}
		w, body := main, fields[bodyField]
		length := w.count(body, 1)
		if language := w.languageOf(body, length); language != b.main.part.language {
			main.reset()
			if workers[language] == nil {
				workers[language] = newWorker(b.vocabulary(language), n, size/32)
			}
			w = workers[language]
			length = w.count(body, 1)
		}
		length += w.count(fields[headingField], labelWeight) + w.count(fields[pathField], labelWeight) + w.count(fields[columnsField], 1)
		x.pairs[chunk] = w.pairs
		w.log(chunk)
		x.paths[chunk], b.lengths[chunk], b.languages[chunk] = paths[path], length, w.words.number
		b.copyKeys[chunk] = x.copyKey(chunk)
	}
	return nil
}

// vocabulary returns that of a second language, and makes it if it is new.
func (b *builder) vocabulary(language *analysis.Language) *vocabulary {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.second[language] == nil {
		b.second[language] = newVocabulary(language, uint8(len(b.second)+1), b.workers)
	}
	return b.second[language]
}

// finish is the second pass. It puts the second languages in the order of their
// names, since the workers met them in any.
func (b *builder) finish() error {
	x := b.index
	all := slices.SortedFunc(maps.Values(b.second), func(v, w *vocabulary) int { return strings.Compare(v.part.language.String(), w.part.language.String()) })
	all = slices.Insert(all, 0, b.main)
	places := make([]uint8, len(all))
	for place, v := range all {
		x.parts, places[v.number] = append(x.parts, v.part), uint8(place)
	}
	if len(all) > 1 {
		x.partOf = b.languages
		for chunk, number := range x.partOf {
			x.partOf[chunk] = places[number]
		}
	}

	dampings := toDampings(b.lengths)
	return parallel.For(1+len(all)*shardCount, func(job int) error {
		if job == 0 {
			x.findCopies(b.copyKeys)
			return nil
		}
		v, n := all[(job-1)/shardCount], (job-1)%shardCount
		own := make([]postingLog, b.workers)
		for i := range v.logs {
			own[i], v.logs[i][n] = v.logs[i][n], postingLog{}
		}
		v.part.shards[n].fill(own, dampings)
		return nil
	})
}

// samples yields the text that decides the language: the starts of the first
// chunks, which in the order of their ids are a fair draw.
func (x *Index) samples() iter.Seq[[]byte] {
	const mostChunks, mostBytes = 512, 256 << 10
	return func(yield func([]byte) bool) {
		chunks := min(len(x.objects), mostChunks)
		v := viewer{}
		for chunk := range chunks {
			fields, _ := v.view(x.object(chunk))
			text := fields[bodyField]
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
