package numberformat

import (
	"math"
	"regexp"
	"strings"
)

// A wording is a section such as "No" or General" kg". excelize never picks the
// section for zero, and drops the words around General.
type wording struct {
	isSet, hasNumber, isSigned bool
	before, after              string
}

var (
	formatToken = regexp.MustCompile(`(?is)` + formatLiteral.String() + `|.`)
	elapsedTime = regexp.MustCompile(`(?i)^\[[hms]+\]$`)
)

func wordingsOf(code string) [3]wording {
	sections := []wording{{isSet: true}}
	for _, token := range formatToken.FindAllString(code, -1) {
		s, text := &sections[len(sections)-1], ""
		switch {
		case token == ";":
			sections = append(sections, wording{isSet: true})
			continue
		case strings.EqualFold(token, "general"):
			s.hasNumber = true
		case token[0] == '"', token[0] == '\\':
			text = strings.Trim(token[1:], `"`)
		case strings.HasPrefix(token, "[$"): // a currency and its locale
			text, _, _ = strings.Cut(token[2:len(token)-1], "-")
		case token[0] == '_', token[0] == '*', token == "?" && len(sections) > 2: // padding
		case token[0] == '[' && !elapsedTime.MatchString(token): // a colour
		case strings.ContainsAny(strings.ToLower(token), "0#?@abdeghmnqswy"): // digits, and the parts of a date
			s.isSet = false
		default:
			text = token
		}
		if s.hasNumber {
			s.after += text
		} else {
			s.before += text
		}
	}
	sections[0].isSigned = true
	wordings := [3]wording{sections[0], sections[0], sections[0]}
	copy(wordings[:], sections)
	return wordings
}

func (w wording) show(value float64) string {
	switch {
	case !w.hasNumber:
		return w.before
	case !w.isSigned:
		value = math.Abs(value)
	}
	return w.before + InFull(value) + w.after
}

func sectionFor(value float64) int {
	switch {
	case value > 0:
		return 0
	case value < 0:
		return 1
	}
	return 2
}
