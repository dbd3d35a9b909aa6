package table

import (
	"math"
	"slices"
)

// A tally is the sum of a column's values up to some row.
type tally struct {
	sum, lost float64 // lost is what rounding took from sum
	size      float64 // the sum without signs
	count     int
}

func (t *tally) add(n float64) {
	sum := t.sum + n
	if math.Abs(t.sum) >= math.Abs(n) {
		t.lost += t.sum - sum + n
	} else {
		t.lost += n - sum + t.sum
	}
	t.sum, t.size, t.count = sum, t.size+math.Abs(n), t.count+1
}

func (t tally) since(earlier tally) tally {
	return tally{sum: t.sum - earlier.sum + (t.lost - earlier.lost), size: t.size, count: t.count - earlier.count}
}

// equals allows for the last of the 15 digits that a spreadsheet keeps, and no more.
func (t tally) equals(n float64) bool { return math.Abs(t.sum+t.lost-n) <= t.size/1e14 }

// An amounts is a column that can have totals, as it is added up from the top.
type amounts struct {
	*column
	sofar       tally
	starts      []tally   // where a total's rows may start: the top, and after each total or caption
	totals      []float64 // those found so far
	least, most float64
}

// mostStarts is how many sections back a subtotal may start.
const mostStarts = 64

func (a *amounts) startSection() {
	if a.starts[len(a.starts)-1].count == a.sofar.count {
		return
	}
	if len(a.starts) > mostStarts {
		a.starts = slices.Delete(a.starts, 1, 2)
	}
	a.starts = append(a.starts, a.sofar)
}

// rowsAddingTo returns how many of the rows above add up to n, or 0.
func (a *amounts) rowsAddingTo(n float64) int {
	for _, start := range a.starts {
		run := a.sofar.since(start)
		// Shares that are shown rounded seldom make just 100%.
		isWhole := a.Unit == "%" && n == 1 && math.Abs(run.sum-1) < 0.02
		if run.count > 0 && (run.equals(n) || isWhole) {
			return run.count
		}
	}
	return 0
}

// isDerived reports whether n is the difference of two totals, or the mean, an extreme or the count of the rows.
func (a *amounts) isDerived(n float64) bool {
	recent := a.totals[max(0, len(a.totals)-8):]
	for _, first := range recent {
		if slices.ContainsFunc(recent, func(second float64) bool { return tally{sum: first - second, size: a.sofar.size}.equals(n) }) {
			return true
		}
	}
	const halfCent = 0.005001
	count := float64(a.sofar.count)
	return count > 1 && (n == a.least || n == a.most || n == count || math.Abs(a.sofar.sum/count-n) < halfCent)
}

// A verdict is what the arithmetic says of a row.
type verdict struct {
	rows     int        // the most that any of its numbers adds up, of those that are not 0
	failures []*amounts // the columns in which it is no sum
}

// A totaller walks down a table, and tells totals from rows.
type totaller struct {
	*grid
	candidates  map[int]candidate
	amounts     []*amounts
	labelling   []*column // the columns that say what a row is, and are seldom empty
	lastRow     int
	onlyNumbers bool // no column holds labels, though the first may number the rows

	afterTotal      bool // the row above was a total
	plainUnlabelled bool // a row without a label was data, so that the lack of one says little
	totals, kept    []int
	rows            []int // all that count
}

// dropTotals drops the rows that both label and arithmetic show to be totals,
// and makes a suspect of a total that does not add up.
func (g *grid) dropTotals(candidates map[int]candidate) {
	t := newTotaller(g, candidates)
	t.claimByForm()
	for r := range g.offsets {
		c, hasNumber := candidates[r], t.hasNumber(r)
		if c.claim == noClaim && hasNumber && t.lacksLabel(r) {
			c.claim = unlabelled
		}
		isRow := !g.dropped[r] && hasNumber && (c.claim == noClaim || !t.judge(r, c))
		if hasNumber {
			t.afterTotal = !isRow
		}
		if isRow {
			t.rows = append(t.rows, r)
		}
		for _, a := range t.amounts {
			if n := a.numbers[r]; !isRow {
				a.startSection()
			} else if !math.IsNaN(n) {
				a.sofar.add(n)
				a.least, a.most = min(a.least, n), max(a.most, n)
			}
		}
	}
	t.checkEdges()
	t.checkFooter()
	t.checkSummary()
	t.checkParts()
	g.noteRows("Left out as totals, which agree with the rows", t.totals)
	g.noteRows("Kept as rows, since the arithmetic does not show them to be totals", t.kept)
}

func newTotaller(g *grid, candidates map[int]candidate) *totaller {
	t := &totaller{grid: g, candidates: candidates}
	// A column named like a key may hold the amounts, if no other does.
	hasAmounts := slices.ContainsFunc(g.columns, func(c *column) bool { return c.Type.IsNumber() && !g.isKey(c) })
	isAmount := func(c *column) bool { return c.Type.IsNumber() && (!hasAmounts || !g.isKey(c)) }
	for _, c := range g.columns {
		if isAmount(c) {
			t.amounts = append(t.amounts, &amounts{column: c, starts: []tally{{}}, least: math.Inf(1), most: math.Inf(-1)})
		}
	}
	rows := 0
	for r := range g.offsets {
		if t.hasNumber(r) {
			t.lastRow, rows = r, rows+1
		}
	}
	for i, c := range g.columns {
		filled := 0
		for range g.values(c) {
			filled++
		}
		if !isAmount(c) && (2*filled > rows || i == 0) {
			t.labelling = append(t.labelling, c)
		}
	}
	if t.onlyNumbers = len(t.labelling) == 0; t.onlyNumbers {
		t.labelling = g.columns[:1]
	}
	return t
}

func (t *totaller) hasNumber(row int) bool {
	return slices.ContainsFunc(t.amounts, func(a *amounts) bool { return !math.IsNaN(a.numbers[row]) })
}

// emptyLabels counts the cells that would say what a row is, and do not.
func (t *totaller) emptyLabels(row int) int {
	empty := 0
	for _, c := range t.labelling {
		if c.cells[row] == "" || c.facts[row].Repeat {
			empty++
		}
	}
	return empty
}

func (t *totaller) lacksLabel(row int) bool {
	return t.emptyLabels(row) == len(t.labelling)
}

// judge reports whether a candidate is a total, and drops or marks it if so.
func (t *totaller) judge(row int, c candidate) bool {
	v := t.check(row, c.claim)
	addsUp := len(v.failures) == 0
	isBare := t.emptyLabels(row) > 0 && t.emptyLabels(row) >= len(t.labelling)-1
	isDescribed := len(t.labelling) > 1 && t.emptyLabels(row) == 0 // it has a date or the like, as rows have
	var isTotal, mustAddUp bool
	switch c.claim {
	case certain:
		isTotal, mustAddUp = addsUp, true
	case possible:
		isTotal = addsUp && (isBare && v.rows > 0 || !isDescribed && v.rows > 1)
		mustAddUp = row == t.lastRow && (isBare || !isDescribed && t.nearlyAddsUp(row))
	case derived:
		isSummary := t.afterTotal || isBare || row == t.lastRow && !isDescribed
		isClosing := hasWord(closingWords, c.label) && hasWord(balanceWords, c.label)
		isTotal = addsUp && (v.rows > 1 && (!isDescribed || isClosing) || isSummary && t.amounts[0].sofar.count > 1)
		mustAddUp = t.afterTotal && !isDescribed
	default:
		followsPattern := len(t.totals) > 0 && v.rows > 0
		isTotal = addsUp && (v.rows > 1 || followsPattern) && (!t.plainUnlabelled || row == t.lastRow)
		mustAddUp = row == t.lastRow && !t.plainUnlabelled && (t.doc.partAt(t.table.Start).Hidden || t.nearlyAddsUp(row))
		t.plainUnlabelled = t.plainUnlabelled || !isTotal
	}
	switch {
	case isTotal:
		t.drop(row)
	case mustAddUp && !addsUp:
		t.suspect(row, v)
	default:
		if c.claim != unlabelled || row == t.lastRow {
			t.kept = append(t.kept, row)
		}
		return false
	}
	return true
}

// suspectUnchecked marks what the arithmetic could not judge: a total in a
// column that stayed text, and a row that has a label in the place of its date or number.
func (g *grid) suspectUnchecked(candidates map[int]candidate) {
	for row, candidate := range candidates {
		if g.dropped[row] {
			continue
		}
		isMisplaced := slices.ContainsFunc(g.columns, func(c *column) bool { return c.Type != Text && c.labels[row] })
		for _, c := range g.columns {
			switch {
			case c.Doubt != "" && candidate.claim == certain && kindOf(c.cells[row]) == number:
				c.suspects[row] = "a total that cannot be checked"
			case c.Type.IsNumber() && isMisplaced && !math.IsNaN(c.numbers[row]):
				c.suspects[row] = "on a line labelled " + quote(candidate.label) + ", which may be no row"
			}
		}
	}
}

// check compares a row's numbers with the rows above it, or below if it heads them.
func (t *totaller) check(row int, claim claim) verdict {
	var v verdict
	var unsummed []*amounts
	for _, a := range t.amounts {
		n := a.numbers[row]
		if math.IsNaN(n) {
			continue
		}
		rows := a.rowsAddingTo(n)
		if rows == 0 && (claim == certain || claim != unlabelled && a.sofar.count == 0) {
			rows = t.rowsBelowAddingTo(a, row)
		}
		isEmptySum := n == 0 && a.starts[len(a.starts)-1].count == a.sofar.count
		switch {
		case rows > 0 && n != 0:
			v.rows = max(v.rows, rows)
		case rows == 0 && !isEmptySum && (claim != derived || !a.isDerived(n)):
			unsummed = append(unsummed, a)
		}
	}
	// Beside a sum, a row of totals may give a mean price, a rate or a last balance.
	v.failures = slices.DeleteFunc(unsummed, func(a *amounts) bool {
		return v.rows > 0 && a.least <= a.numbers[row] && a.numbers[row] <= a.most
	})
	return v
}

// rowsBelowAddingTo is for a total that stands over its rows: those up to the
// next total or, for the first row, all.
func (t *totaller) rowsBelowAddingTo(a *amounts, row int) int {
	var run tally
	isFirst := a.sofar.count == 0 && len(t.totals) == 0 && len(a.suspects) == 0
	for r := row + 1; r <= t.lastRow+1; r++ {
		if r > t.lastRow || t.candidates[r].claim == certain {
			if run.count > 0 && run.equals(a.numbers[row]) {
				return run.count
			}
			if !isFirst {
				break
			}
		} else if !math.IsNaN(a.numbers[r]) {
			run.add(a.numbers[r])
		}
	}
	return 0
}

func (t *totaller) drop(row int) {
	t.dropped[row], t.totals = true, append(t.totals, row)
	for _, a := range t.amounts {
		if n := a.numbers[row]; !math.IsNaN(n) {
			a.totals = append(a.totals, n)
			// The total counts the first line, so that is an amount.
			if a.suspects[0] == maybeYear && a.sofar.equals(n) {
				delete(a.suspects, 0)
			}
		}
	}
}

// suspect keeps a total that does not add up. Those of its numbers that do add up become NULL.
func (t *totaller) suspect(row int, v verdict) {
	for _, a := range t.amounts {
		if slices.Contains(v.failures, a) {
			a.suspects[row] = "a total that does not add up"
		}
		a.numbers[row] = math.NaN()
	}
}
