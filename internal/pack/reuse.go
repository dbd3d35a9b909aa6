package pack

import (
	"cmp"
	"path"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/folder"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/pack/markdown"
	"github.com/knolomcp/knolo-mcp/internal/pack/read"
)

// A Reuse says which files take their text from the pinned image, if their
// digest, converter and settings are as their cards have them.
type Reuse int

// The kinds of reuse.
const (
	ReuseNone Reuse = iota
	// ReusePrograms takes what Tesseract or LibreOffice read: another machine
	// may lack them, or have a release that reads otherwise.
	ReusePrograms
	ReuseAll
)

// A storedFile is what the pinned image has of one file.
type storedFile struct {
	card    document.Card
	objects []image.Object // all but the card
}

// A fileKey has all of a file that its text depends on. Its folder plays no
// part, so that a file which moves is not converted again.
type fileKey struct{ name, sha256 string }

func storedFilesOf(img *image.Image) map[fileKey]*storedFile {
	if img == nil {
		return nil
	}
	files, byPath := map[fileKey]*storedFile{}, map[string]*storedFile{}
	for i := range img.Len() {
		o := img.Object(i)
		name, _ := o.Meta.Text("path")
		if byPath[name] == nil {
			byPath[name] = &storedFile{}
		}
		file := byPath[name]
		if card, isCard := document.CardOf(o); isCard {
			file.card, files[fileKey{path.Base(name), card.SourceSHA256}] = card, file
		} else {
			file.objects = append(file.objects, o)
		}
	}
	return files
}

func (r *reader) storedFileOf(d *sourceDocument) *storedFile {
	return r.stored[fileKey{path.Base(d.path), d.sha256}]
}

// reusable returns what the pinned image has of a file, if converting the file
// would give just that.
func (r *reader) reusable(d *sourceDocument) *storedFile {
	file := r.storedFileOf(d)
	if file == nil || r.Reuse == ReuseNone {
		return nil
	}
	usesPrograms := r.Reading.OCR != nil || r.Reading.LibreOffice != nil
	if r.Reuse == ReusePrograms && (!usesPrograms || len(file.card.Programs) == 0) {
		return nil
	}
	was, now := &file.card, r.cardOf(d)
	sameReading := was.Converter == now.Converter && was.ConverterVersion == now.ConverterVersion && slices.Equal(was.Settings, now.Settings)
	whole := len(file.objects) > 0
	if was.Unread != "" { // a crash need not happen again, and a card may lack the words of its warning
		whole = doc.Cause(was.Unread).IsLasting() && len(was.Warnings) == 1
	}
	if !sameReading || !whole {
		return nil
	}
	return file
}

// reuse is outcomeOf for a file whose objects the pinned image has.
func (r *reader) reuse(d *sourceDocument) (outcome, error) {
	card := d.stored.card
	moved := card.Path != d.path || card.URL != r.BaseURL.of(d.path, 0)
	card.Path, card.URL = d.path, r.BaseURL.of(d.path, 0)
	var o outcome
	if card.Unread != "" {
		o = r.leftOut(d.path, folder.Reason(card.Unread), card.Warnings[0])
	} else {
		d.Document = d.stored.document()
		o.warnings = d.namedWarnings()
		r.scan(d, &o) // the scanner may have been off, or have learnt a shape since
	}
	size := 0
	for _, stored := range d.stored.objects {
		meta := imagewriter.Meta(stored.Meta.CBOR())
		if moved {
			meta = r.relocate(stored, d.path)
		}
		o.objects = append(o.objects, imagewriter.Object{Kind: stored.Kind, Bytes: stored.Bytes, Meta: meta})
		size += len(stored.Bytes)
		if stored.Kind == document.ChunkKind {
			o.size, o.chunks = o.size+len(stored.Bytes), o.chunks+1
		}
	}
	o.carried = len(card.Programs) > 0
	o.addCard(&card)
	return o, r.reserve(int64(size))
}

// relocate gives an object's metadata the path and the address that its file has now.
func (r *reader) relocate(o image.Object, name string) imagewriter.Meta {
	meta, fields := o.Meta, []imagewriter.Field{imagewriter.Text("path", name)}
	page, _ := meta.Int("page")
	if address := r.BaseURL.of(name, int(page)); address != "" && o.Kind == document.ChunkKind {
		fields = append(fields, imagewriter.Text("url", address))
	}
	for key, value := range cbor.Value(meta.CBOR()).Pairs() {
		if key := string(key); key != "path" && key != "url" {
			fields = append(fields, imagewriter.Encoded(key, value))
		}
	}
	return imagewriter.NewMeta(fields...)
}

// document puts the text of a stored file together again, as a secret may lie
// across two chunks.
func (f *storedFile) document() read.Document {
	offsetOf := func(o image.Object) int64 {
		offset, _ := o.Meta.Int("offset")
		return offset
	}
	chunks := slices.DeleteFunc(slices.Clone(f.objects), func(o image.Object) bool { return o.Kind != document.ChunkKind })
	slices.SortFunc(chunks, func(a, b image.Object) int { return cmp.Compare(offsetOf(a), offsetOf(b)) })
	d := read.Document{Facts: doc.Facts{Title: f.card.Title, Warnings: f.card.Warnings}}
	for _, o := range chunks {
		page, _ := o.Meta.Int("page")
		slide, _ := o.Meta.Int("slide")
		sheet, _ := o.Meta.Text("sheet")
		place := doc.Place{Page: int(page), Slide: int(slide), Sheet: sheet}
		if len(d.Parts) == 0 || d.Parts[len(d.Parts)-1].Place != place {
			d.Parts = append(d.Parts, markdown.Part{Place: place})
		}
		part := &d.Parts[len(d.Parts)-1]
		part.Text = append(part.Text, o.Bytes...)
	}
	return d
}
