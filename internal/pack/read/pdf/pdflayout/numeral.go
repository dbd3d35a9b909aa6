package pdflayout

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A folio is a number that is written as a page's would be.
type folio struct {
	number int
	rest   string // the wording of its row without it
	span   int    // the index of the span that has it, if that has nothing else, or -1
	// isHigh marks a bare number far above the count of pages. It may be that of an order.
	isHigh bool
}

const (
	pageWord = `(?:page|pg\.?|p\.|seite|p[aá]gina|p[aá]g\.|side|sida|sivu|strona|strana|sayfa|oldal|стр\.|страница|صفحة|第)`
	ofWord   = `(?:/|of|von|de|di|sur|van|av|af|z|из|من)`
	numeral  = `(\d{1,6}|[ivxl]{1,7})`
)

var (
	// namedFolio is a number that says it is a page's, as in "Page 3 of 9" or "3 of 9".
	namedFolio = regexp.MustCompile(`(?i)(?:^|\PL)` + pageWord + ` ?(\d{1,6})(?: ?` + ofWord + ` ?\d+| ?[页頁])?|(?:^| )(\d{1,4}) ?` + ofWord + ` ?\d+$`)
	// bareFolio is a number that has no words beside it, or has a bar or a dash between.
	bareFolio = regexp.MustCompile(`(?:^|(?:^| )[-–—|•·] ?)\[?` + numeral + `\]?(?: ?[-–—])?$|^` + numeral + ` [-–—|•·] `)
)

// foliosOf returns the numbers of a row that may be the page's. One that follows a
// word, as in "Question 7", is not.
func foliosOf(r row, pages int) (folios []folio) {
	const mostPagesBefore = 100
	texts := make([]string, len(r.spans))
	for i, s := range r.spans {
		texts[i] = s.text()
	}
	for i, text := range texts {
		match, isNamed := namedFolio.FindStringSubmatchIndex(text), true
		if match == nil {
			match, isNamed = bareFolio.FindStringSubmatchIndex(text), false
		}
		if match == nil || len(texts) > maxRunningRows {
			continue
		}
		number := numberOf(text[max(match[2], match[4]):max(match[3], match[5])])
		before, after := text[:match[0]], text[match[1]:]
		f := folio{number: number, span: -1, isHigh: !isNamed && number > pages+mostPagesBefore}
		f.rest = wordingOf(strings.Join(texts[:i], "") + before + after + strings.Join(texts[i+1:], ""))
		if before+after == "" {
			f.span = i
		}
		folios = append(folios, f)
	}
	return folios
}

func numberOf(numeral string) int {
	n, err := strconv.Atoi(numeral)
	if err == nil {
		return n
	}
	largest := 0
	for _, c := range slices.Backward([]byte(numeral)) {
		value := [...]int{1, 5, 10, 50}[strings.IndexByte("ivxl", c)]
		if value < largest {
			n -= value
		} else {
			n, largest = n+value, value
		}
	}
	return n
}
