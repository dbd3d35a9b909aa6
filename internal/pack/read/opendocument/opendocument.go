// Package opendocument reads OpenDocument texts and spreadsheets.
package opendocument

import (
	"cmp"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/archive"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/listnumber"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// Text is the format of OpenDocument text files.
var Text = &doc.Format{Name: "OpenDocument text", Extensions: []string{".odt"}, Converter: "opendocument", Version: 1, Read: readOdt}

// Spreadsheet is the format of OpenDocument spreadsheet files.
var Spreadsheet = &doc.Format{Name: "OpenDocument spreadsheet", Extensions: []string{".ods"}, Converter: "opendocument", Version: 1, Read: readOds}

const (
	maxStyles = 500_000
	// maxStyleDepth ends a chain of styles that leads back to itself.
	maxStyleDepth = 32
)

// An odfStyle is what an OpenDocument style says that bears on the text.
type odfStyle struct {
	name, parent string
	display      string // "none" or "false" hides text or a sheet
	weight       string
	position     string // above or below the line
	strike       string // the kind of line through the text
	outline      int
	list         string
}

// odfStyles holds the styles of an OpenDocument file.
type odfStyles struct {
	byName  map[[2]string]odfStyle // by family and name
	lists   map[string]*odfLevels
	outline *odfLevels // the numbering of headings
}

// add takes the styles from one of the elements that hold them.
func (s *odfStyles) add(parent *xmltree.Node) {
	for _, n := range parent.Nodes() {
		switch n.Name {
		case "style":
			text := n.Child("text-properties")
			s.byName[[2]string{n.Attr("family"), n.Attr("name")}] = odfStyle{
				name:     odfStyleName(n.Attr("name")),
				parent:   doc.Brief(n.Attr("parent-style-name")),
				display:  cmp.Or(text.Attr("display"), n.Child("table-properties").Attr("display")),
				weight:   text.Attr("font-weight"),
				position: doc.Brief(text.Attr("text-position")),
				strike:   text.Attr("text-line-through-style"),
				outline:  n.Number("default-outline-level", 0),
				list:     doc.Brief(n.Attr("list-style-name")),
			}
			doc.Enforce(len(s.byName), maxStyles, "styles")
		case "list-style":
			s.lists[n.Attr("name")] = newODFLevels(n)
			doc.Enforce(len(s.lists), doc.MaxLists, "lists")
		case "outline-style":
			s.outline = newODFLevels(n)
		}
	}
}

// get returns a style with what it inherits. Its name is that of the nearest
// style that has a meaning, since most paragraphs have one made up for them.
func (s *odfStyles) get(family, name string) (style odfStyle) {
	for depth := 0; name != "" && depth < maxStyleDepth; depth++ {
		next, isDefined := s.byName[[2]string{family, name}]
		if !isDefined { // LibreOffice knows its built-in styles even if a file leaves them out
			next.name = odfStyleName(name)
		}
		if style.name == "" && (next.name == "title" || next.name == "subtitle" || doc.StyleKind(next.name) != doc.Paragraph) {
			style.name = next.name
		}
		style.display, style.weight = cmp.Or(style.display, next.display), cmp.Or(style.weight, next.weight)
		style.position, style.outline = cmp.Or(style.position, next.position), cmp.Or(style.outline, next.outline)
		style.strike, style.list = cmp.Or(style.strike, next.strike), cmp.Or(style.list, next.list)
		name = next.parent
	}
	return style
}

func odfStyleName(name string) string {
	return strings.ToLower(strings.ReplaceAll(doc.Brief(name), "_20_", " "))
}

func (s odfStyle) isHidden() bool { return s.display == "none" || s.display == "false" }

func (s odfStyle) look() doc.Look {
	return doc.Look{
		Raised:  strings.HasPrefix(s.position, "super") || s.position != "" && '1' <= s.position[0] && s.position[0] <= '9',
		Lowered: strings.HasPrefix(s.position, "sub") || strings.HasPrefix(s.position, "-"),
		Struck:  s.strike != "" && s.strike != "none",
	}
}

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
		styles: odfStyles{byName: map[[2]string]odfStyle{}, lists: map[string]*odfLevels{}},
		lists:  map[string]*listnumber.Counter{}, lastList: map[string]*listnumber.Counter{},
	}
	o.styles.add(styles.Child("styles"))
	return o, nil
}

// body streams the content of a document of a kind, "text" or "spreadsheet".
func (o *odfReader) body(kind string, enter func(*xmltree.Node) bool, visit func(*xmltree.Node)) error {
	isKind := false
	err := o.Stream("content.xml", func(n *xmltree.Node) bool {
		isKind = isKind || n.Name == kind
		return n.Name == "document-content" || n.Name == "body" || n.Name == kind || enter(n)
	}, func(n *xmltree.Node) {
		if n.Name == "automatic-styles" {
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

// odfLevels says how each level of a list, or of the headings, is numbered.
type odfLevels [listnumber.Levels]odfLevel

type odfLevel struct {
	isUnmarked             bool   // its items have neither a number nor a bullet
	sample, prefix, suffix string // no sample for a bullet
	start, shown           int    // shown is how many levels its label has
}

func newODFLevels(style *xmltree.Node) *odfLevels {
	levels := new(odfLevels)
	if style.Name == "list-style" {
		for i := range levels { // as LibreOffice shows a level that the style leaves out
			levels[i] = odfLevel{sample: "1", suffix: ".", start: 1, shown: 1}
		}
	}
	for _, n := range style.Nodes() {
		if !strings.Contains(n.Name, "-level-style") {
			continue
		}
		level := odfLevel{
			sample: n.Attr("num-format"), prefix: doc.Brief(n.Attr("num-prefix")), suffix: doc.Brief(n.Attr("num-suffix")),
			start: n.Number("start-value", 1), shown: n.Number("display-levels", 1),
		}
		if strings.HasSuffix(n.Attr("num-prefix"), " ") { // as in "Article 1"
			level.prefix += " "
		}
		level.isUnmarked = n.Name != "list-level-style-image" && doc.IsBlank(level.sample+n.Attr("bullet-char"))
		levels[min(max(n.Number("level", 1), 1), listnumber.Levels)-1] = level
	}
	return levels
}

func (levels *odfLevels) marks(depth int) bool {
	return levels == nil || !levels[min(depth, listnumber.Levels-1)].isUnmarked
}

// next counts an item or a heading, and returns its label.
func (levels *odfLevels) next(counter *listnumber.Counter, depth int, item *xmltree.Node) string {
	if levels == nil {
		return ""
	}
	depth = min(depth, listnumber.Levels-1)
	level := levels[depth]
	if item.Attr("start-value") != "" || item.Is("restart-numbering") {
		counter[depth].Started = false
	}
	counter.Next(depth, item.Number("start-value", level.start))
	if level.sample == "" {
		return ""
	}
	var numbers []string
	for i := max(depth+1-level.shown, 0); i <= depth; i++ {
		if levels[i].sample != "" {
			numbers = append(numbers, listnumber.Spell(counter.Shown(i, levels[i].start), levels[i].sample))
		}
	}
	return level.prefix + strings.Join(numbers, ".") + level.suffix
}
