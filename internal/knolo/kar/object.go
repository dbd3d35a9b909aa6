package kar

import (
	"cmp"
	"encoding/binary"
	"iter"
	"strconv"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/knolo/jcs"
)

func digestOf(v jcs.Value) image.Digest { return jcs.Sum(v) }

func digestValue(d image.Digest) jcs.Value { return jcs.String(d.String()) }

const byteOrderMark = "\ufeff"

// textOf reads an object as JavaScript's TextDecoder does.
func textOf(o image.Object) string { return strings.TrimPrefix(text.Decode(o.Bytes), byteOrderMark) }

// find returns the position of the object with an id. Positions ascend as ids do.
func find(img *image.Image, id string) (position int, found bool) {
	digest, err := image.ParseDigest(id)
	if err != nil {
		return 0, false
	}
	return img.Find(digest)
}

func knowledgeRootOf(img *image.Image) image.Digest {
	evidence := func(yield func(jcs.Value) bool) {
		for i := range img.Len() {
			o := img.Object(i)
			if !yield(jcs.Object{"id": digestValue(o.ID), "text": jcs.String(textOf(o))}) {
				return
			}
		}
	}
	return digestOf(jcs.Object{"version": jcs.Number(1), "evidence": jcs.List(evidence)})
}

func sourceOf(o image.Object) string {
	source, _ := o.Meta.Text("source")
	return cmp.Or(source, o.Kind)
}

// runs yields the maximal runs of ASCII letters, digits and the other given characters.
func runs(s, others string) iter.Seq[string] {
	return strings.FieldsFuncSeq(s, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune(others, r)
	})
}

// metaValue returns metadata as JavaScript would write it.
func metaValue(v cbor.Value) jcs.Value {
	if s, ok := v.Text(); ok {
		return jcs.String(s)
	} else if b, ok := v.Bool(); ok {
		return jcs.Bool(b)
	} else if n, ok := v.Int(); ok {
		return jcs.Number(n)
	} else if n, ok := v.Uint(); ok {
		return jcs.Number(n)
	}
	switch {
	case v.IsNull():
		return jcs.Null{}
	case v.IsInt():
		// It is -1-n, below -2^63. Where n+1 wraps, n rounds to the same double.
		n := binary.BigEndian.Uint64(v[1:])
		return -jcs.Number(max(n, n+1))
	case v.IsArray():
		return jcs.List(func(yield func(jcs.Value) bool) {
			v.Items()(func(item cbor.Value) bool { return yield(metaValue(item)) })
		})
	}
	members := jcs.Object{}
	for key, member := range v.Pairs() {
		members[string(key)] = metaValue(member)
	}
	data, _ := v.Bytes()
	for i, b := range data {
		members[strconv.Itoa(i)] = jcs.Number(b)
	}
	return members
}
