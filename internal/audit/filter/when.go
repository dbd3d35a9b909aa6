package filter

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// WhenForms names what [ParseWhen] takes.
const WhenForms = "a day in UTC (2026-03-03, 3 March 2026, today, yesterday), " +
	"an RFC 3339 time with its zone (2026-03-03T14:30:00Z), or an age (90s, 30min, 12h, 7d, 2w)"

const day = 24 * time.Hour

var (
	dayLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "2 January 2006", "2 Jan 2006", "January 2 2006", "Jan 2 2006",
	}
	timeLayouts = []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04Z0700"}

	ordinal = regexp.MustCompile(`\b(\d{1,2})(?:st|nd|rd|th)\b`)
	// looseZone closes up a zone that stands apart, as git and date print it.
	looseZone = strings.NewReplacer(" utc", "z", " gmt", "z", " z", "z", " +", "+", " -", "-")

	agePattern = regexp.MustCompile(`^(\d{1,6}) ?([a-z]+)(?: ago)?$`)
	// There is no "m": taken for minutes, a prune meant for months would remove everything.
	ageUnits = map[string]time.Duration{
		"s": time.Second, "sec": time.Second, "second": time.Second, "min": time.Minute, "minute": time.Minute,
		"h": time.Hour, "hour": time.Hour, "d": day, "day": day, "w": 7 * day, "week": 7 * day,
	}
)

// ParseWhen reads a time as people type it, and returns the span that it
// covers: a whole day, or for an instant the millisecond that entries resolve.
// It refuses to guess at a zone, or at the order of day and month.
func ParseWhen(text string, now time.Time) (start, end time.Time, err error) {
	words := strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(text), ", ", " ")), " ")
	if start, ok := parseDay(words, now); ok {
		return start, start.Add(day), nil
	}
	if at, ok := parseInstant(words, now); ok {
		at = at.Truncate(time.Millisecond)
		return at, at.Add(time.Millisecond), nil
	}
	return start, end, fmt.Errorf("%q is ambiguous or no date; give %s", text, WhenForms)
}

func parseDay(words string, now time.Time) (time.Time, bool) {
	switch today := now.UTC().Truncate(day); words {
	case "today":
		return today, true
	case "yesterday":
		return today.Add(-day), true
	}
	return parseAny(dayLayouts, ordinal.ReplaceAllString(words, "$1"))
}

func parseInstant(words string, now time.Time) (time.Time, bool) {
	if words == "now" {
		return now, true
	}
	if age := agePattern.FindStringSubmatch(words); age != nil {
		unit, ok := ageUnits[age[2]]
		if !ok && len(age[2]) > len("ms") {
			unit, ok = ageUnits[strings.TrimSuffix(age[2], "s")]
		}
		count, err := strconv.ParseInt(age[1], 10, 64)
		return time.Unix(now.Unix()-count*int64(unit/time.Second), int64(now.Nanosecond())), ok && err == nil
	}
	return parseAny(timeLayouts, strings.ToUpper(strings.Replace(looseZone.Replace(words), " ", "t", 1)))
}

func parseAny(layouts []string, text string) (time.Time, bool) {
	for _, layout := range layouts {
		if at, err := time.Parse(layout, text); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}
