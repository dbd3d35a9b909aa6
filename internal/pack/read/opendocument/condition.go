package opendocument

import (
	"regexp"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/formula"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/numberformat"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/worksheet"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// A cellRule gives a style to the cells that meet it.
type cellRule struct {
	*formula.Formula
	style string
}

// conditions are the conditional formats of a spreadsheet. The standard puts them in
// the styles of cells. LibreOffice also lists them by range, with kinds that the standard lacks.
type conditions struct {
	byStyle map[string][]cellRule
	bySheet map[string][]rangeRules
	all     formula.Cells // which watches them all, and has no rows
}

type rangeRules struct {
	worksheet.Area
	rules []cellRule
}

// mostRanges bounds the work for each cell. Past it, only the standard's rules apply.
const mostRanges = 1000

var (
	conditionCall = regexp.MustCompile(`(?s)^(?:\w+:)?(?:cell-content-is-)?([a-z-]+)\((.*)\)$`)
	bounds        = regexp.MustCompile(`^([^,"(]+),([^,"(]+)$`)
	cellRange     = regexp.MustCompile(`\$?('(?:[^']|'')*'|[^'. ]+)\.([$\w]+)(?::(?:\$?'(?:[^']|'')*'|[^'. ]*)\.([$\w]+))?`)
	textTests     = map[string]string{
		"contains-text": "containsText", "not-contains-text": "notContainsText", "begins-with": "beginsWith", "ends-with": "endsWith",
	}
)

// formulaOf spells a condition, of either kind, as a formula.
func formulaOf(condition string) string {
	comparison := strings.TrimPrefix(condition, "cell-content()")
	call := conditionCall.FindStringSubmatch(condition)
	switch {
	case strings.IndexAny(comparison, "<>=!") == 0:
		return formula.Self + comparison
	case condition == "is-error":
		return "ISERROR(@)"
	case call == nil:
		return ""
	case call[1] == "is-true-formula", call[1] == "formula-is":
		return call[2]
	case textTests[call[1]] != "":
		return formula.TextTests[textTests[call[1]]](call[2])
	}
	switch ends := bounds.FindStringSubmatch(call[2]); {
	case ends != nil && call[1] == "between":
		return formula.Between(ends[1], ends[2])
	case ends != nil && call[1] == "not-between":
		return "NOT(" + formula.Between(ends[1], ends[2]) + ")"
	}
	return ""
}

func (c *conditions) newRule(n *xmltree.Node, condition, style string) cellRule {
	address := n.Attr("base-cell-address")
	base, isKnown := worksheet.AreaOf(address[strings.LastIndex(address, ".")+1:])
	if !isKnown {
		base = worksheet.Area{Left: -1, Top: -1}
	}
	f := formula.Parse(formulaOf(condition), base.Top, base.Left)
	c.all.Watch(f)
	return cellRule{f, style}
}

func (o *odfReader) readConditions() *conditions {
	c := &conditions{byStyle: map[string][]cellRule{}, bySheet: map[string][]rangeRules{}, all: formula.Cells{CaseMayCount: true}}
	altersText := false
	for key, style := range o.styles.byName {
		if key[0] != "table-cell" {
			continue
		}
		for _, n := range style.conditions[:min(len(style.conditions), mostRanges)] {
			c.byStyle[key[1]] = append(c.byStyle[key[1]], c.newRule(n, n.Attr("condition"), n.Attr("apply-style-name")))
		}
		look := style.look(style.ground.Over(paint.White))
		altersText = altersText || look.Struck || look.Hidden != nil
	}
	if altersText { // the ranges follow their cells, so to find them takes a pass of its own
		o.Pick("content.xml", func(n *xmltree.Node) { c.addRanges(n, o.styles.byTitle) }, "conditional-format")
	}
	return c
}

func (c *conditions) addRanges(format *xmltree.Node, styleNames map[string]string) {
	var rules []cellRule
	for _, n := range format.Nodes() {
		if style := n.Attr("apply-style-name") + n.Attr("style"); style != "" && len(rules) < mostRanges {
			rules = append(rules, c.newRule(n, n.Attr("value"), styleNames[style]))
		}
	}
	for _, match := range cellRange.FindAllStringSubmatch(format.Attr("target-range-address"), mostRanges+1) {
		sheet := match[1]
		if sheet[0] == '\'' {
			sheet = strings.ReplaceAll(sheet[1:len(sheet)-1], "''", "'")
		}
		if area, ok := worksheet.AreaOf(match[2] + ":" + match[3]); ok && rules != nil && len(c.bySheet[sheet]) <= mostRanges {
			c.bySheet[sheet] = append(c.bySheet[sheet], rangeRules{area, rules})
		}
	}
}

// rulesAt returns those of a cell of the present row, in the order in which they are tried.
func (r *odsReader) rulesAt(column int, style string) (rules []cellRule) {
	ranges := r.conditions.bySheet[r.sheetName]
	if len(ranges) == 0 || len(ranges) > mostRanges {
		return r.conditions.byStyle[style]
	}
	for _, one := range ranges {
		if one.Has(r.rows, column) && len(rules) < mostRanges {
			rules = append(rules, one.rules...)
		}
	}
	return rules
}

// valueOf returns a cell's value as a condition sees it.
func valueOf(tc *xmltree.Node) formula.Value {
	text := tc.Child("p").Text()
	switch value, isNumber := numberformat.Parse(tc.Attr("value")); {
	case tc.Attr("formula") != "" && strings.HasPrefix(text, "#"):
		return formula.Error
	case isNumber:
		return formula.NumberOf(value)
	case tc.Attr("boolean-value") != "":
		return formula.LogicalOf(tc.Is("boolean-value"))
	case tc.Attr("string-value") != "":
		return formula.TextOf(tc.Attr("string-value"))
	case storedValue(tc) != "", len(tc.Find("p")) > 1, tc.First("s") != nil: // a date, or text that is not just its characters
		return formula.Unknown
	case tc.Child("p") != nil:
		return formula.TextOf(text)
	case tc.Attr("formula") != "":
		return formula.Unknown
	}
	return formula.Value{}
}
