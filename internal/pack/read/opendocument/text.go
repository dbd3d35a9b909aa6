package opendocument

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/equation"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/typeset"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

func readOdt(src doc.Source, w *doc.Builder) error {
	o, err := openODF(src.Data, w)
	if err != nil {
		return err
	}
	o.flow = paint.Flow{Classify: o.floating, Read: func(n *xmltree.Node) {
		w.Add(o.appendBlock(nil, n)...)
		o.showFigures()
	}}
	// A section can hold the whole document, so a plain one is not read as one tree.
	isPlainSection := func(n *xmltree.Node) bool {
		return n.Name == "section" && o.isShownSection(n) && !o.styles.get("section", n.Attr("style-name")).ground.Shows()
	}
	if err := o.body("text", isPlainSection, o.flow.Add); err != nil {
		return err
	}
	o.flow.End()
	w.SetTitle(o.title)
	return nil
}

// isShownSection does not evaluate a condition. Without a stored result, a section
// that has one is taken to be hidden.
func (o *odfReader) isShownSection(n *xmltree.Node) bool {
	if n.Attr("display") == "condition" && n.Attr("is-hidden") == "" {
		o.w.Warn("a section that a condition may hide is left out; to have it packed, remove the condition")
		return false
	}
	return n.Attr("display") != "none" && !n.Is("is-hidden")
}

func (o *odfReader) appendBlocks(blocks []doc.Block, parent *xmltree.Node) []doc.Block {
	for _, n := range parent.Nodes() {
		blocks = o.appendBlock(blocks, n)
	}
	return blocks
}

// apart gives the reasons for the elements whose text is no part of the body.
var apart = map[string]*doc.Reason{
	"annotation": doc.Comment, "ruby-text": paint.PhoneticGuide, "script": paint.FieldCode, "placeholder": doc.Placeholder,
	"table-of-content": doc.Contents, "alphabetical-index": doc.Contents, "illustration-index": doc.Contents,
	"table-index": doc.Contents, "object-index": doc.Contents, "user-index": doc.Contents,
}

func (o *odfReader) appendBlock(blocks []doc.Block, n *xmltree.Node) []doc.Block {
	switch n.Name {
	case "", "bibliography-source":
	case "p", "h":
		return append(blocks, o.paragraph(n, false)...)
	case "list":
		return o.appendList(blocks, n, 0, nil, nil)
	case "numbered-paragraph":
		return append(blocks, o.numberedParagraph(n)...)
	case "table":
		return o.appendTable(blocks, n)
	case "section":
		return o.appendSection(blocks, n)
	case "forms":
		o.addControls(n)
	case "tracked-changes":
		for _, deletion := range n.Find("deletion") {
			for _, p := range slices.DeleteFunc(slices.Clone(deletion.Nodes()), func(c *xmltree.Node) bool { return c.Name == "change-info" }) {
				o.w.LeaveOut(doc.Deleted, p.Words())
			}
		}
	default:
		switch {
		case apart[n.Name] != nil:
			o.w.LeaveOut(apart[n.Name], n.Words())
		case odfShapes[n.Name]:
			return o.appendAnchored(blocks, n)
		default:
			return o.appendBlocks(blocks, n)
		}
	}
	return blocks
}

func (o *odfReader) appendSection(blocks []doc.Block, n *xmltree.Node) []doc.Block {
	if !o.isShownSection(n) {
		o.w.LeaveOut(doc.Hidden, n.Words())
		return blocks
	}
	outer := o.around
	o.around.ground = o.styles.get("section", n.Attr("style-name")).ground.Over(outer.ground)
	blocks = o.appendBlocks(blocks, n)
	o.around = outer
	return blocks
}

// An odfParagraph is the text of a paragraph, and the frames and notes that follow it.
type odfParagraph struct {
	text   doc.Text
	faces  []typeset.Face // of its runs, if shapes may lie on it
	after  []doc.Block
	ground paint.Paint
}

// paragraph returns the block of a paragraph or heading first, if it has text.
func (o *odfReader) paragraph(n *xmltree.Node, inList bool) []doc.Block {
	if n.First("hidden-paragraph").Is("is-hidden") {
		o.w.LeaveOut(doc.Hidden, n.Words())
		return nil
	}
	style := o.styles.get("paragraph", n.Attr("style-name"))
	font := style.odfFont
	if o.around.isCell {
		font = o.around.font
	}
	p := odfParagraph{ground: style.ground.Over(o.around.ground.Over(o.flow.Page(o.page)))}
	o.inline(&p, n, font)
	o.hideCovered(&p, n, style)
	b := doc.Block{Kind: doc.StyleKind(style.name), Text: o.w.Shown(paint.Level(p.text))}
	switch {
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

func (o *odfReader) inline(p *odfParagraph, parent *xmltree.Node, font odfFont) {
	for _, n := range parent.Nodes() {
		switch n.Name {
		case "":
			p.text.AddRun(odfSpaces.Replace(n.Data), font.look(p.ground))
		case "s":
			const mostSpaces = 80
			p.text.Add(strings.Repeat(" ", min(n.Number("c", 1), mostSpaces)))
		case "tab":
			p.text.Add("\t")
		case "line-break":
			p.text.Add("\n")
		case "span":
			o.inline(p, n, o.styles.get("text", n.Attr("style-name")).over(font))
		case "a": // a link has a colour of its own
			o.inline(p, n, odfFont{ink: paint.Doubtful}.over(font))
		case "number": // a copy of the label that is worked out here
		default:
			o.embedded(p, n, font)
		}
		if o.column.IsCovered() || o.flow.HasShapesNear() {
			p.faces = typeset.Extend(p.faces, p.text, font.typeface())
		}
	}
}

// embedded reads what stands in a line, and is more than characters.
func (o *odfReader) embedded(p *odfParagraph, n *xmltree.Node, font odfFont) {
	switch {
	case apart[n.Name] != nil:
		o.w.LeaveOut(apart[n.Name], n.Words())
	case n.Is("showing-place-holder"):
		o.w.LeaveOut(doc.Placeholder, n.Words())
	case font.isHidden(), n.Is("is-hidden"), n.Attr("display") == "none":
		o.w.LeaveOut(doc.Hidden, n.Words())
	case n.Name == "note":
		o.note(p, n)
	case n.Name == "fieldmark", n.Name == "fieldmark-start":
		addFormValue(&p.text, n)
	case n.Name == "control":
		p.text = append(p.text, o.controls[n.Attr("control")]...)
	case !odfShapes[n.Name]:
		o.inline(p, n, font)
	default:
		if object := o.object(n.Child("object")); object != nil && object.Name == "math" {
			p.text.Add(equation.MathML(object))
		} else {
			p.after = o.appendAnchored(p.after, n)
		}
	}
}

func (o *odfReader) note(p *odfParagraph, n *xmltree.Node) {
	o.noteCount++
	label := cmp.Or(doc.Brief(n.Child("note-citation").Text()), strconv.Itoa(o.noteCount))
	outer := o.around
	o.around = surroundings{tables: outer.tables, isApart: true}
	text := o.w.Flatten(o.appendBlocks(nil, n.Child("note-body")))
	o.around = outer
	p.text.AddNoteMark(label)
	p.after = append(p.after, doc.Block{Kind: doc.Note, Label: label, Text: doc.Plain(text)})
}

// addFormValue adds what a check box or a drop-down list from Word shows.
func addFormValue(text *doc.Text, field *xmltree.Node) {
	values := map[string][]string{}
	for n := range field.Each("param") {
		values[n.Attr("name")] = append(values[n.Attr("name")], n.Attr("value"))
	}
	if strings.HasSuffix(field.Attr("type"), "FORMCHECKBOX") {
		text.AddBox(slices.Contains(values["Checkbox_Checked"], "true"))
	}
	chosen, _ := strconv.Atoi(strings.Join(values["Dropdown_Selected"], ""))
	if entries := values["Dropdown_ListEntry"]; field.Name == "fieldmark" && uint(chosen) < uint(len(entries)) {
		text.Add(entries[chosen])
	}
}

// odfSpaces undoes the layout of the XML. Tabs and breaks in the text are elements.
var odfSpaces = strings.NewReplacer("\n", " ", "\t", " ", "\r", " ")
