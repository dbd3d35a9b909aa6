// Package word reads Word documents.
package word

import (
	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/archive"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/ooxml"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/sheet"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/typeset"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// Format is the format of Word files.
var Format = &doc.Format{Name: "Word", Extensions: []string{".docx", ".docm"}, Converter: "word", Version: 1, Nests: true, Read: readDocx}

// A docxReader walks the body of a Word document as it would read with all
// tracked changes accepted.
type docxReader struct {
	main      ooxml.Part
	w         *doc.Builder
	styles    docxStyles
	numbering docxNumbering
	graphics  ooxml.Graphics
	notes     docxNotes
	prompts   map[string]string // by their names; nil until one is needed
	flow      paint.Flow
	page      paint.Paint
	around    surroundings
	figures   []archive.Figure // of the block that is being read
	fields    []bool           // for each open field, whether it is still in its instruction
	inCode    int              // how many of fields are true
	carried   docxParagraph
	column    docxColumn
	section   int
	pages     [][2]int64 // the width and the left margin of each section; nil until they are needed
}

// The surroundings of a paragraph are what its cell or text box gives it.
type surroundings struct {
	font   docxFont
	ground paint.Paint // unset on the page itself
	tables int         // how many tables of several columns it is in
	width  int64       // of its lines, if that is known
}

// A docxParagraph is the text of a paragraph, and what it anchors: text boxes,
// charts and notes, which follow it.
type docxParagraph struct {
	text     doc.Text
	faces    []typeset.Face // of its runs, if shapes may lie on it
	after    []doc.Block
	font     docxFont // of its style
	ground   paint.Paint
	baseline int
}

func readDocx(src doc.Source, w *doc.Builder) error {
	main, title, err := ooxml.Open(src.Data, w)
	if err != nil {
		return err
	}
	parts := map[string]*xmltree.Node{}
	for _, kind := range []string{"styles", "numbering", "footnotes", "endnotes"} {
		parts[kind], err = main.Related(kind)
		if err != nil {
			return err
		}
	}
	d := &docxReader{main: main, w: w, styles: newDocxStyles(parts["styles"], new(main.Theme())), page: paint.White, column: docxColumn{isBody: true}}
	d.graphics = ooxml.Graphics{Part: main, Out: w, Workbook: sheet.Embedded}
	d.numbering = newDocxNumbering(parts["numbering"], d.styles)
	d.notes = newDocxNotes(main, parts["footnotes"], parts["endnotes"])
	d.flow = paint.Flow{Classify: floating, Read: func(n *xmltree.Node) {
		w.Add(d.appendBlock(nil, n)...)
		main.Show(d.figures)
		d.figures = nil
	}}
	d.readRunningParts()
	if err := d.readBody(); err != nil {
		return err
	}
	w.Add(d.appendCarried(nil)...)
	d.notes.leaveOutUnused(w)
	main.LeaveOut(w, doc.Comment, "comments")
	w.SetTitle(title)
	return nil
}

func (d *docxReader) readBody() error {
	hasBody := false
	var prompting *xmltree.Node // the properties of a control that says it shows its prompt
	err := d.main.Stream(d.main.Name, func(n *xmltree.Node) bool {
		hasBody = hasBody || n.Name == "body"
		// A control can hold the whole document, so it is not read as one tree.
		if n.Name == "sdt" {
			prompting = nil
		}
		return n.Name == "document" || n.Name == "body" || n.Name == "sdt" || n.Name == "sdtContent" && prompting == nil
	}, func(n *xmltree.Node) {
		switch n.Name {
		case "background":
			d.page = d.pageColour(n)
		case "sdtPr":
			if showsPrompt(n) {
				prompting = n
			}
		case "sdtContent":
			if !d.leavesOutPrompt(prompting, n) {
				d.flow.Add(n)
			}
			prompting = nil
		default:
			d.flow.Add(n)
		}
	})
	if err == nil && !hasBody {
		return doc.ErrOtherKind
	}
	if err == nil {
		d.flow.End()
	}
	return err
}

// pageColour reads the background of the pages, which is only shown under a setting.
func (d *docxReader) pageColour(background *xmltree.Node) paint.Paint {
	colour, isShown := colourOf(background, "color", "theme", d.styles.theme).Over(paint.White), false
	d.main.PickOnly(d.main.ByKind["settings"], func(n *xmltree.Node) { isShown = ooxml.IsOn(n, false) }, "displayBackgroundShape")
	if d.page == paint.Doubtful || background.First("fill") != nil || !isShown && colour != paint.White {
		return paint.Doubtful
	}
	return colour
}

// readRunningParts counts the text of headers and footers. What they draw lies under every page.
func (d *docxReader) readRunningParts() {
	for _, kind := range []string{"header", "footer"} {
		for name := range d.main.OfKind(kind) {
			root := d.main.SideTree(name)
			d.w.LeaveOut(doc.Running, root.Words())
			for _, mark := range root.Find("textpath") {
				d.w.LeaveOut(doc.Watermark, mark.Attr("string"))
			}
			if reachesIntoBody(root) {
				d.page = paint.Doubtful
			}
		}
	}
}

// appendContent adds the blocks of a cell, a text box or a note. Neither a field
// nor a joined paragraph reaches into or out of one.
func (d *docxReader) appendContent(blocks []doc.Block, parent *xmltree.Node, around surroundings) []doc.Block {
	fields, inCode, carried, outer := d.fields, d.inCode, d.carried, d.around
	d.fields, d.inCode, d.carried, d.around = nil, 0, docxParagraph{}, around
	column := d.column
	d.column = docxColumn{Column: typeset.Column{Width: around.width}}
	blocks = d.appendCarried(d.appendBlocks(blocks, parent))
	d.column = column
	d.fields, d.inCode, d.carried, d.around = fields, inCode, carried, outer
	return blocks
}

func (d *docxReader) appendBlocks(blocks []doc.Block, parent *xmltree.Node) []doc.Block {
	for _, n := range parent.Nodes() {
		blocks = d.appendBlock(blocks, n)
	}
	return blocks
}

func (d *docxReader) appendBlock(blocks []doc.Block, n *xmltree.Node) []doc.Block {
	switch n.Name {
	case "p":
		return d.appendParagraph(blocks, n)
	case "tbl":
		d.column.Break()
		return d.appendTable(d.appendCarried(blocks), n)
	case "sdt":
		if !d.leavesOutPrompt(n.Child("sdtPr"), n.Child("sdtContent")) {
			return d.appendBlocks(blocks, n)
		}
	case "del", "moveFrom":
		d.w.LeaveOut(doc.Deleted, n.Words())
	case "oMath", "oMathPara", "r": // as some programs write them, outside any paragraph
		p := new(xmltree.Node)
		p.Adopt(n)
		return d.appendParagraph(blocks, p)
	case "sdtContent", "customXml", "ins", "moveTo":
		return d.appendBlocks(blocks, n)
	case "AlternateContent":
		return d.appendBlocks(blocks, ooxml.Alternative(n))
	case "altChunk":
		return append(d.appendCarried(blocks), d.insertedFile(d.main.ByID[n.Attr("r:id")].Part)...)
	}
	return blocks
}

// insertedFile reads a file that Word shows as a part of the document.
func (d *docxReader) insertedFile(name string) []doc.Block {
	if format := d.w.FormatOf(name); format != nil && !format.Refused && !format.Batched {
		return d.graphics.Embedded(format, name)
	}
	d.w.Unread(insertedText)
	return nil
}

var insertedText = &doc.Gap{Name: "inserted-file", Found: "it embeds text in another format, which is left out", Remedy: "open it in Word and save it again"}

func (d *docxReader) ground() paint.Paint { return d.around.ground.Over(d.flow.Page(d.page)) }

func (d *docxReader) appendCarried(blocks []doc.Block) []doc.Block {
	p := d.carried
	d.carried = docxParagraph{}
	if len(p.text) == 0 && len(p.after) == 0 {
		return blocks
	}
	return append(append(blocks, doc.Block{Text: p.text}), p.after...)
}

func (d *docxReader) appendParagraph(blocks []doc.Block, n *xmltree.Node) []doc.Block {
	properties := n.Child("pPr")
	style := d.styles.ofParagraph(properties)
	p := d.carried
	d.carried, p.font = docxParagraph{}, style.font.over(d.around.font).over(d.styles.usual)
	p.ground = style.shade.Over(d.ground())
	d.inline(&p, n)
	if properties.Child("sectPr") != nil {
		d.notes.nextSection()
		d.section++
	}
	mark := properties.Child("rPr")
	if mark.Child("del") != nil || mark.Child("moveFrom") != nil {
		doc.Enforce(len(p.text), doc.MaxNodes, "runs in one paragraph")
		doc.Enforce(len(p.after), doc.MaxNodes, "blocks in one paragraph")
		d.carried = p // with its mark deleted, it runs on into the next
		return blocks
	}
	d.hideCovered(&p, n, style)
	b := doc.Block{Kind: style.kind, Text: d.w.Shown(paint.Level(p.text))}
	if style.isContents {
		d.w.LeaveOut(doc.Contents, b.Text.String())
	}
	if style.isContents || b.Text.IsBlank() && d.fontOf(&p, mark).hidden == on {
		return append(blocks, p.after...)
	}
	label, depth, isListed := d.numbering.next(style)
	switch {
	case style.heading > 0:
		b.Kind, b.Level, b.Label = doc.Heading, style.heading, label
	case isListed:
		b.Kind, b.Level, b.Label = doc.Item, depth, label
	case b.Kind != doc.CodeLine && b.Text.IsBlank():
		return append(blocks, p.after...)
	}
	if style.isTitle {
		d.w.SetTitle(d.w.Line(b.Text))
	}
	return append(append(blocks, b), p.after...)
}
