package image

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/internal/base/hashing"
)

// VQF-1 stores an object or event segment as tables of digests, strings and
// blobs, then records that refer to them. Decoding gives back the ordinary
// payload, which is then verified like any other. So Knolo's further check, that
// no other spelling of the same payload was used, is not needed to trust it.
//
// The envelope is "VQF1", u8 version, u8 codec, u16 zero, u64 logical length,
// u64 body length and the body's digest.
const (
	vqfEnvelopeSize = 56
	vqfMaxEntries   = 1_000_000
	vqfMaxTableSize = 64 << 20
)

// A vqfBody is a compressed segment that is known to rebuild to logicalSize bytes.
type vqfBody struct {
	kind        byte
	logicalSize int
	spans       bool // whether an object may be part of a blob
	digests     []byte
	strings     [][]byte
	blobs       [][]byte
	records     []byte
}

func readVQF(kind byte, stored []byte) (*vqfBody, error) {
	if len(stored) < vqfEnvelopeSize || !bytes.HasPrefix(stored, []byte{'V', 'Q', 'F', '1', 1, kind, 0, 0}) {
		return nil, errors.New("it is not a VQF-1 envelope for this kind of segment")
	}
	declared, encoded := binary.LittleEndian.Uint64(stored[8:]), stored[vqfEnvelopeSize:]
	switch {
	case declared > MaxBytes:
		return nil, fmt.Errorf("%w: it declares %d bytes, and the format's limit is %d", ErrTooLarge, declared, MaxBytes)
	case binary.LittleEndian.Uint64(stored[16:]) != uint64(len(encoded)):
		return nil, errors.New("its body is not of the declared length")
	case hashing.Sum("vqf-physical", encoded) != [32]byte(stored[24:vqfEnvelopeSize]):
		return nil, errors.New("it is damaged: its body does not match its digest")
	}
	body := &vqfBody{kind: kind, logicalSize: int(declared)}
	if err := body.readTables(encoded); err != nil {
		return nil, err
	}
	// A dry run adds up the size, because a few bytes can describe gigabytes.
	measure := vqfOutput{}
	if err := body.writeRecords(&measure); err != nil {
		return nil, err
	}
	if measure.size != int64(body.logicalSize) {
		return nil, fmt.Errorf("it expands to %d bytes, but declares %d", measure.size, body.logicalSize)
	}
	return body, nil
}

// rebuild returns the logical payload.
func (b *vqfBody) rebuild() []byte {
	out := vqfOutput{data: make([]byte, 0, b.logicalSize)}
	_ = b.writeRecords(&out) // the dry run has read the same bytes without an error
	return out.data
}

func (b *vqfBody) readTables(encoded []byte) error {
	in := &vqfReader{rest: encoded}
	version, flags := in.byte(), in.byte()
	if version != 1 || flags > 1 || flags == 1 && b.kind != kindObjects {
		return fmt.Errorf("unsupported body version %d or flags %d", version, flags)
	}
	b.spans = flags == 1

	digestTable := &vqfReader{rest: in.run()}
	stringTable := &vqfReader{rest: in.run()}
	if len(digestTable.rest) > vqfMaxTableSize || len(stringTable.rest) > vqfMaxTableSize {
		return errors.New("a table is larger than 64 MiB")
	}
	b.digests = digestTable.take(uint64(digestTable.count()) * 32)
	for at := 32; at < len(b.digests); at += 32 {
		if bytes.Compare(b.digests[at-32:at], b.digests[at:at+32]) >= 0 {
			return errors.New("the digest table is not in ascending order")
		}
	}
	b.strings = stringTable.table()
	if slices.ContainsFunc(b.strings, func(s []byte) bool { return !utf8.Valid(s) }) {
		return errors.New("a string is not UTF-8")
	}
	if b.kind == kindObjects {
		b.blobs = in.table()
	}
	b.records = in.rest
	if in.err != nil {
		return in.err
	}
	if err := digestTable.end(); err != nil {
		return fmt.Errorf("the digest table: %w", err)
	}
	if err := stringTable.end(); err != nil {
		return fmt.Errorf("the string table: %w", err)
	}
	return nil
}

// A vqfReader reads VQF-1's field types. Its first error sticks, and later
// reads return zero values.
type vqfReader struct {
	rest []byte
	err  error
}

func (r *vqfReader) fail(reason string) {
	if r.err == nil {
		r.err = errors.New(reason)
	}
	r.rest = nil
}

func (r *vqfReader) end() error {
	if len(r.rest) > 0 {
		r.fail("bytes are left over")
	}
	return r.err
}

func (r *vqfReader) take(n uint64) []byte {
	if n > uint64(len(r.rest)) {
		r.fail("a field runs past the end")
		return nil
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *vqfReader) byte() byte {
	if b := r.take(1); b != nil {
		return b[0]
	}
	return 0
}

func (r *vqfReader) number() uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 || size > 1 && r.rest[size-1] == 0 || n >= 1<<53 {
		r.fail("a number is cut short, padded or too large")
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

func (r *vqfReader) run() []byte { return r.take(r.number()) }

// count reads how many entries follow, each of which takes at least a byte.
func (r *vqfReader) count() int {
	n := r.number()
	if n > vqfMaxEntries || n > uint64(len(r.rest)) {
		r.fail("a count is larger than the data or the limit allows")
		return 0
	}
	return int(n)
}

// ordinal reads a position in a table of the given size.
func (r *vqfReader) ordinal(size int) (int, bool) {
	n := r.number()
	if n >= uint64(size) {
		r.fail("a record refers past the end of a table")
	}
	return int(n), r.err == nil
}

func (r *vqfReader) table() (entries [][]byte) {
	for i, n := 0, r.count(); i < n && r.err == nil; i++ {
		entries = append(entries, r.run())
		if i > 0 && bytes.Compare(entries[i-1], entries[i]) >= 0 {
			r.fail("a table is not in ascending order")
		}
	}
	return entries
}
