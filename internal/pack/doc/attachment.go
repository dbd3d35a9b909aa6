package doc

import (
	"errors"
	"maps"
)

// ReadAs hands the file over to another format's reader, with all its parts.
func (b *Builder) ReadAs(format *Format, src Source) error { return b.read(format, src) }

// Attachment reads a file within the file, in the format that its name gives,
// and returns its blocks for the reader to place. The two share one budget and
// one account. If it cannot be read it is recorded as an [EmbeddedFile], and
// gives no text. An error is one for the reader to return.
func (b *Builder) Attachment(name string, data []byte) ([]Block, error) {
	var format *Format
	if b.FormatOf != nil {
		format = b.FormatOf(name)
	}
	if format == nil {
		b.Unread(EmbeddedFile)
		return nil, nil
	}
	b.budget.attachments++
	Enforce(b.budget.attachments, maxAttachments, "attachments")
	blocks, err := b.Embedded(format, Source{name, data})
	skip, skipped := errors.AsType[*SkipError](err)
	switch {
	case !skipped:
		return blocks, err
	case skip.Cause == TooLarge, skip.Cause == PackerFault, skip.Cause == ProgramFailed:
		return nil, err
	case skip.Cause == PictureOnly:
	case skip.Cause.IsLasting():
		b.account.Gaps[EmbeddedFile.Name]++
		b.Warn("its attachment %q is not read: %v", name, skip)
	default:
		b.Unread(EmbeddedFile)
	}
	return blocks, nil
}

// Embedded reads a part of the file that is in another format, and returns its
// blocks for the reader to place. With a [*SkipError] they are figures at most.
func (b *Builder) Embedded(format *Format, src Source) ([]Block, error) {
	Enforce(b.depth+1, MaxAttachmentDepth, "levels of attachments")
	held := &collector{Sink: b.sink, budget: b.budget}
	inner := &Builder{Options: b.Options, ctx: b.ctx, sink: &ocrMarker{Sink: held}, budget: b.budget, account: b.account, depth: b.depth + 1, place: b.place}
	pictures, lastFigure := len(b.account.Pictures), b.account.lastFigure
	err := inner.read(format, src)
	if err == nil && !inner.hasText {
		err = errNoText
	}
	if err == nil {
		return held.blocks, nil
	}
	if keepsPictures(err) {
		return held.figures(), err
	}
	b.account.Pictures, b.account.lastFigure = b.account.Pictures[:pictures], lastFigure
	maps.DeleteFunc(b.account.figureNumbers, func(_ figureKey, number int) bool { return number > lastFigure })
	return nil, err
}

// keepsPictures reports an error of a file that was read to its end, and only lacks text.
func keepsPictures(err error) bool {
	skip, ok := errors.AsType[*SkipError](err)
	return ok && (skip.Cause == NoText || skip.Cause == PictureOnly)
}

// A collector is the sink of an attachment.
type collector struct {
	Sink   // for Inline alone
	budget *budget
	blocks []Block
}

func (c *collector) StartPart(Place) {}

func (c *collector) Verbatim(text []byte) { c.Block(Block{Text: Plain(string(text))}) }

func (c *collector) Block(block Block) {
	c.blocks = append(c.blocks, block)
	c.budget.heldBytes += block.Text.Len()
	EnforceOutput(c.budget.heldBytes)
	Enforce(len(c.blocks), MaxNodes, "blocks in one attachment")
}

func (c *collector) figures() (figures []Block) {
	for _, block := range c.blocks {
		if block.Kind == Figure {
			figures = append(figures, block)
		}
	}
	return figures
}
