package ooxml

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/numberformat"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// Graphics reads the charts, diagrams and embedded files of a part.
type Graphics struct {
	Part
	Out *doc.Builder
	// Workbook reads what a page shows of an embedded workbook.
	Workbook *doc.Format
	// IsPacked, if set, reports a range of cells that the pack has already, so that a chart need not repeat it.
	IsPacked func(formula string) bool
}

// Blocks returns the text of a graphicData. Charts and SmartArt are in parts of their own.
func (g Graphics) Blocks(data *xmltree.Node) []doc.Block {
	if strings.HasSuffix(data.Attr("uri"), "/ole") {
		object := data.First("oleObj")
		return g.Object(object.Attr("r:id"), object.Is("showAsIcon"))
	}
	read, id := g.chart, data.Child("chart").Attr("r:id")
	if id == "" {
		read, id = g.diagram, data.Child("relIds").Attr("r:dm")
	}
	if id == "" {
		return nil
	}
	if !g.Has(g.ByID[id].Part) {
		g.Out.Unread(doc.Chart)
		return nil
	}
	root, err := g.Tree(g.ByID[id].Part)
	if err != nil {
		panic(err) // a *SkipError, which ends the file as a limit does
	}
	return doc.Boxed(read(root))
}

// Object returns what a page shows of an embedded file. The rest of such a file
// is often not meant to be read, so if the file does not say which part is shown,
// it is warned of and none is packed.
func (g Graphics) Object(id string, isIcon bool) []doc.Block {
	name := g.ByID[id].Part
	isWorkbook := g.Workbook != nil && slices.Contains(g.Workbook.Extensions, strings.ToLower(path.Ext(name)))
	if isWorkbook && !isIcon && g.Has(name) {
		return doc.Boxed(g.Embedded(g.Workbook, name))
	}
	g.Out.Unread(doc.EmbeddedFile)
	return nil
}

// Embedded returns the blocks of a part that is a file of its own, or warns of it.
func (g Graphics) Embedded(format *doc.Format, name string) []doc.Block {
	data, err := g.Read(name)
	var blocks []doc.Block
	if err == nil {
		blocks, err = g.Out.Embedded(format, doc.Source{Name: path.Base(name), Data: data})
	}
	if skip, ok := errors.AsType[*doc.SkipError](err); ok && (skip.Cause == doc.TooLarge || skip.Cause == doc.PackerFault) {
		panic(skip)
	}
	if err != nil {
		g.Out.Unread(doc.EmbeddedFile)
	}
	return blocks
}

func (g Graphics) text(body *xmltree.Node) doc.Text {
	return TextStyle{Out: g.Out, Theme: new(Theme)}.Text(body)
}

// chart returns the titles of a chart and of its axes, and the values stored with it as a table.
func (g Graphics) chart(root *xmltree.Node) (blocks []doc.Block) {
	chart := root.Child("chart")
	for _, title := range chart.Find("title") {
		blocks = append(blocks, doc.Block{Text: g.text(title.Child("tx", "rich"))}, doc.Block{Text: doc.Plain(title.Child("tx").First("v").Text())})
	}
	ranges := append(chart.Child("plotArea").Find("f"), root.Child("chartData").Find("f")...)
	isNew := func(f *xmltree.Node) bool { return g.IsPacked == nil || !g.IsPacked(f.Text()) }
	if len(ranges) > 0 && chart.First("numLit") == nil && !slices.ContainsFunc(ranges, isNew) {
		return blocks
	}
	values := chartValues(chart, g.Out, root.Child("date1904").Is("val"))
	if len(values) < 2 {
		g.Out.Unread(doc.Chart)
	}
	return append(blocks, doc.TableOf(doc.Table{Rows: values, HeaderRows: 1, Decimal: "."}))
}

func chartValues(chart *xmltree.Node, w *doc.Builder, from1904 bool) doc.Grid {
	numbers := numberformat.Formatter{From1904: from1904}
	header, rows := doc.Row{Index: -1}, map[int]*doc.Row{}
	put := func(points *xmltree.Node, column int) {
		cache := cmp.Or(points.Child("numRef", "numCache"), points.Child("numLit"))
		format := numberformat.New(0, cache.Child("formatCode").Text())
		for _, point := range points.Find("pt") {
			shown := numberformat.Shown{Text: point.Child("v").Text()}
			if cache != nil {
				shown = numbers.Show(shown.Text, format)
			}
			index := point.Number("idx", 0)
			rows[index] = cmp.Or(rows[index], &doc.Row{Index: index})
			if last := len(rows[index].Cells) - 1; last < 0 || rows[index].Cells[last].Column < column {
				w.CountCells(1)
				rows[index].Add(doc.Cell{Column: column, Text: doc.OneLine(shown.Text), Stored: shown.Stored})
			} else if c := &rows[index].Cells[last]; len(c.Text) < 1000 { // labels of several levels, from the innermost
				c.Text = doc.OneLine(shown.Text + " " + c.Text)
			}
		}
	}
	column, lastLabels := 0, ""
	for _, series := range chart.Find("ser") {
		// Series that share their labels share a column of them.
		labels := cmp.Or(series.Child("cat"), series.Child("xVal"))
		if labels.Text() != lastLabels {
			put(labels, column)
			column, lastLabels = column+1, labels.Text()
		}
		for _, name := range series.Child("tx").Find("v") {
			header.Add(doc.Cell{Column: column, Text: doc.OneLine(name.Text())})
			break
		}
		values := cmp.Or(series.Child("val"), series.Child("yVal"))
		put(values, column)
		column++
		if sizes := series.Child("bubbleSize"); sizes != nil {
			header.Add(doc.Cell{Column: column, Text: "Size"})
			put(sizes, column)
			column++
		}
	}
	if len(header.Cells) == 0 && len(rows) > 0 {
		header.Add(doc.Cell{Column: column - 1, Text: "Value"})
	}
	var g doc.Grid
	g.Add(header)
	for _, index := range slices.Sorted(maps.Keys(rows)) {
		g.Add(*rows[index])
	}
	return g
}

// diagram returns the text of a diagram's shapes as a list.
func (g Graphics) diagram(root *xmltree.Node) (blocks []doc.Block) {
	for point := range root.Child("ptLst").Each("pt") {
		blocks = append(blocks, doc.Block{Kind: doc.Item, Text: g.text(point.Child("t"))})
	}
	return blocks
}
