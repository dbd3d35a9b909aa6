package sheet

import (
	"cmp"
	"math"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/numberformat"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/paint"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/worksheet"
	"github.com/knolomcp/knolo-mcp/internal/pack/read/xmltree"
)

// A rule changes the look of the cells of an area that meet it.
type rule struct {
	worksheet.Area
	*ruleBody
}

type ruleBody struct {
	priority int
	change   xlsxStyle
	stops    bool
	// meets is nil for a rule that only a spreadsheet program could work out.
	meets func(v value) bool
}

// mostRules bounds the work for each cell. Past it, the look of every cell is in doubt.
const mostRules = 1000

// colouredArea is a rule that leaves the colours of an area in doubt.
func colouredArea(area worksheet.Area) rule {
	return rule{area, &ruleBody{priority: math.MaxInt, change: xlsxStyle{fill: paint.Doubtful}}}
}

var wholeSheet = worksheet.Area{Right: math.MaxInt, Bottom: math.MaxInt}

func (s *xlsxSheet) addRules(n *xmltree.Node) {
	for r := range n.Each("cfRule") {
		body := &ruleBody{priority: r.Number("priority", 0), stops: r.Is("stopIfTrue"), meets: testOf(r)}
		if i := r.Number("dxfId", len(s.styles.conditional)); i < len(s.styles.conditional) {
			body.change = s.styles.conditional[i]
		} else if r.Attr("type") != "iconSet" && !body.stops { // a scale or a bar of colour, or a rule of a later Excel
			body.change.fill, body.meets = paint.Doubtful, nil
		}
		for reference := range strings.FieldsSeq(n.Attr("sqref") + " " + n.Child("sqref").Text()) {
			switch area, ok := areaOf(reference); {
			case len(s.rules) > mostRules:
				return
			case ok:
				s.rules = append(s.rules, rule{area, body})
			default:
				s.rules = append(s.rules, colouredArea(wholeSheet))
			}
		}
	}
}

var operators = map[string]string{
	"lessThan": "<", "lessThanOrEqual": "<=", "equal": "=", "notEqual": "<>", "greaterThanOrEqual": ">=", "greaterThan": ">",
}

// testOf returns the test of a rule that compares a cell with constants, or else nil.
func testOf(r *xmltree.Node) func(value) bool {
	formulas := append(r.Find("formula"), nil, nil)
	first, operator := formulas[0].Text(), r.Attr("operator")
	low, hasLow := numberformat.Parse(first)
	high, hasHigh := numberformat.Parse(formulas[1].Text())
	isText := strings.Count(first, `"`) == 2 && strings.HasPrefix(first, `"`) && strings.HasSuffix(first, `"`)
	switch kind := r.Attr("type"); {
	case kind == "containsErrors":
		return func(v value) bool { return v.isError }
	case kind == "containsText" && r.Attr("text") != "":
		wanted := strings.ToLower(r.Attr("text"))
		return func(v value) bool { return strings.Contains(strings.ToLower(v.text), wanted) }
	case kind != "cellIs":
	case isText && operator == "equal":
		return func(v value) bool { return !v.isNumber && strings.EqualFold(v.text, first[1:len(first)-1]) }
	case hasLow && operators[operator] != "":
		condition := numberformat.Condition{Operator: operators[operator], Limit: low}
		return func(v value) bool { return !v.isError && condition.Holds(v.rank()) }
	case hasLow && hasHigh && (operator == "between" || operator == "notBetween"):
		return func(v value) bool {
			isBetween := min(low, high) <= v.rank() && v.rank() <= max(low, high)
			return !v.isError && isBetween == (operator == "between")
		}
	}
	return nil
}

// rank returns a value as Excel compares it with numbers, all of which come before text.
func (v value) rank() float64 {
	if number, ok := numberformat.Parse(v.text); ok && v.isNumber {
		return number
	}
	return math.Inf(1)
}

// ruled returns what the rules of a row change in one of its cells.
func ruled(rules []rule, column int, v value) (change xlsxStyle, inDoubt bool) {
	for _, r := range rules {
		switch {
		case column < r.Left || column > r.Right:
		case r.meets == nil && (r.stops || r.change.format != nil):
			return change, true
		case r.meets == nil:
			inDoubt = inDoubt || r.change.ink.Shows() || r.change.fill.Shows()
		case r.meets(v):
			change.ink, change.fill = cmp.Or(change.ink, r.change.ink), cmp.Or(change.fill, r.change.fill)
			change.format, change.Struck = cmp.Or(change.format, r.change.format), change.Struck || r.change.Struck
			if r.stops {
				return change, inDoubt
			}
		}
	}
	return change, inDoubt
}
