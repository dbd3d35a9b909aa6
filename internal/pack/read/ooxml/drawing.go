package ooxml

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/equation"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/numberformat"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// Graphic returns the text of a chart or a SmartArt diagram. Word and PowerPoint
// both keep these in parts of their own.
func (p Part) Graphic(data *xmltree.Node, w *doc.Builder) []doc.Block {
	read, id := chartBlocks, data.Child("chart").Attr("r:id")
	if id == "" {
		read, id = diagramBlocks, data.Child("relIds").Attr("r:dm")
	}
	if id == "" {
		return nil
	}
	if !p.Has(p.ByID[id].Part) {
		w.Unread(doc.Chart)
		return nil
	}
	root, err := p.Tree(p.ByID[id].Part)
	if err != nil {
		panic(err) // a *SkipError, which ends the file as a limit does
	}
	return read(root, w)
}

// chartBlocks returns a chart's title, and the values stored with it as a table.
func chartBlocks(root *xmltree.Node, w *doc.Builder) []doc.Block {
	chart := root.Child("chart")
	title := chart.Child("title", "tx")
	blocks := []doc.Block{{Text: DrawingText(title.Child("rich"))}, {Text: doc.Plain(title.Child("strRef", "strCache").Text())}}
	header, rows := doc.Row{Index: -1}, map[int]*doc.Row{}
	put := func(points *xmltree.Node, column int, format func(*xmltree.Node) string) {
		for _, point := range points.Find("pt") {
			index := point.Number("idx", 0)
			rows[index] = cmp.Or(rows[index], &doc.Row{Index: index})
			if last := len(rows[index].Cells) - 1; last < 0 || rows[index].Cells[last].Column < column {
				w.CountCells(1)
				rows[index].Add(doc.Cell{Column: column, Text: doc.OneLine(format(point.Child("v")))})
			}
		}
	}
	column, lastLabels := 0, ""
	for _, series := range chart.Find("ser") {
		// Series that share their labels share a column of them.
		labels := cmp.Or(series.Child("cat"), series.Child("xVal"))
		if labels.Text() != lastLabels {
			put(labels, column, chartFormat(labels))
			column, lastLabels = column+1, labels.Text()
		}
		for _, name := range series.Child("tx").Find("v") {
			header.Add(doc.Cell{Column: column, Text: doc.OneLine(name.Text())})
			break
		}
		values := cmp.Or(series.Child("val"), series.Child("yVal"))
		put(values, column, chartFormat(values))
		column++
	}
	if len(header.Cells) == 0 && len(rows) > 0 {
		header.Add(doc.Cell{Column: column - 1, Text: "Value"})
	}
	var g doc.Grid
	g.Add(header)
	for _, index := range slices.Sorted(maps.Keys(rows)) {
		g.Add(*rows[index])
	}
	return append(blocks, doc.TableOf(doc.Table{Rows: g, Decimal: "."}))
}

// chartFormat returns how to show the points of a series.
func chartFormat(points *xmltree.Node) func(*xmltree.Node) string {
	cache := cmp.Or(points.Child("numRef", "numCache"), points.Child("numLit"))
	if cache == nil {
		return (*xmltree.Node).Text
	}
	var numbers numberformat.Formatter
	format := numberformat.New(0, cache.Child("formatCode").Text())
	return func(value *xmltree.Node) string { return numbers.Show(value.Text(), format) }
}

// diagramBlocks returns the text of a diagram's shapes as a list.
func diagramBlocks(root *xmltree.Node, _ *doc.Builder) []doc.Block {
	var blocks []doc.Block
	for point := range root.Child("ptLst").Each("pt") {
		blocks = append(blocks, doc.Block{Kind: doc.Item, Text: DrawingText(point.Child("t"))})
	}
	return blocks
}

// DrawingText returns the paragraphs of a shape, one a line.
func DrawingText(body *xmltree.Node) (text doc.Text) {
	for p := range body.Each("p") {
		text = append(text, DrawingParagraph(p)...)
		text.Add("\n")
	}
	return text
}

// DrawingParagraph returns the text of one paragraph of a shape.
func DrawingParagraph(p *xmltree.Node) doc.Text {
	var text doc.Text
	for _, n := range p.Nodes() {
		switch n.Name {
		case "r", "fld":
			font := n.Child("rPr")
			text.AddRun(n.Child("t").Text(), doc.Look{
				Raised:  font.Number("baseline", 0) > 0,
				Lowered: strings.HasPrefix(font.Attr("baseline"), "-"),
				Struck:  cmp.Or(font.Attr("strike"), "noStrike") != "noStrike",
			})
		case "br":
			text.Add("\n")
		case "m":
			text.Add(equation.Office(n))
		case "AlternateContent":
			text = append(text, DrawingParagraph(Alternative(n))...)
		}
	}
	return text
}
