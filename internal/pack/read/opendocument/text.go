package opendocument

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/equation"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/listnumber"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

func readOdt(src doc.Source, w *doc.Builder) error {
	o, err := openODF(src.Data, w)
	if err != nil {
		return err
	}
	err = o.body("text", o.isShownSection, func(n *xmltree.Node) { w.Add(o.appendBlock(nil, n)...) })
	w.SetTitle(o.title)
	return err
}

// isShownSection does not evaluate a condition. Without a stored result, a section
// that has one is taken to be hidden.
func (o *odfReader) isShownSection(n *xmltree.Node) bool {
	if n.Name == "section" && n.Attr("display") == "condition" && n.Attr("is-hidden") == "" {
		o.w.Warn("a section that a condition may hide is left out; to have it packed, remove the condition")
		return false
	}
	return n.Name == "section" && n.Attr("display") != "none" && !n.Is("is-hidden")
}

func (o *odfReader) appendBlocks(blocks []doc.Block, parent *xmltree.Node) []doc.Block {
	for _, n := range parent.Nodes() {
		blocks = o.appendBlock(blocks, n)
	}
	return blocks
}

// appendBlock names the elements that it reads, and so passes over tracked
// deletions, comments, tables of contents and indexes.
func (o *odfReader) appendBlock(blocks []doc.Block, n *xmltree.Node) []doc.Block {
	switch n.Name {
	case "p", "h":
		return append(blocks, o.paragraph(n, false)...)
	case "list":
		return o.appendList(blocks, n, 0, nil, nil)
	case "table":
		return append(blocks, o.table(n)...)
	case "section":
		if o.isShownSection(n) {
			return o.appendBlocks(blocks, n)
		}
	case "numbered-paragraph", "bibliography", "index-body", "index-title", "a", "shapes":
		return o.appendBlocks(blocks, n)
	default:
		if odfShapes[n.Name] {
			return o.appendShape(blocks, n)
		}
	}
	return blocks
}

func (o *odfReader) appendShape(blocks []doc.Block, shape *xmltree.Node) []doc.Block {
	return append(blocks, doc.Boxed(o.appendBlocks(nil, shape))...)
}

// odfShapes are the drawings that can hold paragraphs.
var odfShapes = map[string]bool{
	"frame": true, "text-box": true, "g": true, "custom-shape": true, "rect": true, "ellipse": true, "circle": true,
	"polygon": true, "path": true, "line": true, "connector": true, "caption": true,
}

// An odfParagraph is the text of a paragraph, and the frames and notes that follow it.
type odfParagraph struct {
	text   doc.Text
	after  []doc.Block
	hidden bool
}

// paragraph returns the block of a paragraph or heading first, if it has text.
func (o *odfReader) paragraph(n *xmltree.Node, inList bool) []doc.Block {
	style := o.styles.get("paragraph", n.Attr("style-name"))
	var p odfParagraph
	o.inline(&p, n, style)
	b := doc.Block{Kind: doc.StyleKind(style.name), Text: o.w.Shown(p.text)}
	switch {
	case p.hidden:
		o.w.LeaveOut(doc.Hidden, b.Text.String())
		return nil
	case b.Kind != doc.CodeLine && b.Text.IsBlank():
		return p.after
	case style.name == "title":
		o.w.SetTitle(o.w.Line(b.Text))
		b.Kind, b.Level = doc.Heading, 1
	case n.Name == "h" || style.outline > 0:
		b.Kind, b.Level = doc.Heading, max(n.Number("outline-level", style.outline), 1)
		if n.Name == "h" && !inList && !n.Is("is-list-header") {
			b.Label = o.styles.outline.next(&o.headings, b.Level-1, n)
		}
	}
	return append([]doc.Block{b}, p.after...)
}

func (o *odfReader) inline(p *odfParagraph, parent *xmltree.Node, style odfStyle) {
	for _, n := range parent.Nodes() {
		if style.isHidden() && n.Name != "span" {
			p.text.AddRun(n.Data, doc.Look{Hidden: doc.Hidden})
			continue
		}
		switch n.Name {
		case "":
			p.text.AddRun(odfSpaces.Replace(n.Data), style.look())
		case "s":
			const mostSpaces = 80
			p.text.Add(strings.Repeat(" ", min(n.Number("c", 1), mostSpaces)))
		case "tab":
			p.text.Add("\t")
		case "line-break":
			p.text.Add("\n")
		case "span":
			inner := o.styles.get("text", n.Attr("style-name"))
			inner.display, inner.position = cmp.Or(inner.display, style.display), cmp.Or(inner.position, style.position)
			inner.strike = cmp.Or(inner.strike, style.strike)
			o.inline(p, n, inner)
		case "note":
			o.noteCount++
			label := strconv.Itoa(o.noteCount)
			p.text.AddNoteMark(label)
			p.after = append(p.after, doc.Block{Kind: doc.Note, Label: label, Text: doc.Plain(o.w.Flatten(o.appendBlocks(nil, n.Child("note-body"))))})
		case "frame":
			object := o.object(n.Child("object"))
			if object != nil && object.Name == "math" {
				p.text.Add(equation.MathML(object))
			}
			p.after = o.appendShape(o.appendChart(p.after, object.Child("body", "chart", "chart")), n)
		case "hidden-paragraph":
			p.hidden = p.hidden || n.Is("is-hidden")
		case "annotation", "ruby-text", "number", "script":
		default:
			if odfShapes[n.Name] {
				p.after = o.appendShape(p.after, n)
			} else if !n.Is("is-hidden") && n.Attr("display") != "none" {
				o.inline(p, n, style)
			}
		}
	}
}

// odfSpaces undoes the layout of the XML. Tabs and breaks in the text are elements.
var odfSpaces = strings.NewReplacer("\n", " ", "\t", " ", "\r", " ")

// appendList reads a list. One within another has the outer one's counter and,
// unless it names its own, its levels.
func (o *odfReader) appendList(blocks []doc.Block, list *xmltree.Node, depth int, levels *odfLevels, counter *listnumber.Counter) []doc.Block {
	name := list.Attr("style-name")
	if name == "" && levels == nil {
		name = o.styles.get("paragraph", list.Child("list-item", "p").Attr("style-name")).list
	}
	levels = cmp.Or(o.styles.lists[name], levels)
	if counter == nil {
		counter = o.listCounter(list, name)
	}
	for _, item := range list.Nodes() {
		// An item that starts with a list is only there to indent it.
		isCounted := item.Name != "list-item"
		for _, n := range item.Nodes() {
			switch {
			case n.Name == "list":
				blocks, isCounted = o.appendList(blocks, n, depth+1, levels, counter), true
			case !isCounted && (n.Name == "p" || n.Name == "h"):
				first, label := o.paragraph(n, true), levels.next(counter, depth, item)
				if len(first) > 0 && first[0].Kind == doc.Heading {
					first[0].Label = label
				} else if len(first) > 0 && levels.marks(depth) && first[0].Kind != doc.Note && first[0].Kind != doc.Tabular {
					first[0].Kind, first[0].Level, first[0].Label = doc.Item, depth, label
				}
				blocks, isCounted = append(blocks, first...), true
			default:
				blocks = o.appendBlock(blocks, n)
			}
		}
	}
	return blocks
}

// listCounter returns the counter of the list that this one continues, or a new one.
func (o *odfReader) listCounter(list *xmltree.Node, style string) *listnumber.Counter {
	counter := o.lists[list.Attr("continue-list")]
	if counter == nil && list.Is("continue-numbering") {
		counter = o.lastList[style]
	}
	if counter == nil {
		counter = new(listnumber.Counter)
	}
	o.lastList[style] = counter
	if id := list.Attr("id"); id != "" {
		o.lists[id] = counter
	}
	doc.Enforce(max(len(o.lists), len(o.lastList)), doc.MaxLists, "lists")
	return counter
}

func (o *odfReader) table(n *xmltree.Node) []doc.Block {
	t := o.w.NewTable()
	for index, tr := range n.Find("table-row") {
		eachODFCell(tr, func(tc *xmltree.Node, c doc.Cell, repeats int) {
			content := o.appendBlocks(nil, tc)
			if len(content) == 0 {
				return
			}
			o.w.CountCells(repeats * len(content))
			for range repeats {
				t.Add(index, c, content)
				c.Column++
			}
		})
	}
	return t.Blocks()
}

// eachODFCell visits the cells of a row that no merged cell covers, each with
// the number of columns that repeat it.
func eachODFCell(tr *xmltree.Node, visit func(tc *xmltree.Node, c doc.Cell, repeats int)) {
	column := 0
	for _, tc := range tr.Nodes() {
		if tc.Name != "table-cell" && tc.Name != "covered-table-cell" {
			continue
		}
		repeats := max(tc.Number("number-columns-repeated", 1), 1)
		if tc.Name == "table-cell" {
			visit(tc, doc.Cell{Column: column, Right: tc.Span("number-columns-spanned"), Down: tc.Span("number-rows-spanned")}, repeats)
		}
		column += repeats
	}
}
