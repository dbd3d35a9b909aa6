package image

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
)

var objectFields = []field{{"bytes", aByteString}, {"id", aDigest}, {"kind", anyText}, {"meta", aMap}}

var eventFields = []field{
	{"actor", nonEmptyText}, {"actorCounter", aCounter}, {"id", aDigest}, {"kind", anyText},
	{"parents", digestList}, {"payload", aDigest}, {"provenance", aMap}, {"target", aDigest},
	{"transactionId", aDigest}, {"version", versionOne},
}

// An objectTable finds objects in their payload. Its entries hold no pointers,
// so the garbage collector never walks them.
type objectTable struct {
	payload []byte
	entries []objectEntry // ascending by id, without repeats
	kinds   []string
}

type objectEntry struct {
	id          Digest
	kind        uint32
	bytes, meta span
}

func readObjects(payload []byte, root Digest) (objectTable, error) {
	// The declared count is not trusted: each record needs room for its id.
	expected := min(cbor.NewReader(payload).Array(), len(payload)/digestTextSize)
	table := objectTable{payload: payload, entries: make([]objectEntry, 0, expected)}
	kinds := map[string]uint32{}
	err := readRecords("object", payload, objectFields, root, func(r *recordReader, id Digest) {
		name, _ := r.get("kind").TextBytes()
		kind, known := kinds[string(name)]
		if !known {
			kind = uint32(len(table.kinds))
			table.kinds = append(table.kinds, string(name))
			kinds[table.kinds[kind]] = kind
		}
		content, _ := r.get("bytes").Bytes()
		end := r.values[r.position("bytes")].end
		table.entries = append(table.entries, objectEntry{id, kind, span{end - uint32(len(content)), end}, r.values[r.position("meta")]})
	})
	slices.SortFunc(table.entries, func(a, b objectEntry) int {
		// The first eight bytes nearly always decide, and need no call.
		if x, y := binary.BigEndian.Uint64(a.id[:]), binary.BigEndian.Uint64(b.id[:]); x != y {
			return cmp.Compare(x, y)
		}
		return bytes.Compare(a.id[:], b.id[:])
	})
	table.entries = slices.CompactFunc(table.entries, func(a, b objectEntry) bool { return a.id == b.id })
	return table, err
}

// checkEvents verifies the events. Nothing is served from them, so none is kept.
func checkEvents(payload []byte, root Digest) error {
	return readRecords("event", payload, eventFields, root, func(*recordReader, Digest) {})
}
