// Package pdflayout finds headings, paragraphs, lists and tables among the
// glyphs of a PDF's pages.
//
// Glyphs form words, and words that stand close on one baseline form spans.
// Running headers are dropped. Tables claim their spans, first by their rules
// and then by their alignment, and the rest become lines and paragraphs. The
// order in which the text was drawn is kept wherever position does not clearly
// contradict it, because programs draw columns in reading order.
//
// All arithmetic is on integers, so the result is the same on every CPU.
package pdflayout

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
	Rune rune
	Turn Turn
	Box  Box
	X, Y int // a point on the baseline
	Font Font
}

// A Page is what is drawn on one page.
type Page struct {
	Box    Box
	Glyphs []Glyph // in the order drawn
	Rules  []Box   // horizontal and vertical lines
	Dots   []Box   // shapes small enough to be bullets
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

// A Block is one piece of a page's text.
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

// A Document collects pages. The zero value is empty.
type Document struct {
	pages []sheet
	words int
}

// A sheet is a page that was turned so that most of its text is upright.
type sheet struct {
	box   Box
	turn  Turn
	spans []span
	grids []grid
}

// Add appends a page, and reports whether it has readable text. It keeps none
// of the page's slices.
func (d *Document) Add(page Page) (hasText bool) {
	turn := mainTurn(page.Glyphs)
	s := sheet{box: page.Box.turned(turn), turn: turn}
	if isReadable(page.Glyphs) {
		s.spans = joinMarkers(joinJustified(findSpans(page, turn)), allTurned(page.Dots, turn))
		s.grids = findGrids(allTurned(page.Rules, turn))
	}
	for _, sp := range s.spans {
		d.words += len(sp.words)
	}
	d.pages = append(d.pages, s)
	return len(s.spans) > 0
}

// Words returns the number of words held, which is what takes memory.
func (d *Document) Words() int { return d.words }

// Blocks returns the blocks of each page, and empties the document.
func (d *Document) Blocks(bookmarks []Bookmark) [][]Block {
	body := bodyFont(d.pages)
	dropRunningLines(d.pages, body)
	text := composer{body: body, vocabulary: newVocabulary(d.pages)}
	pages := make([][]Block, len(d.pages))
	for i := range d.pages {
		pages[i] = text.page(d.pages[i])
		d.pages[i].spans = nil
	}
	repeatHeaders(pages)
	markHeadings(pages, d.pages, bookmarks, body)
	*d = Document{}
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
