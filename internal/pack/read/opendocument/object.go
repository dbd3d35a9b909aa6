package opendocument

import (
	"path"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// object returns the content of an equation, a chart or another document that a
// frame embeds, or nil if the file does not hold it as XML.
func (o *odfReader) object(n *xmltree.Node) *xmltree.Node {
	if n.Attr("href") == "" {
		return n.Child("math")
	}
	root, err := o.OptionalTree(path.Join(n.Attr("href"), "content.xml"))
	if err != nil {
		panic(err) // a *SkipError, which ends the file as a limit does
	}
	return root
}

// appendChart adds a chart's title, and the values stored with it as a table.
func (o *odfReader) appendChart(blocks []doc.Block, chart *xmltree.Node) []doc.Block {
	if chart == nil {
		return blocks
	}
	t := o.w.NewTable()
	for index, tr := range chart.Child("table").Find("table-row") {
		eachODFCell(tr, func(tc *xmltree.Node, c doc.Cell, _ int) {
			o.w.CountCells(1)
			t.Add(index, c, []doc.Block{{Text: doc.Plain(tc.Child("p").Text())}})
		})
	}
	return append(append(blocks, doc.Block{Text: doc.Plain(chart.Child("title", "p").Text())}), t.Blocks()...)
}
