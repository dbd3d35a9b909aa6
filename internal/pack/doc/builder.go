package doc

import (
	"context"
	"slices"
	"strings"
	"time"
)

// A Sink takes a document that has been filtered. It gets no hidden run, symbol
// font, raised or lowered run, CodeLine, or table that is yet to be laid out.
type Sink interface {
	// StartPart starts a page, slide or sheet.
	StartPart(Place)
	Block(Block)
	// Verbatim takes the whole text of a file that is packed as it is written.
	Verbatim([]byte)
	// Inline spells runs as they would stand in a block.
	Inline(Text) string
}

// A Builder takes the blocks of one file from its reader. A method that passes
// a limit, or finds the context ended, does not return: see [Enforce].
type Builder struct {
	Options
	ctx     context.Context //nolint:containedctx // a builder lives for one call of Read
	sink    *ocrMarker
	budget  *budget
	account *account
	depth   int // of attachments
	place   Place
	hasText bool
	// inOCRPart says that OCR read what the reader is adding.
	inOCRPart   bool
	isOwnFigure func(data []byte) bool // nil if all are

	code      []string // the lines of a block that has not ended
	codeBytes int
	bold      *Block // a line that is a heading if plain text follows it
	afterBold []int  // the figures that follow it
	level     int    // of the last heading that the file marks as one
}

// Context ends when the reading is to stop. A reader passes it to what may take long.
func (b *Builder) Context() context.Context { return b.ctx }

// SetTitle records the title that the file states, unless it has one.
func (b *Builder) SetTitle(title string) {
	if b.account.Title == "" && b.depth == 0 && !stockTitle.MatchString(title) {
		b.account.Title = Brief(b.clean(title))
	}
}

// SetDate records the date that the file states for its content, as in front
// matter or a mail's header, unless it has one. When it was saved is no such date.
func (b *Builder) SetDate(date time.Time) {
	if b.account.Date == "" && b.depth == 0 {
		b.account.Date = date.Format(time.DateOnly)
	}
}

// StartPart starts a page, slide or sheet. A format that has none never calls it.
func (b *Builder) StartPart(place Place) {
	b.flush()
	b.stopIfEnded()
	b.inOCRPart = false
	b.budget.parts++
	Enforce(b.budget.parts, MaxPages, "pages, slides or sheets")
	if b.depth == 0 {
		place.Sheet = b.clean(place.Sheet)
		b.place = place
		b.sink.StartPart(place)
	}
}

// HasText reports whether any block so far had text to show.
func (b *Builder) HasText() bool { return b.hasText }

// Paragraph adds a paragraph of plain text.
func (b *Builder) Paragraph(text string) { b.Add(Block{Text: Plain(text)}) }

// Heading adds a heading of plain text.
func (b *Builder) Heading(level int, text string) {
	b.Add(Block{Kind: Heading, Level: level, Text: Plain(text)})
}

// Code adds a block of code. The language may be empty.
func (b *Builder) Code(language, text string) {
	b.Add(Block{Kind: Code, Label: language, Text: Plain(text)})
}

// Markdown adds text that its author wrote in Markdown.
func (b *Builder) Markdown(text string) { b.Add(Block{Kind: Markdown, Text: Plain(text)}) }

// Verbatim gives the whole text of a file that is packed as it is written.
func (b *Builder) Verbatim(text []byte) {
	b.hasText = true
	b.sink.Verbatim(b.cleanBytes(text))
}

// Add takes the next blocks. One that shows no text is passed over.
func (b *Builder) Add(blocks ...Block) {
	for _, block := range blocks {
		b.stopIfEnded()
		if block.Kind == Figure {
			b.placeFigure(block.Level)
			continue
		}
		b.switchOCR(b.inOCRPart || block.OCR)
		block.Text, block.Label = b.Shown(block.Text), b.clean(block.Label)
		switch {
		case block.Kind == CodeLine:
			b.addCodeLine(b.sink.Inline(block.Text))
		case block.Kind == Tabular:
			b.flush()
			b.addTable(*block.Table)
		case block.Text.IsBlank():
			b.flushCode()
		default:
			b.flushCode()
			b.addText(block)
		}
	}
}

func (b *Builder) addCodeLine(line string) {
	b.flushBold()
	b.hasText = b.hasText || !IsBlank(line)
	b.code, b.codeBytes = append(b.code, line), b.codeBytes+len(line)+1
	EnforceOutput(b.codeBytes)
	Enforce(len(b.code), MaxNodes, "lines in one block of code")
}

// addText holds a short bold line back until the next block shows whether it heads a section.
func (b *Builder) addText(block Block) {
	b.hasText = true
	isBody := block.Kind == Paragraph && !isAllBold(block.Text) || block.Kind == Item
	if b.bold != nil && isBody {
		b.bold.Kind, b.bold.Level = Heading, max(b.level+1, 2)
	}
	b.flushBold()
	if block.Kind == Heading {
		b.level = block.Level
	}
	if looksLikeHeading(block) {
		b.bold = new(block)
	} else {
		b.sink.Block(block)
	}
}

func isAllBold(t Text) bool {
	return !slices.ContainsFunc(t, func(run Run) bool { return !run.Bold && run.Role == Words && !IsBlank(run.Text) })
}

// looksLikeHeading reports a short bold line that is no sentence, and no label with its value.
func looksLikeHeading(block Block) bool {
	const mostBytes, mostWords = 100, 10
	if block.Kind != Paragraph || block.Aside {
		return false
	}
	if block.Text.Len() > mostBytes || !isAllBold(block.Text) {
		return false
	}
	line := strings.TrimSpace(block.Text.String())
	endsSentence := endsIn(line, func(r rune) bool { return strings.ContainsRune(".,;!。", r) })
	hasParts := strings.Contains(line, ": ") || strings.Contains(line, "\n")
	isWords := len(strings.Fields(line)) <= mostWords && hasLetter(line)
	return isWords && !endsSentence && !hasParts
}

func (b *Builder) flush() {
	b.flushBold()
	b.flushCode()
}

func (b *Builder) flushBold() {
	if b.bold != nil {
		b.sink.Block(*b.bold)
		b.bold = nil
		for _, number := range b.afterBold {
			b.placeFigure(number)
		}
		b.afterBold = nil
	}
}

func (b *Builder) flushCode() {
	if len(b.code) > 0 {
		b.sink.Block(Block{Kind: Code, Text: Plain(b.clean(strings.Join(b.code, "\n")))})
		b.code, b.codeBytes = nil, 0
	}
}
