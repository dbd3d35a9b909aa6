package doc

import (
	"fmt"
	"slices"
)

// A Cause is the kind of fault for which a file is skipped. Scripts read it in
// the report of a pack, so the values never change.
type Cause string

// The causes.
const (
	Password  Cause = "password"
	NoText    Cause = "no-text"
	Damaged   Cause = "damaged"
	OldFormat Cause = "old-format"
	TooLarge  Cause = "too-large"
	Encoding  Cause = "encoding"
	// Unpublished is a page that says so of itself. It is listed, and the image does not name it.
	Unpublished Cause = "unpublished"
	// PictureOnly is a picture file of which no text is known. It is listed and has a card, but calls for no warning.
	PictureOnly Cause = "picture"
	// ProgramFailed is a crash or a hang of Tesseract or LibreOffice, which need not happen again.
	ProgramFailed Cause = "program-failed"
	// PackerFault is a panic of ours, and says nothing of the file.
	PackerFault Cause = "packer-fault"
)

// IsLasting reports a cause that holds, in the same words, for as long as the
// file and the settings stay as they are.
func (c Cause) IsLasting() bool {
	return slices.Contains([]Cause{Password, NoText, OldFormat, TooLarge, PictureOnly}, c)
}

// A SkipError says why a file gives no document. It does not name the file.
type SkipError struct {
	Cause  Cause
	Detail string // what was found
	Remedy string // what the user can do
}

func (e *SkipError) Error() string { return e.Detail + "; " + e.Remedy }

var (
	// ErrPassword reports an encrypted file.
	ErrPassword = Skip(Password, "it is encrypted with a password", "save a copy without the password")
	// ErrOtherKind reports a container that holds another kind of document.
	ErrOtherKind = Skip(Damaged, "it does not hold the kind of document that its extension names", "give it the right extension, or open it and save it again")
	errNoText    = Skip(NoText, "it has no text", "if its words are hidden, show them; if they are in pictures, save it as a PDF, for OCR with --ocr eng")
)

// Damage reports a file that breaks the rules of its format. The details may
// quote the file, so they are made safe to print.
func Damage(format string, args ...any) *SkipError {
	detail := "it is damaged or cut short: " + Brief(fmt.Sprintf(format, args...))
	return Skip(Damaged, detail, "get a whole copy, or open it and save it again")
}

// OverLimit reports a file over a limit, as in OverLimit(maxPages, "pages").
func OverLimit(limit int, unit string) *SkipError {
	return Skip(TooLarge, fmt.Sprintf("it is over the limit of %d %s", limit, unit), "split it into smaller files")
}

// Skip returns the error for a file that gives no document.
func Skip(cause Cause, detail, remedy string) *SkipError { return &SkipError{cause, detail, remedy} }
