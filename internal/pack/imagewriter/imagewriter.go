// Package imagewriter builds V5 images with a single first commit, byte for
// byte as Knolo's writer does, except that a repeated object is dropped. The
// server must never link it.
package imagewriter

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/base/hashing"
	"github.com/knolomcp/knolo-mcp/internal/base/parallel"
)

// ErrTooLarge reports objects that do not fit in an image.
var ErrTooLarge = errors.New("the image would pass the format's limit of 512 MiB")

// An Object is a piece of content to store.
type Object struct {
	Kind  string
	Bytes []byte
	Meta  Meta
}

const (
	headerSize        = 16
	firstSegment      = headerSize + 2*128
	segmentHeaderSize = 48
)

// Build returns the image of the objects. Their order does not matter.
func Build(actor string, policyRoot image.Digest, objects []Object) ([]byte, error) {
	if actor == "" {
		return nil, errors.New("the actor is empty")
	}
	tx, err := newTransaction(actor, objects)
	if err != nil {
		return nil, err
	}
	// A commit's size does not depend on the digests in it.
	commit := tx.commit(policyRoot)
	eventsAt := firstSegment + segmentHeaderSize + tx.objectsSize
	commitAt := eventsAt + segmentHeaderSize + tx.eventsSize
	size := commitAt + segmentHeaderSize + int64(len(commit.encode()))
	if size > image.MaxBytes {
		return nil, fmt.Errorf("%w: it needs %d bytes", ErrTooLarge, size)
	}

	out := make([]byte, size)
	err = parallel.All(
		func() error {
			commit.objectSegment = writeSegment(out[firstSegment:eventsAt], 1, tx.appendObjects)
			return nil
		},
		func() error {
			commit.eventSegment = writeSegment(out[eventsAt:commitAt], 2, tx.appendEvents)
			return nil
		},
	)
	if err != nil {
		return nil, err
	}
	payload := commit.encode()
	writeSegment(out[commitAt:], 3, func(dst []byte) []byte { return append(dst, payload...) })

	copy(out, "KNLOV5\x00\x00\x05\x00\x00\x00\x80\x00\x00\x00")
	copy(out[headerSize:], superblock(int(commitAt), payload))
	return out, nil
}

// writeSegment fills room, which has the segment's exact size.
func writeSegment(room []byte, kind byte, appendPayload func([]byte) []byte) image.Digest {
	header, payload := room, appendPayload(room[segmentHeaderSize:segmentHeaderSize:len(room)])
	digest := hashing.Sum("segment", payload)
	copy(header, []byte{'K', 'S', 'E', 'G', kind, 1})
	binary.LittleEndian.PutUint64(header[8:], uint64(len(payload)))
	copy(header[16:], digest[:])
	return digest
}

func superblock(commitAt int, commit []byte) []byte {
	const generation = 1
	block := []byte("KNLOSB1\x00")
	for _, n := range []int{generation, commitAt, segmentHeaderSize + len(commit)} {
		block = binary.LittleEndian.AppendUint64(block, uint64(n))
	}
	digest := hashing.Sum("commit", commit)
	stateRoot := hashing.Sum("state", digest[:])
	block = slices.Concat(block, digest[:], stateRoot[:])
	checksum := hashing.Sum("superblock", block)
	return append(block, checksum[:]...)
}

// A record is an object or an event: its id, and which object it is or puts.
type record struct {
	id     image.Digest
	source int
}

func sortRecords(records []record) []record {
	slices.SortFunc(records, func(a, b record) int { return bytes.Compare(a.id[:], b.id[:]) })
	return slices.CompactFunc(records, func(a, b record) bool { return a.id == b.id })
}

// An encoder appends CBOR. Its callers give each map's keys in ascending order.
type encoder []byte

func (e encoder) fields(n int) encoder      { return cbor.AppendMap(e, n) }
func (e encoder) list(n int) encoder        { return cbor.AppendArray(e, n) }
func (e encoder) text(s string) encoder     { return cbor.AppendText(e, s) }
func (e encoder) number(n int) encoder      { return cbor.AppendInt(e, int64(n)) }
func (e encoder) root(domain string) digest { return hashing.Sum(domain, e) }

type digest = image.Digest

func (e encoder) digest(d digest) encoder {
	var buffer [80]byte
	text, _ := d.AppendText(buffer[:0]) // it cannot fail
	return cbor.AppendText(e, text)
}

func (e encoder) ids(records []record) encoder {
	e = e.list(len(records))
	for _, r := range records {
		e = e.digest(r.id)
	}
	return e
}
