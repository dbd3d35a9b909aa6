package image

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/base/hashing"
	"github.com/knolomcp/knolo-mcp/internal/base/imageparts"
)

// contentFields are those that an object's id covers.
var contentFields = []field{{"bytes", aByteString}, {"kind", anyText}, {"meta", aMap}}

// noContent holds the place of an absent object, so that its id stays in order.
var noContent = []byte("\xa3\x65bytes\x40\x64kind\x60\x64meta\xa0")

// Assemble verifies an image that a history keeps in parts. It is for this
// module alone, which its argument's type enforces.
//
// The state root covers all the parts, and the caller must compare it with one
// that it trusts. Nothing is known of the events, or of any file's digest. An
// object without content is absent from the Image, except in [Image.StoredIDs].
func Assemble(parts imageparts.Parts) (*Image, error) {
	r := newRecordReader(parts.Commit, commitFields)
	if err := r.only(); err != nil {
		return nil, fmt.Errorf("the commit: %w", err)
	}
	digest := hashing.Sum("commit", parts.Commit)
	img := &Image{commit: commit{
		payload: bytes.Clone(parts.Commit), digest: digest, stateRoot: hashing.Sum("state", digest[:]),
		objectRoot: r.digest("objectRoot"), eventRoot: r.digest("eventRoot"), policyRoot: r.digest("policyRoot"),
	}}
	if found := objectRootOf(parts.Objects); found != img.commit.objectRoot {
		return nil, fmt.Errorf("the object root is %s, and the commit says %s", found, img.commit.objectRoot)
	}
	var err error
	if img.objects, err = assembleObjects(parts.Objects); err != nil {
		return nil, err
	}
	img.size = int64(len(img.objects.payload))
	return img, nil
}

// only reads a payload that is one record.
func (r *recordReader) only() error {
	if err := r.next(); err != nil {
		return err
	}
	return r.End()
}

func objectRootOf(objects []imageparts.Object) Digest {
	root := hashing.New("object-root")
	root.Add(cbor.AppendArray(nil, len(objects)))
	var item []byte
	for _, o := range objects {
		item = Digest(o.ID).appendCBOR(item[:0])
		root.Add(item)
	}
	return root.Finish()
}

func (d Digest) appendCBOR(dst []byte) []byte {
	return d.appendText(cbor.AppendTextHead(dst, digestTextSize))
}

// assembleObjects lays the objects out as an object segment has them.
func assembleObjects(objects []imageparts.Object) (objectTable, error) {
	idKey := cbor.AppendText(nil, "id")
	idPairSize := len(Digest{}.appendCBOR(idKey))
	size := int64(cbor.HeadSize(len(objects)))
	for _, o := range objects {
		size += int64(max(len(o.Content), len(noContent)) + idPairSize)
	}
	if err := checkSize(size, MaxBytes); err != nil {
		return objectTable{}, err
	}

	t := objectTable{payload: cbor.AppendArray(make([]byte, 0, size), len(objects)), entries: make([]objectEntry, 0, len(objects))}
	kinds := map[string]uint32{}
	r := newRecordReader(nil, contentFields)
	for i, o := range objects {
		id, stored := Digest(o.ID), o.Content
		absent := stored == nil
		if absent {
			stored = noContent
		} else if found := Digest(hashing.Sum("object", stored)); found != id {
			return objectTable{}, fmt.Errorf("object %d has the id %s, but its content gives %s", i+1, id, found)
		}
		if err := r.readContent(stored); err != nil {
			return objectTable{}, fmt.Errorf("object %d: %w", i+1, err)
		}
		t.payload = append(cbor.AppendMap(t.payload, len(objectFields)), r.pairs[0].of(stored)...)
		text, _ := r.get("bytes").Bytes()
		entry := objectEntry{id: id, bytes: lastBytes(t.payload, len(text))}
		t.payload = append(id.appendCBOR(append(t.payload, idKey...)), stored[r.pairs[0].end:]...)
		if absent {
			continue
		}
		kind, _ := r.get("kind").Text()
		if _, known := kinds[kind]; !known {
			kinds[kind], t.kinds = uint32(len(t.kinds)), append(t.kinds, kind)
		}
		entry.kind, entry.meta = kinds[kind], lastBytes(t.payload, len(r.get("meta")))
		t.entries = append(t.entries, entry)
	}
	slices.SortFunc(t.entries, func(a, b objectEntry) int { return bytes.Compare(a.id[:], b.id[:]) })
	t.entries = slices.CompactFunc(t.entries, func(a, b objectEntry) bool { return a.id == b.id })
	return t, nil
}

func (r *recordReader) readContent(content []byte) error {
	r.Reader, r.payload = cbor.NewReader(content), content
	if err := r.only(); err != nil {
		return err
	}
	if cbor.Value(content).Len() != len(contentFields) {
		return errors.New("it has other keys than bytes, kind and meta")
	}
	return nil
}

func lastBytes(payload []byte, n int) span {
	return span{uint32(len(payload) - n), uint32(len(payload))}
}
