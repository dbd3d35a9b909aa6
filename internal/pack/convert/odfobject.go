package convert

import "path"

// object returns the content of an equation, a chart or another document that a
// frame embeds, or nil if the file does not hold it as XML.
func (o *odfReader) object(n *node) *node {
	if n.attr("href") == "" {
		return n.child("math")
	}
	root, err := o.optionalTree(path.Join(n.attr("href"), "content.xml"))
	if err != nil {
		panic(err) // a *SkipError, which ends the file as a limit does
	}
	return root
}

// appendChart adds a chart's title, and the values stored with it as a table.
func (o *odfReader) appendChart(blocks []block, chart *node) []block {
	if chart == nil {
		return blocks
	}
	var t tableBuilder
	for index, tr := range chart.child("table").find("table-row") {
		eachODFCell(tr, func(tc *node, c cell, _ int) {
			o.w.countCells(1)
			t.add(index, c, []block{{text: tc.child("p").text()}})
		})
	}
	return append(append(blocks, block{text: chart.child("title", "p").text()}), t.blocks()...)
}
