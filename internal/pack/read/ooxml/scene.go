package ooxml

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/picture"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/archive"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// A Scene holds the shapes of a slide or a drawing, out of their groups, from the back to the front.
type Scene struct {
	Theme *Theme
	// Models, if set, returns the placeholders from which a shape inherits, nearest first.
	Models func(shape *xmltree.Node) []*xmltree.Node
	// Animated holds the ids of the shapes that come, go or move.
	Animated map[string]bool

	Items  []Item
	Canvas paint.Canvas // with a shape for each item
}

// An Item is one shape of a Scene.
type Item struct {
	*xmltree.Node
	Models               []*xmltree.Node
	IsHidden, IsAnimated bool
	// IsPlaced is set if it is upright and still, so that its box is just where it is.
	IsPlaced bool
}

// A frame maps the coordinates of a group to those of the scene.
type frame struct {
	from, to                                paint.Box
	isHidden, isAnimated, isLoose, isTurned bool
}

func (f frame) place(b paint.Box) paint.Box {
	switch {
	case b == paint.Anywhere || f.isTurned:
		return cmp.Or(f.to, paint.Anywhere)
	case f.from == (paint.Box{}):
		return b
	}
	scale := func(at, start, end, toStart, toEnd int64) int64 {
		const far = 1 << 48
		offset := float64(at-start) * float64(toEnd-toStart) / float64(max(end-start, 1))
		return toStart + int64(min(max(offset, -far), far))
	}
	x := func(at int64) int64 { return scale(at, f.from.Left, f.from.Right, f.to.Left, f.to.Right) }
	y := func(at int64) int64 { return scale(at, f.from.Top, f.from.Bottom, f.to.Top, f.to.Bottom) }
	return paint.Box{Left: x(b.Left), Top: y(b.Top), Right: x(b.Right), Bottom: y(b.Bottom)}
}

func boxOf(offset, extent *xmltree.Node) paint.Box {
	if offset == nil || extent == nil {
		return paint.Anywhere
	}
	x, y := offset.Signed("x"), offset.Signed("y")
	return paint.Box{Left: x, Top: y, Right: x + extent.Signed("cx"), Bottom: y + extent.Signed("cy")}
}

// reach returns a box that holds a shape however it is turned.
func reach(xfrm *xmltree.Node) (box paint.Box, isUpright bool) {
	box = boxOf(xfrm.Child("off"), xfrm.Child("ext"))
	if xfrm.Signed("rot") == 0 || box == paint.Anywhere {
		return box, box != paint.Anywhere
	}
	across, down := (box.Bottom-box.Top)/2, (box.Right-box.Left)/2
	return paint.Box{Left: box.Left - across, Top: box.Top - down, Right: box.Right + across, Bottom: box.Bottom + down}, false
}

// About returns the element that has a shape's id, its description and whether it is hidden.
func About(shape *xmltree.Node) *xmltree.Node {
	for _, n := range shape.Nodes() {
		if strings.HasPrefix(n.Name, "nv") {
			return n.Child("cNvPr")
		}
	}
	return shape.Child("cNvPr")
}

// Add takes the shapes within an element.
func (s *Scene) Add(parent *xmltree.Node) { s.add(parent, frame{}) }

// AddAt takes the shape within an anchor that has its own say of where it is.
func (s *Scene) AddAt(anchor *xmltree.Node, box paint.Box, isExact bool) {
	own := boxOf(anchor.First("xfrm").Child("off"), anchor.First("xfrm").Child("ext"))
	hasOwn := own != paint.Anywhere && own.Right > own.Left && own.Bottom > own.Top
	s.add(anchor, frame{from: own, to: box, isLoose: !isExact, isTurned: !hasOwn})
}

func (s *Scene) add(parent *xmltree.Node, outer frame) {
	for _, n := range parent.Nodes() {
		f := outer
		f.isHidden = f.isHidden || About(n).Is("hidden")
		f.isAnimated = f.isAnimated || s.Animated[About(n).Attr("id")]
		switch n.Name {
		case "AlternateContent":
			s.add(Alternative(n), f)
		case "wpc", "lockedCanvas":
			s.add(n, f)
		case "grpSp", "wgp":
			if xfrm := n.Child("grpSpPr", "xfrm"); xfrm.Child("chExt").Signed("cx") > 0 && xfrm.Child("chExt").Signed("cy") > 0 {
				box, isUpright := reach(xfrm)
				f.to, f.from = f.place(box), boxOf(xfrm.Child("chOff"), xfrm.Child("chExt"))
				isMirrored := xfrm.Is("flipH") || xfrm.Is("flipV")
				f.isTurned = f.isTurned || !isUpright || isMirrored
			}
			s.add(n, f)
		case "sp", "wsp", "pic", "cxnSp", "graphicFrame", "contentPart":
			s.addShape(n, f)
		}
	}
}

func (s *Scene) addShape(n *xmltree.Node, f frame) {
	item := Item{Node: n, IsHidden: f.isHidden, IsAnimated: f.isAnimated}
	if s.Models != nil {
		item.Models = s.Models(n)
	}
	var fill paint.Paint
	xfrm, outline := n.Child("xfrm"), ""
	for _, source := range append([]*xmltree.Node{n}, item.Models...) {
		properties := source.Child("spPr")
		xfrm = cmp.Or(xfrm, properties.Child("xfrm"))
		fill = cmp.Or(fill, s.Theme.Fill(properties), s.Theme.ReferredFill(source.Child("style", "fillRef")))
		if properties.Child("custGeom") != nil {
			outline = cmp.Or(outline, "custom")
		}
		outline = cmp.Or(outline, properties.Child("prstGeom").Attr("prst"))
	}
	box, isUpright := reach(xfrm)
	item.IsPlaced = isUpright && !f.isTurned && !f.isLoose && !f.isAnimated
	shape := paint.Shape{Box: f.place(box), Fill: fill, HasMarks: hasMarks(n)}
	shape.FillsBox = item.IsPlaced && isRectangle(outline)
	isEmptyPlaceholder := n.Child("nvSpPr", "nvPr", "ph") != nil && n.First("t") == nil // only an editor shows it
	switch {
	case f.isHidden:
		shape = paint.Shape{}
	case isEmptyPlaceholder && fill.Shows(), n.Is("useBgFill"), n.Name == "pic", n.Name == "graphicFrame":
		shape.Fill = paint.Doubtful
	}
	s.Items, s.Canvas = append(s.Items, item), append(s.Canvas, shape)
}

func isRectangle(outline string) bool {
	return outline == "" || outline == "rect" || outline == "roundRect" || outline == "flowChartProcess"
}

func hasMarks(shape *xmltree.Node) bool {
	if shape.Name == "contentPart" || shape.First("t") != nil {
		return true
	}
	line := shape.Child("spPr", "ln")
	return line.Child("noFill") == nil && (len(line.Nodes()) > 0 || shape.Child("style", "lnRef").Number("idx", 0) > 0)
}

// FindOpaquePictures lets those pictures hide text through which nothing shows. It looks at the items from an index on.
func (s *Scene) FindOpaquePictures(p Part, from int) {
	for i := from; i < len(s.Items); i++ {
		fill := s.Items[i].Child("blipFill")
		hasEffect := slices.ContainsFunc(fill.Child("blip").Nodes(), func(n *xmltree.Node) bool { return n.Name != "" && n.Name != "extLst" })
		fillsBox := fill != nil && s.Canvas[i].FillsBox && !hasEffect && !hasMargin(fill)
		if fillsBox && p.IsOpaque(p.ByID[fill.Child("blip").Attr("r:embed")].Part) {
			s.Canvas[i].Fill = paint.Paint{Kind: paint.Opaque}
		}
	}
}

// hasMargin reports a picture that is cropped outwards, and so leaves a part of its frame clear.
func hasMargin(fill *xmltree.Node) bool {
	return slices.ContainsFunc([]string{"l", "t", "r", "b"}, func(edge string) bool {
		return share(fill.Child("srcRect"), edge) < 0 || share(fill.Child("stretch", "fillRect"), edge) > 0
	})
}

// Figure returns the picture that an item shows, unless it is hidden, an icon,
// cut to a shape or drawn over.
func (s *Scene) Figure(index int, p Part) []archive.Figure {
	item := s.Items[index]
	fill := cmp.Or(item.Child("blipFill"), item.Child("spPr", "blipFill"))
	blip, size := fill.Child("blip"), item.Child("spPr", "xfrm", "ext")
	isClear := blip.Child("alphaModFix").Attr("amt") == "0"
	isCut := item.Child("spPr", "custGeom") != nil || !isRectangle(item.Child("spPr", "prstGeom").Attr("prst"))
	switch {
	case blip == nil, item.IsHidden, isClear, isCut, s.Canvas.IsDrawnOver(index):
		return nil
	case item.First("t") != nil, archive.IsIcon(size.Signed("cx")/paint.PointEMU, size.Signed("cy")/paint.PointEMU):
		return nil
	}
	edge := func(name string) int { return max(share(fill.Child("srcRect"), name), 0) }
	return []archive.Figure{{Part: p.ByID[blip.Attr("r:embed")].Part, Crop: picture.Crop{Left: edge("l"), Top: edge("t"), Right: edge("r"), Bottom: edge("b")}}}
}
