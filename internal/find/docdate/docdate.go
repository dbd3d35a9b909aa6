// Package docdate finds the date of a document, as 2006-01-02: in its front
// matter, in a mail's header, or in its file's name. It never guesses the order
// of day and month, and never looks at a file's time. No date is "".
package docdate

import (
	"cmp"
	"net/mail"
	"path"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/find/table/cell"
)

// FromFrontMatter returns the date in the YAML or TOML that opens a text. It
// takes the key date, else one for when the text was published, made or changed.
func FromFrontMatter(text string) string {
	first, rest, _ := strings.Cut(strings.TrimPrefix(text, "\uFEFF"), "\n")
	fence := strings.TrimSpace(first)
	separator := map[string]string{"---": ":", "+++": "="}[fence]
	if separator == "" {
		return ""
	}
	dates := map[string]string{}
	for line := range strings.Lines(rest) {
		if end := strings.TrimRight(line, " \r\n"); end == fence || end == "..." {
			return cmp.Or(dates["date"], dates["published"], dates["publishdate"], dates["pubdate"], dates["created"], dates["updated"], dates["lastmod"], dates["modified"])
		}
		// An indented key keeps its spaces, and so is none of those above.
		key, value, _ := strings.Cut(line, separator)
		value, _, _ = strings.Cut(value, " #")
		dates[strings.ToLower(strings.TrimRight(key, " "))] = settled(strings.Trim(value, " \t\r\n\"'[]"))
	}
	return ""
}

// FromMailHeader returns the day, in the sender's zone, that the value of a Date header gives.
func FromMailHeader(value string) string {
	if sent, err := mail.ParseDate(value); err == nil {
		return sent.Format(time.DateOnly)
	}
	return settled(value)
}

func settled(text string) string {
	d, ok := cell.ParseDate(text)
	if !ok || d.NoDay {
		return ""
	}
	day, _ := d.Only(cell.AnyOrder)
	return day
}

// FromNames maps the paths whose file names hold a date to that date. A name
// such as 03_07_2025 counts only where the names in its folder settle the order.
func FromNames(paths []string) map[string]string {
	found, orders := map[string]cell.Date{}, map[string]cell.Order{}
	for _, file := range paths {
		if d, ok := inName(path.Base(file)); ok {
			found[file] = d
			if d.Orders == cell.DayFirst || d.Orders == cell.MonthFirst {
				orders[path.Dir(file)] |= d.Orders
			}
		}
	}
	dates := make(map[string]string, len(found))
	for file, d := range found {
		if day, ok := d.Only(cmp.Or(orders[path.Dir(file)], cell.AnyOrder)); ok {
			dates[file] = day
		}
	}
	return dates
}

// Each spelling has the date's three parts as its groups. The year has four
// digits, since 10.11.12 is as likely a version.
var spellings = sync.OnceValue(func() []*regexp.Regexp {
	const year, gap, part = `((?:19|20)\d\d)`, `[-_. ]`, `(\d\d?)`
	const day, month, loose = part + `(?:st|nd|rd|th)?`, `(\pL{3,})`, `[-_., ]{0,2}`
	var all []*regexp.Regexp
	for _, spelling := range []string{
		year + gap + part + gap + part,
		year + `年` + part + `月` + part,
		year + `(\d\d)(\d\d)(?:\d{4}|\d{6})?`,
		part + gap + part + gap + year,
		day + loose + month + loose + year,
		month + loose + day + `[-_., ]{1,2}` + year,
		year + loose + month + loose + day,
	} {
		all = append(all, regexp.MustCompile(spelling))
	}
	return all
})

// inName returns the first date in a name.
func inName(name string) (first cell.Date, ok bool) {
	if !strings.Contains(name, "19") && !strings.Contains(name, "20") {
		return first, false
	}
	isDigit := func(i int) bool { return 0 <= i && i < len(name) && '0' <= name[i] && name[i] <= '9' }
	start := len(name)
	for _, spelling := range spellings() {
		for _, m := range spelling.FindAllStringSubmatchIndex(name, -1) {
			isInNumber := isDigit(m[2]) && isDigit(m[2]-1) || isDigit(m[1])
			d, isDate := cell.ParseDate(name[m[2]:m[3]] + "-" + name[m[4]:m[5]] + "-" + name[m[6]:m[7]])
			if isDate && !isInNumber && m[2] < start {
				first, start, ok = d, m[2], true
			}
		}
	}
	return first, ok
}
