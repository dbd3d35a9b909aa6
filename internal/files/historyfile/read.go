package historyfile

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/base/hashing"
	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
)

var (
	// ErrDamaged reports a history that is not as it was written.
	ErrDamaged = errors.New("the history is damaged")
	// ErrTooLarge reports a history that passes the format's limits.
	ErrTooLarge = errors.New("the history is too large")

	errBodyTooLarge = fmt.Errorf("%w: it expands to more than %d GiB", ErrTooLarge, maxBodyBytes>>30)
)

// List returns the images that a history file names. It reads only the header.
func List(path string) ([]Entry, error) { return withFile(path, readHeader) }

// Open reads a history file whole.
func Open(path string) (*History, error) { return withFile(path, Read) }

// OpenOnly reads a history file, but keeps only the image with a sha256 and its
// objects. The result must not be stored.
func OpenOnly(path string, sha256 image.Digest) (*History, error) {
	return withFile(path, func(r io.Reader) (*History, error) {
		return read(r, func(e Entry) bool { return e.SHA256 == sha256 })
	})
}

// Read reads a history whole. [History.Image] verifies each of its images.
func Read(r io.Reader) (*History, error) { return read(r, func(Entry) bool { return true }) }

func withFile[T any](path string, read func(io.Reader) (T, error)) (result T, err error) {
	file, _, err := textfile.Open(path)
	if err != nil {
		return result, err
	}
	defer file.Close() //nolint:errcheck // only read
	if result, err = read(bufio.NewReader(file)); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return result, err
}

func read(r io.Reader, wanted func(Entry) bool) (*History, error) {
	entries, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	body, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false), zstd.WithDecoderMaxWindow(window))
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return readBody(body, entries, wanted)
}

func readHeader(r io.Reader) ([]Entry, error) {
	checksum := sha256.New()
	covered := io.TeeReader(r, checksum)
	var start struct {
		Magic          [len(Magic)]byte
		Version, Count uint32
	}
	switch err := binary.Read(covered, binary.LittleEndian, &start); {
	case err != nil:
		return nil, damaged(err)
	case string(start.Magic[:]) == "version ":
		return nil, errors.New("this is a Git LFS pointer, not the history itself; fetch it with `git lfs pull`")
	case string(start.Magic[:]) != Magic:
		return nil, fmt.Errorf("this is not a history: it does not start with %s", Magic)
	case start.Version != version:
		return nil, fmt.Errorf("the history has version %d, and this release reads version %d; use a later one", start.Version, version)
	case start.Count > maxImages:
		return nil, fmt.Errorf("%w: it names more than %d images", ErrTooLarge, maxImages)
	}
	var entries []Entry
	seen := map[image.Digest]bool{}
	for range start.Count {
		var pair [64]byte
		if _, err := io.ReadFull(covered, pair[:]); err != nil {
			return nil, damaged(err)
		}
		e := Entry{image.Digest(pair[:32]), image.Digest(pair[32:])}
		if seen[e.SHA256] {
			return nil, damaged(errors.New("it names an image twice"))
		}
		entries, seen[e.SHA256] = append(entries, e), true
	}
	var stored [sha256.Size]byte
	if _, err := io.ReadFull(r, stored[:]); err != nil {
		return nil, damaged(err)
	}
	if stored != [sha256.Size]byte(checksum.Sum(nil)) {
		return nil, damaged(errors.New("its header does not match its checksum"))
	}
	return entries, nil
}

// damaged words a failure to decode. A failure to read stays what it is.
func damaged(err error) error {
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return err
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%w: it is cut short", ErrDamaged)
	}
	return fmt.Errorf("%w: %w", ErrDamaged, err)
}

func readBody(body io.Reader, entries []Entry, wanted func(Entry) bool) (*History, error) {
	limited := &io.LimitedReader{R: body, N: maxBodyBytes + 1}
	r, h := &bodyReader{in: bufio.NewReaderSize(limited, 64<<10)}, new(History)
	for _, e := range entries {
		if record := r.record(e); wanted(e) {
			h.Records = append(h.Records, record)
		}
	}
	r.objects(h)
	// Zstandard checks its own checksum at the end of the stream.
	if _, err := r.in.ReadByte(); err == nil {
		r.fail(errors.New("bytes follow its last object"))
	} else if !errors.Is(err, io.EOF) {
		r.fail(err)
	}
	switch {
	case limited.N == 0:
		return nil, errBodyTooLarge
	case r.err != nil:
		return nil, damaged(r.err)
	}
	return h, nil
}

// A bodyReader keeps its first error, after which it reads only zeros. It
// allocates for what it has read, never for what a length promises.
type bodyReader struct {
	in  *bufio.Reader
	err error
}

func (r *bodyReader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *bodyReader) number(limit uint64) uint64 {
	if r.err != nil {
		return 0
	}
	n, err := binary.ReadUvarint(r.in)
	if err == nil && n > limit {
		err = fmt.Errorf("it has the number %d where the limit is %d", n, limit)
	}
	if r.fail(err); err != nil {
		return 0
	}
	return n
}

// raw appends the next n bytes to dst.
func (r *bodyReader) raw(dst []byte, n int) []byte {
	const step = 1 << 20
	for ; n > 0 && r.err == nil; n -= step {
		at, size := len(dst), min(n, step)
		dst = slices.Grow(dst, size)[:at+size]
		_, err := io.ReadFull(r.in, dst[at:])
		r.fail(err)
	}
	return dst
}

func (r *bodyReader) string(limit uint64) []byte { return r.raw(nil, int(r.number(limit))) }

// record leaves the objects' numbers in the file where their places are to be.
func (r *bodyReader) record(e Entry) *Record {
	record := &Record{Entry: e, Modified: time.Unix(0, int64(r.number(math.MaxUint64)))}
	record.commit, record.Policy = r.string(image.MaxBytes), r.string(textfile.MaxSettingsBytes)
	for left := r.number(maxIDs); left > 0 && r.err == nil; left-- {
		record.objects = append(record.objects, uint32(r.number(math.MaxUint32)))
	}
	return record
}

// objects keeps those that h's records list, and points the records at them.
func (r *bodyReader) objects(h *History) {
	count := r.number(math.MaxUint32)
	places := map[uint32]uint32{} // by number
	for _, record := range h.Records {
		for _, number := range record.objects {
			if places[number] = 0; uint64(number) >= count {
				r.fail(errors.New("an image lists an object that it does not have"))
			}
		}
	}
	var buffer []byte
	for number := uint32(0); uint64(number) < count && r.err == nil; number++ {
		size := int(r.number(image.MaxBytes))
		erased := size == 0
		if erased {
			size = len(image.Digest{})
		}
		buffer = r.raw(buffer[:0], size)
		if _, listed := places[number]; !listed || r.err != nil {
			continue
		}
		o := r.object(buffer, erased)
		if _, repeated := h.places[o.id]; repeated {
			r.fail(errors.New("it has an object twice"))
		}
		places[number] = h.put(o)
	}
	for _, record := range h.Records {
		for i, number := range record.objects {
			record.objects[i] = places[number]
		}
	}
}

func (r *bodyReader) object(stored []byte, erased bool) object {
	if erased {
		return object{id: image.Digest(stored)}
	}
	_, err := cbor.Parse(stored)
	r.fail(err)
	return object{hashing.Sum("object", stored), slices.Clone(stored)}
}
