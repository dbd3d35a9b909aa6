// Package pdflayout finds headings, paragraphs, lists and tables among the
// glyphs of a PDF's pages.
//
// Glyphs form words, and words that stand close on one baseline form spans.
// Hidden text and running lines are left out, each under its reason. Tables claim
// their spans, first by their rules and then by their alignment, and the rest
// become lines and paragraphs. The order in which the text was drawn is kept
// wherever position does not clearly contradict it, because programs draw columns
// in reading order.
//
// All arithmetic is on integers, so the result is the same on every CPU.
package pdflayout

import (
	"strings"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

// Point is the number of units of length in a typographic point.
const Point = 20

// A Box is a rectangle. Y grows downwards.
type Box struct{ Left, Top, Right, Bottom int }

// A Font is what layout needs to know of a typeface.
type Font struct {
	Size       int
	Bold, Mono bool
}

// A Turn is the direction of a baseline, in quarter turns anticlockwise.
type Turn uint8

// Slanted is the Turn of a baseline that is parallel to no edge of the page.
const Slanted Turn = 4

// LineEndHyphen is the rune of a hyphen that ends a line inside a word.
const LineEndHyphen = '\x02'

// A Glyph is one character. White space needs only its Rune.
type Glyph struct {
	Rune rune // U+FFFD if its font does not say
	Turn Turn
	// Guessed marks white space that is not in the file, but that PDFium saw in a gap.
	Guessed bool
	// InOrder marks text that is known to be in the order of reading, wherever it stands.
	InOrder bool
	struck  bool
	Box     Box
	X, Y    int // a point on the baseline
	Font    Font
	Hidden  *doc.Reason // why a reader cannot see it, or nil
}

// An Entry is text that was filled in, or a box. It is drawn after the page, and read beside its label.
type Entry struct {
	Glyphs []Glyph
	// NeedsLabel marks a square that is a box only if text stands beside it.
	NeedsLabel bool
}

// A Page is what is drawn on one page.
type Page struct {
	Box     Box
	Glyphs  []Glyph // in the order drawn
	Rules   []Box   // horizontal and vertical lines
	Strokes []Box   // those of the rules that have a colour, and so may strike text out
	Entries []Entry
	Dots    []Box // shapes small enough to be bullets
}

// A Bookmark is an entry of the PDF's outline.
type Bookmark struct {
	Title string
	Level int // from 1
	Page  int // from 0
	Y     int
	HasY  bool
}

// A Kind tells what a Block is.
type Kind uint8

// The kinds of Block.
const (
	Paragraph Kind = iota
	Heading
	Item
	Code
	Table
)

// A Block is one piece of a page's text. Its text and its cells hold marks of their looks, which [Plain] removes.
type Block struct {
	Kind   Kind
	Text   string
	Level  int        // of a Heading or an Item, from 1
	Marker string     // of an Item: its number as printed, or "" for a bullet
	Rows   [][]string // of a Table

	box   Box
	font  Font
	lines int
	aside bool
}

// A Document collects pages.
type Document struct {
	pages    []sheet
	words    int
	leaveOut func(doc.Place, *doc.Reason, string)
}

// NewDocument returns a document of empty pages. Every word that it is given is in
// its blocks, or else is passed to leaveOut.
func NewDocument(pages int, leaveOut func(doc.Place, *doc.Reason, string)) *Document {
	return &Document{pages: make([]sheet, pages), leaveOut: leaveOut}
}

// A sheet is a page that was turned so that most of its text is upright.
type sheet struct {
	box   Box
	turn  Turn
	spans []span
	grids []grid
	rules []Box // kept only if some of the text is turned
}

// Set gives the page with that index, from 0, its content. It may change the page's
// slices, and keeps none of them.
func (d *Document) Set(index int, page Page) {
	leaveOut := func(reason *doc.Reason, text string) { d.leaveOut(doc.Place{Page: index + 1}, reason, text) }
	page.Glyphs = withoutHidden(page, leaveOut)
	turn := mainTurn(page.Glyphs)
	page = page.turned(turn)
	glyphs := joinSpacedLetters(withEntries(page.Glyphs, page.Entries))
	markStruck(glyphs, page.Strokes)
	s := sheet{box: page.Box, turn: turn, grids: findGrids(page.Rules)}
	s.spans = joinMarkers(besideLabels(findSpans(glyphs)), page.Dots)
	s.spans = s.withoutUnmapped(leaveOut)
	markWatermarks(s.spans)
	for _, sp := range s.spans {
		d.words += len(sp.words)
		if sp.turn != 0 {
			s.rules = page.Rules
		}
	}
	d.pages[index] = s
}

// Reread gives a page the text that OCR found in a rendering of it. Those of its own
// lines that OCR did not read to the letter stay too, set aside.
func (d *Document) Reread(index int, page Page) {
	own := d.pages[index].spans
	d.Set(index, page)
	s := &d.pages[index]
	var found strings.Builder
	for _, line := range s.spans {
		found.WriteString(wordingOf(line.text()))
	}
	for _, line := range own {
		switch text := line.text(); {
		case strings.ContainsRune(text, utf8.RuneError):
			d.leaveOut(doc.Place{Page: index + 1}, unmapped, Plain(text))
		case !strings.Contains(found.String(), wordingOf(text)):
			line.turn, line.aside, line.order = 0, true, -1
			s.spans = append(s.spans, line)
		}
	}
}

// Words returns the number of words held, which is what takes memory.
func (d *Document) Words() int { return d.words }

// Blocks returns the blocks of each page, and empties the document.
func (d *Document) Blocks(bookmarks []Bookmark) [][]Block {
	body := bodyFont(d.pages)
	d.dropRunningLines(body)
	d.dropWatermarks()
	text := composer{body: body, vocabulary: newVocabulary(d.pages)}
	pages := make([][]Block, len(d.pages))
	for i := range d.pages {
		pages[i] = text.page(d.pages[i])
		d.pages[i].spans = nil
	}
	repeatHeaders(pages)
	markHeadings(pages, d.pages, bookmarks, body)
	d.pages = nil
	return pages
}

// bodyFont returns the font that most of the text is set in.
func bodyFont(pages []sheet) Font {
	var fonts tally[Font]
	for _, page := range pages {
		for _, s := range page.spans {
			for _, w := range s.words {
				fonts.add(w.font, len(w.text))
			}
		}
	}
	return fonts.best
}

// A tally finds the most frequent value. Of equals, the first to get there wins.
type tally[T comparable] struct {
	counts map[T]int
	best   T
}

func (t *tally[T]) add(value T, weight int) {
	if t.counts == nil {
		t.counts = map[T]int{}
	}
	t.counts[value] += weight
	if t.counts[value] > t.counts[t.best] {
		t.best = value
	}
}
