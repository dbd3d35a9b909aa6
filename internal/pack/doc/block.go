// Package doc is the one model of a document, which every reader produces.
//
// A reader hands [Block] values to a [Builder], one at a time and in reading
// order. It says what the file holds and how that looks, and knows nothing of
// the output. The builder applies the rules that hold in every format, drops
// and counts what a person cannot see, and passes the rest to a [Sink].
package doc

import (
	"strconv"
	"strings"
)

// Version counts the changes of this package, and of the writer, that give a
// file another text. It is on every card.
const Version = 1

// A Place is where a person finds a part in the original. At most one field is set.
type Place struct {
	Page  int    // from 1
	Slide int    // from 1
	Sheet string // its name
}

// String returns the place as a locator, or "" for the whole of a file.
func (p Place) String() string {
	switch {
	case p.Page > 0:
		return "page " + strconv.Itoa(p.Page)
	case p.Slide > 0:
		return "slide " + strconv.Itoa(p.Slide)
	case p.Sheet != "":
		return "sheet " + p.Sheet
	}
	return ""
}

// A Kind tells what a Block is.
type Kind uint8

// The kinds of Block.
const (
	Paragraph Kind = iota
	Heading
	Item
	Quote
	Code     // a whole block of code
	CodeLine // one line, which is joined with those that follow it
	Note     // a footnote, which follows the block that refers to it
	Tabular  // a Table
	Markdown // text that its author wrote in Markdown
	Figure   // where the picture whose number is Level stands; it has no text
)

// A Block is one piece of a document's text.
type Block struct {
	Kind Kind
	// Aside marks text beside the body, as in a box. It is never taken for a heading.
	Aside bool
	// OCR marks text that was read from pixels. Readers use [Builder.MarkOCR].
	OCR   bool
	Level int    // of a heading, from 1, or of an item, from 0
	Label string // the number of a heading, an item or a note, or the language of code
	Text  Text
	Table *Table
}

// StyleKind tells quotes and code by the names that Word, LibreOffice and
// pandoc give their styles. Files hold these names in English in every locale.
func StyleKind(name string) Kind {
	switch strings.ToLower(name) {
	case "quote", "intense quote", "block text", "quotations":
		return Quote
	case "source code", "html preformatted", "preformatted text", "code":
		return CodeLine
	}
	return Paragraph
}

// Boxed makes paragraphs of the headings of a text box. The body goes on after a
// box, and would otherwise be served under its heading.
func Boxed(blocks []Block) []Block {
	for i, b := range blocks {
		if b.Kind == Heading {
			blocks[i] = Block{Text: b.Text.After(b.Label)}
		}
		blocks[i].Aside = true
	}
	return blocks
}
