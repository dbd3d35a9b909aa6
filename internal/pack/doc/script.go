package doc

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

var raisedDigits = strings.NewReplacer("0", "⁰", "1", "¹", "2", "²", "3", "³", "4", "⁴", "5", "⁵", "6", "⁶", "7", "⁷", "8", "⁸", "9", "⁹", "-", "⁻", "−", "⁻")

// Superscript returns digits and their sign as raised characters. They must not
// follow a digit, since a search folds them into plain ones.
func Superscript(digits string) string { return raisedDigits.Replace(digits) }

// settleScripts turns raised and lowered runs into characters or note marks, so
// that none joins its neighbours in another number or word.
func settleScripts(t Text) {
	for i := range t {
		run := &t[i]
		if !run.Raised && !run.Lowered || run.Role != Words {
			continue
		}
		var before, after string
		if i > 0 && t[i-1].Role == Words {
			before = t[i-1].Text
		}
		if i+1 < len(t) && t[i+1].Role == Words {
			after = t[i+1].Text
		}
		switch {
		case IsBlank(run.Text):
		case run.Raised:
			run.Text, run.Role = raised(before, run.Text, after)
		case endsIn(before, unicode.IsDigit):
			run.Text = "_" + run.Text
		}
		run.Raised, run.Lowered = false, false
	}
}

// raised spells a raised run: 10^6, m², and a note mark after a word or a
// sentence. The ending of an ordinal, as in 1st, stays as a person would type it.
func raised(before, run, after string) (string, Role) {
	const longestUnit = 2
	core := strings.TrimSpace(run)
	trailing := run[len(strings.TrimRightFunc(run, unicode.IsSpace)):]
	runsOn := startsWith(trailing+after, unicode.IsLetter) || startsWith(trailing+after, unicode.IsDigit)
	power := "^" + core + trailing
	if runsOn || strings.Contains(core, " ") {
		power = "^(" + core + ")" + trailing
	}
	hasDigit := strings.ContainsFunc(core, unicode.IsDigit)
	isVariable := len(core) == 1 && strings.ContainsAny(core, "nkxyijt") // other letters end ordinals, as in 2e and 1o
	isNumbers := hasDigit && strings.Trim(core, "0123456789,–- ") == "" && startsWith(core, unicode.IsDigit)
	letters := utf8.RuneCountInString(before[len(strings.TrimRightFunc(before, unicode.IsLetter)):])
	isUnit := letters > 0 && letters <= longestUnit
	endsClause := endsIn(before, func(r rune) bool { return strings.ContainsRune(".,;:!?\"”’»%。，", r) })
	switch {
	case endsIn(before, unicode.IsDigit) && (hasDigit || isVariable):
		return power, Words
	case !hasDigit, startsWith(core, func(r rune) bool { return r == '[' || r == '(' }):
		return run, Words
	case isUnit && strings.Trim(core, "0123456789-−") == "" && !runsOn:
		return Superscript(run), Words
	case isNumbers && !isUnit && (letters > 0 || endsClause):
		return run, NoteMark
	case isNumbers && !runsOn && (before == "" || endsIn(before, unicode.IsSpace)):
		return run, Words
	}
	return power, Words
}

func endsIn(text string, is func(rune) bool) bool {
	last, size := utf8.DecodeLastRuneInString(text)
	return size > 0 && is(last)
}

func startsWith(text string, is func(rune) bool) bool {
	first, size := utf8.DecodeRuneInString(text)
	return size > 0 && is(first)
}
