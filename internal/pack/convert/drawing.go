package convert

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// graphic returns the text of a chart or a SmartArt diagram. Word and PowerPoint
// both keep these in parts of their own.
func (p officePart) graphic(data *node, w *writer) []block {
	read, id := chartBlocks, data.child("chart").attr("r:id")
	if id == "" {
		read, id = diagramBlocks, data.child("relIds").attr("r:dm")
	}
	if id == "" {
		return nil
	}
	if !p.has(p.byID[id].part) {
		w.warn("a chart or diagram is missing from the file; open it and save it again")
		return nil
	}
	root, err := p.tree(p.byID[id].part)
	if err != nil {
		panic(err) // a *SkipError, which ends the file as a limit does
	}
	return read(root, w)
}

// chartBlocks returns a chart's title, and the values stored with it as a table.
func chartBlocks(root *node, w *writer) []block {
	chart := root.child("chart")
	title := chart.child("title", "tx")
	blocks := []block{{text: cmp.Or(drawingText(title.child("rich")), title.child("strRef", "strCache").text())}}
	header, rows := row{index: -1}, map[int]*row{}
	put := func(points *node, column int, format func(*node) string) {
		for _, point := range points.find("pt") {
			index := point.number("idx", 0)
			rows[index] = cmp.Or(rows[index], &row{index: index})
			if last := len(rows[index].cells) - 1; last < 0 || rows[index].cells[last].column < column {
				w.countCells(1)
				rows[index].add(cell{column: column, text: oneLine(format(point.child("v")))})
			}
		}
	}
	column, lastLabels := 0, ""
	for _, series := range chart.find("ser") {
		// Series that share their labels share a column of them.
		labels := cmp.Or(series.child("cat"), series.child("xVal"))
		if labels.text() != lastLabels {
			put(labels, column, chartFormat(labels))
			column, lastLabels = column+1, labels.text()
		}
		for _, name := range series.child("tx").find("v") {
			header.add(cell{column: column, text: oneLine(name.text())})
			break
		}
		values := cmp.Or(series.child("val"), series.child("yVal"))
		put(values, column, chartFormat(values))
		column++
	}
	if len(header.cells) == 0 && len(rows) > 0 {
		header.add(cell{column: column - 1, text: "Value"})
	}
	var g grid
	g.add(header)
	for _, index := range slices.Sorted(maps.Keys(rows)) {
		g.add(*rows[index])
	}
	return append(blocks, block{kind: tableBlock, table: g})
}

// chartFormat returns how to show the points of a series.
func chartFormat(points *node) func(*node) string {
	cache := cmp.Or(points.child("numRef", "numCache"), points.child("numLit"))
	if cache == nil {
		return (*node).text
	}
	var numbers numberFormatter
	format := newNumberFormat(0, cache.child("formatCode").text())
	return func(value *node) string { return numbers.show(value.text(), format) }
}

// diagramBlocks returns the text of a diagram's shapes as a list.
func diagramBlocks(root *node, _ *writer) []block {
	var blocks []block
	for point := range root.child("ptLst").each("pt") {
		blocks = append(blocks, block{kind: itemBlock, text: drawingText(point.child("t"))})
	}
	return blocks
}

// drawingText returns the paragraphs of a shape, one a line.
func drawingText(body *node) string {
	var lines []string
	for p := range body.each("p") {
		lines = append(lines, drawingParagraph(p))
	}
	return strings.Join(lines, "\n")
}

func drawingParagraph(p *node) string {
	var text []byte
	for _, n := range p.nodes() {
		switch n.name {
		case "r", "fld":
			font := n.child("rPr")
			text = appendRun(text, n.child("t").text(), look{
				raised:  font.number("baseline", 0) > 0,
				lowered: strings.HasPrefix(font.attr("baseline"), "-"),
				struck:  cmp.Or(font.attr("strike"), "noStrike") != "noStrike",
			})
		case "br":
			text = append(text, '\n')
		case "m":
			text = append(text, formula(n)...)
		case "AlternateContent":
			text = append(text, drawingParagraph(alternative(n))...)
		}
	}
	return string(text)
}
