package paint

import (
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

// MaxTableDepth is how deep tables of several columns lie within others before
// they are read as their paragraphs. Each level copies all the text within it.
const MaxTableDepth = 3

// HeaderRows returns the [doc.Table.HeaderRows] of a table whose file marks the
// rows before an index as its header. A mark often covers only the first row of
// a header with merged cells, or the whole table, and then it settles nothing.
func HeaderRows(g doc.Grid, end int) int {
	const most = 4
	rows := 0
	for rows < len(g) && g[rows].Index < end {
		rows++
	}
	if rows == 0 || rows > most || rows == len(g) {
		return 0
	}
	last := g[rows-1]
	goesOn := func(c doc.Cell) bool { return c.Right > 0 || c.Down > 0 }
	if slices.ContainsFunc(last.Cells, goesOn) {
		return 0
	}
	return rows
}

// IsBold reports content that has text, all of it bold.
func IsBold(content []doc.Block) (isBold bool) {
	for _, block := range content {
		for _, run := range block.Text {
			if block.Kind == doc.Note || run.Role != doc.Words || doc.IsBlank(run.Text) {
				continue
			}
			if !run.Bold {
				return false
			}
			isBold = true
		}
	}
	return isBold
}
