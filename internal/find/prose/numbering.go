package prose

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

var (
	// sectionNumber matches 3., 3.1, IV. or b) at the start of a heading. Its group is a number without a mark after it.
	sectionNumber = regexp.MustCompile(`\A\s*(?:(?:\d{1,3}(?:\.\d{1,3})*|[IVX]{1,5}|[A-Za-z])[.)]|(\d{1,3}(?:\.\d{1,3})*))\s+`)
	// clauseNumber matches 3.1, (b) or iv) at the start of a sentence, with the same group.
	clauseNumber = regexp.MustCompile(`\A\s*(?:\d{1,3}(?:\.\d{1,3})+\.|\(?(?:[a-z]|[ivx]{2,5})\)|\(\d{1,2}\)|(\d{1,3}(?:\.\d{1,3})+))\s+`)
	// leadingNumber matches a number that starts a line, after its marks.
	leadingNumber = regexp.MustCompile(`(?m)^[ \t#>*_-]*(\d{1,3}(?:\.\d{1,3})*)[.)*_]*\s`)
)

// A numbering is the numbers that a text's headings and clauses may have.
type numbering map[string]bool

func (t *Text) numbering() numbering {
	numbers := numbering{}
	for _, b := range t.Blocks {
		if b.IsRow() || b.Kind == Line {
			continue
		}
		for _, m := range leadingNumber.FindAllSubmatch(t.Bytes[b.Start:b.End], -1) {
			if number := string(m[1]); b.Kind == Heading || strings.Contains(number, ".") {
				numbers[number] = true
			}
		}
	}
	return numbers
}

// length returns that of the number which some words start with, or 0 if it may
// be a figure, as in "25 days" and "2.5 mg". One without a mark after it needs
// the start of a sentence after it, and a number next to it or above it.
func (n numbering) length(pattern *regexp.Regexp, words []byte) int {
	m := pattern.FindSubmatch(words)
	if m == nil || len(m[0]) == len(words) {
		return 0
	}
	if bare := string(m[1]); bare != "" && (!n.hasNeighbour(bare) || mayBeUnit(words[len(m[0]):], pattern == clauseNumber)) {
		return 0
	}
	return len(m[0])
}

func (n numbering) hasNeighbour(number string) bool {
	cut := strings.LastIndexByte(number, '.') + 1
	above := number[:cut]
	last, _ := strconv.Atoi(number[cut:])
	return n[fmt.Sprint(above, last-1)] || n[fmt.Sprint(above, last+1)] || n[strings.TrimSuffix(above, ".")]
}

// mayBeUnit reports whether words may go on from a figure. A heading may be in
// capitals, and a clause is a sentence, so "2.5 EUR a day" and "2.5 Tage" are figures.
func mayBeUnit(words []byte, isClause bool) bool {
	start := []rune(string(words[:min(len(words), Reach)]) + " ")
	if !unicode.IsLetter(start[0]) {
		return !strings.ContainsRune(`"'“‘„«`, start[0])
	}
	if unicode.IsLower(start[0]) || isHanNumeral(start[0]) {
		return true
	}
	return isClause && (unicode.IsUpper(start[1]) || len(words) < minSentenceBytes)
}
