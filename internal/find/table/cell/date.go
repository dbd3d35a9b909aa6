package cell

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"
)

// An Order is a set of orders in which a date's three numbers may stand.
type Order uint8

// The orders.
const (
	DayFirst Order = 1 << iota
	MonthFirst
	YearFirst
	AnyOrder = DayFirst | MonthFirst | YearFirst
)

// CenturyTurn is the first year of two digits that is taken to be in the 1900s, as in POSIX.
const CenturyTurn = 69

// A Date is a text that reads as a date in one order, or several.
type Date struct {
	// Orders holds the orders in which the text is a real date. It is AnyOrder
	// where the text says what each number is, as 2025-03-04 and 4 March 2025 do.
	Orders Order
	// Numbers are as they are written, unless the text says what each is.
	Numbers [3]int
	// Clock is the time as 15:04:05, with any fraction, and Zone is as it is written. Both may be empty.
	Clock, Zone string
	// ShortYear says that the century is not written, and NoDay that only a month is.
	ShortYear, NoDay bool

	settled bool // Numbers is the year, the month and the day
}

// ParseDate reads a date in numbers or with a month's name, and a time after it.
func ParseDate(text string) (Date, bool) {
	if len(text) > maxBytes || len(text) < len("1/1/25") {
		return Date{}, false
	}
	var d Date
	text, ok := d.cutClock(plain(text))
	if !ok || !d.readNumbers(text) && !d.readWords(text) {
		return Date{}, false
	}
	for _, order := range [...]Order{DayFirst, MonthFirst, YearFirst} {
		if !isReal(d.parts(order)) {
			d.Orders &^= order
		}
	}
	return d, d.Orders != 0
}

// Day returns the date as 2006-01-02, read in one of d.Orders.
func (d Date) Day(order Order) string {
	y, m, day := d.parts(order)
	digit := func(n int) byte { return byte('0' + n%10) }
	return string([]byte{digit(y / 1000), digit(y / 100), digit(y / 10), digit(y), '-', digit(m / 10), digit(m), '-', digit(day / 10), digit(day)})
}

// Only returns the date if it is the same in all those of the orders that can read it.
func (d Date) Only(orders Order) (day string, ok bool) {
	for _, order := range [...]Order{DayFirst, MonthFirst, YearFirst} {
		if orders&d.Orders&order == 0 {
			continue
		}
		if day != "" && day != d.Day(order) {
			return "", false
		}
		day = d.Day(order)
		if d.settled {
			break
		}
	}
	return day, day != ""
}

func (d Date) parts(order Order) (year, month, day int) {
	a, b, c := d.Numbers[0], d.Numbers[1], d.Numbers[2]
	switch {
	case d.settled || order == YearFirst:
		year, month, day = a, b, c
	case order == DayFirst:
		year, month, day = c, b, a
	default:
		year, month, day = c, a, b
	}
	if d.ShortYear && year < CenturyTurn {
		year += 2000
	} else if d.ShortYear {
		year += 1900
	}
	return year, month, day
}

func isReal(year, month, day int) bool {
	if year < 1000 || month < 1 || month > 12 || day < 1 {
		return false
	}
	return day <= 28 || time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Day() == day
}

// readNumbers reads three numbers with the same separator between them.
func (d *Date) readNumbers(text string) bool {
	var sizes [3]int
	var separator byte
	for i := range sizes {
		sizes[i] = leadingDigits(text)
		if sizes[i] == 0 || sizes[i] > 4 {
			return false
		}
		d.Numbers[i], _ = strconv.Atoi(text[:sizes[i]])
		if text = text[sizes[i]:]; i == 2 {
			break
		}
		if text == "" || strings.IndexByte("-/.", text[0]) < 0 || i == 1 && text[0] != separator {
			return false
		}
		separator, text = text[0], strings.TrimPrefix(text[1:], " ")
	}
	switch {
	case text != "" && text != "." || sizes[1] > 2:
		return false
	case sizes[0] == 4 && sizes[2] <= 2:
		d.Orders, d.settled = AnyOrder, true
	case sizes[0] <= 2 && sizes[2] == 4:
		d.Orders = DayFirst | MonthFirst
	case sizes == [3]int{2, 2, 2}:
		d.Orders, d.ShortYear = AnyOrder, true
	case sizes[0] <= 2 && sizes[2] == 2 && separator != '.': // 1.2.10 is a version
		d.Orders, d.ShortYear = DayFirst|MonthFirst, true
	default:
		return false
	}
	return true
}

// readWords reads a date that names its month, or that marks its numbers as 2025年3月4日 does.
func (d *Date) readWords(text string) bool {
	var numbers []string
	month := 0
	isMarked := strings.ContainsAny(text, "年년")
	for text != "" {
		size := leadingDigits(text)
		if size > 0 {
			numbers, text = append(numbers, text[:size]), text[size:]
			continue
		}
		rest := strings.TrimLeftFunc(text, unicode.IsLetter)
		word := strings.ToLower(text[:len(text)-len(rest)])
		switch {
		case word == "" && strings.IndexByte(" ,.-/'", text[0]) >= 0:
			rest = text[1:]
		case month == 0 && monthOf(word) > 0:
			month = monthOf(word)
		case !isListed(fillers, word):
			return false
		}
		text = rest
	}
	if isMarked && month == 0 && len(numbers) == 3 {
		month, _ = strconv.Atoi(numbers[1])
		numbers = []string{numbers[0], numbers[2]}
	}
	if len(numbers) == 1 && len(numbers[0]) == 4 {
		numbers, d.NoDay = append(numbers, "1"), true
	}
	if month == 0 || len(numbers) != 2 {
		return false
	}
	day, year := numbers[0], numbers[1]
	if len(day) == 4 {
		day, year = year, day
	}
	if len(day) > 2 || len(year) != 2 && len(year) != 4 {
		return false
	}
	d.Numbers[0], _ = strconv.Atoi(year)
	d.Numbers[1] = month
	d.Numbers[2], _ = strconv.Atoi(day)
	d.Orders, d.settled, d.ShortYear = AnyOrder, true, len(year) == 2
	return true
}

// cutClock reads the time that ends text, if there is one, and returns what is before it.
func (d *Date) cutClock(text string) (before string, ok bool) {
	colon := strings.IndexByte(text, ':')
	if colon < 0 {
		return text, true
	}
	before = strings.TrimRight(text[:colon], "0123456789")
	rest := text[len(before):]
	var clock [3]int
	for i := range clock {
		size := leadingDigits(rest)
		if size != 2 && (i > 0 || size != 1) {
			return "", false
		}
		clock[i], _ = strconv.Atoi(rest[:size])
		if rest = rest[size:]; i == 2 || !strings.HasPrefix(rest, ":") {
			break
		}
		rest = rest[1:]
	}
	fraction := ""
	if strings.HasPrefix(rest, ".") {
		size := 1 + leadingDigits(rest[1:])
		fraction, rest = strings.TrimRight(rest[:size], ".0"), rest[size:]
	}
	rest = strings.ToUpper(strings.TrimSpace(rest))
	for i, half := range [...]string{"AM", "PM"} {
		if zone, found := strings.CutPrefix(rest, half); found && clock[0] <= 12 {
			clock[0], rest = clock[0]%12+12*i, strings.TrimSpace(zone)
		}
	}
	if clock[0] > 23 || clock[1] > 59 || clock[2] > 59 || !isZone(rest) {
		return "", false
	}
	d.Clock, d.Zone = fmt.Sprintf("%02d:%02d:%02d%s", clock[0], clock[1], clock[2], fraction), rest
	return strings.TrimRight(before, "T ,"), true
}

func isZone(text string) bool {
	const longestName = 4
	offset := strings.TrimLeftFunc(text, unicode.IsUpper)
	if len(text)-len(offset) > longestName {
		return false
	}
	return offset == "" || (offset[0] == '+' || offset[0] == '-') && strings.Trim(offset[1:], "0123456789:") == ""
}

const fillers = " st nd rd th er of de del at г 年 月 日 년 월 일 mon tue tues wed thu thur thurs fri sat sun" +
	" monday tuesday wednesday thursday friday saturday sunday montag dienstag mittwoch donnerstag freitag samstag sonntag" +
	" lundi mardi mercredi jeudi vendredi samedi dimanche "

// months maps the names of months, and their first three or more letters, to
// their numbers. A beginning that two months share maps to 0.
var months = sync.OnceValue(func() map[string]int {
	numbers := map[string]int{}
	for i, names := range [...]string{
		"january januar jänner janvier enero gennaio januari janeiro января",
		"february februar février fevrier febrero febbraio februari fevereiro февраля",
		"march märz maerz mrz mars marzo maart mrt março marts марта",
		"april avril abril aprile апреля",
		"may mai mayo maggio mei maio maj мая",
		"june juni juin junio giugno junho июня",
		"july juli juillet julio luglio julho июля",
		"august août aout agosto augustus augusti августа",
		"september septembre septiembre settembre setembro сентября",
		"october oktober octobre octubre ottobre outubro октября",
		"november novembre noviembre novembro ноября",
		"december dezember décembre diciembre dicembre dezembro декабря",
	} {
		for name := range strings.FieldsSeq(names) {
			for letters := []rune(name); len(letters) >= 3; letters = letters[:len(letters)-1] {
				if other, taken := numbers[string(letters)]; taken && other != i+1 {
					numbers[string(letters)] = 0
				} else {
					numbers[string(letters)] = i + 1
				}
			}
		}
	}
	return numbers
})

func monthOf(word string) int {
	if utf8.RuneCountInString(word) < 3 {
		return 0
	}
	return months()[strings.ToLower(strings.TrimSuffix(word, "."))]
}

// IsMonth reports whether word is a month's name, or its short form.
func IsMonth(word string) bool { return monthOf(word) > 0 }
