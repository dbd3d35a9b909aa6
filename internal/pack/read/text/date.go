package text

import (
	"regexp"
	"strings"
	"time"
)

var (
	// yearFirst matches 2024-03-01 and 2024/3/1, with any time after it. The day is the author's, in whatever zone.
	yearFirst = regexp.MustCompile(`^(\d{4})[-/.](\d\d?)[-/.](\d\d?)($|[Tt ,])`)
	yearLast  = regexp.MustCompile(`^(\d\d?)[-/.](\d\d?)[-/.](\d{4})($|[ ,])`)
	spelled   = regexp.MustCompile(`(?i)^(?:[a-z]+,? )??(?:(\d\d?)(?:st|nd|rd|th|\.)? ([a-z]+)\.?|([a-z]+)\.? (\d\d?)(?:st|nd|rd|th)?),? (\d{4})\b`)
)

// parseDate reads a date that can be read in only one way, which 03/07/2025 cannot.
func parseDate(value string) (time.Time, bool) {
	if m := yearFirst.FindStringSubmatch(value); m != nil {
		return dateOf("1", m[1], m[2], m[3])
	}
	if m := yearLast.FindStringSubmatch(value); m != nil {
		dayFirst, isDayFirst := dateOf("1", m[3], m[2], m[1])
		monthFirst, isMonthFirst := dateOf("1", m[3], m[1], m[2])
		if isDayFirst {
			return dayFirst, !isMonthFirst || dayFirst.Equal(monthFirst)
		}
		return monthFirst, isMonthFirst
	}
	if m := spelled.FindStringSubmatch(value); m != nil {
		month := m[2] + m[3]
		if strings.EqualFold(month, "Sept") {
			month = "Sep"
		}
		if date, ok := dateOf("January", m[5], month, m[1]+m[4]); ok {
			return date, true
		}
		return dateOf("Jan", m[5], month, m[1]+m[4])
	}
	return time.Time{}, false
}

func dateOf(monthLayout, year, month, day string) (time.Time, bool) {
	date, err := time.Parse("2006 "+monthLayout+" 2", year+" "+month+" "+day)
	return date, err == nil
}
