// Package paint works out what a person sees of the text in an office document,
// from its colours and from the shapes under and over it. Where the file leaves
// that in doubt, the text is seen.
package paint

import (
	"cmp"
	"math"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

// A Kind tells how much is known of a Paint.
type Kind uint8

// The kinds of Paint.
const (
	Unset   Kind = iota // to be inherited
	Clear               // no paint or, of ink, none that is named
	Solid               // of a known colour
	Opaque              // hides what is under it, in a colour that is not known
	Unknown             // a picture, a pattern or a tint
)

// A Paint is the ink of text, or a fill.
type Paint struct {
	Kind   Kind
	Colour doc.Colour
}

// The paints that files imply.
var (
	White    = Of(doc.White)
	Black    = Of(doc.Black)
	None     = Paint{Kind: Clear}
	Doubtful = Paint{Kind: Unknown}
)

// Of returns the paint of a colour.
func Of(c doc.Colour) Paint { return Paint{Solid, c} }

// Hex reads a colour such as 1F3864 or #1f3864. "" is unset, and anything else doubtful.
func Hex(text string) Paint {
	if text == "" {
		return Paint{}
	}
	if c, ok := doc.ParseColour(strings.TrimPrefix(text, "#")); ok {
		return Of(c)
	}
	return Doubtful
}

// Shows reports whether there is any paint.
func (p Paint) Shows() bool { return p.Kind > Clear }

// Over returns what is seen where p lies on under.
func (p Paint) Over(under Paint) Paint {
	if p.Shows() {
		return p
	}
	return under
}

// Matches reports whether ink p cannot be told from its ground.
func (p Paint) Matches(ground Paint) bool {
	return p.Kind == Solid && ground.Kind == Solid && doc.IsUnseen(p.Colour, ground.Colour)
}

// Lit returns the paint with its lightness, from 0 to 1, scaled and then raised.
func (p Paint) Lit(scale, offset float64) Paint {
	if p.Kind != Solid {
		return p
	}
	const full = 255
	c := p.Colour
	light := (float64(max(c.R, c.G, c.B)) + float64(min(c.R, c.G, c.B))) / (2 * full)
	// Conversions keep a product from being fused with a sum, as only some processors would.
	lit := min(max(float64(light*scale)+offset, 0), 1)
	spread := 0.0
	if room := min(light, 1-light); room > 0 {
		spread = min(lit, 1-lit) / room
	}
	channel := func(v uint8) uint8 {
		return uint8(math.Round(full * min(max(lit+float64(spread*(float64(v)/full-light)), 0), 1)))
	}
	return Of(doc.Colour{R: channel(c.R), G: channel(c.G), B: channel(c.B)})
}

// Unseen returns why text in an ink and a size is not seen on a ground, or nil.
// The size is in the units of [doc.Point], and 0 if it is not known.
func Unseen(ink, ground Paint, size int) *doc.Reason {
	switch {
	case ink.Matches(ground):
		return doc.NoContrast
	case size > 0 && doc.IsTiny(size-1): // one point is the least that Office allows, and so what hides text there
		return doc.Tiny
	}
	return nil
}

// Hide gives a reason, which may be nil, to the runs that have none.
func Hide(text doc.Text, reason *doc.Reason) doc.Text {
	for i := range text {
		text[i].Hidden = cmp.Or(text[i].Hidden, reason)
	}
	return text
}

// The reasons for leaving text out that only office documents have.
var (
	AltText       = &doc.Reason{Name: "alt-text"}
	FieldCode     = &doc.Reason{Name: "field-code"}
	PhoneticGuide = &doc.Reason{Name: "phonetic-guide"}
)

// WarnOfMask tells of a box whose place among the words only a rendering could give.
func WarnOfMask(out *doc.Builder) {
	out.Warn("it has a black or white box in front of its text, and which words lie under the box can only be estimated; delete those that it is meant to hide, or they may be packed")
}
