package convert

import (
	"cmp"
	"strconv"
	"strings"
)

func readOdt(src source, w *writer) error {
	o, err := openODF(src.data, w)
	if err != nil {
		return err
	}
	out := blockWriter{writer: w}
	err = o.body("text", o.isShownSection, func(n *node) { out.blocks(o.appendBlock(nil, n)) })
	out.flush()
	w.setTitle(o.title)
	return err
}

// isShownSection does not evaluate a condition. Without a stored result, a section
// that has one is taken to be hidden.
func (o *odfReader) isShownSection(n *node) bool {
	if n.name == "section" && n.attr("display") == "condition" && n.attr("is-hidden") == "" {
		o.w.warn("a section that a condition may hide is left out; to have it packed, remove the condition")
		return false
	}
	return n.name == "section" && n.attr("display") != "none" && !n.is("is-hidden")
}

func (o *odfReader) appendBlocks(blocks []block, parent *node) []block {
	for _, n := range parent.nodes() {
		blocks = o.appendBlock(blocks, n)
	}
	return blocks
}

// appendBlock names the elements that it reads, and so passes over tracked
// deletions, comments, tables of contents and indexes.
func (o *odfReader) appendBlock(blocks []block, n *node) []block {
	switch n.name {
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
		if odfShapes[n.name] {
			return o.appendShape(blocks, n)
		}
	}
	return blocks
}

func (o *odfReader) appendShape(blocks []block, shape *node) []block {
	return append(blocks, boxed(o.appendBlocks(nil, shape))...)
}

// odfShapes are the drawings that can hold paragraphs.
var odfShapes = map[string]bool{
	"frame": true, "text-box": true, "g": true, "custom-shape": true, "rect": true, "ellipse": true, "circle": true,
	"polygon": true, "path": true, "line": true, "connector": true, "caption": true,
}

// An odfParagraph is the text of a paragraph, and the frames and notes that follow it.
type odfParagraph struct {
	text   []byte
	after  []block
	hidden bool
}

// paragraph returns the block of a paragraph or heading first, if it has text.
func (o *odfReader) paragraph(n *node, inList bool) []block {
	style := o.styles.get("paragraph", n.attr("style-name"))
	var p odfParagraph
	o.inline(&p, n, style)
	b := block{kind: styleKind(style.name), text: string(p.text)}
	switch {
	case p.hidden:
		return nil
	case b.kind != codeBlock && isBlank(b.text):
		return p.after
	case style.name == "title":
		o.w.setTitle(b.text)
		b.kind, b.level = headingBlock, 1
	case n.name == "h" || style.outline > 0:
		b.kind, b.level = headingBlock, max(n.number("outline-level", style.outline), 1)
		if n.name == "h" && !inList && !n.is("is-list-header") {
			b.label = o.styles.outline.next(&o.headings, b.level-1, n)
		}
	}
	return append([]block{b}, p.after...)
}

func (o *odfReader) inline(p *odfParagraph, parent *node, style odfStyle) {
	for _, n := range parent.nodes() {
		if style.isHidden() && n.name != "span" {
			continue
		}
		switch n.name {
		case "":
			p.text = appendRun(p.text, odfSpaces.Replace(n.data), style.look())
		case "s":
			const mostSpaces = 80
			p.text = append(p.text, strings.Repeat(" ", min(n.number("c", 1), mostSpaces))...)
		case "tab":
			p.text = append(p.text, '\t')
		case "line-break":
			p.text = append(p.text, '\n')
		case "span":
			inner := o.styles.get("text", n.attr("style-name"))
			inner.display, inner.position = cmp.Or(inner.display, style.display), cmp.Or(inner.position, style.position)
			inner.strike = cmp.Or(inner.strike, style.strike)
			o.inline(p, n, inner)
		case "note":
			o.noteCount++
			label := strconv.Itoa(o.noteCount)
			p.text = append(p.text, "[^"+label+"]"...)
			p.after = append(p.after, block{kind: noteBlock, label: label, text: flatten(o.appendBlocks(nil, n.child("note-body")))})
		case "frame":
			object := o.object(n.child("object"))
			if object != nil && object.name == "math" {
				p.text = append(p.text, mathML(object)...)
			}
			p.after = o.appendShape(o.appendChart(p.after, object.child("body", "chart", "chart")), n)
		case "hidden-paragraph":
			p.hidden = p.hidden || n.is("is-hidden")
		case "annotation", "ruby-text", "number", "script":
		default:
			if odfShapes[n.name] {
				p.after = o.appendShape(p.after, n)
			} else if !n.is("is-hidden") && n.attr("display") != "none" {
				o.inline(p, n, style)
			}
		}
	}
}

// odfSpaces undoes the layout of the XML. Tabs and breaks in the text are elements.
var odfSpaces = strings.NewReplacer("\n", " ", "\t", " ", "\r", " ")

// appendList reads a list. One within another has the outer one's counter and,
// unless it names its own, its levels.
func (o *odfReader) appendList(blocks []block, list *node, depth int, levels *odfLevels, counter *listCounter) []block {
	name := list.attr("style-name")
	if name == "" && levels == nil {
		name = o.styles.get("paragraph", list.child("list-item", "p").attr("style-name")).list
	}
	levels = cmp.Or(o.styles.lists[name], levels)
	if counter == nil {
		counter = o.listCounter(list, name)
	}
	for _, item := range list.nodes() {
		// An item that starts with a list is only there to indent it.
		isCounted := item.name != "list-item"
		for _, n := range item.nodes() {
			switch {
			case n.name == "list":
				blocks, isCounted = o.appendList(blocks, n, depth+1, levels, counter), true
			case !isCounted && (n.name == "p" || n.name == "h"):
				first, label := o.paragraph(n, true), levels.next(counter, depth, item)
				if len(first) > 0 && first[0].kind == headingBlock {
					first[0].label = label
				} else if len(first) > 0 && levels.marks(depth) && first[0].kind != noteBlock && first[0].kind != tableBlock {
					first[0].kind, first[0].level, first[0].label = itemBlock, depth, label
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
func (o *odfReader) listCounter(list *node, style string) *listCounter {
	counter := o.lists[list.attr("continue-list")]
	if counter == nil && list.is("continue-numbering") {
		counter = o.lastList[style]
	}
	if counter == nil {
		counter = new(listCounter)
	}
	o.lastList[style] = counter
	if id := list.attr("id"); id != "" {
		o.lists[id] = counter
	}
	enforce(max(len(o.lists), len(o.lastList)), maxLists, "lists")
	return counter
}

func (o *odfReader) table(n *node) []block {
	var t tableBuilder
	for index, tr := range n.find("table-row") {
		eachODFCell(tr, func(tc *node, c cell, repeats int) {
			content := o.appendBlocks(nil, tc)
			if len(content) == 0 {
				return
			}
			o.w.countCells(repeats * len(content))
			for range repeats {
				t.add(index, c, content)
				c.column++
			}
		})
	}
	return t.blocks()
}

// eachODFCell visits the cells of a row that no merged cell covers, each with
// the number of columns that repeat it.
func eachODFCell(tr *node, visit func(tc *node, c cell, repeats int)) {
	column := 0
	for _, tc := range tr.nodes() {
		if tc.name != "table-cell" && tc.name != "covered-table-cell" {
			continue
		}
		repeats := max(tc.number("number-columns-repeated", 1), 1)
		if tc.name == "table-cell" {
			visit(tc, cell{column: column, right: extraSpan(tc, "number-columns-spanned"), down: extraSpan(tc, "number-rows-spanned")}, repeats)
		}
		column += repeats
	}
}
