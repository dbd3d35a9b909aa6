package document

import (
	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
)

// PictureKind is the kind of an object that is a picture, and PictureType the
// media type of its bytes.
const (
	PictureKind = "picture"
	PictureType = "image/png"
)

// Media is what a chunk's metadata says of scans and pictures.
type Media struct {
	// OCR says that some of the text was read from pixels, so a digit may be wrong.
	OCR bool
	// Picture says that the chunk has figures or, if it lists none, that its page has a picture.
	Picture bool
	Figures []int
}

// MediaOf reads the keys "ocr", "picture" and "figures" of a chunk.
func MediaOf(o image.Object) Media {
	meta := cbor.Value(o.Meta.CBOR())
	return Media{OCR: cardBool(meta.Get("ocr")), Picture: cardBool(meta.Get("picture")), Figures: cardList(meta.Get("figures"), cardInt)}
}

// A Picture is the metadata of an object of [PictureKind]. It has either a page
// or a figure's number, which no other picture of its path has.
type Picture struct {
	Path          string
	Page, Figure  int    // from 1
	Locator       string // the page, slide or sheet, if the file has any
	Width, Height int
}

// PictureOf returns the picture that an object is. A value of the wrong type reads as empty.
func PictureOf(o image.Object) (picture Picture, ok bool) {
	if o.Kind != PictureKind {
		return Picture{}, false
	}
	meta := cbor.Value(o.Meta.CBOR())
	return Picture{
		Path: cardText(meta.Get("path")), Locator: cardText(meta.Get("locator")),
		Page: cardInt(meta.Get("page")), Figure: cardInt(meta.Get("figure")),
		Width: cardInt(meta.Get("width")), Height: cardInt(meta.Get("height")),
	}, true
}
