package opendocument

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/numberformat"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// cellStyle returns how a cell looks under its style's conditions, and the style of its number.
func (r *odsReader) cellStyle(name string, column int, value float64, isNumber bool) (surroundings, *xmltree.Node) {
	style := r.styles.get("table-cell", name)
	around, data := surroundings{font: style.odfFont, ground: style.ground, isCell: true}, style.data
	for _, rule := range r.rulesAt(column, name) {
		other := r.styles.byName[[2]string{"table-cell", rule.style}]
		if holds, isKnown := r.seen.Holds(rule.Formula, column); !isKnown {
			ink, ground := cmp.Or(other.ink, style.ink), cmp.Or(other.ground, style.ground).Over(paint.White)
			if other.look(ground).Struck || ink.Matches(ground) || r.styles.showsNothing(other.data, value, isNumber) {
				r.sheet.WarnOfRule()
			}
			if other.ink.Shows() || other.ground.Shows() {
				around.ground = paint.Doubtful
			}
		} else if holds {
			around.font, data = other.over(around.font), cmp.Or(other.data, data)
			if around.ground != paint.Doubtful {
				around.ground = cmp.Or(other.ground, around.ground)
			}
			break
		}
	}
	format := r.styles.numberStyle(data, value, isNumber)
	if isNumber {
		around.font.ink = cmp.Or(inkOf(format.Child("text-properties")), around.font.ink)
	}
	if around.font.ink.Matches(around.ground.Over(paint.White)) && r.hasColourScales() {
		around.ground = paint.Doubtful
	}
	return around, r.styles.numbers[data]
}

// numberStyle returns the part of a style of numbers that applies to a value.
func (s *odfStyles) numberStyle(name string, value float64, isNumber bool) *xmltree.Node {
	style := s.numbers[name]
	for rule := range style.Each("map") {
		condition := numberformat.ParseCondition(strings.TrimPrefix(rule.Attr("condition"), "value()"))
		if isNumber && condition != nil && condition.Holds(value) {
			return s.numbers[rule.Attr("apply-style-name")]
		}
	}
	return style
}

// wordsSign reports a style that marks negative numbers with words or signs that positive ones lack.
func (s *odfStyles) wordsSign(style *xmltree.Node) bool {
	wording := func(value float64) (text string) {
		for n := range s.numberStyle(style.Attr("name"), value, true).Each("text") {
			text += strings.Trim(doc.Brief(n.Text()), ".,")
		}
		return text
	}
	return !strings.Contains(wording(1), wording(-1))
}

// showsNothing reports a style of numbers that leaves a value blank.
func (s *odfStyles) showsNothing(name string, value float64, isNumber bool) bool {
	style := s.numberStyle(name, value, isNumber)
	shows := func(n *xmltree.Node) bool {
		return n.Name != "map" && n.Name != "text-properties" && (n.Name != "text" && n.Name != "" || !doc.IsBlank(n.Words()))
	}
	return style != nil && !slices.ContainsFunc(style.Nodes(), shows)
}
