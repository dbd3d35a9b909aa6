package image

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/knolomcp/knolo-mcp/internal/base/hashing"
)

// The container's layout. Integers are little-endian.
//
//	header      16 bytes: magic, u16 version, u16 flags, u16 superblock size, u16 zero
//	superblocks 2 × 128 bytes
//	segments    each "KSEG", u8 kind, u8 schema, u16 flags, u64 length, digest, payload
const (
	headerSize        = 16
	firstSegment      = headerSize + 2*superblockSize
	segmentHeaderSize = 48
	maxSegments       = 1024

	kindObjects   = 1
	kindEvents    = 2
	kindCommit    = 3
	firstOptional = 128
)

var segmentNames = [...]string{kindObjects: "object", kindEvents: "event", kindCommit: "commit"}

type segment struct {
	kind       byte
	compressed bool
	offset     int // of the header, in the file
	digest     Digest
	payload    []byte
	// found is the payload's digest, if that was computed as it was read.
	found *Digest
}

type container struct {
	head                    []byte // the header and the superblocks
	size                    int
	objects, events, commit *segment
	optional                []*segment
}

// A source hands out the parts of a file in order.
type source interface {
	// header returns the next n bytes.
	header(n int) []byte
	// payload makes the next n bytes a segment's payload. They may arrive later.
	payload(s *segment, n int)
}

// inMemory is the rest of a file that has been read whole.
type inMemory []byte

func (m *inMemory) header(n int) []byte {
	part := (*m)[:n:n]
	*m = (*m)[n:]
	return part
}

func (m *inMemory) payload(s *segment, n int) { s.payload = m.header(n) }

// readContainer follows the framing, and looks at no payload.
func readContainer(in source, size int) (*container, error) {
	file := &container{head: in.header(min(size, firstSegment)), size: size}
	if err := checkHeader(file.head); err != nil {
		return nil, err
	}
	var required [len(segmentNames)]*segment
	for at, count := firstSegment, 0; at < size; count++ {
		if count == maxSegments {
			return nil, fmt.Errorf("the image has more than %d segments", maxSegments)
		}
		s, err := readSegment(in, at, size)
		switch {
		case err != nil:
			return nil, fmt.Errorf("segment at byte %d: %w", at, err)
		case s.kind >= firstOptional:
			file.optional = append(file.optional, s)
		case required[s.kind] != nil:
			return nil, fmt.Errorf("the %s appears twice", s)
		default:
			required[s.kind] = s
		}
		at += segmentHeaderSize + len(s.payload)
	}
	for kind := kindObjects; kind <= kindCommit; kind++ {
		if required[kind] == nil {
			return nil, fmt.Errorf("the %s segment is missing; the file may be truncated", segmentNames[kind])
		}
	}
	file.objects, file.events, file.commit = required[kindObjects], required[kindEvents], required[kindCommit]
	return file, nil
}

func checkHeader(data []byte) error {
	switch {
	case len(data) == 0:
		return errors.New("the file is empty")
	case bytes.HasPrefix(data, []byte("KNLOV4")):
		return errors.New("this is a Knolo V4 pack, as `knolo build` makes; it must be migrated to a V5 Knowledge Image")
	case bytes.HasPrefix(data, []byte("version https://git-lfs")):
		return errors.New("this is a Git LFS pointer, not the image itself; fetch it with `git lfs pull`")
	case !bytes.HasPrefix(data, []byte("KNLOV5\x00\x00")):
		return errors.New("this is not a Knolo V5 Knowledge Image: it does not start with KNLOV5")
	case len(data) < firstSegment:
		return fmt.Errorf("the file is truncated: it has %d bytes, and the header alone takes %d", len(data), firstSegment)
	}
	version := binary.LittleEndian.Uint16(data[8:])
	blockSize, reserved := binary.LittleEndian.Uint16(data[12:]), binary.LittleEndian.Uint16(data[14:])
	if version != 5 || blockSize != superblockSize || reserved != 0 {
		return fmt.Errorf("unsupported header: version %d, superblock size %d and reserved field %d; expected 5, %d and 0",
			version, blockSize, reserved, superblockSize)
	}
	return nil
}

func readSegment(in source, at, size int) (*segment, error) {
	rest := in.header(min(size-at, segmentHeaderSize))
	if len(rest) < segmentHeaderSize {
		return nil, errors.New("its header is cut short; the file is truncated or has trailing bytes")
	}
	kind, schema := rest[4], rest[5]
	flags, length := binary.LittleEndian.Uint16(rest[6:]), binary.LittleEndian.Uint64(rest[8:])
	remain := size - at - segmentHeaderSize
	switch {
	case !bytes.HasPrefix(rest, []byte("KSEG")):
		return nil, errors.New("it does not start with KSEG")
	case length > uint64(remain):
		return nil, fmt.Errorf("it declares %d bytes but %d remain; the file is truncated or damaged", length, remain)
	case kind == 0 || kind > kindCommit && kind < firstOptional:
		return nil, fmt.Errorf("unknown required kind %d", kind)
	case kind <= kindCommit && schema != 1:
		return nil, fmt.Errorf("unsupported schema %d for kind %d", schema, kind)
	case flags > 1 || flags == 1 && kind > kindEvents:
		return nil, fmt.Errorf("unsupported flags %d for kind %d", flags, kind)
	}
	s := &segment{kind: kind, compressed: flags == 1, offset: at, digest: Digest(rest[16:48])}
	in.payload(s, int(length))
	return s, nil
}

func (s *segment) String() string {
	if s.kind >= firstOptional {
		return fmt.Sprintf("optional segment of kind %d", s.kind)
	}
	return segmentNames[s.kind] + " segment"
}

func (s *segment) checkDigest() error {
	if s.found == nil {
		s.found = new(Digest(hashing.Sum("segment", s.payload)))
	}
	if *s.found != s.digest {
		return fmt.Errorf("the %s is damaged: its digest is %s, and its header says %s", s, s.found, s.digest)
	}
	return nil
}

func (c *container) checkOptionalDigests() error {
	for _, s := range c.optional {
		if err := s.checkDigest(); err != nil {
			return err
		}
	}
	return nil
}

// expand gives each compressed segment its logical payload, and returns the
// image's size: the larger of its stored and expanded sizes. Nothing is expanded
// until the whole is known to fit.
func (c *container) expand(maxBytes int64) (int64, error) {
	size := int64(c.size)
	bodies := map[*segment]*vqfBody{}
	compressible := []*segment{c.objects, c.events}
	for _, s := range compressible {
		if !s.compressed {
			continue
		}
		body, err := readVQF(s.kind, s.payload)
		if err != nil {
			return 0, fmt.Errorf("the compressed %s: %w", s, err)
		}
		bodies[s] = body
		size += int64(body.logicalSize - len(s.payload))
	}
	if size > maxBytes {
		return 0, fmt.Errorf("%w: it expands to %d bytes, and the limit is %d", ErrTooLarge, size, maxBytes)
	}
	for s, body := range bodies {
		s.payload = body.rebuild()
	}
	return max(size, int64(c.size)), nil
}
