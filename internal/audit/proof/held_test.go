package proof

import (
	"testing"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/shown"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

func TestABundleWithoutACardThatItsImageMustHaveFails(t *testing.T) {
	card := func(path string) imagewriter.Object {
		return imagewriter.Object{Kind: document.ChunkKind, Meta: must((&document.Card{Path: path}).Encode())}
	}
	for _, objects := range [][]imagewriter.Object{
		{testenv.Chunk("Converted.", "path", "a", "dialect", "converted"), card("a")},
		{testenv.Chunk("Plain.", "path", "a"), card("a"), testenv.Chunk("Beside it.", "path", "b"), card("b")},
	} {
		s := newSite(t)
		s.image = must(image.Open(must(imagewriter.Build(packer, s.image.PolicyRoot(), objects)), image.MaxBytes))
		for i := range s.image.Len() {
			o := s.image.Object(i)
			s.record(entry.Disclosure{ImageID: "docs", ObjectID: o.ID, End: len(o.Bytes)})
		}
		files := unzip(must(s.export(s.request(must(s.sign(nil))))))
		must(s.check(files.zip()))
		removed, _ := new(shown.Cards).Find(s.image, "a")
		_, err := s.check(files.with(objectName(s.image.StateRoot(), removed.ID), nil).zip())
		wantError(t, err, "the card of a is missing")
	}
}
