package word

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/picture"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/archive"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/numberformat"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/ooxml"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// floating tells how a drawing floats. Even one in front of the text can be
// under a text box, but that is judged by the box.
func floating(n *xmltree.Node) paint.Floating {
	switch n.Name {
	case "anchor":
		// Programs set behindDoc freely, but it only counts if the text does not flow around.
		switch {
		case n.Child("wrapNone") == nil && n.Child("wrapThrough") == nil:
			return paint.Wrapped
		case n.Is("behindDoc"):
			return paint.Backdrop
		}
		return paint.InFront
	case "shape", "rect", "roundrect", "oval", "group", "line":
		if strings.HasPrefix(vmlStyle(n, "z-index"), "-") {
			return paint.Backdrop
		} else if vmlStyle(n, "z-index") != "" {
			return paint.InFront
		}
	}
	return paint.Inline
}

// vmlStyle returns a property of a shape in the older drawing language.
func vmlStyle(shape *xmltree.Node, name string) string {
	for property := range strings.SplitSeq(shape.Attr("style"), ";") {
		if key, value, _ := strings.Cut(property, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// reachesIntoBody reports a header or a footer with a picture or a shape that may lie under the page's text.
func reachesIntoBody(n *xmltree.Node) bool {
	const margin = 72 * paint.PointEMU
	switch {
	case n.Name == "Fallback":
		return false
	case n.Name == "anchor":
		bottom, _ := numberformat.Parse(n.Child("positionV", "posOffset").Text())
		isPainted := n.First("blip") != nil || n.First("solidFill") != nil || n.First("gradFill") != nil || n.First("fillRef") != nil
		return isPainted && max(bottom, 0)+float64(n.Child("extent").Signed("cy")) > margin
	case floating(n) != paint.Inline:
		return n.Child("textpath") == nil && n.Attr("filled") != "f" || n.Child("imagedata") != nil
	}
	return slices.ContainsFunc(n.Nodes(), reachesIntoBody)
}

func (d *docxReader) drawing(p *docxParagraph, parent *xmltree.Node) {
	if object := cmp.Or(parent.Child("OLEObject"), parent.Child("objectEmbed"), parent.Child("control")); object != nil {
		p.after = append(p.after, d.graphics.Object(object.Attr("r:id"), object.Attr("DrawAspect") == "Icon")...)
		return
	}
	for _, n := range parent.Nodes() {
		if about := n.Child("docPr"); about.Is("hidden") || vmlStyle(n, "visibility") == "hidden" {
			d.w.LeaveOut(doc.Hidden, n.Words())
			continue
		}
		switch n.Name {
		case "AlternateContent":
			d.drawing(p, ooxml.Alternative(n))
		case "anchor", "inline":
			d.w.LeaveOut(paint.AltText, n.Child("docPr").Attr("descr"))
			d.graphic(p, n.Child("graphic", "graphicData"), n)
		case "graphicData":
			d.graphic(p, n, nil)
		case "txbxContent":
			d.textBox(p, n, paint.Doubtful)
		case "textbox":
			d.textBox(p, n.Child("txbxContent"), vmlFill(parent))
		case "textpath": // WordArt
			p.after = append(p.after, doc.Block{Text: doc.Plain(n.Attr("string"))})
		case "imagedata":
			d.vmlFigure(n, parent)
		case "group": // its shapes may lie on its pictures
			figures := len(d.figures)
			d.drawing(p, n)
			d.figures = d.figures[:figures]
		default:
			d.coverFromVML(n)
			d.drawing(p, n)
		}
	}
}

func (d *docxReader) textBox(p *docxParagraph, content *xmltree.Node, ground paint.Paint) {
	p.after = append(p.after, doc.Boxed(d.appendContent(nil, content, surroundings{ground: ground, tables: d.around.tables}))...)
}

func (d *docxReader) graphic(p *docxParagraph, data, anchor *xmltree.Node) {
	p.after = append(p.after, d.graphics.Blocks(data)...)
	scene, how := ooxml.Scene{Theme: d.styles.theme}, paint.Inline
	scene.Add(data)
	if anchor != nil {
		how = floating(anchor)
	}
	if how == paint.InFront {
		scene.FindOpaquePictures(d.graphics.Part, 0)
	}
	for i, item := range scene.Items {
		shape, content := scene.Canvas[i], item.First("txbxContent")
		isCovered := scene.Canvas.Covers(i, shape.Box)
		switch {
		case item.IsHidden:
			d.w.LeaveOut(doc.Hidden, item.Words())
		case isCovered:
			d.w.LeaveOut(doc.Covered, item.Words())
		case content != nil:
			d.textBox(p, content, shape.Fill.Over(scene.Canvas.Behind(i, shape.Box, paint.Doubtful)))
		default:
			p.after = append(p.after, doc.Boxed(d.graphics.Blocks(item.Child("graphic", "graphicData")))...)
			p.after = append(p.after, doc.Block{Aside: true, Text: ooxml.TextStyle{Out: d.w, Theme: d.styles.theme}.Text(item.First("txBody"))})
		}
		if how == paint.InFront && anchor.Child("wrapNone") != nil {
			d.coverFromAnchor(shape, item.First("t") != nil, anchor)
		}
		if !d.flow.MayBeDrawnOver(how) {
			d.figures = append(d.figures, scene.Figure(i, d.graphics.Part)...)
		}
	}
}

func vmlFill(shape *xmltree.Node) paint.Paint {
	colour, _, _ := strings.Cut(shape.Attr("fillcolor"), " ")
	fill := shape.Child("fill")
	isPlain := cmp.Or(fill.Attr("type"), "solid") == "solid" && fill.Attr("opacity") == "" && fill.Attr("on") == "" && fill.Attr("color") == ""
	if shape.Attr("filled") == "f" || shape.Attr("filled") == "false" || !isPlain {
		return paint.Doubtful
	}
	return cmp.Or(highlights[colour], paint.Hex(colour), paint.White)
}

func (d *docxReader) vmlFigure(data, shape *xmltree.Node) {
	points := func(name string) int64 {
		value, _ := numberformat.Parse(strings.TrimSuffix(vmlStyle(shape, name), "pt"))
		return int64(min(max(value, 0), 1e6))
	}
	edge := func(name string) int {
		text, isFixedPoint := strings.CutSuffix(data.Attr(name), "f")
		value, _ := numberformat.Parse(text)
		if isFixedPoint {
			value /= 1 << 16
		}
		return int(min(max(value, 0), 1) * picture.Whole)
	}
	if !archive.IsIcon(points("width"), points("height")) && !d.flow.MayBeDrawnOver(floating(shape)) {
		crop := picture.Crop{Left: edge("cropleft"), Top: edge("croptop"), Right: edge("cropright"), Bottom: edge("cropbottom")}
		d.figures = append(d.figures, archive.Figure{Part: d.graphics.ByID[data.Attr("r:id")].Part, Crop: crop})
	}
}
