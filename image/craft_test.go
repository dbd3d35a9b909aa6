package image

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/base/hashing"
)

// This file wraps any payloads in an image whose outer digests all hold, so that
// tests reach the code behind them.

// A crafted segment is stored bytes, and the logical payload that they stand for.
type crafted struct {
	stored, logical []byte
	flags           byte
}

func plainSegment(payload []byte) crafted { return crafted{payload, payload, 0} }

// compressedSegment wraps a VQF-1 body, and declares the size that it really has.
func compressedSegment(kind byte, body []byte) crafted {
	decoded, measure := vqfBody{kind: kind, logicalSize: MaxBytes}, vqfOutput{}
	var logical []byte
	if decoded.readTables(body) == nil && decoded.writeRecords(&measure) == nil && measure.size < 1<<20 {
		decoded.logicalSize = int(measure.size)
		logical = decoded.rebuild()
	}
	sum := hashing.Sum("vqf-physical", body)
	envelope := binary.LittleEndian.AppendUint64([]byte{'V', 'Q', 'F', '1', 1, kind, 0, 0}, uint64(measure.size))
	envelope = binary.LittleEndian.AppendUint64(envelope, uint64(len(body)))
	return crafted{slices.Concat(envelope, sum[:], body), logical, 1}
}

func (s crafted) encode(kind byte) []byte {
	sum := hashing.Sum("segment", s.logical)
	header := binary.LittleEndian.AppendUint64([]byte{'K', 'S', 'E', 'G', kind, 1, s.flags, 0}, uint64(len(s.stored)))
	return slices.Concat(header, sum[:], s.stored)
}

func (s crafted) idRoot(domain string) Digest {
	records, _ := cbor.Parse(s.logical)
	ids := cbor.AppendArray(nil, records.Len())
	for record := range records.Items() {
		ids = append(ids, record.Get("id")...)
	}
	return hashing.Sum(domain, ids)
}

func craftCommit(objects, events crafted) []byte {
	commit, _ := cbor.FromJSON(nil, fmt.Appendf(nil, `{"actor":"a","parents":[],"sequence":1,"version":1,"views":{},
		"policyRoot":%[1]q,"runtimeContract":%[1]q,"schemaRoot":%[1]q,"transactionRoot":%[1]q,
		"objectRoot":%q,"eventRoot":%q,"objectSegmentDigest":%q,"eventSegmentDigest":%q}`,
		Digest{}, objects.idRoot("object-root"), events.idRoot("event-root"),
		Digest(hashing.Sum("segment", objects.logical)), Digest(hashing.Sum("segment", events.logical))))
	return commit
}

func craft(objects, events crafted) []byte {
	return craftWith(objects, events, craftCommit(objects, events))
}

func craftWith(objects, events crafted, commit []byte) []byte {
	body, last := append(objects.encode(kindObjects), events.encode(kindEvents)...), plainSegment(commit).encode(kindCommit)
	digest := hashing.Sum("commit", commit)
	state := hashing.Sum("state", digest[:])
	block := []byte("KNLOSB1\x00")
	for _, n := range []int{1, firstSegment + len(body), len(last)} {
		block = binary.LittleEndian.AppendUint64(block, uint64(n))
	}
	block = slices.Concat(block, digest[:], state[:])
	sum := hashing.Sum("superblock", block)
	return slices.Concat([]byte("KNLOV5\x00\x00\x05\x00\x00\x00\x80\x00\x00\x00"), block, sum[:], make([]byte, superblockSize), body, last)
}

var noRecords = plainSegment([]byte{0x80})

func run(content []byte) []byte {
	return append(binary.AppendUvarint(nil, uint64(len(content))), content...)
}

// objectBody returns a VQF-1 body in which count records each span all of one blob.
func objectBody(blob []byte, count int) []byte {
	content := cbor.AppendBytes(cbor.AppendText(cbor.AppendMap(nil, 3), "bytes"), blob)
	id := hashing.Sum("object", content, []byte("\x64kind\x65chunk\x64meta\xa0"))
	extensions := run([]byte("\xa2\x61a\x01\x61z\x02"))
	record := slices.Concat([]byte{0, 1, 0, 1, 0, 0}, binary.AppendUvarint(nil, uint64(len(blob))), run([]byte{0xa0}), extensions)
	return slices.Concat([]byte{1, 1}, run(append([]byte{1}, id[:]...)), run([]byte("\x01\x05chunk")), []byte{1}, run(blob),
		binary.AppendUvarint(nil, uint64(count)), bytes.Repeat(record, count))
}

// eventBody returns a VQF-1 body with one valid event.
func eventBody() []byte {
	fields, _ := cbor.FromJSON(nil, fmt.Appendf(nil, `{"actor":"a","actorCounter":1,"kind":"","parents":[%[1]q],
		"payload":%[1]q,"provenance":{},"target":%[1]q,"transactionId":%[1]q,"version":1}`, Digest{}))
	id := hashing.Sum("event", fields)
	return slices.Concat([]byte{1, 0}, run(slices.Concat([]byte{2}, make([]byte, 32), id[:])), run([]byte{0}),
		[]byte{1, 1, 1, 0, 1, 0, 0, 1, 'a', 1, 0, 0, 0, 0, 1, 0xa0, 1, 0xa0})
}
