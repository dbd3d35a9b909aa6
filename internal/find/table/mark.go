package table

import (
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/find/analysis"
	"github.com/knolomcp/knolo-mcp/internal/find/table/cell"
)

// decimalMark returns the mark by which to read a bare 1,200 or 1.200: that of
// the file's format and the numbers in its tables, else of its language. It is
// EitherMark if none says, or if they disagree.
func (r *Reader) decimalMark(t *Table) cell.Mark {
	format := r.doc.Forms[t.Start].Decimal
	// A sheet stores each number that its mark would misread. A csv file's separator only suggests one.
	if format != 0 && t.Sheet != "" {
		return format
	}
	if marks := format | r.usedMarks(); marks != 0 {
		return marks
	}
	return r.languageMark()
}

func (r *Reader) findUsedMarks() (used cell.Mark) {
	var cells []string
	look := func(cells []string) {
		for _, text := range cells {
			if n, ok := cell.ParseNumber(text); ok && n.Marks != cell.EitherMark && !n.Code {
				used |= n.Marks
			}
		}
	}
	for _, t := range r.tables {
		if b := t.blocks[0]; b.isHTML {
			readHTMLRows(r.doc.Text, b, func(row htmlRow) bool { look(row.cells); return true })
			continue
		}
		for at := t.Start; at < t.End; {
			var line string
			line, at = lineAt(r.doc.Text, at)
			cells = splitRow(cells[:0], line, r.doc.Markup)
			look(cells)
		}
	}
	return used
}

func (r *Reader) findLanguageMark() cell.Mark {
	var prose []byte
	add := func(text string) { prose = append(prose, text[:min(len(text), proseBytes-len(prose))]...) }
	end := 0
	for _, t := range r.tables {
		add(r.doc.Text[end:t.Start])
		end = t.End
	}
	add(r.doc.Text[end:])
	return markOfLanguage(string(prose))
}

// proseBytes is how much text is read to learn its language.
const proseBytes = 16 << 10

// markOfLanguage knows no mark for Spanish, which is written with both.
func markOfLanguage(prose string) cell.Mark {
	const commaLanguages = " german french italian dutch portuguese danish norwegian swedish finnish hungarian romanian turkish vietnamese "
	language := analysis.Detect(slices.Values([][]byte{[]byte(prose)}))
	// Detect answers English when it cannot tell, and one word decides nothing.
	const fewestWords = 3
	common := map[string]bool{}
	for _, word := range wordsOf(prose) {
		if len(word) > 1 && word[0] <= 'z' && analysis.IsStopWord([]byte(word), language) {
			common[word] = true
		}
	}
	switch {
	case len(common) < fewestWords:
		return cell.EitherMark
	case language.String() == "english":
		return cell.Point
	case isListed(commaLanguages, language.String()):
		return cell.Comma
	}
	return cell.EitherMark
}
