package opendocument

import (
	"cmp"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/listnumber"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// appendList reads a list. One within another has the outer one's counter and,
// unless it names its own, its levels.
func (o *odfReader) appendList(blocks []doc.Block, list *xmltree.Node, depth int, levels *odfLevels, counter *listnumber.Counter) []doc.Block {
	name := list.Attr("style-name")
	if name == "" && levels == nil {
		name = o.styles.get("paragraph", list.Child("list-item", "p").Attr("style-name")).list
	}
	levels = cmp.Or(o.styles.lists[name], levels)
	if counter == nil {
		counter = o.listCounter(list, name)
	}
	for _, item := range list.Nodes() {
		// An item that starts with a list is only there to indent it.
		isCounted := item.Name != "list-item"
		for _, n := range item.Nodes() {
			switch {
			case n.Name == "list":
				blocks, isCounted = o.appendList(blocks, n, depth+1, levels, counter), true
			case !isCounted && (n.Name == "p" || n.Name == "h"):
				blocks, isCounted = append(blocks, o.item(n, levels.next(counter, depth, item), depth, levels)...), true
			default:
				blocks = o.appendBlock(blocks, n)
			}
		}
	}
	return blocks
}

// listCounter returns the counter of the list that this one continues, or a new one.
func (o *odfReader) listCounter(list *xmltree.Node, style string) *listnumber.Counter {
	var counter *listnumber.Counter
	if id := list.Attr("continue-list"); id != "" {
		counter = o.lists[id]
	}
	if counter == nil && list.Is("continue-numbering") {
		counter = o.lastList[style]
	}
	if counter == nil {
		counter = new(listnumber.Counter)
	}
	o.lastList[style] = counter
	if id := list.Attr("id"); id != "" {
		o.lists[id] = counter
	}
	doc.Enforce(max(len(o.lists), len(o.lastList)), doc.MaxLists, "lists")
	return counter
}

// odfLevels says how each level of a list, or of the headings, is numbered.
type odfLevels [listnumber.Levels]odfLevel

type odfLevel struct {
	isUnmarked             bool   // its items have neither a number nor a bullet
	sample, prefix, suffix string // no sample for a bullet
	sign                   string // a bullet that is a box or a tick
	indent                 int64
	start, shown           int // shown is how many levels its label has
}

func (s *odfStyles) newLevels(style *xmltree.Node) *odfLevels {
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
			sign:   paint.BulletSign(n.Attr("bullet-char"), s.faceOf(n.Child("text-properties"))),
			sample: sampleOf(n.Attr("num-format")), prefix: doc.Brief(n.Attr("num-prefix")), suffix: doc.Brief(n.Attr("num-suffix")),
			indent: paint.Length(n.First("list-level-label-alignment").Attr("margin-left")),
			start:  n.Number("start-value", 1), shown: n.Number("display-levels", 1),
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
		return level.sign
	}
	var numbers []string
	for i := max(depth+1-level.shown, 0); i <= depth; i++ {
		if levels[i].sample != "" {
			numbers = append(numbers, listnumber.Spell(counter.Shown(i, levels[i].start), levels[i].sample))
		}
	}
	return level.prefix + strings.Join(numbers, ".") + level.suffix
}

// sampleOf returns the first number of a format, which may list its first few.
func sampleOf(format string) string {
	first, rest, _ := strings.Cut(format, ",")
	if strings.Contains(rest, "(bg)") || strings.Contains(rest, "(sr)") { // alphabets that differ from the Russian
		return "1"
	}
	return first
}

func (o *odfReader) item(n *xmltree.Node, label string, depth int, levels *odfLevels) []doc.Block {
	if levels != nil {
		o.column.indent = levels[min(depth, listnumber.Levels-1)].indent
	}
	blocks := o.paragraph(n, true)
	o.column.indent = 0
	switch {
	case len(blocks) == 0, blocks[0].Aside, blocks[0].Kind == doc.Note, blocks[0].Kind == doc.Tabular:
	case blocks[0].Kind == doc.Heading:
		blocks[0].Label = label
	case levels.marks(depth):
		blocks[0].Kind, blocks[0].Level, blocks[0].Label = doc.Item, depth, label
	}
	return blocks
}

// numberedParagraph reads an item that stands in no list, but names the one in which it counts.
func (o *odfReader) numberedParagraph(n *xmltree.Node) []doc.Block {
	id, depth := n.Attr("list-id"), max(n.Number("level", 1), 1)-1
	if o.lists[id] == nil {
		o.lists[id] = new(listnumber.Counter)
		doc.Enforce(len(o.lists), doc.MaxLists, "lists")
	}
	p := cmp.Or(n.Child("p"), n.Child("h"), new(xmltree.Node))
	levels := o.styles.lists[cmp.Or(n.Attr("style-name"), o.styles.get("paragraph", p.Attr("style-name")).list)]
	label := levels.next(o.lists[id], depth, n)
	return o.item(p, cmp.Or(doc.Brief(n.Child("number").Text()), label), min(depth, listnumber.Levels-1), levels)
}
