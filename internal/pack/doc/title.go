package doc

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// stockTitle matches the titles that programs give to every new file.
var stockTitle = regexp.MustCompile(`^(?i)(untitled( document| page| presentation| spreadsheet)?|(word |new )?document|(powerpoint )?presentation|new page|no title)[ -]?\d?$`)

// An Outline follows the headings of a document, to find one that names the
// whole of it. The zero value is ready.
type Outline struct {
	top    string // the first heading of the highest level
	level  int
	opens  bool // no text or heading comes before it
	leads  bool // another heading of its level follows it at once
	peers  bool // its level has other headings
	isLast bool // it is the last thing met
	begun  bool
}

// Heading takes the next heading.
func (o *Outline) Heading(level int, text string) {
	switch {
	case text == "":
	case o.top == "" || level < o.level:
		*o = Outline{top: text, level: level, opens: !o.begun, isLast: true, begun: true}
	default:
		o.peers, o.leads, o.isLast = o.peers || level == o.level, o.leads || o.isLast && level == o.level, false
	}
}

// Text takes the next block that is no heading.
func (o *Outline) Text() { o.begun, o.isLast = true, false }

// Title returns the heading that stands over all the others, or "". One among
// equals, such as the "Attendance" of some minutes, names only its own section.
func (o *Outline) Title() string {
	standsAlone := !o.peers && (o.opens || o.level == 1)
	headsTheRest := o.opens && o.leads && o.level == 1
	if standsAlone || headsTheRest {
		return o.top
	}
	return ""
}

// TitleWithName adds a file's name to the heading that is its title, if the name has
// a date or a number that the heading lacks. Files of a series, such as minutes, share
// their headings. The folder plays no part, so a file keeps its title when it moves.
func TitleWithName(heading, file string) string {
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	stated := numbersIn(heading)
	isNew := func(number string) bool { return !slices.Contains(stated, number) }
	if heading == "" || !slices.ContainsFunc(numbersIn(stem), isNew) {
		return heading
	}
	return heading + " (" + OneLine(stem) + ")"
}

func numbersIn(text string) []string {
	numbers := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsDigit(r) })
	for i := range numbers {
		numbers[i] = strings.TrimLeft(numbers[i], "0")
	}
	return numbers
}
