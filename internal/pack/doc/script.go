package doc

import (
	"regexp"
	"slices"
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
		case startsFraction(t[i:]):
			t[i+1].Text, t[i+1].Raised, t[i+1].Lowered = "/", false, false
			t[i+2].Lowered = false
			if endsIn(before, unicode.IsDigit) {
				run.Text = " " + run.Text
			}
		case run.Raised:
			run.Text, run.Role = raised(before, run.Text, after)
		case isSum(run.Text) && !endsIn(before, unicode.IsSpace) && before != "":
			run.Text = grouped("_", run.Text)
		case endsIn(before, unicode.IsDigit):
			run.Text = "_" + run.Text
		}
		run.Raised, run.Lowered = false, false
	}
}

// startsFraction reports raised digits, a slash and lowered digits.
func startsFraction(t Text) bool {
	isDigits := func(run Run) bool { return run.Role == Words && startsWith(run.Text, unicode.IsDigit) }
	if len(t) < 3 || !t[0].Raised || strings.Trim(t[0].Text, "0123456789") != "" {
		return false
	}
	return slices.Contains([]string{"/", "⁄", "∕"}, t[1].Text) && t[2].Lowered && isDigits(t[2])
}

var (
	// sum matches terms such as n+1 and -x, but no range of notes and no charge, as in 3-5 and 2+.
	sum = regexp.MustCompile(`^[-−]\pL$|^[-−]?(\d*\pL|\d+)([-−+*/=](\d*\pL|\d+))+$`)
	// ordinalEnding matches what languages raise after the number of an ordinal, or of an hour.
	ordinalEnding = regexp.MustCompile(`^(?i)([aeoºªhd]|\pL{2,}.*|\PL.*)$`)
	longUnit      = regexp.MustCompile(`(?i)\d\s?(inch|inches|foot|feet|yards?|miles?|(centi|milli|kilo)?met(er|re)s?|sec)$`)
)

func isSum(run string) bool {
	core := strings.TrimSpace(run)
	return sum.MatchString(core) && (hasLetter(core) || strings.ContainsAny(core, "+*/="))
}

// grouped puts a run in brackets after a sign, and keeps the space that follows it.
func grouped(sign, run string) string {
	return sign + "(" + strings.TrimSpace(run) + ")" + run[len(strings.TrimRightFunc(run, unicode.IsSpace)):]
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
		power = grouped("^", run)
	}
	hasDigit := strings.ContainsFunc(core, unicode.IsDigit)
	isVariable := len(core) == 1 && strings.ContainsAny(core, "nkxy") // other letters end abbreviations, as in No and St
	isNumbers := hasDigit && strings.Trim(core, "0123456789,–- ") == "" && startsWith(core, unicode.IsDigit)
	letters := utf8.RuneCountInString(before[len(strings.TrimRightFunc(before, unicode.IsLetter)):])
	isUnit := letters > 0 && letters <= longestUnit || len(core) == 1 && longUnit.MatchString(before[max(len(before)-20, 0):])
	endsClause := endsIn(before, func(r rune) bool { return strings.ContainsRune(".,;:!?\"”’»%。，", r) })
	switch {
	case isSum(run) && before != "" && !endsIn(before, unicode.IsSpace):
		return grouped("^", run), Words
	case endsIn(before, unicode.IsDigit) && (hasDigit || !ordinalEnding.MatchString(core)), letters == 1 && isVariable:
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
