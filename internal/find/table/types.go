package table

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/find/table/cell"
)

// values yields the cells of a column that should be values, with their rows.
func (g *grid) values(c *column) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for r, text := range c.cells {
			isValue := text != "" && !g.dropped[r] && !c.labels[r] && !cell.IsAbsent(text)
			if isValue && !yield(r, text) {
				return
			}
		}
	}
}

// typeColumns types each column that one style reads. The document's decimal
// mark is asked for only where a column does not settle its own.
func (g *grid) typeColumns(documentMark func() cell.Mark) {
	for _, c := range g.columns {
		c.Type = Text
		switch g.survey(c) {
		case number:
			c.Doubt = g.typeNumbers(c, documentMark)
		case date:
			c.Doubt = g.typeDates(c)
		}
		if c.Doubt != "" {
			g.note("%s stays text: %s.", quote(c.Name), c.Doubt)
		}
		if c.Type != Text {
			g.clearAbsent(c)
		}
	}
}

// survey returns what most of a column's first values are.
func (g *grid) survey(c *column) kind {
	var counts [date + 1]int
	seen := 0
	for _, text := range g.values(c) {
		counts[kindOf(text)]++
		if seen++; seen == sampleRows {
			break
		}
	}
	switch {
	case 2*counts[words] > seen || seen == 0:
		return words
	case counts[number] >= counts[date]:
		return number
	}
	return date
}

func (g *grid) clearAbsent(c *column) {
	absent, example := 0, ""
	for r, text := range c.cells {
		if !g.dropped[r] && cell.IsAbsent(text) {
			absent, example, c.cells[r] = absent+1, cmp.Or(example, text), ""
		}
	}
	if absent > 0 {
		g.note("In %s, cells such as %s are NULL (%d).", quote(c.Name), quote(example), absent)
	}
}

func (g *grid) countEmpty(c *column) (empty int) {
	for r, text := range c.cells {
		if text == "" && !g.dropped[r] {
			empty++
		}
	}
	return empty
}

// A numberStyle gathers what the numbers of a column have in common.
type numberStyle struct {
	marks cell.Mark
	unit  string
	// These are examples, for a doubt to name.
	marked, ambiguous, withUnit, bare string
}

func (s *numberStyle) add(text string, n cell.Number) (doubt string) {
	switch {
	case s.marks&n.Marks == 0:
		return fmt.Sprintf("%s and %s have different decimal marks", quote(s.marked), quote(text))
	case n.Marks != cell.EitherMark:
		s.marks, s.marked = n.Marks, text
	case s.ambiguous == "" && n.Ambiguous():
		s.ambiguous = text
	}
	switch {
	case n.Unit == "":
		if s.bare == "" && strings.ContainsAny(text, "123456789") {
			s.bare = text
		}
	case s.unit == "":
		s.unit, s.withUnit = n.Unit, text
	case n.Unit != s.unit && singular(n.Unit) != singular(s.unit):
		return fmt.Sprintf("%s and %s are in different currencies or units", quote(s.withUnit), quote(text))
	}
	return ""
}

func singular(unit string) string {
	if len(unit) <= len("ms") {
		return unit
	}
	return strings.TrimSuffix(unit, "s")
}

// typeNumbers makes a column one of numbers, or returns why it cannot.
func (g *grid) typeNumbers(c *column, documentMark func() cell.Mark) (doubt string) {
	style := numberStyle{marks: cell.EitherMark}
	for _, text := range g.values(c) {
		n, ok := cell.ParseNumber(text)
		if !ok {
			return quote(text) + " is no number"
		}
		if n.Code {
			return "" // codes are text by nature, and sort as they should
		}
		if doubt := style.add(text, n); doubt != "" {
			return doubt
		}
	}
	// Accounts write the currency on some lines only, but 5 beside 5% or 5k is another thing.
	if style.bare != "" && style.unit != "" && !cell.IsCurrency(style.unit) {
		return fmt.Sprintf("%s has a unit and %s has none", quote(style.withUnit), quote(style.bare))
	}
	if style.marks == cell.EitherMark && style.ambiguous != "" {
		if style.marks = documentMark(); style.marks == cell.EitherMark {
			return fmt.Sprintf("nothing says whether the mark in %s parts thousands or decimals", quote(style.ambiguous))
		}
	}
	c.numbers = slices.Repeat([]float64{math.NaN()}, len(c.cells))
	for r, text := range g.values(c) {
		n, _ := cell.ParseNumber(text)
		c.numbers[r] = n.Value(style.marks)
	}
	g.applyFacts(c)
	isFraction := func(n float64) bool { return !math.IsNaN(n) && (n != math.Trunc(n) || math.Abs(n) > 1<<53) }
	// SQL divides integers without a remainder, which suits no amount.
	if c.Type = Integer; style.marked != "" || style.unit != "" || slices.ContainsFunc(c.numbers, isFraction) {
		c.Type = Real
	}
	if c.Unit = cmp.Or(style.unit, c.Unit); style.unit == "%" {
		g.note("%s holds percentages as fractions: 12.5%% is 0.125.", quote(c.Name))
	} else if c.Unit != "" {
		g.note("%s is in %s.", quote(c.Name), c.Unit)
	}
	return ""
}

// applyFacts puts stored numbers in the place of rounded ones, and counts a
// merged amount once. A merged year or id names each of its rows, and stays.
func (g *grid) applyFacts(c *column) {
	stored, merged := 0, 0
	isKey := g.isKey(c)
	for r, fact := range c.facts {
		if math.IsNaN(c.numbers[r]) {
			continue
		}
		if fact.Repeat && !isKey {
			c.numbers[r], merged = math.NaN(), merged+1
		} else if n, err := strconv.ParseFloat(fact.Stored, 64); err == nil && !math.IsInf(n, 0) {
			c.numbers[r], stored = n, stored+1
		}
	}
	if stored > 0 {
		g.note("In %s, cells that are shown rounded have their stored values (%d).", quote(c.Name), stored)
	}
	if merged > 0 {
		g.note("In %s, a merged amount counts once, and is NULL in its other cells (%d).", quote(c.Name), merged)
	}
}

// isKey reports whether a column's numbers name their rows.
func (g *grid) isKey(c *column) bool {
	name := wordsOf(c.Name)
	if len(name) == 0 {
		return c.Name == "#"
	}
	last := name[len(name)-1]
	isNamed := len(name) == 1 && isListed(keyHeaders, last) || len(name) > 1 && isListed(" id no nr number code ", last)
	if isNamed || c != g.columns[0] || len(g.columns) == 1 {
		return isNamed
	}
	for _, text := range g.values(c) {
		if !isYear(text) {
			return false
		}
	}
	return true
}

// A dateStyle gathers what the dates of a column have in common.
type dateStyle struct {
	orders                     cell.Order
	narrowed                   string // the last date that ruled an order out
	hasTime, hasZone, hasShort bool
	firsts, lasts              map[int]bool // of dates such as 25/03/04
}

// typeDates makes a column one of dates, or returns why it cannot.
func (g *grid) typeDates(c *column) (doubt string) {
	style := dateStyle{orders: cell.AnyOrder, firsts: map[int]bool{}, lasts: map[int]bool{}}
	// Dates repeat, so each is read once.
	dates := map[string]cell.Date{}
	var texts []string
	for _, text := range g.values(c) {
		if _, seen := dates[text]; seen {
			continue
		}
		d, ok := cell.ParseDate(text)
		switch {
		case !ok:
			return quote(text) + " is no date"
		case d.NoDay:
			return quote(text) + " names a month, and no day"
		case style.orders&d.Orders == 0:
			return fmt.Sprintf("%s and %s have day and month in different orders", quote(style.narrowed), quote(text))
		}
		style.add(text, d)
		dates[text], texts = d, append(texts, text)
	}
	// A year of two digits comes last, unless it is the first number that changes less.
	if style.orders != cell.YearFirst && len(style.firsts) >= len(style.lasts) {
		style.orders &^= cell.YearFirst
	}
	iso := make(map[string]string, len(texts))
	for _, text := range texts {
		d := dates[text]
		day, ok := d.Only(style.orders)
		if !ok {
			return "nothing settles the order of day and month in " + quote(text)
		}
		if iso[text] = day; style.hasTime {
			iso[text] = strings.TrimSpace(day + " " + cmp.Or(d.Clock, midnight) + " " + d.Zone)
		}
	}
	for r, text := range g.values(c) {
		c.cells[r] = iso[text]
	}
	if c.Type = Date; style.hasTime {
		c.Type = DateTime
	}
	if style.hasShort {
		g.note("In %s, years of two digits are taken to be from 19%d to 20%d.", quote(c.Name), cell.CenturyTurn, cell.CenturyTurn-1)
	}
	if style.hasTime && style.hasZone {
		g.note("In %s, times are as they are written, each in its own zone.", quote(c.Name))
	}
	return ""
}

const midnight = "00:00:00"

func (s *dateStyle) add(text string, d cell.Date) {
	if s.orders&d.Orders != s.orders {
		s.orders, s.narrowed = s.orders&d.Orders, text
	}
	s.hasTime = s.hasTime || d.Clock != "" && d.Clock != midnight
	s.hasZone = s.hasZone || d.Zone != ""
	if d.ShortYear {
		s.hasShort, s.firsts[d.Numbers[0]], s.lasts[d.Numbers[2]] = true, true, true
	}
}

// suspectSplitNumbers finds the rows of a csv file in which a comma without
// quotes cut a number in two, so that its end stands past the header.
func (g *grid) suspectSplitNumbers() {
	last := len(g.columns) - 1
	if !isDelimited(g.table.Path) || last == 0 || !g.columns[last].unnamed || g.columns[last-1].unnamed {
		return
	}
	for r := range g.values(g.columns[last]) {
		for i, c := range g.columns[:last] {
			next := g.columns[i+1].cells[r]
			if c.Type.IsNumber() && next != "" && isDigit(next[0]) && kindOf(c.cells[r]+","+next) == number {
				c.suspects[r] = "perhaps cut at a comma, since its row has more cells than the header"
			}
		}
	}
}

// findCurrencyColumn marks the amounts whose currency is in another column, and differs.
func (g *grid) findCurrencyColumn() {
	for _, source := range g.columns {
		currencies, mixed := g.currenciesIn(source)
		if !mixed {
			continue
		}
		for _, c := range g.columns {
			hasOwn := c.Unit != "" || slices.ContainsFunc(fieldsOf(c.Name), cell.IsCurrency)
			if c.Type.IsNumber() && c.PricedIn == "" && !hasOwn && !hasWord(countHeaders, c.Name) && !g.isKey(c) {
				c.PricedIn, c.Currencies = strings.Clone(source.Name), currencies
			}
		}
		g.note("%s holds several currencies, such as %s and %s.", quote(source.Name), quote(currencies[0]), quote(currencies[1]))
	}
}

// findUnitColumn marks the quantity beside a column of units that differ. One of
// them must be a measure, since a unit can as well be a department or a flat.
func (g *grid) findUnitColumn() {
	for i, source := range g.columns {
		if source.Type != Text || !hasWord(unitHeaders, source.Name) {
			continue
		}
		var measure, other string
		for _, text := range g.values(source) {
			if measure == "" && len(text) > 1 && cell.IsMeasure(strings.ToLower(text)) {
				measure = text
			}
		}
		for _, text := range g.values(source) {
			if other == "" && !strings.EqualFold(text, measure) {
				other = text
			}
		}
		neighbours := g.columns[max(i-1, 0):min(i+2, len(g.columns))]
		at := slices.IndexFunc(neighbours, func(c *column) bool { return c.Type.IsNumber() && c.Unit == "" && !g.isKey(c) })
		if measure == "" || other == "" || at < 0 || neighbours[at].PricedIn != "" {
			continue
		}
		neighbours[at].PricedIn, neighbours[at].Currencies = strings.Clone(source.Name), [2]string{strings.Clone(measure), strings.Clone(other)}
		g.note("%s holds several units, such as %s and %s.", quote(source.Name), quote(measure), quote(other))
	}
}

func (g *grid) currenciesIn(c *column) (two [2]string, mixed bool) {
	if c.Type != Text {
		return two, false
	}
	isNamed := hasWord(currencyHeaders, c.Name)
	for _, text := range g.values(c) {
		switch {
		case !isNamed && !cell.IsCurrency(text):
			return two, false
		case two[0] == "":
			two[0] = strings.Clone(text)
		case two[1] == "" && !strings.EqualFold(text, two[0]):
			two[1] = strings.Clone(text)
		}
	}
	return two, two[1] != ""
}
