package convert

import (
	"cmp"
	"strings"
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
func (s *odfStyles) add(parent *node) {
	for _, n := range parent.nodes() {
		switch n.name {
		case "style":
			text := n.child("text-properties")
			s.byName[[2]string{n.attr("family"), n.attr("name")}] = odfStyle{
				name:     odfStyleName(n.attr("name")),
				parent:   brief(n.attr("parent-style-name")),
				display:  cmp.Or(text.attr("display"), n.child("table-properties").attr("display")),
				weight:   text.attr("font-weight"),
				position: brief(text.attr("text-position")),
				strike:   text.attr("text-line-through-style"),
				outline:  n.number("default-outline-level", 0),
				list:     brief(n.attr("list-style-name")),
			}
			enforce(len(s.byName), maxStyles, "styles")
		case "list-style":
			s.lists[n.attr("name")] = newODFLevels(n)
			enforce(len(s.lists), maxLists, "lists")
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
		if style.name == "" && (next.name == "title" || next.name == "subtitle" || styleKind(next.name) != paragraphBlock) {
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
	return strings.ToLower(strings.ReplaceAll(brief(name), "_20_", " "))
}

func (s odfStyle) isHidden() bool { return s.display == "none" || s.display == "false" }

func (s odfStyle) look() look {
	return look{
		raised:  strings.HasPrefix(s.position, "super") || s.position != "" && '1' <= s.position[0] && s.position[0] <= '9',
		lowered: strings.HasPrefix(s.position, "sub") || strings.HasPrefix(s.position, "-"),
		struck:  s.strike != "" && s.strike != "none",
	}
}

// An odfReader reads the text of an OpenDocument file.
type odfReader struct {
	*archive
	w      *writer
	title  string
	styles odfStyles

	headings  listCounter
	lists     map[string]*listCounter // by the id of a list
	lastList  map[string]*listCounter // by the name of a list's style
	noteCount int
}

func openODF(data []byte, w *writer) (*odfReader, error) {
	a, err := openArchive(data)
	if err != nil {
		return nil, err
	}
	manifest, err := a.optionalTree("META-INF/manifest.xml")
	switch {
	case err != nil:
		return nil, err
	case len(manifest.find("encryption-data")) > 0:
		return nil, errPassword
	case !a.has("content.xml"):
		return nil, errOtherKind
	}
	meta, err := a.optionalTree("meta.xml")
	if err != nil {
		return nil, err
	}
	styles, err := a.optionalTree("styles.xml")
	if err != nil {
		return nil, err
	}
	o := &odfReader{
		archive: a, w: w, title: meta.child("meta", "title").text(),
		styles: odfStyles{byName: map[[2]string]odfStyle{}, lists: map[string]*odfLevels{}},
		lists:  map[string]*listCounter{}, lastList: map[string]*listCounter{},
	}
	o.styles.add(styles.child("styles"))
	return o, nil
}

// body streams the content of a document of a kind, "text" or "spreadsheet".
func (o *odfReader) body(kind string, enter func(*node) bool, visit func(*node)) error {
	isKind := false
	err := o.stream("content.xml", func(n *node) bool {
		isKind = isKind || n.name == kind
		return n.name == "document-content" || n.name == "body" || n.name == kind || enter(n)
	}, func(n *node) {
		if n.name == "automatic-styles" {
			o.styles.add(n)
		} else if isKind {
			visit(n)
		}
	})
	if err == nil && !isKind {
		return errOtherKind
	}
	return err
}

// odfLevels says how each level of a list, or of the headings, is numbered.
type odfLevels [listLevels]odfLevel

type odfLevel struct {
	isUnmarked             bool   // its items have neither a number nor a bullet
	sample, prefix, suffix string // no sample for a bullet
	start, shown           int    // shown is how many levels its label has
}

func newODFLevels(style *node) *odfLevels {
	levels := new(odfLevels)
	if style.name == "list-style" {
		for i := range levels { // as LibreOffice shows a level that the style leaves out
			levels[i] = odfLevel{sample: "1", suffix: ".", start: 1, shown: 1}
		}
	}
	for _, n := range style.nodes() {
		if !strings.Contains(n.name, "-level-style") {
			continue
		}
		level := odfLevel{
			sample: n.attr("num-format"), prefix: brief(n.attr("num-prefix")), suffix: brief(n.attr("num-suffix")),
			start: n.number("start-value", 1), shown: n.number("display-levels", 1),
		}
		if strings.HasSuffix(n.attr("num-prefix"), " ") { // as in "Article 1"
			level.prefix += " "
		}
		level.isUnmarked = n.name != "list-level-style-image" && isBlank(level.sample+n.attr("bullet-char"))
		levels[min(max(n.number("level", 1), 1), listLevels)-1] = level
	}
	return levels
}

func (levels *odfLevels) marks(depth int) bool {
	return levels == nil || !levels[min(depth, listLevels-1)].isUnmarked
}

// next counts an item or a heading, and returns its label.
func (levels *odfLevels) next(counter *listCounter, depth int, item *node) string {
	if levels == nil {
		return ""
	}
	depth = min(depth, listLevels-1)
	level := levels[depth]
	if item.attr("start-value") != "" || item.is("restart-numbering") {
		counter[depth].started = false
	}
	counter.next(depth, item.number("start-value", level.start))
	if level.sample == "" {
		return ""
	}
	var numbers []string
	for i := max(depth+1-level.shown, 0); i <= depth; i++ {
		if levels[i].sample != "" {
			numbers = append(numbers, listNumber(counter.shown(i, levels[i].start), levels[i].sample))
		}
	}
	return level.prefix + strings.Join(numbers, ".") + level.suffix
}
