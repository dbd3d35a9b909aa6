package pdflayout

import "github.com/knolomcp/knolo-mcp/internal/pack/doc"

// Write hands the blocks of a page to out.
func Write(out *doc.Builder, blocks []Block) {
	for _, block := range blocks {
		text := runsOf(block.Text)
		switch block.Kind {
		case Heading:
			out.Add(doc.Block{Kind: doc.Heading, Level: block.Level, Text: text})
		case Item:
			out.Add(doc.Block{Kind: doc.Item, Level: block.Level - 1, Label: block.Marker, Text: text})
		case Code:
			out.Code("", out.Lines(text))
		case Table:
			out.Rows(cellsOf(block.Rows, out))
		case Paragraph:
			out.Add(doc.Block{Text: text})
		}
	}
}

func cellsOf(rows [][]string, out *doc.Builder) [][]string {
	cells := make([][]string, len(rows))
	for i, row := range rows {
		for _, text := range row {
			cells[i] = append(cells[i], out.Line(runsOf(text)))
		}
	}
	return cells
}
