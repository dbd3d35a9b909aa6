package scanned

import (
	"cmp"
	"image"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/internal/pack/ocr"
)

// Slopes are in thousandths. A sheet is seldom fed in more than 3 degrees askew.
const mostSlope = 52

// straightened moves the words of a skewed page to where they would be on a
// straight one, so that the cells of a row are level.
func straightened(lines []ocr.Line, body int) []ocr.Line {
	slope := slopeOf(lines, body)
	lines = slices.Clone(lines)
	for i := range lines {
		words := slices.Clone(lines[i].Words)
		for n, word := range words {
			at := word.Box.Min.Add(word.Box.Max).Div(2)
			words[n].Box = word.Box.Add(image.Pt(at.Y*slope/1000, -at.X*slope/1000))
		}
		lines[i].Words = words
	}
	return lines
}

// slopeOf returns the slope along which the words' feet line up best.
func slopeOf(lines []ocr.Line, body int) (best int) {
	band, bestScore := max(1, body/8), 0
	for step := range 2*mostSlope + 1 {
		slope := (step + 1) / 2 * (1 - step%2*2) // 0, -1, 1, -2: of equals the least wins
		feet, score := map[int]int{}, 0
		for _, line := range lines {
			for _, word := range line.Words {
				at := (word.Box.Max.Y - (word.Box.Min.X+word.Box.Max.X)*slope/2000) / band
				score += 2*feet[at] + feet[at-1] + feet[at+1]
				feet[at]++
			}
		}
		if score > bestScore {
			best, bestScore = slope, score
		}
	}
	return best
}

// baselineOf takes a high one of the words' feet, since some have descenders.
func baselineOf(line ocr.Line) int {
	feet := make([]int, len(line.Words))
	for i, word := range line.Words {
		feet[i] = word.Box.Max.Y
	}
	slices.Sort(feet)
	return feet[len(feet)/3]
}

// A cell is a line that may be part of a table's row.
type cell struct{ index, baseline int }

// inRows puts the lines of each table of figures in the order of its rows.
// Tesseract reads many a table column by column, which parts a figure from its label.
func inRows(lines []ocr.Line, body int) []ocr.Line {
	tableAt, taken := map[int][]ocr.Line{}, map[int]bool{}
	for _, table := range findTables(lines, findRows(lines, body), body) {
		first := slices.MinFunc(table, func(a, b cell) int { return a.index - b.index }).index
		for _, c := range table {
			tableAt[first], taken[c.index] = append(tableAt[first], lines[c.index]), true
		}
	}
	var ordered []ocr.Line
	for i, line := range lines {
		if ordered = append(ordered, tableAt[i]...); !taken[i] {
			ordered = append(ordered, line)
		}
	}
	return ordered
}

// findRows groups the lines that are no prose by their baselines, each row from left to right.
func findRows(lines []ocr.Line, body int) (rows [][]cell) {
	var cells []cell
	prose := proseBlocks(lines)
	for i, line := range lines {
		if !prose[line.Block] && !isSideways(line) {
			cells = append(cells, cell{i, baselineOf(line)})
		}
	}
	slices.SortStableFunc(cells, func(a, b cell) int { return a.baseline - b.baseline })
	for len(cells) > 0 {
		n := 1
		for n < len(cells) && 2*(cells[n].baseline-cells[0].baseline) <= body {
			n++
		}
		slices.SortStableFunc(cells[:n], func(a, b cell) int {
			return cmp.Compare(lines[a.index].Words[0].Box.Min.X, lines[b.index].Words[0].Box.Min.X)
		})
		rows, cells = append(rows, cells[:n]), cells[n:]
	}
	return rows
}

// findTables takes each stretch of close rows that has some with a figure beside
// something else, from its first row of several cells to its last.
func findTables(lines []ocr.Line, rows [][]cell, body int) (tables [][]cell) {
	const leastFigured, widestStep = 2, 4 // the latter in heights of print
	for len(rows) > 0 {
		n := 1
		for n < len(rows) && rows[n][0].baseline-rows[n-1][0].baseline <= widestStep*body {
			n++
		}
		var divided []int
		figured := 0
		for i, row := range rows[:n] {
			if len(row) < 2 {
				continue
			}
			divided = append(divided, i)
			if slices.ContainsFunc(row, func(c cell) bool { return isFigures(lines[c.index]) }) {
				figured++
			}
		}
		if figured >= leastFigured {
			tables = append(tables, slices.Concat(rows[divided[0]:divided[len(divided)-1]+1]...))
		}
		rows = rows[n:]
	}
	return tables
}

// proseBlocks finds the blocks whose sentences run on from line to line.
func proseBlocks(lines []ocr.Line) map[int]bool {
	const leastWords = 4
	balance := map[int]int{}
	for _, line := range lines {
		first, _ := utf8.DecodeRuneInString(line.Words[0].Text)
		if unicode.IsLower(first) && len(line.Words) >= leastWords {
			balance[line.Block] += 2
		} else {
			balance[line.Block]--
		}
	}
	prose := map[int]bool{}
	for block, n := range balance {
		prose[block] = n > 0
	}
	return prose
}

func isFigures(line ocr.Line) bool {
	balance := 0
	for _, word := range line.Words {
		for _, r := range word.Text {
			if unicode.IsDigit(r) {
				balance++
			} else if unicode.IsLetter(r) {
				balance--
			}
		}
	}
	return balance > 0
}
