package doc

import (
	"slices"
	"strings"
)

// A Look is the formatting of a run that changes what it says.
type Look struct {
	Raised, Lowered, Struck, Bold bool
	// Role sets apart the runs that are no words of the text.
	Role Role
	// Font is set if the run's characters are codes of a symbol font.
	Font *SymbolFont
	// Hidden is set if the run is to be left out, and says why.
	Hidden *Reason
}

// A Role tells what a run stands for.
type Role uint8

// The roles.
const (
	Words    Role = iota
	NoteMark      // a reference to the Note whose label is the run's text
	Box           // a ticked or an empty box
)

// A Run is text with one look.
type Run struct {
	Text string
	Look
}

// Text is the runs of a paragraph or a cell, in reading order.
type Text []Run

// Plain returns text that has no look.
func Plain(text string) Text {
	if text == "" {
		return nil
	}
	return Text{{Text: text}}
}

// Add appends text that has no look.
func (t *Text) Add(text string) { t.AddRun(text, Look{}) }

// AddRun appends text with a look.
func (t *Text) AddRun(text string, look Look) {
	if text != "" {
		*t = append(*t, Run{text, look})
	}
}

// AddNoteMark appends a reference to the note that has a label.
func (t *Text) AddNoteMark(label string) { t.AddRun(label, Look{Role: NoteMark}) }

// AddBox appends a box that is ticked or empty.
func (t *Text) AddBox(ticked bool) {
	if ticked {
		t.AddRun("☒", Look{Role: Box})
	} else {
		t.AddRun("☐", Look{Role: Box})
	}
}

// After returns the text with a label, which may be empty, and a space before it.
func (t Text) After(label string) Text {
	if label == "" {
		return t
	}
	return append(Plain(label+" "), t...)
}

// String returns the characters of all the runs, with nothing of their looks.
// It is for a reader's own decisions. Text to be packed comes from [Builder.Line].
func (t Text) String() string {
	if len(t) == 1 {
		return t[0].Text
	}
	EnforceOutput(t.Len())
	var all strings.Builder
	for _, run := range t {
		all.WriteString(run.Text)
	}
	return all.String()
}

// Len returns the number of bytes in all the runs.
func (t Text) Len() (size int) {
	for _, run := range t {
		size += len(run.Text)
	}
	return size
}

// IsBlank reports whether no run, hidden or not, has more than white space.
func (t Text) IsBlank() bool {
	return !slices.ContainsFunc(t, func(run Run) bool { return !IsBlank(run.Text) })
}

// joined makes one run of neighbours that are alike. Editors cut even a word into many.
func (t Text) joined(alike func(a, b Look) bool) Text {
	if len(t) < 2 {
		return t
	}
	joined := make(Text, 0, len(t))
	for len(t) > 0 {
		n := 1
		for n < len(t) && t[0].Role == Words && alike(t[0].Look, t[n].Look) {
			n++
		}
		joined, t = append(joined, Run{t[:n].String(), t[0].Look}), t[n:]
	}
	return joined
}

func sameLook(a, b Look) bool { return a == b }

func sameButForWeight(a, b Look) bool {
	a.Bold = b.Bold
	return a == b
}
