package convert

import (
	"bytes"
	"strings"
	"unicode"
)

// A look is the formatting of a run of text that changes what the text says.
type look struct{ raised, lowered, struck bool }

const strikeMark = "~~"

// appendRun adds a run to the text of a paragraph. A run that is struck through
// is marked as in Markdown, or a rule that was crossed out would read as in force.
func appendRun(text []byte, run string, l look) []byte {
	run = l.setApart(text, run)
	if !l.struck || isBlank(run) {
		return append(text, run...)
	}
	words := strings.TrimSpace(run)
	lead := len(run) - len(strings.TrimLeftFunc(run, unicode.IsSpace))
	text = append(text, run[:lead]...)
	// Editors cut a phrase into many runs, which share one pair of marks.
	if before := bytes.TrimRight(text, " "); bytes.HasSuffix(before, []byte(strikeMark)) {
		text = append(before[:len(before)-len(strikeMark)], text[len(before):]...)
	} else {
		text = append(text, strikeMark...)
	}
	return append(text, words+strikeMark+run[lead+len(words):]...)
}

// setApart keeps a raised or lowered run from joining a number: 10⁶ is not 106, nor
// 2ⁿ 2n. Elsewhere, as in m2, H2O and 1st, it stays as a person would type it.
func (l look) setApart(before []byte, run string) string {
	afterDigit := len(before) > 0 && isDigit(before[len(before)-1])
	switch {
	case !afterDigit || isBlank(run):
		return run
	case l.lowered:
		return "_" + run
	case l.raised && strings.Trim(run, "0123456789-− ") == "":
		return raisedDigits.Replace(run)
	case l.raised && len(run) == 1 && strings.ContainsAny(run, "nkxyijt"): // other letters end ordinals, as in 2e and 1o
		return "^" + run
	}
	return run
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// struckCell returns the text of a cell whose font is struck through. If some of
// its runs are marked already, the others have a font of their own.
func struckCell(text string) string {
	return string(appendRun(nil, text, look{struck: !strings.Contains(text, strikeMark)}))
}

var raisedDigits = strings.NewReplacer("0", "⁰", "1", "¹", "2", "²", "3", "³", "4", "⁴", "5", "⁵", "6", "⁶", "7", "⁷", "8", "⁸", "9", "⁹", "-", "⁻", "−", "⁻")
