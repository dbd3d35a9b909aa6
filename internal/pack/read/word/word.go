// Package word reads Word documents.
package word

import (
	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/ooxml"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// Format is the format of Word files.
var Format = &doc.Format{Name: "Word", Extensions: []string{".docx", ".docm"}, Converter: "word", Version: 1, Read: readDocx}

// A docxReader walks the body of a Word document as it would read with all
// tracked changes accepted.
type docxReader struct {
	main      ooxml.Part
	w         *doc.Builder
	styles    docxStyles
	numbering docxNumbering
	notes     map[string]*xmltree.Node // not yet referred to, by the name of their reference and their id
	noteCount int
	fields    []bool // for each open field, whether it is still in its instruction
	inCode    int    // how many of fields are true
	carried   docxParagraph
}

// A docxParagraph is the text of a paragraph, and what it anchors: text boxes,
// charts and notes, which follow it.
type docxParagraph struct {
	text  doc.Text
	after []doc.Block
	font  docxFont // of its style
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
	d := docxReader{main: main, w: w, styles: newDocxStyles(parts["styles"]), notes: map[string]*xmltree.Node{}}
	d.numbering = newDocxNumbering(parts["numbering"], d.styles)
	for _, kind := range []string{"footnote", "endnote"} {
		for note := range parts[kind+"s"].Each(kind) {
			d.notes[kind+"Reference"+note.Attr("id")] = note
		}
	}
	hasBody := false
	err = main.Stream(main.Name, func(n *xmltree.Node) bool {
		hasBody = hasBody || n.Name == "body"
		return n.Name == "document" || n.Name == "body" || n.Name == "sdt" || n.Name == "sdtContent"
	}, func(n *xmltree.Node) { w.Add(d.appendBlock(nil, n)...) })
	if err != nil {
		return err
	}
	if !hasBody {
		return doc.ErrOtherKind
	}
	w.Add(d.appendCarried(nil)...)
	w.SetTitle(title)
	return nil
}

// content returns the blocks of a cell, a text box or a note. Neither a field
// nor a joined paragraph reaches into or out of one.
func (d *docxReader) content(parent *xmltree.Node) []doc.Block {
	fields, inCode, carried := d.fields, d.inCode, d.carried
	d.fields, d.inCode, d.carried = nil, 0, docxParagraph{}
	blocks := d.appendCarried(d.appendBlocks(nil, parent))
	d.fields, d.inCode, d.carried = fields, inCode, carried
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
		return append(d.appendCarried(blocks), d.table(n)...)
	case "sdt", "sdtContent", "customXml", "ins", "moveTo":
		return d.appendBlocks(blocks, n)
	case "AlternateContent":
		return d.appendBlocks(blocks, ooxml.Alternative(n))
	case "altChunk":
		d.w.Warn("it embeds text in another format, which is left out; open it in Word and save it again")
	}
	return blocks
}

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
	d.carried, p.font = docxParagraph{}, style.docxFont
	d.inline(&p, n)
	mark := properties.Child("rPr")
	if mark.Child("del") != nil || mark.Child("moveFrom") != nil {
		doc.Enforce(len(p.text), doc.MaxNodes, "runs in one paragraph")
		doc.Enforce(len(p.after), doc.MaxNodes, "blocks in one paragraph")
		d.carried = p // with its mark deleted, it runs on into the next
		return blocks
	}
	b := doc.Block{Kind: style.kind, Text: d.w.Shown(p.text)}
	if style.isContents {
		d.w.LeaveOut(doc.Contents, b.Text.String())
	}
	if style.isContents || b.Text.IsBlank() && style.docxFont.with(mark).hidden {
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

func (d *docxReader) table(n *xmltree.Node) []doc.Block {
	t := d.w.NewTable()
	mergeTop := map[int]int{} // for a column, the row in which its last cell starts
	for index, tr := range n.Find("tr") {
		if tr.Child("trPr", "del") != nil || ooxml.IsOn(tr.Child("trPr", "hidden"), false) {
			continue
		}
		column := tr.Child("trPr", "gridBefore").Number("val", 0)
		for _, tc := range tr.Find("tc") {
			d.w.CountCells(1)
			properties := tc.Child("tcPr")
			width := max(properties.Child("gridSpan").Number("val", 1), 1)
			merge := properties.Child("vMerge")
			above := t.Rows.At(mergeTop[column], column)
			switch {
			case properties.Child("cellDel") != nil:
			case merge != nil && merge.Attr("val") != "restart" && above != nil:
				above.Down = int32(index - mergeTop[column])
			default:
				mergeTop[column] = index
				t.Add(index, doc.Cell{Column: column, Right: int32(width - 1)}, d.content(tc))
			}
			column += width
		}
	}
	return t.Blocks()
}
