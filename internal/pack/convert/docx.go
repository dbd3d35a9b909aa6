package convert

// A docxReader walks the body of a Word document as it would read with all
// tracked changes accepted.
type docxReader struct {
	main      officePart
	w         *writer
	styles    docxStyles
	numbering docxNumbering
	notes     map[string]*node // not yet referred to, by the name of their reference and their id
	noteCount int
	fields    []bool // for each open field, whether it is still in its instruction
	inCode    int    // how many of fields are true
	carried   docxParagraph
}

// A docxParagraph is the text of a paragraph, and what it anchors: text boxes,
// charts and notes, which follow it.
type docxParagraph struct {
	text  []byte
	after []block
	font  docxFont // of its style
}

func readDocx(src source, w *writer) error {
	main, title, err := openOffice(src.data)
	if err != nil {
		return err
	}
	parts := map[string]*node{}
	for _, kind := range []string{"styles", "numbering", "footnotes", "endnotes"} {
		parts[kind], err = main.related(kind)
		if err != nil {
			return err
		}
	}
	d := docxReader{main: main, w: w, styles: newDocxStyles(parts["styles"]), notes: map[string]*node{}}
	d.numbering = newDocxNumbering(parts["numbering"], d.styles)
	for _, kind := range []string{"footnote", "endnote"} {
		for note := range parts[kind+"s"].each(kind) {
			d.notes[kind+"Reference"+note.attr("id")] = note
		}
	}
	out, hasBody := blockWriter{writer: w}, false
	err = main.stream(main.name, func(n *node) bool {
		hasBody = hasBody || n.name == "body"
		return n.name == "document" || n.name == "body" || n.name == "sdt" || n.name == "sdtContent"
	}, func(n *node) { out.blocks(d.appendBlock(nil, n)) })
	if err != nil {
		return err
	}
	if !hasBody {
		return errOtherKind
	}
	out.blocks(d.appendCarried(nil))
	out.flush()
	w.setTitle(title)
	return nil
}

// content returns the blocks of a cell, a text box or a note. Neither a field
// nor a joined paragraph reaches into or out of one.
func (d *docxReader) content(parent *node) []block {
	fields, inCode, carried := d.fields, d.inCode, d.carried
	d.fields, d.inCode, d.carried = nil, 0, docxParagraph{}
	blocks := d.appendCarried(d.appendBlocks(nil, parent))
	d.fields, d.inCode, d.carried = fields, inCode, carried
	return blocks
}

func (d *docxReader) appendBlocks(blocks []block, parent *node) []block {
	for _, n := range parent.nodes() {
		blocks = d.appendBlock(blocks, n)
	}
	return blocks
}

func (d *docxReader) appendBlock(blocks []block, n *node) []block {
	switch n.name {
	case "p":
		return d.appendParagraph(blocks, n)
	case "tbl":
		return append(d.appendCarried(blocks), d.table(n)...)
	case "sdt", "sdtContent", "customXml", "ins", "moveTo":
		return d.appendBlocks(blocks, n)
	case "AlternateContent":
		return d.appendBlocks(blocks, alternative(n))
	case "altChunk":
		d.w.warn("it embeds text in another format, which is left out; open it in Word and save it again")
	}
	return blocks
}

func (d *docxReader) appendCarried(blocks []block) []block {
	p := d.carried
	d.carried = docxParagraph{}
	if len(p.text) == 0 && len(p.after) == 0 {
		return blocks
	}
	return append(append(blocks, block{text: string(p.text)}), p.after...)
}

func (d *docxReader) appendParagraph(blocks []block, n *node) []block {
	properties := n.child("pPr")
	style := d.styles.ofParagraph(properties)
	p := d.carried
	d.carried, p.font = docxParagraph{}, style.docxFont
	d.inline(&p, n)
	mark := properties.child("rPr")
	if mark.child("del") != nil || mark.child("moveFrom") != nil {
		enforceOutput(len(p.text))
		enforce(len(p.after), maxNodes, "blocks in one paragraph")
		d.carried = p // with its mark deleted, it runs on into the next
		return blocks
	}
	b := block{kind: style.kind, text: string(p.text)}
	if style.isContents || isBlank(b.text) && style.docxFont.with(mark).hidden {
		return append(blocks, p.after...)
	}
	label, depth, isListed := d.numbering.next(style)
	switch {
	case style.heading > 0:
		b.kind, b.level, b.label = headingBlock, style.heading, label
	case isListed:
		b.kind, b.level, b.label = itemBlock, depth, label
	case b.kind != codeBlock && isBlank(b.text):
		return append(blocks, p.after...)
	}
	if style.isTitle {
		d.w.setTitle(b.text)
	}
	return append(append(blocks, b), p.after...)
}

func (d *docxReader) table(n *node) []block {
	var t tableBuilder
	mergeTop := map[int]int{} // for a column, the row in which its last cell starts
	for index, tr := range n.find("tr") {
		if tr.child("trPr", "del") != nil || isOn(tr.child("trPr", "hidden"), false) {
			continue
		}
		column := tr.child("trPr", "gridBefore").number("val", 0)
		for _, tc := range tr.find("tc") {
			d.w.countCells(1)
			properties := tc.child("tcPr")
			width := max(properties.child("gridSpan").number("val", 1), 1)
			merge := properties.child("vMerge")
			above := t.grid.at(mergeTop[column], column)
			switch {
			case properties.child("cellDel") != nil:
			case merge != nil && merge.attr("val") != "restart" && above != nil:
				above.down = int32(index - mergeTop[column])
			default:
				mergeTop[column] = index
				t.add(index, cell{column: column, right: int32(width - 1)}, d.content(tc))
			}
			column += width
		}
	}
	return t.blocks()
}
