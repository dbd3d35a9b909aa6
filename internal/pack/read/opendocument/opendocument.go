// Package opendocument reads OpenDocument texts and spreadsheets.
package opendocument

import (
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/archive"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/listnumber"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// Text is the format of OpenDocument text files.
var Text = &doc.Format{Name: "OpenDocument text", Extensions: []string{".odt"}, Converter: "opendocument", Version: 1, Read: readOdt}

// Spreadsheet is the format of OpenDocument spreadsheet files.
var Spreadsheet = &doc.Format{Name: "OpenDocument spreadsheet", Extensions: []string{".ods"}, Converter: "opendocument", Version: 1, Read: readOds}

// An odfReader reads the text of an OpenDocument file.
type odfReader struct {
	*archive.Archive
	w      *doc.Builder
	title  string
	styles odfStyles

	headings  listnumber.Counter
	lists     map[string]*listnumber.Counter // by the id of a list
	lastList  map[string]*listnumber.Counter // by the name of a list's style
	noteCount int

	flow      paint.Flow
	page      paint.Paint
	column    odfColumn
	around    surroundings
	controls  map[string]doc.Text
	objects   map[string]*xmltree.Node
	figures   []archive.Figure // that are yet to be handed over
	sheetName string           // of a spreadsheet's present sheet
}

// The surroundings of a paragraph are what its cell, section or frame gives it.
type surroundings struct {
	font    odfFont
	ground  paint.Paint // unset on the page itself
	tables  int         // how many tables of several columns it is in
	isApart bool        // from the lines of the body
	isCell  bool        // of a sheet, whose paragraphs have no styles of their own
}

func openODF(data []byte, w *doc.Builder) (*odfReader, error) {
	a, err := archive.Open(data, w)
	if err != nil {
		return nil, err
	}
	manifest, err := a.OptionalTree("META-INF/manifest.xml")
	switch {
	case err != nil:
		return nil, err
	case len(manifest.Find("encryption-data")) > 0:
		return nil, doc.ErrPassword
	case !a.Has("content.xml"):
		return nil, doc.ErrOtherKind
	}
	meta, err := a.OptionalTree("meta.xml")
	if err != nil {
		return nil, err
	}
	styles, err := a.OptionalTree("styles.xml")
	if err != nil {
		return nil, err
	}
	o := &odfReader{
		Archive: a, w: w, title: meta.Child("meta", "title").Text(),
		styles: newODFStyles(), page: paint.White, controls: map[string]doc.Text{},
		lists: map[string]*listnumber.Counter{}, lastList: map[string]*listnumber.Counter{},
	}
	o.styles.add(styles.Child("font-face-decls"))
	o.styles.add(styles.Child("styles"))
	o.readPages(styles)
	return o, nil
}

// readPages counts the text of headers and footers, and finds the colour of the paper.
func (o *odfReader) readPages(styles *xmltree.Node) {
	for i, layout := range styles.Child("automatic-styles").Find("page-layout-properties") {
		if ground := groundOf(layout).Over(paint.White); i == 0 {
			o.page = ground
		} else if ground != o.page {
			o.page = paint.Doubtful
		}
	}
	for layout := range styles.Child("automatic-styles").Each("page-layout") {
		if layout.Attr("name") == styles.Child("master-styles", "master-page").Attr("page-layout-name") {
			o.column.setPage(layout.Child("page-layout-properties"))
		}
	}
	for master := range styles.Child("master-styles").Each("master-page") {
		for _, part := range master.Nodes() {
			if part.Attr("display") != "false" {
				o.w.LeaveOut(doc.Running, part.Words())
			}
		}
		if reachesIntoBody(master) {
			o.page = paint.Doubtful
		}
	}
}

// reachesIntoBody reports a header or a footer with a drawing that may lie under the page's text.
func reachesIntoBody(n *xmltree.Node) bool {
	const margin = 72 * paint.PointEMU
	if odfShapes[n.Name] && n.Attr("anchor-type") != "as-char" {
		return n.Attr("transform") == "" && max(paint.Length(n.Attr("y")), 0)+paint.Length(n.Attr("height")) > margin
	}
	return slices.ContainsFunc(n.Nodes(), reachesIntoBody)
}

func (o *odfReader) showFigures() {
	o.Show(o.figures)
	o.figures = nil
}

// body streams the content of a document of a kind, "text" or "spreadsheet".
func (o *odfReader) body(kind string, enter func(*xmltree.Node) bool, visit func(*xmltree.Node)) error {
	isKind := false
	err := o.Stream("content.xml", func(n *xmltree.Node) bool {
		isKind = isKind || n.Name == kind
		return n.Name == "document-content" || n.Name == "body" || n.Name == kind || enter(n)
	}, func(n *xmltree.Node) {
		if n.Name == "automatic-styles" || n.Name == "font-face-decls" {
			o.styles.add(n)
		} else if isKind {
			visit(n)
		}
	})
	if err == nil && !isKind {
		return doc.ErrOtherKind
	}
	return err
}
