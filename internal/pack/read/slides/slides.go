// Package slides reads PowerPoint presentations.
package slides

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/archive"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/listnumber"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/ooxml"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// Format is the format of PowerPoint files.
var Format = &doc.Format{Name: "PowerPoint", Extensions: []string{".pptx", ".pptm", ".ppsx"}, Converter: "slides", Version: 1, Settings: settings, Read: readPptx}

func settings(options doc.Options) []string {
	if options.SpeakerNotes {
		return []string{"speaker-notes"}
	}
	return nil
}

func readPptx(src doc.Source, w *doc.Builder) error {
	main, title, err := ooxml.Open(src.Data, w)
	if err != nil {
		return err
	}
	root, err := main.Tree(main.Name)
	if err != nil {
		return err
	}
	if root.Name != "presentation" {
		return doc.ErrOtherKind
	}
	// A hidden slide keeps its number, as it does in PowerPoint.
	for i, entry := range root.Child("sldIdLst").Find("sldId") {
		w.StartPart(doc.Place{Slide: i + 1})
		err = readSlide(main.Archive, main.ByID[entry.Attr("r:id")].Part, i+1, w)
		if err != nil {
			return err
		}
	}
	w.SetTitle(title)
	return nil
}

// A slideReader collects the shapes of a slide or of its notes, in the order in
// which a screen reader speaks them.
type slideReader struct {
	part    ooxml.Part
	w       *doc.Builder
	isNotes bool
	title   string
	blocks  []doc.Block
}

func readSlide(a *archive.Archive, name string, number int, w *doc.Builder) error {
	if name == "" {
		return doc.Damage("slide %d is missing", number)
	}
	part, err := ooxml.PartOf(a, name)
	if err != nil {
		return err
	}
	root, err := a.Tree(name)
	if err != nil || root.Attr("show") != "" && !root.Is("show") {
		return err
	}
	notesRoot, err := part.Related("notesSlide")
	if err != nil {
		return err
	}
	slide, notes := slideReader{part: part, w: w}, slideReader{w: w, isNotes: true}
	slide.shapes(root.Child("cSld", "spTree"))
	notes.shapes(notesRoot.Child("cSld", "spTree"))
	if said := w.Flatten(notes.blocks); !w.SpeakerNotes {
		w.LeaveOut(doc.SpeakerNotes, said)
	} else if said != "" {
		slide.blocks = append(append(slide.blocks, doc.Block{Text: doc.Plain("Speaker notes:")}), notes.blocks...)
	}
	for i := range slide.blocks {
		slide.blocks[i].Text = w.Shown(slide.blocks[i].Text)
	}
	if slide.title == "" && w.Flatten(slide.blocks) == "" {
		return nil
	}
	if number == 1 {
		w.SetTitle(slide.title)
	}
	// Without a heading of its own, a slide would come under that of the last one.
	w.Heading(1, cmp.Or(slide.title, fmt.Sprintf("Slide %d", number)))
	w.Add(doc.Boxed(slide.blocks)...)
	return nil
}

func (s *slideReader) shapes(parent *xmltree.Node) {
	for _, n := range parent.Nodes() {
		about := cmp.Or(n.Child("nvSpPr"), n.Child("nvGrpSpPr"), n.Child("nvGraphicFramePr"))
		if about.Child("cNvPr").Is("hidden") {
			continue
		}
		switch n.Name {
		case "sp":
			s.shape(n.Child("txBody"), about.Child("nvPr", "ph"))
		case "grpSp":
			s.shapes(n)
		case "AlternateContent":
			s.shapes(ooxml.Alternative(n))
		case "graphicFrame":
			data := n.Child("graphic", "graphicData")
			s.table(data.Child("tbl"))
			if !s.isNotes {
				s.blocks = append(s.blocks, s.part.Graphic(data, s.w)...)
			}
		}
	}
}

func (s *slideReader) shape(body, placeholder *xmltree.Node) {
	switch kind := placeholder.Attr("type"); {
	case kind == "sldNum", kind == "dt", kind == "ftr", kind == "hdr", kind == "sldImg":
	case (kind == "title" || kind == "ctrTitle") && s.title == "" && !s.isNotes:
		s.title = s.w.Line(ooxml.DrawingText(body))
	default:
		isOutline := placeholder != nil && !s.isNotes && (kind == "" || kind == "body" || kind == "obj")
		s.blocks = append(s.blocks, slideParagraphs(body, isOutline)...)
	}
}

// slideParagraphs returns the paragraphs of a shape. Those of an outline have
// bullets unless they say otherwise.
func slideParagraphs(body *xmltree.Node, isOutline bool) []doc.Block {
	var blocks []doc.Block
	var counter listnumber.Counter
	for p := range body.Each("p") {
		b, properties := doc.Block{Text: ooxml.DrawingParagraph(p)}, p.Child("pPr")
		if b.Text.IsBlank() {
			continue
		}
		b.Level = min(properties.Number("lvl", 0), listnumber.Levels-1)
		switch numbering := properties.Child("buAutoNum"); {
		case numbering != nil:
			counter.Next(b.Level, numbering.Number("startAt", 1))
			b.Kind, b.Label = doc.Item, slideLabel(counter[b.Level].Value, numbering.Attr("type"))
		case properties.Child("buNone") == nil && (isOutline || cmp.Or(properties.Child("buChar"), properties.Child("buBlip")) != nil):
			b.Kind = doc.Item
			fallthrough
		default:
			clear(counter[b.Level:])
		}
		blocks = append(blocks, b)
	}
	return blocks
}

var slideSamples = map[string]string{"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}

// slideLabel spells a number in a scheme such as alphaLcParenR.
func slideLabel(n int, scheme string) string {
	number := listnumber.Spell(n, slideSamples[scheme[:min(len(scheme), len("alphaLc"))]])
	switch {
	case strings.HasSuffix(scheme, "ParenBoth"):
		return "(" + number + ")"
	case strings.HasSuffix(scheme, "ParenR"):
		return number + ")"
	}
	return number + "."
}

func (s *slideReader) table(n *xmltree.Node) {
	t := s.w.NewTable()
	for index, tr := range n.Find("tr") {
		for column, tc := range tr.Find("tc") {
			s.w.CountCells(1)
			if !tc.Is("hMerge") && !tc.Is("vMerge") {
				c := doc.Cell{Column: column, Right: tc.Span("gridSpan"), Down: tc.Span("rowSpan")}
				t.Add(index, c, slideParagraphs(tc.Child("txBody"), false))
			}
		}
	}
	s.blocks = append(s.blocks, t.Blocks()...)
}
