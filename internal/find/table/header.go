package table

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/find/table/cell"
)

const (
	// maxHeadRows is how many rows can be titles and headers.
	maxHeadRows = 10
	// sampleRows is how many rows show what the columns hold, before the header is known.
	sampleRows = 200
)

// A profile counts the cells of a row, by how they suit the columns of figures.
type profile struct {
	filled  int // in all columns
	figures int // of their column's kind
	names   int // of another kind
}

func (p profile) isData() bool  { return p.figures > 0 && p.names == 0 }
func (p profile) isNames() bool { return p.figures == 0 && p.names > 0 }

// usualKinds returns the kind of most cells of each column, below the first row.
func (g *grid) usualKinds() []kind {
	kinds := make([]kind, len(g.columns))
	for i, c := range g.columns {
		var counts [date + 1]int
		for _, text := range c.cells[min(1, len(c.cells)-1):min(len(c.cells), sampleRows)] {
			counts[kindOf(text)]++
		}
		figure := number
		if counts[date] > counts[number] {
			figure = date
		}
		if kinds[i] = words; counts[figure] > 0 && counts[figure] >= counts[words] {
			kinds[i] = figure
		}
	}
	return kinds
}

func (g *grid) profile(row int, kinds []kind) profile {
	var p profile
	for i, c := range g.columns {
		k := kindOf(c.cells[row])
		if k != blank {
			p.filled++
		}
		switch {
		case k == blank || !kinds[i].isFigure():
		case k == kinds[i]:
			p.figures++
		default:
			p.names++
		}
	}
	return p
}

// findHeader names the columns, and drops the rows above the data. Markdown
// makes a header of every first row, but that may be a title, or data.
func (g *grid) findHeader() {
	kinds := g.usualKinds()
	names := make([]string, len(g.columns))
	isHeaderless := g.doc.Forms[g.table.Start].NoHeader
	header := g.headerRow(kinds)
	switch top := g.profile(0, kinds); {
	case header == 0 && top.filled == 0:
		g.dropped[0] = true
	case header == 0 && (isHeaderless && !top.isNames() || top.isData()) && !g.headsWithFigures(kinds):
		g.note("The table has no header, so its first line is a row and its columns are numbered.")
	default:
		for i, c := range g.columns {
			names[i] = c.cells[header]
		}
		g.dropAbove(header, names)
		g.dropBelow(header, names, kinds)
	}
	g.nameColumns(names)
}

func (g *grid) nameColumns(names []string) {
	var renamed []string
	taken := map[string]bool{"rowid": true}
	for i, c := range g.columns {
		name := cmp.Or(strings.Join(strings.Fields(strings.ReplaceAll(names[i], "\x00", " ")), " "), "column"+strconv.Itoa(i+1))
		c.Name, c.unnamed = name, names[i] == ""
		for n := 2; taken[strings.ToLower(c.Name)]; n++ {
			c.Name = name + "_" + strconv.Itoa(n)
		}
		if taken[strings.ToLower(c.Name)] = true; c.Name != name {
			renamed = append(renamed, c.Name)
		}
	}
	if len(renamed) > 0 {
		g.note("Columns whose names are taken have a number added, as in %s.", quote(renamed[0]))
	}
}

// headerRow returns the first row of names that is fuller than all above it,
// or that parts the groups of the row above, if no data comes before it.
func (g *grid) headerRow(kinds []kind) int {
	header, most, hasHeader := 0, 0, false
	for r := range min(len(g.offsets)-1, maxHeadRows) {
		p := g.profile(r, kinds)
		partsGroups := r == header+1 && p.filled >= most && hasRepeats(g.filled(header))
		isFuller := p.filled > most && !hasHeader
		if r > 0 && p.isNames() && (isFuller || partsGroups) && !g.isUnitsRow(r, kinds) {
			header = r
		}
		// A header often leaves its corner empty, and is then less full than any row.
		hasHeader = hasHeader || r == header && !slices.ContainsFunc(g.columns[1:], func(c *column) bool { return c.cells[r] == "" })
		// A line such as "Account | 1234" can look like data, but leaves most columns empty.
		if p.isData() && (r > 0 && header > 0 || p.filled > 2 || p.filled == len(g.columns)) {
			break
		}
		most = max(most, p.filled)
	}
	return header
}

func hasRepeats(cells []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(cells)))) < len(cells)
}

// headsWithFigures reports whether a first row that looks like data is a header
// of years, or of numbered columns. One year alone may as well be an amount.
func (g *grid) headsWithFigures(kinds []kind) bool {
	var figures []int
	var last *column
	allYears := true
	for i, c := range g.columns {
		if !kinds[i].isFigure() || c.cells[0] == "" {
			continue
		}
		n, err := strconv.Atoi(c.cells[0])
		holdsYears := len(c.cells) > 1 && isYear(c.cells[1]) && isYear(c.cells[len(c.cells)-1]) && i == 0
		if err != nil || holdsYears {
			return false
		}
		figures, last, allYears = append(figures, n), c, allYears && isYear(c.cells[0])
	}
	if last == nil {
		return false
	}
	corner := g.columns[0].cells[0]
	hasHeaderCorner := corner == "" || hasWord(labelHeaders, corner) && len(wordsOf(corner)) == 1
	countsUp := true
	for i := 1; i < len(figures); i++ {
		step := figures[i] - figures[i-1]
		countsUp = countsUp && (step == 1 || allYears && step == -1)
	}
	switch {
	case !allYears:
		return hasHeaderCorner && countsUp && len(figures) > 2
	case hasHeaderCorner || countsUp && len(figures) > 1:
		return true
	}
	for i, c := range g.columns {
		if kinds[i] == number && c.cells[0] != "" {
			c.suspects[0] = maybeYear
		}
	}
	return false
}

const maybeYear = "perhaps a year that heads its column"

// dropAbove drops the header and the titles over it. Where names repeat or are
// missing, the row above says which group each column is in.
func (g *grid) dropAbove(header int, names []string) {
	var titles []int
	for r := range header + 1 {
		if g.dropped[r] = true; r < header {
			titles = append(titles, r)
		}
	}
	g.noteRows("Left out above the header", titles)
	if header == 0 {
		return
	}
	needsGroups, group := hasRepeats(g.filled(header)), ""
	for i, c := range g.columns {
		group = cmp.Or(c.cells[header-1], group)
		if names[i] == "" {
			names[i] = c.cells[header-1]
		} else if needsGroups && group != names[i] {
			names[i] = group + " " + names[i]
		}
	}
}

// dropBelow drops a row of units, or a second header, under the header. A row
// such as "Acme | pending" is neither, and keeps its column from being typed.
func (g *grid) dropBelow(header int, names []string, kinds []kind) {
	for r := header + 1; r < min(len(g.offsets)-1, header+3); r++ {
		p := g.profile(r, kinds)
		onlyOverFigures := p.filled == p.names && g.columns[0].cells[r] == ""
		switch {
		case !p.isNames():
			return
		case g.isUnitsRow(r, kinds):
			for i, c := range g.columns {
				if kinds[i] == number {
					c.Unit = strings.Trim(c.cells[r], "()[] ")
				}
			}
			g.noteRows("Left out as a row of units", []int{r})
		case onlyOverFigures || p.names > 1 && g.namesDiffer(r, kinds):
			g.joinNames(r, names)
			g.noteRows("Left out as a second header", []int{r})
		default:
			return
		}
		g.dropped[r] = true
	}
}

// namesDiffer tells a header from a row such as "Acme | tbc | tbc".
func (g *grid) namesDiffer(row int, kinds []kind) bool {
	seen := map[string]bool{}
	for i, c := range g.columns {
		if kinds[i].isFigure() && c.cells[row] != "" {
			seen[c.cells[row]] = true
		}
	}
	return len(seen) > 1 && (g.columns[0].cells[row] == "" || kinds[0].isFigure())
}

// joinNames adds a lower row of the header, unless the upper one names every column.
func (g *grid) joinNames(row int, names []string) {
	if !slices.Contains(names[1:], "") && !hasRepeats(names) {
		return
	}
	group := ""
	for i, c := range g.columns {
		if group = cmp.Or(names[i], group); c.cells[row] != "" {
			names[i] = group + " " + c.cells[row]
		}
	}
}

// isUnitsRow reports whether a row has units over numbers, and nothing else over them.
func (g *grid) isUnitsRow(row int, kinds []kind) bool {
	units := 0
	for i, c := range g.columns {
		if kinds[i] != number || kindOf(c.cells[row]) == blank {
			continue
		}
		if !isUnit(c.cells[row]) {
			return false
		}
		units++
	}
	return units > 0
}

func isUnit(text string) bool {
	if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
		return true
	}
	isOther := func(word string) bool {
		return word != "%" && !cell.IsCurrency(word) && !cell.IsMeasure(word) && !isListed(scaleWords, strings.ToLower(word))
	}
	parts := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("() /'", r) })
	return len(parts) > 0 && !slices.ContainsFunc(parts, isOther)
}

// dropNonRows drops empty rows, repeated headers, and lines that stand alone in
// a first column of figures, which title a section or are footnotes.
func (g *grid) dropNonRows() {
	head := slices.Index(g.dropped, false)
	if head < 0 {
		return
	}
	var repeats, captions []int
	startsWithFigures := len(g.columns) > 1 && g.usualKinds()[0].isFigure()
	for r := head; r < len(g.offsets); r++ {
		isRestEmpty := !slices.ContainsFunc(g.columns[1:], func(c *column) bool { return c.cells[r] != "" })
		switch first := g.columns[0].cells[r]; {
		case isRestEmpty && first == "":
		case !slices.ContainsFunc(g.columns, func(c *column) bool { return !isRule(c.cells[r]) }):
		case g.repeatsHead(r, head):
			repeats = append(repeats, r)
		case isRestEmpty && startsWithFigures && kindOf(first) == words:
			captions = append(captions, r)
		default:
			continue
		}
		g.dropped[r] = true
	}
	g.noteRows("Left out as a repeated header", repeats)
	g.noteRows("Left out as a caption or a remark", captions)
}

func isRule(text string) bool {
	return text == "" || !isDigit(text[0]) && len(text) > 2 && strings.Trim(text, "-=_") == ""
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func (g *grid) repeatsHead(row, head int) bool {
	for h := range head {
		if !slices.ContainsFunc(g.columns, func(c *column) bool { return c.cells[row] != c.cells[h] }) {
			return true
		}
	}
	return false
}
