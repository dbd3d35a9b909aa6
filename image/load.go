package image

import (
	"cmp"
	"crypto/sha256"
	"io"
	"slices"
	"sync/atomic"

	"github.com/knolomcp/knolo-mcp/internal/base/hashing"
	"github.com/knolomcp/knolo-mcp/internal/base/heap"
	"github.com/knolomcp/knolo-mcp/internal/base/parallel"
)

// Load reads the size bytes of an image into private memory, and gives the
// SHA-256 of that copy to accept. If accept fails, Load returns that error and
// has parsed no CBOR. Otherwise it verifies the copy as [Open] does.
//
// It is faster than hashing a file and then opening it, and of the copy it
// keeps only the objects.
func Load(r io.ReaderAt, size, maxBytes int64, accept func(sha256 Digest) error) (*Image, error) {
	if err := checkSize(size, maxBytes); err != nil {
		return nil, err
	}
	in := &loader{from: r}
	file, malformed := readContainer(in, int(size))
	in.reserve(int(size - in.offset)) // what follows a fault in the framing counts for the pin too
	sum, err := in.hashAll()
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(accept(sum), malformed); err != nil {
		return nil, err
	}
	return verify(file, maxBytes)
}

// blockBytes keeps a block in the cache between its read and its hashing.
const blockBytes = 1 << 20

// A loader reads each byte of a file once. Every payload has memory of its own,
// so that the events are freed once they are verified.
type loader struct {
	from    io.ReaderAt
	offset  int64 // of what is not yet in blocks
	blocks  []*block
	claimed atomic.Int64 // the blocks that someone has begun to read
	// stored are the segments whose digests cover their bytes as stored.
	stored []storedSegment
}

type block struct {
	data   []byte
	offset int64
	err    error
	filled chan struct{}
}

type storedSegment struct {
	*segment
	blocks []*block
}

// reserve returns room for the next n bytes, and the blocks that will fill it.
func (l *loader) reserve(n int) ([]byte, []*block) {
	data, first := make([]byte, n), len(l.blocks)
	for part := range slices.Chunk(data, blockBytes) {
		l.blocks = append(l.blocks, &block{data: part, offset: l.offset, filled: make(chan struct{})})
		l.offset += int64(len(part))
	}
	return data, l.blocks[first:]
}

func (l *loader) header(n int) []byte {
	data, blocks := l.reserve(n)
	for _, b := range blocks {
		l.fill(b)
	}
	return data
}

func (l *loader) payload(s *segment, n int) {
	var blocks []*block
	s.payload, blocks = l.reserve(n)
	if !s.compressed {
		l.stored = append(l.stored, storedSegment{s, blocks})
	}
}

func (l *loader) fill(b *block) {
	defer close(b.filled)
	if n, err := l.from.ReadAt(b.data, b.offset); n < len(b.data) {
		b.err = cmp.Or(err, io.ErrUnexpectedEOF)
	}
}

func (b *block) isFilled() bool {
	select {
	case <-b.filled:
		return true
	default:
		return false
	}
}

// await returns a block's bytes. Rather than wait for them, it reads ahead.
func (l *loader) await(b *block) []byte {
	for !b.isFilled() {
		next := int(l.claimed.Add(1) - 1)
		if next >= len(l.blocks) {
			<-b.filled
		} else if !l.blocks[next].isFilled() {
			l.fill(l.blocks[next])
		}
	}
	return b.data
}

// hashAll hashes the file on one core while another hashes its segments.
func (l *loader) hashAll() (sum Digest, err error) {
	for _, s := range l.stored {
		defer heap.Fill(s.payload)()
	}
	err = parallel.All(func() (err error) {
		whole := sha256.New()
		for _, b := range l.blocks {
			whole.Write(l.await(b))
			err = cmp.Or(err, b.err)
		}
		whole.Sum(sum[:0])
		return err
	}, func() error {
		hasher := hashing.New("segment")
		for _, s := range l.stored {
			for _, b := range s.blocks {
				hasher.Add(l.await(b))
			}
			s.found = new(Digest(hasher.Finish()))
		}
		return nil
	})
	return sum, err
}
