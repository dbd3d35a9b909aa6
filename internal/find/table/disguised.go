package table

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Many totals have no word that says so: a group's name with no shop beside
// it, "Q1" under three months, or "World". These rules find them, or refuse the sum.

// appendForm tells rows apart by the cells that they leave empty, and by their kind of label.
func (t *totaller) appendForm(form []byte, row int) []byte {
	form = append(form, byte(t.candidates[row].claim))
	for _, c := range t.labelling {
		text := c.cells[row]
		form = append(form, flag(text == "")|flag(isQuarter(text))<<1)
	}
	for _, a := range t.amounts {
		form = append(form, flag(math.IsNaN(a.numbers[row])))
	}
	return form
}

func flag(isSet bool) byte {
	if isSet {
		return 1
	}
	return 0
}

func isQuarter(text string) bool {
	return len(text) >= 2 && text[0]|0x20 == 'q' && '1' <= text[1] && text[1] <= '4' && (len(text) == 2 || text[2] == ' ')
}

// claimByForm takes the rows of one form for totals if most of them add up the
// rows of other forms beside them. The others of that form must then add up too.
func (t *totaller) claimByForm() {
	const mostForms = 32
	var rows []int
	var forms [][]int // for each form, the places in rows that have it
	var form []byte
	known := map[string]int{}
	for r := range t.offsets {
		if t.dropped[r] || !t.hasNumber(r) {
			continue
		}
		form = t.appendForm(form[:0], r)
		i, isKnown := known[string(form)]
		if !isKnown {
			i, known[string(form)], forms = len(forms), len(forms), append(forms, nil)
		}
		forms[i], rows = append(forms[i], len(rows)), append(rows, r)
	}
	if len(forms) < 2 {
		return
	}
	for _, members := range forms[:min(len(forms), mostForms)] {
		first := rows[members[0]]
		if claim := t.candidates[first].claim; claim == certain || claim == derived || !t.standsApart(first) {
			continue
		}
		if !t.sumsNeighbours(rows, members, -1) && !t.sumsNeighbours(rows, members, 1) {
			continue
		}
		for _, at := range members {
			t.candidates[rows[at]] = candidate{certain, t.filled(rows[at])[0]}
		}
	}
}

// standsApart reports whether a row lacks something that rows have, or is labelled as a total may be.
func (t *totaller) standsApart(row int) bool {
	if t.emptyLabels(row) > 0 {
		return true
	}
	lacksAmount := slices.ContainsFunc(t.amounts, func(a *amounts) bool { return math.IsNaN(a.numbers[row]) })
	return len(t.labelling) == 1 && (lacksAmount || t.candidates[row].claim == possible || isQuarter(t.labelling[0].cells[row]))
}

// sumsNeighbours reports whether most members add up the rows from there to the
// next member or total, upwards (step -1) or downwards, and too well for chance.
func (t *totaller) sumsNeighbours(rows, members []int, step int) bool {
	const fewestRows = 3
	sums, longSums, summed := 0, 0, 0
	for _, at := range members {
		var run []int
		for i := at + step; i >= 0 && i < len(rows) && t.candidates[rows[i]].claim != certain; i += step {
			if _, isMember := slices.BinarySearch(members, i); isMember {
				break
			}
			run = append(run, rows[i])
		}
		if t.columnsAddingUp(rows[at], run) == 0 {
			continue
		}
		if sums++; len(run) > 1 {
			longSums, summed = longSums+1, summed+len(run)
		}
	}
	// A row under a total starts no sum, so one alone must close or open the table.
	isAtEdge := members[0] == 0 || members[0] == len(rows)-1
	hasLabel := t.candidates[rows[members[0]]].claim == possible
	isRepeated := longSums > 1 || hasLabel && sums > 1 && longSums > 0
	return 2*sums > len(members) && (isRepeated || len(members) == 1 && isAtEdge && summed >= fewestRows)
}

// columnsAddingUp counts the columns in which a row holds the sum of some others, unless that is 0.
func (t *totaller) columnsAddingUp(row int, others []int) (columns int) {
	for _, a := range t.amounts {
		var run tally
		for _, r := range others {
			if !math.IsNaN(a.numbers[r]) {
				run.add(a.numbers[r])
			}
		}
		if n := a.numbers[row]; n != 0 && run.count >= min(2, len(others)) && run.equals(n) {
			columns++
		}
	}
	return columns
}

// nearlyAddsUp reports a number so near the sum above it that it is likely a rounded or outdated total.
func (t *totaller) nearlyAddsUp(row int) bool {
	const fewestRows, nearness = 3, 0.05
	return slices.ContainsFunc(t.amounts, func(a *amounts) bool {
		n := a.numbers[row]
		return a.sofar.count >= fewestRows && n > a.most && math.Abs(a.sofar.sum-n) <= nearness*n
	})
}

// checkEdges tells of a first or last row that only the arithmetic takes for a
// total. Where chance is unlikely, or no row has a label, a sum over it is refused.
func (t *totaller) checkEdges() {
	const fewestRows, manyRows = 3, 6
	if len(t.rows) <= fewestRows {
		return
	}
	last := len(t.rows) - 1
	for _, edge := range []struct {
		row    int
		others []int
	}{{t.rows[0], t.rows[1:]}, {t.rows[last], t.rows[:last]}} {
		columns := t.columnsAddingUp(edge.row, edge.others)
		if columns == 0 {
			continue
		}
		isUnlikely := columns > 1 || len(edge.others) >= manyRows || t.hasManyDigits(edge.row) || hasWord(wholeWords, t.filled(edge.row)[0])
		if t.onlyNumbers && edge.row == t.lastRow || isUnlikely && !t.isDated(edge.row) {
			t.suspectRow(edge.row, "perhaps the total of the other rows")
		} else {
			t.noteRows("Kept as a row, though it is the sum of the other rows", []int{edge.row})
		}
	}
}

func (t *totaller) hasManyDigits(row int) bool {
	const many = 4
	return slices.ContainsFunc(t.amounts, func(a *amounts) bool {
		digits, _, _ := strings.Cut(strconv.FormatFloat(math.Abs(a.numbers[row]), 'e', -1, 64), "e")
		return len(digits)-len(".") >= many
	})
}

func (t *totaller) isDated(row int) bool {
	return slices.ContainsFunc(t.columns, func(c *column) bool { return kindOf(c.cells[row]) == date })
}

// checkFooter marks the few lines, such as "Budget" and "Left", that stand under the one total of all rows.
func (t *totaller) checkFooter() {
	const mostLines = 4
	if len(t.totals) != 1 {
		return
	}
	total := t.totals[0]
	above, _ := slices.BinarySearch(t.rows, total)
	footer := t.rows[above:]
	if above < 2 || len(footer) > mostLines || !isListed(finalLabels, strings.Join(wordsOf(t.candidates[total].label), "-")) {
		return
	}
	for _, r := range footer {
		if len(t.labelling) == 1 && !t.isDated(r) || t.emptyLabels(r) > 0 {
			t.suspectRow(r, "under the table's total, and perhaps no row")
		}
	}
}

// checkSummary marks the lines under a caption such as "Summary", which count the rows above it again.
func (t *totaller) checkSummary() {
	if len(t.rows) == 0 {
		return
	}
	for caption := t.rows[0]; caption < t.lastRow; caption++ {
		if t.hasNumber(caption) {
			continue
		}
		cells := t.filled(caption)
		if len(cells) != 1 {
			continue
		}
		label, _, _ := strings.Cut(strings.Join(wordsOf(cells[0]), " "), " by ")
		if !isListed(summaryLabels, label) {
			continue
		}
		below, _ := slices.BinarySearch(t.rows, caption)
		for _, r := range t.rows[below:] {
			t.suspectRow(r, "in a summary of the rows above it")
		}
		return
	}
}

// checkParts marks a line such as "of which pensions", which another row counts already.
func (t *totaller) checkParts() {
	for _, c := range t.labelling {
		for _, r := range t.rows {
			if startsAsPart(c.cells[r]) {
				t.suspectRow(r, "a part of another row")
			}
		}
	}
}

func startsAsPart(label string) bool {
	for label != "" && (label[0] == '-' || label[0] == '(' || label[0] == ' ') {
		label = label[1:]
	}
	for _, opening := range partOpenings {
		n := len(opening)
		if len(label) > n && (label[n] == ' ' || label[n] == ':') && strings.EqualFold(label[:n], opening) {
			return true
		}
	}
	return false
}

func (t *totaller) suspectRow(row int, reason string) {
	for _, a := range t.amounts {
		if !math.IsNaN(a.numbers[row]) {
			a.suspects[row] = reason
		}
	}
}
