package numberformat

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
)

// A section is the part of a format's code for some of the values.
type section struct {
	condition *Condition
	ink       paint.Paint
	// code lays out digits or a date. Without it, the section is before and after,
	// around the value in full if it hasGeneral.
	code          string
	before, after string
	hasGeneral    bool
	fraction      *fraction
	thousands     int // how often the number is divided by 1000

	isDate, isDuration, hasDay bool

	wording   string // its literal text, without spaces
	wordsSign bool   // it shows for itself that a number is negative
}

func (s *section) showsNumber() bool { return s.code != "" || s.hasGeneral }

var (
	formatToken = regexp.MustCompile(`(?is)"[^"]*"|[\\_*].|\[[^\]]*\]|am/pm|a/p|general|e[+-]|.`)
	elapsedTime = regexp.MustCompile(`(?i)^\[[hms]+\]$`)
	// spacedThousands matches # ##0, in which excelize misplaces the space.
	spacedThousands = regexp.MustCompile(`#+(\\?[ \x{a0}]###)*\\?[ \x{a0}]##0`)
	fractionCode    = regexp.MustCompile(`^([#0,]+ +|\?+ +)?[#0?]+ */ *([#0?]+|[1-9]\d{0,8})$`)

	inks = map[string]paint.Paint{"[white]": paint.White, "[color2]": paint.White, "[black]": paint.Black, "[color1]": paint.Black}
	// colourName matches the colours other than those of inks.
	colourName = regexp.MustCompile(`^\[(red|green|blue|yellow|cyan|magenta|color ?\d+)\]$`)
)

func sectionTokens(code string) [][]string {
	sections := [][]string{nil}
	for _, token := range formatToken.FindAllString(code, -1) {
		if last := len(sections) - 1; token == ";" {
			sections = append(sections, nil)
		} else {
			sections[last] = append(sections[last], token)
		}
	}
	return sections
}

func newSection(tokens []string) *section {
	s := new(section)
	var code, layout, placeholders string // layout is code from its first placeholder, with literals as they show
	for i, token := range tokens {
		lower, literal := strings.ToLower(token), ""
		switch {
		case lower == "general", token == "@":
			s.hasGeneral = true
			continue
		case token[0] == '"':
			literal = strings.Trim(token, `"`)
		case token[0] == '\\':
			literal = token[1:]
		case strings.HasPrefix(token, "[$"): // a currency and its locale
			literal, _, _ = strings.Cut(token[2:len(token)-1], "-")
		case elapsedTime.MatchString(token):
			s.isDuration, placeholders = true, placeholders+lower[1:2]
		case token[0] == '[' && len(token) > 1:
			s.setOption(lower)
			continue
		case token[0] == '_', token[0] == '*': // padding
			continue
		case token == "," && scales(tokens, i):
			s.thousands++
			continue
		case lower == "am/pm", lower == "a/p":
			placeholders += "h"
		case lower == "e+", lower == "e-":
		case len(token) == 1 && strings.ContainsAny(lower, "0#?abdeghmsy"):
			placeholders += lower
		default:
			literal = token
		}
		code += token
		s.wording += strings.Trim(literal, " \u00a0.,")
		switch {
		case s.hasGeneral:
			s.after += literal
		case placeholders == "":
			s.before += literal
		default:
			layout += cmp.Or(literal, token)
		}
	}
	if s.hasGeneral || placeholders == "" {
		return s
	}
	s.setCode(code, layout, placeholders)
	return s
}

// scales reports whether the comma at an index follows the digits, and so stands for a thousand.
func scales(tokens []string, index int) bool {
	isDigit := func(token string) bool { return token == "0" || token == "#" || token == "?" }
	next := index
	for next < len(tokens) && tokens[next] == "," {
		next++
	}
	for index > 0 && tokens[index] == "," {
		index--
	}
	return isDigit(tokens[index]) && (next == len(tokens) || !isDigit(tokens[next]))
}

func (s *section) setOption(token string) {
	switch {
	case inks[token].Shows():
		s.ink = inks[token]
	case colourName.MatchString(token):
		s.ink = paint.Doubtful
	default:
		s.condition = cmp.Or(ParseCondition(strings.Trim(token, "[]")), s.condition)
	}
}

// setCode shows a whole date as 2024-03-01, since 3/1/24 means another day to half the world.
func (s *section) setCode(code, layout, placeholders string) {
	has := func(letters string) bool { return strings.ContainsAny(placeholders, letters) }
	s.isDate, s.hasDay = has("ymdhsa"), has("yda") || has("m") && !has("hs")
	switch isWholeDate := has("yeb") && has("m") && has("d"); {
	case isWholeDate && has("s"):
		s.code = isoDate + " hh:mm:ss"
	case isWholeDate && has("h"):
		s.code = isoDate + " hh:mm"
	case isWholeDate:
		s.code = isoDate
	case s.isDate:
		s.code = code
	case strings.Trim(placeholders, "?") == "" && strings.HasSuffix(strings.TrimSpace(s.before), "-"): // the dash of an account's zero, and its padding
		s.before += strings.ReplaceAll(layout, "?", "")
	default:
		s.code = spacedThousands.ReplaceAllString(code, "#,##0")
		end := strings.LastIndexAny(layout, "#?0123456789") + 1
		if match := fractionCode.FindStringSubmatch(layout[:end]); match != nil {
			s.fraction, s.after = newFraction(match[1] != "", match[2]), layout[end:]
		}
	}
}

// A fraction shows a number as 1 1/2 or, with no whole part, as 3/2.
type fraction struct {
	hasWhole    bool
	least, most int64 // of its denominator
}

func newFraction(hasWhole bool, denominator string) *fraction {
	if fixed, err := strconv.ParseInt(denominator, 10, 32); err == nil && fixed > 0 {
		return &fraction{hasWhole, fixed, fixed}
	}
	const mostDigits = 3
	return &fraction{hasWhole, 1, int64(math.Pow10(min(len(denominator), mostDigits))) - 1}
}

func (f *fraction) show(value float64) string {
	const largest = 1e9
	if value > largest {
		return InFull(value)
	}
	var above, below int64
	leastError := math.Inf(1)
	for d := f.least; d <= f.most && leastError > 0; d++ {
		n := math.Round(value * float64(d))
		if miss := math.Abs(value - n/float64(d)); miss < leastError {
			above, below, leastError = int64(n), d, miss
		}
	}
	switch {
	case above == 0, f.hasWhole && above%below == 0:
		return strconv.FormatInt(above/below, 10)
	case f.hasWhole && above > below:
		return fmt.Sprintf("%d %d/%d", above/below, above%below, below)
	}
	return fmt.Sprintf("%d/%d", above, below)
}
