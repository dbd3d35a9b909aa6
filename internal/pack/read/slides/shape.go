package slides

import (
	"cmp"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/picture"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/archive"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/ooxml"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/sheet"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// A slideReader collects the shapes of a slide, in the order in which a screen reader speaks them.
type slideReader struct {
	*deck
	ooxml.Scene
	graphics   ooxml.Graphics
	layout     *template
	underlay   paint.Canvas
	background paint.Paint

	title   string
	blocks  []doc.Block
	figures []archive.Figure
}

func (d *deck) newSlide(part ooxml.Part, root *xmltree.Node) *slideReader {
	layout := d.template(part.ByKind["slideLayout"], true)
	theme := layout.master.theme
	theme.Names = cmp.Or(root.Child("clrMapOvr", "overrideClrMapping"), layout.root.Child("clrMapOvr", "overrideClrMapping"), layout.master.root.Child("clrMap"))
	if part.ByKind["themeOverride"] != "" {
		theme = ooxml.Theme{}
	}
	s := &slideReader{
		deck: d, layout: layout, underlay: layout.underlay(root, &theme), background: layout.background(root, &theme),
		Scene:    ooxml.Scene{Theme: &theme, Models: layout.models, Animated: map[string]bool{}},
		graphics: ooxml.Graphics{Part: part, Out: d.w, Workbook: sheet.Embedded},
	}
	for _, n := range root.Nodes() {
		if n.Name != "cSld" {
			for _, target := range n.Find("spTgt") {
				s.Animated[target.Attr("spid")] = true
			}
		}
	}
	s.Add(root.Child("cSld", "spTree"))
	s.FindOpaquePictures(part, 0)
	return s
}

func (s *slideReader) read() {
	for i, item := range s.Items {
		s.w.LeaveOut(paint.AltText, ooxml.About(item.Node).Attr("descr"))
		if item.Name == "graphicFrame" {
			s.frame(i)
		} else if item.First("t") != nil {
			s.shape(i)
		}
		if s.page.Contains(withoutBleed(s.Canvas[i].Box)) {
			s.figures = append(s.figures, s.Figure(i, s.graphics.Part)...)
		} else if item.IsPlaced && s.page.Overlaps(s.Canvas[i].Box) {
			for _, figure := range s.Figure(i, s.graphics.Part) {
				s.figures = append(s.figures, s.cutToPage(figure, i))
			}
		}
	}
}

// withoutBleed allows for a picture that is meant to reach the edge of the slide.
func withoutBleed(box paint.Box) paint.Box {
	const bleed = 2 * paint.PointEMU
	return paint.Box{Left: box.Left + bleed, Top: box.Top + bleed, Right: box.Right - bleed, Bottom: box.Bottom - bleed}
}

// cutToPage crops what hangs over the edges of the slide.
func (s *slideReader) cutToPage(figure archive.Figure, i int) archive.Figure {
	box, xfrm, crop := s.Canvas[i].Box, s.Items[i].Child("spPr", "xfrm"), &figure.Crop
	cut := func(first, second *int, isMirrored bool, before, after, size int64) {
		if isMirrored {
			before, after = after, before
		}
		shown := float64(max(picture.Whole-*first-*second, 0)) / float64(max(size, 1))
		*first, *second = *first+int(shown*float64(max(before, 0))), *second+int(shown*float64(max(after, 0)))
	}
	cut(&crop.Left, &crop.Right, xfrm.Is("flipH"), s.page.Left-box.Left, box.Right-s.page.Right, box.Right-box.Left)
	cut(&crop.Top, &crop.Bottom, xfrm.Is("flipV"), s.page.Top-box.Top, box.Bottom-s.page.Bottom, box.Bottom-box.Top)
	return figure
}

// unseen returns why nothing of an item that lies in a box is seen, or nil.
func (s *slideReader) unseen(i int, box paint.Box) *doc.Reason {
	item := s.Items[i]
	switch {
	case item.IsHidden:
		return doc.Hidden
	case item.IsAnimated:
	case !s.page.Overlaps(box) && !s.page.Contains(box):
		return doc.OffPage
	case s.Canvas.Covers(i, box):
		return doc.Covered
	}
	return nil
}

// warnOfMasks is for an item that is seen, if only in part.
func (s *slideReader) warnOfMasks(i int, box paint.Box) {
	for _, j := range s.Canvas.InFront(i) {
		if s.Items[i].IsPlaced && s.Canvas[j].Box.Overlaps(box) && s.Canvas[j].IsMask(s.Items[j].First("t") != nil) {
			paint.WarnOfMask(s.w)
		}
	}
}

func (s *slideReader) behind(i int, box paint.Box) paint.Paint {
	if s.Items[i].IsAnimated {
		return paint.Doubtful
	}
	return s.Canvas.Behind(i, box, s.underlay.Behind(len(s.underlay), box, s.background))
}

func (s *slideReader) textStyle(item ooxml.Item) ooxml.TextStyle {
	style := ooxml.TextStyle{Out: s.w, Theme: s.Theme, Ink: s.Theme.Colour(item.Child("style", "fontRef"))}
	style.Lists = []*xmltree.Node{item.Child("txBody", "lstStyle")}
	for _, model := range item.Models {
		style.Lists = append(style.Lists, model.Child("txBody", "lstStyle"))
		style.Ink = cmp.Or(style.Ink, s.Theme.Colour(model.Child("style", "fontRef")))
	}
	usual := s.usualText
	if placeholder := placeholderOf(item.Node); placeholder != nil {
		usual = s.layout.master.root.Child("txStyles", role(placeholder)+"Style")
	}
	style.Lists = append(style.Lists, usual)
	return style
}

func (s *slideReader) shape(i int) {
	item, shape := s.Items[i], s.Canvas[i]
	body, placeholder, style := item.Child("txBody"), placeholderOf(item.Node), s.textStyle(item)
	text := shape.Box
	if item.IsPlaced {
		text = style.TextBox(shape.Box, body, item.Models)
	}
	// The place of the text is an estimate, so its ground is that of the whole shape too.
	all := paint.Box{Left: min(text.Left, shape.Box.Left), Top: min(text.Top, shape.Box.Top), Right: max(text.Right, shape.Box.Right), Bottom: max(text.Bottom, shape.Box.Bottom)}
	style.Ground = s.behind(i, all)
	if shape.Fill.Shows() && shape.Fill != style.Ground {
		style.Ground = shape.Fill
		if all != shape.Box {
			style.Ground = paint.Doubtful
		}
	}
	if isRunning(placeholder) {
		style.Hidden = doc.Running
	} else {
		style.Hidden = s.unseen(i, text)
	}
	if style.Hidden == nil && item.IsPlaced {
		style.Covered = s.CoveredParagraphs(i, style)
		s.warnOfMasks(i, text)
	}
	if placeholder != nil && role(placeholder) == "title" && s.title == "" {
		s.title = s.w.Line(style.Text(body))
		return
	}
	kind := placeholder.Attr("type")
	isOutline := placeholder != nil && (kind == "" || kind == "body" || kind == "obj")
	s.blocks = append(s.blocks, paragraphs(body, style, isOutline && s.layout.master.root.Child("txStyles") == nil)...)
}

func (s *slideReader) frame(i int) {
	data, box := s.Items[i].Child("graphic", "graphicData"), s.Canvas[i].Box
	if table := data.Child("tbl"); table != nil && box != paint.Anywhere { // its frame need not have its size
		var width, height int64
		for column := range table.Child("tblGrid").Each("gridCol") {
			width += column.Signed("w")
		}
		for tr := range table.Each("tr") {
			height += tr.Signed("h")
		}
		box.Right, box.Bottom = max(box.Right, box.Left+width), max(box.Bottom, box.Top+height)
	}
	hidden := s.unseen(i, box)
	blocks := append(s.table(i, data.Child("tbl"), s.behind(i, box)), s.graphics.Blocks(data)...)
	if hidden != nil {
		s.w.LeaveOut(hidden, s.w.Flatten(blocks))
	} else {
		s.warnOfMasks(i, box)
		s.blocks = append(s.blocks, blocks...)
	}
}

func (s *slideReader) table(i int, n *xmltree.Node, ground paint.Paint) []doc.Block {
	t, settings := s.w.NewTable(), n.Child("tblPr")
	// The styles of tables are PowerPoint's own, and a file need not hold their colours.
	if settings.Child("tableStyleId") != nil || settings.Child("tableStyle") != nil {
		ground = paint.Doubtful
	}
	styleOf := func(tc *xmltree.Node) ooxml.TextStyle {
		return ooxml.TextStyle{
			Out: s.w, Theme: s.Theme, Lists: []*xmltree.Node{tc.Child("txBody", "lstStyle")},
			Ground: s.Theme.Fill(tc.Child("tcPr")).Over(s.Theme.Fill(settings).Over(ground)),
		}
	}
	covered := s.CoveredCells(i, n, styleOf)
	for index, tr := range n.Find("tr") {
		for column, tc := range tr.Find("tc") {
			s.w.CountCells(1)
			if tc.Is("hMerge") || tc.Is("vMerge") {
				s.w.LeaveOut(doc.Covered, drawnWords(tc))
				continue
			}
			style := styleOf(tc)
			style.Covered = covered
			content := paragraphs(tc.Child("txBody"), style, false)
			t.Add(index, doc.Cell{Column: column, Right: tc.Span("gridSpan"), Down: tc.Span("rowSpan"), Bold: paint.IsBold(content)}, content)
		}
	}
	if settings.Is("firstRow") {
		t.HeaderRows = paint.HeaderRows(t.Rows, 1)
	}
	return t.Blocks()
}
