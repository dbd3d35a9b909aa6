package worksheet

import (
	"math"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/numberformat"
)

// HeaderRows returns [doc.NoHeader] for cells that are one table whose first row
// is plainly data, so that a total does not miss it. Otherwise it returns 0.
// Numbers that are years, or that rise from left to right, may well head columns.
func HeaderRows(g doc.Grid) int {
	if len(g) < 2 || len(g[0].Cells) != len(g[1].Cells) || g[len(g)-1].Index-g[0].Index >= len(g) {
		return 0
	}
	var numbers []float64
	for i, c := range g[0].Cells {
		value, isNumber := plainNumber(c.Text)
		_, isAboveNumber := plainNumber(g[1].Cells[i].Text)
		if c.Bold || c.Right > 0 || isNumber != isAboveNumber {
			return 0
		}
		if isNumber {
			numbers = append(numbers, value)
		}
	}
	isWhole := func(value float64) bool { return value == math.Trunc(value) }
	isNoYear := func(value float64) bool { return !isWhole(value) || value < 1900 || value > 2100 }
	mayBeScale := len(numbers) > 1 && slices.IsSorted(numbers)
	if mayBeScale || !slices.ContainsFunc(numbers, isNoYear) {
		return 0
	}
	return doc.NoHeader
}

func plainNumber(text string) (value float64, ok bool) {
	return numberformat.Parse(strings.ReplaceAll(strings.Trim(text, "$€£% "), ",", ""))
}
