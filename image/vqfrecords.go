package image

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
)

// A vqfOutput collects the logical payload. Without data, it only measures.
type vqfOutput struct {
	data []byte
	size int64
}

func (o *vqfOutput) write(part []byte) {
	o.size += int64(len(part))
	if o.data != nil {
		o.data = append(o.data, part...)
	}
}

// A vqfValue is a field's CBOR in two parts, so that a dry run copies no content.
type vqfValue struct{ head, content []byte }

// A vqfDecoder turns stored records into CBOR.
type vqfDecoder struct {
	vqfReader
	body    *vqfBody
	scratch []byte // holds the heads of the current record's values
	values  []vqfValue
	parents int
}

func (b *vqfBody) writeRecords(out *vqfOutput) error {
	d := vqfDecoder{vqfReader: vqfReader{rest: b.records}, body: b}
	fields, readValues := objectFields, d.object
	if b.kind == kindEvents {
		fields, readValues = eventFields, d.event
	}
	count := d.count()
	out.write(cbor.AppendArray(nil, count))
	for i := range count {
		d.scratch = d.scratch[:0]
		readValues()
		d.writeMap(out, fields, d.cborMap())
		if d.err != nil {
			return fmt.Errorf("record %d: %w", i+1, d.err)
		}
		if out.size > int64(b.logicalSize) {
			return fmt.Errorf("it expands past the %d bytes that it declares", b.logicalSize)
		}
	}
	return d.end()
}

// object reads a record's values, and leaves them in the order of objectFields.
func (d *vqfDecoder) object() {
	id, kind, content, meta := d.digest(), d.text(), d.content(), d.cborMap()
	d.values = append(d.values[:0], content, id, kind, vqfValue{content: meta})
}

// event reads a record's values, and leaves them in the order of eventFields.
func (d *vqfDecoder) event() {
	version, id, transaction, parents := d.integer(), d.digest(), d.digest(), d.digestList()
	actor, counter, kind := d.text(), d.integer(), d.text()
	target, payload, provenance := d.digest(), d.digest(), vqfValue{content: d.cborMap()}
	d.values = append(d.values[:0], actor, counter, id, kind, parents, payload, provenance, target, transaction, version)
}

// writeMap writes the record's fields and its extensions as one sorted map.
func (d *vqfDecoder) writeMap(out *vqfOutput, fields []field, extensions cbor.Value) {
	out.write(d.keep(cbor.AppendMap(d.scratch, len(fields)+extensions.Len())))
	next := 0
	writeField := func() {
		out.write(d.keep(cbor.AppendText(d.scratch, fields[next].name)))
		out.write(d.values[next].head)
		out.write(d.values[next].content)
		next++
	}
	for key, value := range extensions.Pairs() {
		for next < len(fields) && fields[next].name < string(key) {
			writeField()
		}
		if next < len(fields) && fields[next].name == string(key) {
			d.fail("an extension has the name of a field")
		}
		out.write(d.keep(cbor.AppendTextHead(d.scratch, len(key))))
		out.write(key)
		out.write(value)
	}
	for next < len(fields) {
		writeField()
	}
}

// keep takes d.scratch with more appended, and returns the new part.
func (d *vqfDecoder) keep(extended []byte) []byte {
	added := extended[len(d.scratch):]
	d.scratch = extended
	return added
}

func (d *vqfDecoder) integer() vqfValue {
	return vqfValue{head: d.keep(cbor.AppendUint(d.scratch, d.number()))}
}

func (d *vqfDecoder) appendDigest(dst []byte) []byte {
	i, ok := d.ordinal(len(d.body.digests) / 32)
	if !ok {
		return dst
	}
	return Digest(d.body.digests[32*i:]).appendText(cbor.AppendTextHead(dst, digestTextSize))
}

func (d *vqfDecoder) digest() vqfValue { return vqfValue{head: d.keep(d.appendDigest(d.scratch))} }

func (d *vqfDecoder) digestList() vqfValue {
	count := d.count()
	if d.parents += count; d.parents > vqfMaxEntries {
		d.fail("the events have more than 1,000,000 parents")
	}
	list := cbor.AppendArray(d.scratch, count)
	for ; count > 0 && d.err == nil; count-- {
		list = d.appendDigest(list)
	}
	return vqfValue{head: d.keep(list)}
}

// text reads a string, which must come from the table exactly when that is shorter.
func (d *vqfDecoder) text() vqfValue {
	var text []byte
	var position int
	var listed bool
	tag := d.byte()
	switch tag {
	case 0:
		text = d.run()
		position, listed = slices.BinarySearchFunc(d.body.strings, text, bytes.Compare)
		if !utf8.Valid(text) {
			d.fail("a string is not UTF-8")
		}
	case 1:
		if position, listed = d.ordinal(len(d.body.strings)); listed {
			text = d.body.strings[position]
		}
	default:
		d.fail("a string has an unknown tag")
	}
	if shorter := listed && varintSize(position) < varintSize(len(text))+len(text); shorter != (tag == 1) {
		d.fail("a string is not stored in its shortest form")
	}
	return vqfValue{d.keep(cbor.AppendTextHead(d.scratch, len(text))), text}
}

func varintSize(n int) int {
	var buffer [binary.MaxVarintLen64]byte
	return binary.PutUvarint(buffer[:], uint64(n))
}

// content reads where an object's bytes are: a whole blob, or a span of one.
func (d *vqfDecoder) content() vqfValue {
	mode := d.byte()
	if mode > 1 || mode == 1 && !d.body.spans {
		d.fail("an object's storage mode is not allowed")
	}
	i, ok := d.ordinal(len(d.body.blobs))
	if !ok {
		return vqfValue{}
	}
	content := d.body.blobs[i]
	if mode == 1 {
		offset, length := d.number(), d.number()
		if offset+length > uint64(len(content)) {
			d.fail("a span runs past the end of its blob")
			return vqfValue{}
		}
		content = content[offset : offset+length]
	}
	return vqfValue{d.keep(cbor.AppendBytesHead(d.scratch, len(content))), content}
}

func (d *vqfDecoder) cborMap() cbor.Value {
	value, err := cbor.Parse(d.run())
	if err != nil || !value.IsMap() {
		d.fail("a field is not one canonical CBOR map")
		return nil
	}
	return value
}
