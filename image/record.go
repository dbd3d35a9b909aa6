package image

import (
	"bytes"
	"fmt"

	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/base/hashing"
)

// A field is a key that a record must have. Lists of fields ascend by name.
type field struct {
	name  string
	shape shape
}

type shape struct {
	description string
	fits        func(cbor.Value) bool
}

var (
	aDigest      = shape{"a digest", isDigest}
	aMap         = shape{"a map", cbor.Value.IsMap}
	aByteString  = shape{"a byte string", func(v cbor.Value) bool { _, ok := v.Bytes(); return ok }}
	anyText      = shape{"text", func(v cbor.Value) bool { _, ok := v.TextBytes(); return ok }}
	nonEmptyText = shape{"text that is not empty", func(v cbor.Value) bool { t, _ := v.TextBytes(); return len(t) > 0 }}
	aCounter     = shape{"an integer from 1 up", func(v cbor.Value) bool { n, _ := v.Uint(); return n >= 1 }}
	versionOne   = shape{"1", func(v cbor.Value) bool { n, _ := v.Uint(); return n == 1 }}
	digestList   = shape{"an array of digests", isDigestList}
	digestMap    = shape{"a map of digests", isDigestMap}
)

func isDigest(v cbor.Value) bool {
	text, _ := v.TextBytes()
	return isDigestText(text)
}

func isDigestList(v cbor.Value) bool {
	for item := range v.Items() {
		if !isDigest(item) {
			return false
		}
	}
	return v.IsArray()
}

func isDigestMap(v cbor.Value) bool {
	for _, item := range v.Pairs() {
		if !isDigest(item) {
			return false
		}
	}
	return v.IsMap()
}

// A span is a range of a payload. No payload passes MaxBytes.
type span struct{ start, end uint32 }

func (s span) of(payload []byte) []byte { return payload[s.start:s.end:s.end] }

// A recordReader reads maps with given fields, keeping only where each field of
// the latest one stands. Other keys are checked as CBOR and passed over.
type recordReader struct {
	*cbor.Reader
	payload []byte
	fields  []field
	keys    []cbor.Value // the fields' names, encoded
	pairs   []span       // each field's key and value
	values  []span
}

func newRecordReader(payload []byte, fields []field) *recordReader {
	r := &recordReader{Reader: cbor.NewReader(payload), payload: payload, fields: fields, pairs: make([]span, len(fields)), values: make([]span, len(fields))}
	for _, f := range fields {
		r.keys = append(r.keys, cbor.AppendText(nil, f.name))
	}
	return r
}

func (r *recordReader) next() error {
	var key []byte
	found, isField := 0, true
	for range r.Map() {
		start := r.Offset()
		// Fields ascend, so one that directly follows another is in order.
		if isField && found < len(r.fields) && r.Accept(r.keys[found]) {
			key, _ = r.keys[found].TextBytes()
		} else {
			key = r.Key(key)
			isField = found < len(r.fields) && string(key) == r.fields[found].name
		}
		value := r.Value()
		if r.Err() != nil {
			break
		}
		if !isField {
			continue
		}
		if want := r.fields[found].shape; !want.fits(value) {
			return fmt.Errorf("%s is not %s", key, want.description)
		}
		end := uint32(r.Offset())
		r.pairs[found], r.values[found] = span{uint32(start), end}, span{end - uint32(len(value)), end}
		found++
	}
	if r.Err() == nil && found < len(r.fields) {
		return fmt.Errorf("%s is missing", r.fields[found].name)
	}
	return r.Err()
}

func (r *recordReader) position(name string) int {
	i := 0
	for r.fields[i].name != name {
		i++
	}
	return i
}

func (r *recordReader) get(name string) cbor.Value { return r.values[r.position(name)].of(r.payload) }

// digest returns a field whose shape is aDigest.
func (r *recordReader) digest(name string) (d Digest) {
	text, _ := r.get(name).TextBytes()
	_ = d.UnmarshalText(text) // next has checked its form
	return d
}

// readRecords checks a payload that is an array of records. Each must have as
// its id the digest of its other fields, and the ids together must give root.
// Ids are hashed from the stored bytes: a value has only one encoding.
func readRecords(noun string, payload []byte, fields []field, root Digest, visit func(*recordReader, Digest)) error {
	r := newRecordReader(payload, fields)
	idAt, contentHead := r.position("id"), cbor.AppendMap(nil, len(fields)-1)
	content, ids := hashing.New(noun), hashing.New(noun+"-root")
	count := r.Array()
	ids.Add(cbor.AppendArray(nil, count))
	var idText []byte
	for i := range count {
		if err := r.next(); err != nil {
			return fmt.Errorf("%s %d: %w", noun, i+1, err)
		}
		content.Add(contentHead)
		for at, pair := range r.pairs {
			if at != idAt {
				content.Add(pair.of(payload))
			}
		}
		id := Digest(content.Finish())
		stored := r.values[idAt].of(payload)
		if idText = id.appendText(idText[:0]); !bytes.HasSuffix(stored, idText) {
			return fmt.Errorf("%s %d has the id %s, but its content gives %s", noun, i+1, r.digest("id"), id)
		}
		ids.Add(stored)
		visit(r, id)
	}
	if err := r.End(); err != nil {
		return fmt.Errorf("the %s segment: %w", noun, err)
	}
	if found := Digest(ids.Finish()); found != root {
		return fmt.Errorf("the %s root is %s, and the commit says %s", noun, found, root)
	}
	return nil
}
