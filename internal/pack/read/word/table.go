package word

import (
	"cmp"
	"strconv"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/ooxml"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// A tableStyle is the definition of one, with its conditional parts.
type tableStyle struct{ *xmltree.Node }

// A tableLook is what a table's style gives each kind of cell, by the type of
// its condition or "" for the whole table.
type tableLook map[string]surroundings

func (styles docxStyles) ofTable(id string) tableLook {
	look := tableLook{}
	add := func(kind string, n *xmltree.Node) {
		nearer := look[kind]
		shade := cmp.Or(n.Child("pPr", "shd"), n.Child("tcPr", "shd"), n.Child("tblPr", "shd"))
		look[kind] = surroundings{
			font:   nearer.font.over(newDocxFont(n.Child("rPr"), styles.theme)),
			ground: cmp.Or(nearer.ground, shadeOf(shade, styles.theme)),
		}
	}
	for depth := 0; styles.tables[id].Node != nil && depth < maxStyleDepth; depth++ {
		style := styles.tables[id]
		add("", style.Node)
		for part := range style.Each("tblStylePr") {
			add(part.Attr("type"), part)
		}
		id = style.Child("basedOn").Attr("val")
	}
	return look
}

// A docxTable is a table that is being read.
type docxTable struct {
	look     tableLook
	settings *xmltree.Node
	outer    surroundings
}

// uses reports whether a table turns on one of its style's conditions, which older files give as bits.
func (t docxTable) uses(name string, bit uint64) bool {
	options := t.settings.Child("tblLook")
	if options.Attr(name) != "" {
		return options.Is(name)
	}
	bits, _ := strconv.ParseUint(cmp.Or(options.Attr("val"), "04A0"), 16, 16)
	return bits&bit != 0
}

// styleAt returns what the style gives a cell.
func (t docxTable) styleAt(row, rows, column, columns int) surroundings {
	around := t.look[""]
	if len(t.look) < 2 {
		return around
	}
	apply := func(kind string, holds bool) {
		if part, has := t.look[kind]; has && holds {
			around = surroundings{font: part.font.over(around.font), ground: cmp.Or(part.ground, around.ground)}
		}
	}
	// Which band a cell is in is not worked out, so their shading puts its ground in doubt.
	for _, band := range []string{"band1Vert", "band2Vert", "band1Horz", "band2Horz"} {
		if t.look[band].ground.Shows() {
			around.ground = paint.Doubtful
		}
	}
	top, bottom := row == 0 && t.uses("firstRow", 0x20), row == rows-1 && t.uses("lastRow", 0x40)
	left, right := column == 0 && t.uses("firstColumn", 0x80), column == columns-1 && t.uses("lastColumn", 0x100)
	apply("firstCol", left)
	apply("lastCol", right)
	apply("firstRow", top)
	apply("lastRow", bottom)
	apply("nwCell", top && left)
	apply("neCell", top && right)
	apply("swCell", bottom && left)
	apply("seCell", bottom && right)
	return around
}

// parts returns the rows of a table or the cells of a row, out of the controls
// around them. A cell that only prompts is there, but empty.
func (d *docxReader) parts(found []*xmltree.Node, parent *xmltree.Node, name string) []*xmltree.Node {
	for _, n := range parent.Nodes() {
		switch {
		case n.Name == name:
			found = append(found, n)
		case n.Name == "sdt" && name == "tc" && d.leavesOutPrompt(n.Child("sdtPr"), n.Child("sdtContent")):
			for _, tc := range n.Find("tc") {
				empty := &xmltree.Node{Name: "tc"}
				empty.Adopt(cmp.Or(tc.Child("tcPr"), new(xmltree.Node)))
				found = append(found, empty)
			}
		default:
			found = d.parts(found, n, name)
		}
	}
	return found
}

// shownRows returns the cells of each row, and none for a row that is left out.
func (d *docxReader) shownRows(rows []*xmltree.Node) (cells [][]*xmltree.Node, widest int) {
	cells = make([][]*xmltree.Node, len(rows))
	for i, tr := range rows {
		height := tr.Child("trPr", "trHeight")
		switch {
		case tr.Child("trPr", "del") != nil:
			d.w.LeaveOut(doc.Deleted, tr.Words())
		case ooxml.IsOn(tr.Child("trPr", "hidden"), false):
			d.w.LeaveOut(doc.Hidden, tr.Words())
		case height.Attr("hRule") == "exact" && height.Number("val", 0) > 0 && height.Number("val", 0) <= 2*doc.Point && tr.First("vMerge") == nil:
			d.w.LeaveOut(doc.Clipped, tr.Words())
		default:
			cells[i] = d.parts(nil, tr, "tc")
			widest = max(widest, len(cells[i]))
		}
	}
	return cells, widest
}

func (d *docxReader) appendTable(blocks []doc.Block, n *xmltree.Node) []doc.Block {
	rows := d.parts(nil, n, "tr")
	cells, widest := d.shownRows(rows)
	table := docxTable{settings: n.Child("tblPr"), outer: d.around}
	table.look = d.styles.ofTable(table.settings.Child("tblStyle").Attr("val"))
	isGrid := widest > 1 && d.around.tables < paint.MaxTableDepth
	if isGrid {
		table.outer.tables++
	}
	t, headerEnd := d.w.NewTable(), 0
	mergeTop := map[int]int{} // for a column, the row in which its last cell starts
	for index, tr := range rows {
		if headerEnd == index && ooxml.IsOn(tr.Child("trPr", "tblHeader"), false) {
			headerEnd++
		}
		column := tr.Child("trPr", "gridBefore").Number("val", 0)
		for i, tc := range cells[index] {
			d.w.CountCells(1)
			properties := tc.Child("tcPr")
			width := max(properties.Child("gridSpan").Number("val", 1), 1)
			around := d.aroundCell(table, table.styleAt(index, len(rows), i, len(cells[index])), tr, properties)
			above, before := t.Rows.At(mergeTop[column], column), lastCell(t.Rows, index)
			switch {
			case properties.Child("cellDel") != nil:
				d.w.LeaveOut(doc.Deleted, tc.Words())
			case continues(properties.Child("vMerge")) && above != nil:
				above.Down = int32(index - mergeTop[column])
				d.leaveOutMerged(tc, above)
			case continues(properties.Child("hMerge")) && before != nil && before.LastColumn() == column-1:
				before.Right += int32(width)
				d.leaveOutMerged(tc, before)
			case isGrid:
				mergeTop[column] = index
				content := d.appendContent(nil, tc, around)
				t.Add(index, doc.Cell{Column: column, Right: int32(width - 1), Bold: paint.IsBold(content)}, content)
			default:
				blocks = d.appendContent(blocks, tc, around)
				doc.Enforce(len(blocks), doc.MaxNodes, "paragraphs in one table")
			}
			column += width
		}
	}
	t.HeaderRows = paint.HeaderRows(t.Rows, headerEnd)
	return append(blocks, t.Blocks()...)
}

func continues(merge *xmltree.Node) bool { return merge != nil && merge.Attr("val") != "restart" }

func lastCell(g doc.Grid, index int) *doc.Cell {
	if len(g) == 0 || g[len(g)-1].Index != index {
		return nil
	}
	cells := g[len(g)-1].Cells
	return &cells[len(cells)-1]
}

// leaveOutMerged counts what a merged cell covers, unless it is only a copy of that cell's text.
func (d *docxReader) leaveOutMerged(tc *xmltree.Node, merged *doc.Cell) {
	if words := doc.OneLine(tc.Words()); words != merged.Text {
		d.w.LeaveOut(doc.Covered, words)
	}
}

func (d *docxReader) aroundCell(table docxTable, styled surroundings, tr, properties *xmltree.Node) surroundings {
	shade := func(n *xmltree.Node) paint.Paint { return shadeOf(n.Child("shd"), d.styles.theme) }
	under := table.outer.ground
	if table.settings.Child("tblpPr") != nil { // it floats
		under = paint.Doubtful
	}
	// Programs differ on whether a cell with no shading shows its table's. In doubt, it does.
	ground := shade(properties).Over(styled.ground.Over(shade(tr.Child("tblPrEx")).Over(shade(table.settings).Over(under))))
	around := surroundings{font: styled.font, ground: ground, tables: table.outer.tables}
	if width := properties.Child("tcW"); width.Attr("type") == "dxa" {
		const usualMargins = 216
		around.width = (width.Signed("w") - usualMargins) * twip
	}
	return around
}
