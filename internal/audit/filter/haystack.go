package filter

import (
	"bytes"
	"sort"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/quote"
)

// A haystack is a text in which others are looked for, white space aside. It
// keeps the source, since only that tells "2.5" from "2. 5".
type haystack struct {
	source, squeezed []byte
	// signposts spare a walk from the start for each match.
	signposts []offsets
}

// offsets are those of one character.
type offsets struct{ source, squeezed int }

const signpostBytes = 256

func newHaystack(source []byte) *haystack {
	h := &haystack{source: source, squeezed: quote.Squeeze(source)}
	for at, to := (offsets{}), 0; to < len(h.squeezed); to += signpostBytes {
		at = h.walk(at, to)
		h.signposts = append(h.signposts, at)
	}
	return h
}

// walk goes on to the first character of the source that ends after an offset of the squeezed text.
func (h *haystack) walk(at offsets, to int) offsets {
	for at.source < len(h.source) {
		r, width := utf8.DecodeRune(h.source[at.source:])
		if !text.IsSpace(r) {
			if h.squeezed[at.squeezed] == ' ' {
				at.squeezed++
			}
			if at.squeezed+width > to {
				break
			}
			at.squeezed += width
		}
		at.source += width
	}
	return at
}

// inSource returns where the source has a byte of the squeezed text, which is no space.
func (h *haystack) inSource(squeezed int) int {
	after := sort.Search(len(h.signposts), func(i int) bool { return h.signposts[i].squeezed > squeezed })
	at := h.walk(h.signposts[after-1], squeezed)
	return at.source + squeezed - at.squeezed
}

// A parting reports whether an offset of a text lies where a match must not start or end.
type parting func(text []byte, at int) bool

func inWordOrNumber(text []byte, at int) bool {
	return quote.InWord(text, at) || quote.InNumber(text, at)
}

func nowhere([]byte, int) bool { return false }

// has reports whether a squeezed needle stands anywhere that neither end is ruled out.
func (h *haystack) has(needle []byte, badStart, badEnd parting) bool {
	if len(needle) == 0 {
		return true
	}
	for from := 0; ; from++ {
		i := bytes.Index(h.squeezed[from:], needle)
		if i < 0 {
			return false
		}
		from += i
		if !badStart(h.source, h.inSource(from)) && !badEnd(h.source, h.inSource(from+len(needle)-1)+1) {
			return true
		}
	}
}
