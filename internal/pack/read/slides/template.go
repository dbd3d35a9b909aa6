package slides

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/ooxml"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// A template is a layout or a master, from which slides take their places, colours and lists.
type template struct {
	root         *xmltree.Node
	master       *template // of a layout
	theme        ooxml.Theme
	placeholders []*xmltree.Node
}

// template returns an empty one if the part is missing or broken. All colours are then in doubt.
func (d *deck) template(name string, isLayout bool) *template {
	key := fmt.Sprint(isLayout, name)
	if t := d.templates[key]; t != nil {
		return t
	}
	t := &template{root: d.SideTree(name)}
	d.templates[key] = t
	part, _ := ooxml.PartOf(d.Archive, name) // with an error it has no links
	if isLayout {
		t.master = d.template(part.ByKind["slideMaster"], false)
	} else {
		t.theme = part.Theme()
	}
	for _, shape := range t.root.Child("cSld").Find("sp") {
		if placeholderOf(shape) == nil {
			d.w.LeaveOut(doc.Running, drawnWords(shape))
		} else {
			t.placeholders = append(t.placeholders, shape)
		}
	}
	return t
}

func placeholderOf(shape *xmltree.Node) *xmltree.Node {
	return cmp.Or(shape.Child("nvSpPr"), shape.Child("nvPicPr"), shape.Child("nvGraphicFramePr")).Child("nvPr", "ph")
}

func isRunning(placeholder *xmltree.Node) bool {
	return slices.Contains([]string{"sldNum", "dt", "ftr", "hdr", "sldImg"}, placeholder.Attr("type"))
}

// role returns the type of the master's placeholder that one takes after.
func role(placeholder *xmltree.Node) string {
	switch kind := placeholder.Attr("type"); {
	case kind == "title", kind == "ctrTitle":
		return "title"
	case isRunning(placeholder):
		return kind
	}
	return "body"
}

// models returns the placeholders of a layout and of its master from which a shape inherits.
func (t *template) models(shape *xmltree.Node) (models []*xmltree.Node) {
	own := placeholderOf(shape)
	if own == nil {
		return nil
	}
	sameRole := func(model *xmltree.Node) bool { return role(placeholderOf(model)) == role(own) }
	samePlace := func(model *xmltree.Node) bool {
		return sameRole(model) && (role(own) != "body" || placeholderOf(model).Attr("idx") == own.Attr("idx"))
	}
	if i := slices.IndexFunc(t.placeholders, samePlace); i >= 0 {
		models = append(models, t.placeholders[i])
	}
	if i := slices.IndexFunc(t.master.placeholders, sameRole); i >= 0 {
		models = append(models, t.master.placeholders[i])
	}
	return models
}

// background returns the paint of the nearest of a slide, its layout and its master that has one.
func (t *template) background(slide *xmltree.Node, theme *ooxml.Theme) paint.Paint {
	bg := cmp.Or(slide.Child("cSld", "bg"), t.root.Child("cSld", "bg"), t.master.root.Child("cSld", "bg"))
	if bg == nil {
		return theme.Named("bg1")
	}
	return cmp.Or(theme.Fill(bg.Child("bgPr")), theme.ReferredFill(bg.Child("bgRef"))).Over(paint.Doubtful)
}

// underlay returns what the master and the layout draw under a slide.
func (t *template) underlay(slide *xmltree.Node, theme *ooxml.Theme) (canvas paint.Canvas) {
	scene := ooxml.Scene{Theme: theme}
	if isOff(slide, "showMasterSp") {
		return nil
	}
	if !isOff(t.root, "showMasterSp") {
		scene.Add(t.master.root.Child("cSld", "spTree"))
	}
	scene.Add(t.root.Child("cSld", "spTree"))
	for i, item := range scene.Items {
		if placeholderOf(item.Node) == nil {
			canvas = append(canvas, scene.Canvas[i])
		}
	}
	return canvas
}
