package opendocument

import (
	"cmp"
	"path"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/archive"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/equation"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// odfShapes are the drawings that can hold paragraphs.
var odfShapes = map[string]bool{
	"frame": true, "g": true, "custom-shape": true, "rect": true, "ellipse": true, "circle": true, "regular-polygon": true,
	"polygon": true, "polyline": true, "path": true, "line": true, "connector": true, "caption": true, "measure": true, "control": true,
}

// floating tells how a drawing of a text document floats.
func (o *odfReader) floating(n *xmltree.Node) paint.Floating {
	if anchor := n.Attr("anchor-type"); !odfShapes[n.Name] || anchor == "" || anchor == "as-char" {
		return paint.Inline
	}
	properties := o.styles.get("graphic", n.Attr("style-name")).graphic
	switch {
	case properties.Attr("run-through") == "background":
		return paint.Backdrop
	case n.Name == "frame" && properties.Attr("wrap") != "run-through": // it keeps text away, and may hold a picture with its caption
		return paint.Inline
	}
	return paint.InFront
}

// shapeOf returns a drawing's place among those that have the same anchor.
func (o *odfReader) shapeOf(n *xmltree.Node) paint.Shape {
	style := o.styles.get("graphic", n.Attr("style-name"))
	shape := paint.Shape{Box: paint.Anywhere, Fill: style.ground, HasMarks: n.Name != "frame" || n.Child("text-box") != nil}
	x, y, width, height := paint.Length(n.Attr("x")), paint.Length(n.Attr("y")), paint.Length(n.Attr("width")), paint.Length(n.Attr("height"))
	if n.Attr("transform") == "" && width > 0 && height > 0 {
		outline := n.Child("enhanced-geometry").Attr("type")
		shape.Box = paint.Box{Left: x, Top: y, Right: x + width, Bottom: y + height}
		shape.FillsBox = n.Name == "rect" || n.Child("text-box") != nil || outline == "rectangle" || outline == "ooxml-rect"
	}
	if n.Child("image") != nil || n.Name == "g" {
		shape.Fill = paint.Doubtful
	}
	if shape.Box != paint.Anywhere && o.isOpaquePicture(n, style.graphic) {
		shape.Fill, shape.FillsBox = paint.Paint{Kind: paint.Opaque}, true
	}
	return shape
}

func (o *odfReader) isOpaquePicture(frame, properties *xmltree.Node) bool {
	isWhole := cmp.Or(properties.Attr("image-opacity"), "100%") == "100%" && !strings.Contains(properties.Attr("clip"), "-")
	return isWhole && frame.Child("object") == nil && frame.Child("image") != nil && o.IsOpaque(frame.Child("image").Attr("href"))
}

// appendShapes reads the drawings of a group, which lie from the back to the front.
func (o *odfReader) appendShapes(blocks []doc.Block, parent *xmltree.Node, isClear bool) []doc.Block {
	var shapes []*xmltree.Node
	var canvas paint.Canvas
	for _, n := range parent.Nodes() {
		if odfShapes[n.Name] {
			shapes, canvas = append(shapes, n), append(canvas, o.shapeOf(n))
		} else if n.Name == "a" {
			blocks = o.appendShapes(blocks, n, false)
		}
	}
	for i, n := range shapes {
		blocks = o.appendPlaced(blocks, n, canvas, i, isClear)
	}
	return blocks
}

// appendPlaced reads the drawing at an index of a canvas, unless another covers it.
func (o *odfReader) appendPlaced(blocks []doc.Block, n *xmltree.Node, canvas paint.Canvas, index int, isClear bool) []doc.Block {
	if isCovered := canvas.Covers(index, canvas[index].Box); isCovered {
		o.w.LeaveOut(doc.Covered, n.Words())
		return blocks
	}
	return o.appendShape(blocks, n, isClear && !canvas.IsDrawnOver(index))
}

// appendAnchored reads a drawing that stands in the text.
func (o *odfReader) appendAnchored(blocks []doc.Block, n *xmltree.Node) []doc.Block {
	how := o.floating(n)
	if how == paint.InFront {
		o.cover(n)
	}
	return o.appendShape(blocks, n, !o.flow.MayBeDrawnOver(how))
}

// appendShape reads one drawing. It isClear if nothing is drawn over it.
func (o *odfReader) appendShape(blocks []doc.Block, n *xmltree.Node, isClear bool) []doc.Block {
	switch display := n.Attr("display"); {
	case display == "none", display == "printer" && n.Name != "frame":
		o.w.LeaveOut(doc.Hidden, n.Words())
		return blocks
	case n.Name == "g":
		return o.appendShapes(blocks, n, isClear)
	case n.Name == "control":
		return append(blocks, doc.Block{Aside: true, Text: o.controls[n.Attr("control")]})
	}
	style, outer := o.styles.get("graphic", n.Attr("style-name")), o.around
	o.around = surroundings{ground: style.ground.Over(paint.Doubtful), tables: outer.tables, isApart: true}
	var own []doc.Block
	isObject := false
	for _, c := range n.Nodes() {
		switch c.Name {
		case "text-box":
			own = o.appendBlocks(own, c)
		case "image": // after an object, or another image, it only stands in for that
			if !isObject && isClear {
				o.addFigure(c, n, style.graphic)
			}
			own, isObject = o.appendBlocks(own, c), true
		case "object", "object-ole", "plugin", "applet", "floating-frame":
			own, isObject = o.appendObject(own, c), true
		case "title", "desc":
			o.w.LeaveOut(paint.AltText, c.Text())
		default:
			own = o.appendBlock(own, c)
		}
	}
	o.around = outer
	return append(blocks, doc.Boxed(own)...)
}

func (o *odfReader) addFigure(source, frame, properties *xmltree.Node) {
	width, height := paint.Length(frame.Attr("width")), paint.Length(frame.Attr("height"))
	if archive.IsIcon(width/paint.PointEMU, height/paint.PointEMU) || properties.Attr("image-opacity") == "0%" {
		return
	}
	figure := archive.Figure{Part: source.Attr("href")}
	if clip := properties.Attr("clip"); strings.ContainsAny(clip, "123456789") && o.w.Pictures != doc.NoPictures {
		figure.Crop = cropOf(clip, o.Load(figure.Part))
	}
	o.figures = append(o.figures, figure)
}

// object returns the content of an equation, a chart or another document that a
// frame embeds, or nil if the file does not hold it as XML.
func (o *odfReader) object(n *xmltree.Node) *xmltree.Node {
	if n.Attr("href") == "" {
		return n.Child("math")
	}
	name := path.Join(n.Attr("href"), "content.xml")
	if root, isRead := o.objects[name]; isRead {
		return root
	}
	root, err := o.OptionalTree(name)
	if err != nil {
		panic(err) // a *SkipError, which ends the file as a limit does
	}
	o.objects = map[string]*xmltree.Node{name: root} // it is asked for twice in a row
	return root
}

func (o *odfReader) appendObject(blocks []doc.Block, n *xmltree.Node) []doc.Block {
	object := o.object(n)
	switch chart := object.Child("body", "chart", "chart"); {
	case chart != nil:
		return o.appendChart(blocks, chart, n.Attr("notify-on-update-of-ranges"))
	case object != nil && object.Name == "math":
		return append(blocks, doc.Block{Text: doc.Plain(equation.MathML(object))})
	}
	o.w.Unread(doc.EmbeddedFile)
	return blocks
}

// appendChart adds a chart's titles, and the values stored with it as a table,
// unless they are ranges of the sheet that is being read.
func (o *odfReader) appendChart(blocks []doc.Block, chart *xmltree.Node, ranges string) []doc.Block {
	for _, name := range []string{"title", "subtitle"} {
		for _, title := range chart.Find(name) {
			blocks = append(blocks, doc.Block{Text: doc.Plain(title.Words())})
		}
	}
	if rest := strings.NewReplacer("'", "", "$", "").Replace(ranges); o.sheetName != "" && ranges != "" {
		if !strings.Contains(strings.ReplaceAll(rest, o.sheetName+".", ""), ".") {
			return blocks
		}
	}
	t := o.w.NewTable()
	for index, tr := range chart.Child("table").Find("table-row") {
		eachODFCell(tr, func(tc *xmltree.Node, c doc.Cell, _ int) {
			o.w.CountCells(1)
			if text := tc.Child("p").Text(); text != "NaN" {
				t.Add(index, c, []doc.Block{{Text: doc.Plain(text)}})
			}
		})
	}
	if len(t.Rows) == 0 {
		o.w.Unread(doc.Chart)
	}
	return append(blocks, t.Blocks()...)
}

// addControls notes what the controls of a form show, for the drawings that place them.
func (o *odfReader) addControls(form *xmltree.Node) {
	for _, n := range form.Nodes() {
		var text doc.Text
		switch n.Name {
		case "form":
			o.addControls(n)
			continue
		case "checkbox":
			text.AddBox(cmp.Or(n.Attr("current-state"), n.Attr("state")) == "checked")
		case "radio":
			text.AddBox(n.Is("current-selected"))
		case "listbox":
			for option := range n.Each("option") {
				if option.Is("current-selected") {
					text.Add(option.Attr("label") + " ")
				}
			}
		case "", "password", "hidden":
			continue
		default:
			text.Add(n.Attr("current-value"))
		}
		if label := n.Attr("label"); label != "" {
			text.Add(" " + label)
		}
		o.controls[n.Attr("id")] = text
		doc.Enforce(len(o.controls), doc.MaxLists, "controls")
	}
}
