package doc

import "errors"

// Attachment reads a file within the file, in the format that its name gives,
// and returns its blocks for the reader to place. The two share one budget and
// one account. If it cannot be read it is recorded as an [EmbeddedFile], and
// gives no blocks. An error is one for the reader to return.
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
	Enforce(b.depth+1, maxAttachmentDepth, "levels of attachments")
	held := &collector{Sink: b.sink, budget: b.budget}
	inner := &Builder{Options: b.Options, ctx: b.ctx, sink: held, budget: b.budget, account: b.account, depth: b.depth + 1, place: b.place}
	err := inner.read(format, Source{name, data})
	skip, skipped := errors.AsType[*SkipError](err)
	switch {
	case skipped && skip.Cause != TooLarge && skip.Cause != PackerFault, err == nil && !inner.hasText:
		b.Unread(EmbeddedFile)
		return nil, nil
	case err != nil:
		return nil, err
	}
	return held.blocks, nil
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
