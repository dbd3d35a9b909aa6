package filter

import (
	"bytes"
	"regexp"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

// The marks in a line's margin change when text is only moved or wrapped. Where
// one may as well be a figure or a sign, it is taken for text, so that a doubt
// shows as stale.
var (
	quoteMarks = regexp.MustCompile(`^(?:[ \t]*>)+`)
	// comparison matches what follows the > of "> 50 kg".
	comparison = regexp.MustCompile(`^\s*[=\d\p{Sc}]`)
	// itemNumber has the indent and the digits as its groups. A year is too long for one.
	itemNumber = regexp.MustCompile(`^([ \t]*)(\d{1,3})[.)]\s`)
)

// unquoted returns a copy with spaces for the marks of block quotes.
func unquoted(source []byte) []byte {
	out, inQuote := bytes.Clone(source), false
	for line := range bytes.Lines(out) {
		if !bytes.HasPrefix(bytes.TrimLeft(line, " \t"), []byte(">")) {
			inQuote = false
			continue
		}
		marks := quoteMarks.Find(line)
		if rest := line[len(marks):]; inQuote || !comparison.Match(rest) || itemNumber.Match(rest) {
			copy(marks, bytes.Repeat([]byte(" "), len(marks)))
			inQuote = true
		}
	}
	return out
}

// itemNumbers returns where the numbers of list items end, by where they start.
// A line that a wrap made start with "25." is no item: one follows a blank line
// or a heading, is the first, or lines up with the one before.
func itemNumbers(source []byte) map[int]int {
	found, starts, ends := map[int]int{}, map[int]bool{}, map[int]bool{}
	at, open := 0, false
	for line := range bytes.Lines(source) {
		content := bytes.TrimFunc(line, text.IsSpace)
		if m := itemNumber.FindSubmatchIndex(line); m != nil {
			if start, end := m[4], m[5]; !open || string(line[start:end]) == "1" || starts[start] || ends[end] {
				found[at+start], starts[start], ends[end] = at+end, true, true
			}
		} else if !open && len(content) > 0 && bytes.HasPrefix(line, content) { // a paragraph ends all lists
			clear(starts)
			clear(ends)
		}
		at, open = at+len(line), len(content) > 0 && content[0] != '#'
	}
	return found
}
