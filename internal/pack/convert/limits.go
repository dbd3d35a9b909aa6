package convert

// The limits on one file. None depends on the machine, so a file is packed
// everywhere or nowhere.
const (
	// MaxFileBytes bounds the file itself, pictures and all.
	MaxFileBytes = 512 << 20

	maxExpandedBytes = 256 << 20 // of the parts of a zip that are read; pictures are not
	maxZipEntries    = 100_000
	maxNesting       = 256       // of XML elements
	maxTokenBytes    = 16 << 20  // of one XML tag or run of text
	maxNodes         = 2_000_000 // XML elements, attributes and runs of text in one tree
	maxCells         = 5_000_000 // in all the tables of a file
	maxRows          = 1 << 20   // with text, in one table or sheet, as in Excel and LibreOffice
	maxColumns       = 1 << 14   // likewise
	maxPages         = 20_000    // pages, slides or sheets
	maxLists         = 100_000   // definitions of numbering
	maxStyles        = 500_000   // of an OpenDocument file
	maxOutputBytes   = 64 << 20  // of Markdown
)

// ErrFileTooLarge is what [Convert] returns for a file over [MaxFileBytes]. A
// caller that knows the size can report it without reading the file.
var ErrFileTooLarge = tooLarge(MaxFileBytes>>20, "MiB")

// enforce ends the reading of a file if count is over limit. It does so with a
// panic that [Convert] recovers, so that no walk over a document can go on
// past a limit. It must be called on Convert's goroutine.
func enforce(count, limit int, unit string) {
	if count > limit {
		panic(tooLarge(limit, unit))
	}
}

// enforceOutput is [enforce] for a size of text.
func enforceOutput(size int) {
	if size > maxOutputBytes {
		panic(tooLarge(maxOutputBytes>>20, "MiB of text"))
	}
}
