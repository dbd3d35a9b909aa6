package sheet

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// A richRun is a piece of a cell's text. The first may have no font, and then has its cell's.
type richRun struct {
	text string
	font *xlsxFont
}

func (x *xlsxReader) readStrings() error {
	name := x.main.ByKind["sharedStrings"]
	if name == "" {
		return nil
	}
	return x.main.Stream(name, func(n *xmltree.Node) bool { return n.Name == "sst" }, func(n *xmltree.Node) {
		if n.Name != "si" {
			return
		}
		text, runs := x.richText(n)
		if runs != nil {
			x.rich[len(x.strings)] = runs
		}
		x.strings = append(x.strings, text)
		doc.Enforce(len(x.strings), doc.MaxCells, "table cells")
	})
}

// richText returns a string on one line, and its runs if it has any.
func (x *xlsxReader) richText(n *xmltree.Node) (text string, runs []richRun) {
	for guide := range n.Each("rPh") {
		x.w.LeaveOut(paint.PhoneticGuide, guide.Words())
	}
	text = unescaped(n.Child("t").Text())
	if n.Child("r") == nil {
		return doc.OneLine(text), nil
	}
	runs = []richRun{{text: text}}
	all := doc.Plain(text)
	for r := range n.Each("r") {
		run := richRun{text: unescaped(r.Child("t").Text())}
		if font := r.Child("rPr"); font != nil || len(runs) > 1 {
			run.font = new(x.styles.font(font))
		}
		runs = append(runs, run)
		all.Add(run.text)
	}
	return doc.OneLine(all.String()), runs
}

var escapedCharacter = regexp.MustCompile(`_x00[0-9A-Fa-f]{2}_`)

// unescaped undoes the escapes, such as _x000D_, of characters that XML forbids.
func unescaped(text string) string {
	if strings.Contains(text, "_x00") {
		text = escapedCharacter.ReplaceAllStringFunc(text, func(escape string) string {
			code, _ := strconv.ParseUint(escape[2:6], 16, 8) // the pattern allows nothing else
			return string(rune(code))
		})
	}
	return text
}
