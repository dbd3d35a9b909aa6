package doc

// The limits on one file, with all that it embeds. None depends on the machine,
// so a file is packed everywhere or nowhere.
const (
	MaxFileBytes     = 512 << 20 // of the file itself, pictures and all
	MaxExpandedBytes = 256 << 20 // of the parts of a zip that are read; pictures are not
	MaxNodes         = 2_000_000 // elements, attributes and runs of text in one tree
	MaxCells         = 5_000_000 // in all the tables of a file
	MaxRows          = 1 << 20   // with text, in one table or sheet, as in Excel and LibreOffice
	MaxColumns       = 1 << 14   // likewise
	MaxPages         = 20_000    // pages, slides or sheets
	MaxLists         = 100_000   // definitions of numbering
	MaxOutputBytes   = 64 << 20  // of converted text

	maxAttachments = 20_000
	// MaxAttachmentDepth is how deep files may lie within files.
	MaxAttachmentDepth = 8

	maxPictures     = 20_000
	maxPictureBytes = 256 << 20
)

// ErrFileTooLarge reports a file over [MaxFileBytes].
var ErrFileTooLarge = OverLimit(MaxFileBytes>>20, "MiB")

// A budget is what a file and its attachments have used of the limits.
type budget struct {
	cells, parts, attachments, heldBytes, pictureBytes int
	expanded                                           uint64
}

// Enforce ends the reading of a file if count is over limit. It does so with a
// panic that [Read] recovers, so that no walk over a document can go on past a
// limit. It must be called on Read's goroutine.
func Enforce(count, limit int, unit string) {
	if count > limit {
		panic(OverLimit(limit, unit))
	}
}

// EnforceOutput is [Enforce] for a size of text.
func EnforceOutput(size int) {
	if size > MaxOutputBytes {
		panic(OverLimit(MaxOutputBytes>>20, "MiB of text"))
	}
}

// CountCells charges n table cells to the budget.
func (b *Builder) CountCells(n int) {
	b.stopIfEnded()
	b.budget.cells += n
	Enforce(b.budget.cells, MaxCells, "table cells")
}

// CheckCells ends the reading if n more cells would be too many. It charges nothing.
func (b *Builder) CheckCells(n int) { Enforce(b.budget.cells+n, MaxCells, "table cells") }

// Expandable returns how many more bytes may be unzipped.
func (b *Builder) Expandable() uint64 { return MaxExpandedBytes - b.budget.expanded }

// CountExpanded charges bytes that are to be unzipped to the budget.
func (b *Builder) CountExpanded(size uint64) {
	b.stopIfEnded()
	b.budget.expanded += min(size, b.Expandable())
}
