package worksheet_test

import (
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/worksheet"
)

func TestAFirstRowOfDataIsNoHeader(t *testing.T) {
	for rows, want := range map[string]int{
		"Ann 30.5/Bo 40": doc.NoHeader, "7 Ann 3/8 Bo 4": doc.NoHeader,
		"Name Age/Bo 40": 0, "Item 2024/Rent 40": 0, "Size 10 20/Bolt 3 1": 0, "Ann Oslo/Bo Rome": 0, "Ann 30//Bo 40": 0,
	} {
		var g doc.Grid
		for index, line := range strings.Split(rows, "/") {
			r := doc.Row{Index: index}
			for column, text := range strings.Fields(line) {
				r.Add(doc.Cell{Column: column, Text: text})
			}
			g.Add(r)
		}
		if got := worksheet.HeaderRows(g); got != want {
			t.Errorf("%s: got %d, want %d", rows, got, want)
		}
	}
}
