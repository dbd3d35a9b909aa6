package doc

// A Reason says why text is left out. A reader may declare reasons of its own.
type Reason struct {
	// Name is on cards and in reports, and so never changes.
	Name string
	// Warned marks text that an author may not know to be in the file, or to be missing from the image.
	Warned bool
	// TakesRoom marks text that leaves a gap between the words around it.
	TakesRoom bool
}

// The reasons for text that a person cannot see.
var (
	Hidden        = &Reason{Name: "hidden", Warned: true} // by a property of the format, or by CSS
	HiddenLayer   = &Reason{Name: "hidden-layer", Warned: true, TakesRoom: true}
	NoContrast    = &Reason{Name: "no-contrast", Warned: true, TakesRoom: true}
	Unpainted     = &Reason{Name: "unpainted", Warned: true, TakesRoom: true}
	Tiny          = &Reason{Name: "tiny", Warned: true}
	Covered       = &Reason{Name: "covered", Warned: true, TakesRoom: true}
	Clipped       = &Reason{Name: "clipped", Warned: true, TakesRoom: true}
	OffPage       = &Reason{Name: "off-page", Warned: true, TakesRoom: true}
	TagCharacters = &Reason{Name: "tag-characters", Warned: true}
)

// The reasons for text that is no part of the body.
var (
	HiddenCells  = &Reason{Name: "hidden-cells"} // its sheet has a warning of its own
	HiddenPart   = &Reason{Name: "hidden-sheet-or-slide"}
	SpeakerNotes = &Reason{Name: "speaker-notes"}
	Comment      = &Reason{Name: "comment"}
	Deleted      = &Reason{Name: "deleted"}
	Running      = &Reason{Name: "header-or-footer"}
	Watermark    = &Reason{Name: "watermark"}
	Contents     = &Reason{Name: "table-of-contents"}
	Navigation   = &Reason{Name: "navigation"}
	Placeholder  = &Reason{Name: "placeholder"}
	Pictogram    = &Reason{Name: "pictogram"} // of a symbol font, with no known character
	DataPayload  = &Reason{Name: "data-payload"}
)

// A Gap is a kind of content that a person sees, and that could not be read. A
// reader may declare gaps of its own.
type Gap struct {
	// Name is on cards and in reports, and so never changes.
	Name string
	// Found and Remedy make the warning.
	Found, Remedy string
}

// The gaps.
var (
	Scan         = &Gap{"scan", "it has pages with no text to read", "if they are scans, " + ocrRemedy}
	UnclearScan  = &Gap{"unclear-scan", "it has pages that OCR cannot read with confidence", "check the language given to --ocr, or scan it again more clearly"}
	UnmappedFont = &Gap{"font", "it has text in a font that does not say which letters it draws", "pack the document that it was made from, or " + ocrRemedy}
	EmbeddedFile = &Gap{"embedded-file", "it embeds a file that is not read", "save that as a document of its own"}
	Chart        = &Gap{"chart", "it has a chart or diagram that cannot be read", "open it and save it again, or give the values in a table"}
	Portfolio    = &Gap{"portfolio", "it is a portfolio, whose documents are not read", "save each as a file of its own"}
	XFAForm      = &Gap{"xfa-form", "it is an XFA form, whose content is not read", "print it to a new PDF"}
)

// A Piece is text that was left out.
type Piece struct {
	Place
	Reason *Reason
	Text   string
}

// Facts are what is known of a file besides its text.
type Facts struct {
	Title string // plain text on one line; empty if the file states none
	Date  string // as 2024-03-01; empty if the file states none
	// Warnings say what was left out and what to do about it. None quotes hidden text.
	Warnings []string
	// LeftOut counts words by the name of their Reason, and Gaps counts by the name of a Gap.
	LeftOut, Gaps map[string]int
	UnreadPages   []int // ascending
	// Programs are the releases of the installed programs that were run, in order of name.
	Programs []string
	// Figures counts figures, and pages that have one or are scans, stored or not.
	Figures  int
	Pictures []Picture
	// Pieces are kept only under [Options.Explain].
	Pieces []Piece
}
