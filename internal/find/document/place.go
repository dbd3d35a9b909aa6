package document

import (
	"strconv"
	"strings"
)

// A Place is a locator that counts something other than lines, such as
// "page 12", "slides 3-5" or "turn 7". The zero value is no such locator.
type Place struct {
	Unit        string // in the singular
	First, Last int
}

// ParsePlace reads a locator of pages, slides or turns.
func ParsePlace(locator string) Place {
	word, numbers, _ := strings.Cut(locator, " ")
	unit, counted := strings.TrimSuffix(word, "s"), ParseLocator("lines "+numbers)
	if counted.First == 0 || unit != "page" && unit != "slide" && unit != "turn" {
		return Place{}
	}
	return Place{unit, counted.First, counted.Last}
}

func (p Place) String() string {
	if p.First == p.Last {
		return p.Unit + " " + strconv.Itoa(p.First)
	}
	return p.Unit + "s " + strconv.Itoa(p.First) + "-" + strconv.Itoa(p.Last)
}

// SpanPlaces returns a locator from the start of one to the end of another, if
// both are of pages, slides, turns or sheets.
func SpanPlaces(first, last string) (span string, ok bool) {
	if from, to := ParsePlace(first), ParsePlace(last); from.Unit != "" && from.Unit == to.Unit && to.Last >= from.Last {
		return Place{from.Unit, from.First, to.Last}.String(), true
	}
	const sheet, through = "sheet ", " to sheet "
	if !strings.HasPrefix(first, sheet) || !strings.HasPrefix(last, sheet) || first == last {
		return "", false
	}
	first, _, _ = strings.Cut(first, through)
	return first + through + strings.TrimPrefix(last, sheet), true
}
