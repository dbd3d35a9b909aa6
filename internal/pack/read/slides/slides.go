// Package slides reads PowerPoint presentations.
package slides

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/archive"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/ooxml"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/sheet"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// Format is the format of PowerPoint files.
var Format = &doc.Format{
	Name: "PowerPoint", Extensions: []string{".pptx", ".pptm", ".ppsx"}, Converter: "slides", Version: 1,
	Through: []*doc.Format{sheet.Format}, Settings: settings, Read: readPptx,
}

func settings(options doc.Options) []string {
	if options.SpeakerNotes {
		return []string{"speaker-notes"}
	}
	return nil
}

// A deck holds what the slides of a presentation share.
type deck struct {
	*archive.Archive
	w         *doc.Builder
	page      paint.Box
	usualText *xmltree.Node
	templates map[string]*template // by the name of their part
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
	d := deck{Archive: main.Archive, w: w, page: paint.Anywhere, usualText: root.Child("defaultTextStyle"), templates: map[string]*template{}}
	if size := root.Child("sldSz"); size.Signed("cx") > 0 && size.Signed("cy") > 0 {
		d.page = paint.Box{Right: size.Signed("cx"), Bottom: size.Signed("cy")}
	}
	// A hidden slide keeps its number, as it does in PowerPoint.
	for i, entry := range root.Child("sldIdLst").Find("sldId") {
		w.StartPart(doc.Place{Slide: i + 1})
		if err := d.readSlide(main.ByID[entry.Attr("r:id")].Part, i+1); err != nil {
			return err
		}
	}
	w.SetTitle(title)
	return nil
}

func (d *deck) readSlide(name string, number int) error {
	if name == "" {
		return doc.Damage("slide %d is missing", number)
	}
	part, err := ooxml.PartOf(d.Archive, name)
	if err != nil {
		return err
	}
	root, err := d.Tree(name)
	if err != nil {
		return err
	}
	notesRoot, err := part.Related("notesSlide")
	if err != nil {
		return err
	}
	part.LeaveOut(d.w, doc.Comment, "comments")
	if isOff(root, "show") {
		d.w.LeaveOut(doc.HiddenPart, drawnWords(root)+" "+drawnWords(notesRoot))
		return nil
	}
	slide := d.newSlide(part, root)
	slide.read()
	slide.blocks = append(slide.blocks, d.notes(notesRoot)...)
	for i := range slide.blocks {
		slide.blocks[i].Text = d.w.Shown(slide.blocks[i].Text)
	}
	if slide.title != "" || d.w.Flatten(slide.blocks) != "" {
		if number == 1 {
			d.w.SetTitle(slide.title)
		}
		// Without a heading of its own, a slide would come under that of the last one.
		d.w.Heading(1, cmp.Or(slide.title, fmt.Sprintf("Slide %d", number)))
		d.w.Add(doc.Boxed(slide.blocks)...)
	}
	d.Show(slide.figures)
	return nil
}

func isOff(n *xmltree.Node, attribute string) bool {
	return n.Attr(attribute) != "" && !n.Is(attribute)
}

// drawnWords returns the text of all the paragraphs within an element.
func drawnWords(n *xmltree.Node) string {
	var words []string
	for _, p := range n.Find("p") {
		words = append(words, p.Words())
	}
	return strings.Join(words, " ")
}

// notes returns the speaker's notes, if they are wanted. Their pane shows them in any colour and place.
func (d *deck) notes(root *xmltree.Node) (blocks []doc.Block) {
	scene := ooxml.Scene{Theme: new(ooxml.Theme)}
	scene.Add(root.Child("cSld", "spTree"))
	for _, item := range scene.Items {
		style := ooxml.TextStyle{Out: d.w, Theme: scene.Theme}
		switch {
		case isRunning(placeholderOf(item.Node)):
			style.Hidden = doc.Running
		case !d.w.SpeakerNotes:
			style.Hidden = doc.SpeakerNotes
		case item.IsHidden:
			style.Hidden = doc.Hidden
		}
		for _, body := range item.Find("txBody") {
			blocks = append(blocks, paragraphs(body, style, false)...)
		}
	}
	for i := range blocks {
		blocks[i].Text = d.w.Shown(blocks[i].Text)
	}
	if d.w.Flatten(blocks) == "" {
		return nil
	}
	return append([]doc.Block{{Text: doc.Plain("Speaker notes:")}}, blocks...)
}
