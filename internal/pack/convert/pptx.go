package convert

import (
	"cmp"
	"fmt"
	"strings"
)

func readPptx(src source, w *writer) error {
	main, title, err := openOffice(src.data)
	if err != nil {
		return err
	}
	root, err := main.tree(main.name)
	if err != nil {
		return err
	}
	if root.name != "presentation" {
		return errOtherKind
	}
	// A hidden slide keeps its number, as it does in PowerPoint.
	for i, entry := range root.child("sldIdLst").find("sldId") {
		w.startPart(Place{Slide: i + 1})
		err = readSlide(main.archive, main.byID[entry.attr("r:id")].part, i+1, w)
		if err != nil {
			return err
		}
	}
	w.setTitle(title)
	return nil
}

// A slideReader collects the shapes of a slide or of its notes, in the order in
// which a screen reader speaks them.
type slideReader struct {
	part    officePart
	w       *writer
	isNotes bool
	title   string
	blocks  []block
}

func readSlide(a *archive, name string, number int, w *writer) error {
	if name == "" {
		return damaged("slide %d is missing", number)
	}
	part, err := a.officePart(name)
	if err != nil {
		return err
	}
	root, err := a.tree(name)
	if err != nil || root.attr("show") != "" && !root.is("show") {
		return err
	}
	notesRoot, err := part.related("notesSlide")
	if err != nil {
		return err
	}
	slide, notes := slideReader{part: part, w: w}, slideReader{w: w, isNotes: true}
	slide.shapes(root.child("cSld", "spTree"))
	notes.shapes(notesRoot.child("cSld", "spTree"))
	if flatten(notes.blocks) != "" {
		slide.blocks = append(append(slide.blocks, block{text: "Speaker notes:"}), notes.blocks...)
	}
	if slide.title == "" && flatten(slide.blocks) == "" {
		return nil
	}
	if number == 1 {
		w.setTitle(slide.title)
	}
	// Without a heading of its own, a slide would come under that of the last one.
	w.heading(1, cmp.Or(slide.title, fmt.Sprintf("Slide %d", number)))
	(&blockWriter{writer: w}).blocks(slide.blocks)
	return nil
}

func (s *slideReader) shapes(parent *node) {
	for _, n := range parent.nodes() {
		about := cmp.Or(n.child("nvSpPr"), n.child("nvGrpSpPr"), n.child("nvGraphicFramePr"))
		if about.child("cNvPr").is("hidden") {
			continue
		}
		switch n.name {
		case "sp":
			s.shape(n.child("txBody"), about.child("nvPr", "ph"))
		case "grpSp":
			s.shapes(n)
		case "AlternateContent":
			s.shapes(alternative(n))
		case "graphicFrame":
			data := n.child("graphic", "graphicData")
			s.table(data.child("tbl"))
			if !s.isNotes {
				s.blocks = append(s.blocks, s.part.graphic(data, s.w)...)
			}
		}
	}
}

func (s *slideReader) shape(body, placeholder *node) {
	switch kind := placeholder.attr("type"); {
	case kind == "sldNum", kind == "dt", kind == "ftr", kind == "hdr", kind == "sldImg":
	case (kind == "title" || kind == "ctrTitle") && s.title == "" && !s.isNotes:
		s.title = oneLine(drawingText(body))
	default:
		isOutline := placeholder != nil && !s.isNotes && (kind == "" || kind == "body" || kind == "obj")
		s.blocks = append(s.blocks, slideParagraphs(body, isOutline)...)
	}
}

// slideParagraphs returns the paragraphs of a shape. Those of an outline have
// bullets unless they say otherwise.
func slideParagraphs(body *node, isOutline bool) []block {
	var blocks []block
	var counter listCounter
	for p := range body.each("p") {
		b, properties := block{text: drawingParagraph(p)}, p.child("pPr")
		if isBlank(b.text) {
			continue
		}
		b.level = min(properties.number("lvl", 0), listLevels-1)
		switch numbering := properties.child("buAutoNum"); {
		case numbering != nil:
			counter.next(b.level, numbering.number("startAt", 1))
			b.kind, b.label = itemBlock, slideLabel(counter[b.level].value, numbering.attr("type"))
		case properties.child("buNone") == nil && (isOutline || cmp.Or(properties.child("buChar"), properties.child("buBlip")) != nil):
			b.kind = itemBlock
			fallthrough
		default:
			clear(counter[b.level:])
		}
		blocks = append(blocks, b)
	}
	return blocks
}

var slideSamples = map[string]string{"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}

// slideLabel spells a number in a scheme such as alphaLcParenR.
func slideLabel(n int, scheme string) string {
	number := listNumber(n, slideSamples[scheme[:min(len(scheme), len("alphaLc"))]])
	switch {
	case strings.HasSuffix(scheme, "ParenBoth"):
		return "(" + number + ")"
	case strings.HasSuffix(scheme, "ParenR"):
		return number + ")"
	}
	return number + "."
}

func (s *slideReader) table(n *node) {
	var t tableBuilder
	for index, tr := range n.find("tr") {
		for column, tc := range tr.find("tc") {
			s.w.countCells(1)
			if !tc.is("hMerge") && !tc.is("vMerge") {
				c := cell{column: column, right: extraSpan(tc, "gridSpan"), down: extraSpan(tc, "rowSpan")}
				t.add(index, c, slideParagraphs(tc.child("txBody"), false))
			}
		}
	}
	s.blocks = append(s.blocks, t.blocks()...)
}
