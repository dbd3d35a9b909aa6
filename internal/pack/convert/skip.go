package convert

import "fmt"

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
)

// A SkipError says why a file gives no document. It does not name the file.
type SkipError struct {
	Cause  Cause
	Detail string // what was found
	Remedy string // what the user can do
}

func (e *SkipError) Error() string { return e.Detail + "; " + e.Remedy }

var (
	errPassword = &SkipError{Password, "it is encrypted with a password", "save a copy without the password"}
	errNoText   = &SkipError{NoText, "it has no text", "if its words are hidden, show them; if they are in pictures, run OCR on it and save the result"}
)

// damaged reports a file that breaks the rules of its format. The details may
// quote the file, so they are made safe to print.
func damaged(format string, args ...any) *SkipError {
	detail := "it is damaged or cut short: " + brief(fmt.Sprintf(format, args...))
	return &SkipError{Damaged, detail, "get a whole copy, or open it and save it again"}
}

// tooLarge reports a file over a limit, as in tooLarge(maxPages, "pages").
func tooLarge(limit int, unit string) *SkipError {
	return &SkipError{TooLarge, fmt.Sprintf("it is over the limit of %d %s", limit, unit), "split it into smaller files"}
}
