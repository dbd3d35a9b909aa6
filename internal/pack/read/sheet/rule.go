package sheet

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/formula"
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
	test     *formula.Formula
}

// mostRules bounds the work for each cell. Past it, the look of every cell is in doubt.
const mostRules = 1000

// colouredArea is a rule that leaves the colours of an area in doubt.
func colouredArea(area worksheet.Area) rule {
	return rule{area, &ruleBody{priority: math.MaxInt, change: xlsxStyle{fill: paint.Doubtful}}}
}

var wholeSheet = worksheet.Area{Right: math.MaxInt, Bottom: math.MaxInt}

func (s *xlsxSheet) addRules(n *xmltree.Node) {
	var areas []worksheet.Area
	for reference := range strings.FieldsSeq(n.Attr("sqref") + " " + n.Child("sqref").Text()) {
		area, ok := worksheet.AreaOf(reference)
		if !ok || len(areas) > mostRules {
			s.rules = append(s.rules[:min(len(s.rules), mostRules)], colouredArea(wholeSheet))
			return
		}
		areas = append(areas, area)
	}
	row, column := baseOf(areas)
	for r := range n.Each("cfRule") {
		if len(s.rules) > mostRules {
			return
		}
		body := &ruleBody{priority: r.Number("priority", 0), stops: r.Is("stopIfTrue"), test: formula.Parse(formula.Expand(formulaOf(r), s.names()), row, column)}
		if i := r.Number("dxfId", len(s.styles.conditional)); i < len(s.styles.conditional) {
			body.change = s.styles.conditional[i]
		} else if own := r.Child("dxf"); own != nil { // as a rule that looks at another sheet has it
			body.change = s.styles.change(own)
		} else if r.Attr("type") != "iconSet" && !body.stops { // a scale or a bar of colour
			body.change.fill, body.test = paint.Doubtful, nil
		}
		s.seen.Watch(body.test)
		for _, area := range areas {
			s.rules = append(s.rules, rule{area, body})
		}
	}
}

// baseOf returns the cell for which the formulas of some areas are written. Programs
// agree on that only if the first area starts above and to the left of the others.
func baseOf(areas []worksheet.Area) (row, column int) {
	if len(areas) == 0 || slices.ContainsFunc(areas, func(a worksheet.Area) bool { return a.Top < areas[0].Top || a.Left < areas[0].Left }) {
		return -1, -1
	}
	return areas[0].Top, areas[0].Left
}

var operators = map[string]string{
	"lessThan": "<", "lessThanOrEqual": "<=", "equal": "=", "notEqual": "<>", "greaterThanOrEqual": ">=", "greaterThan": ">",
}

// formulaOf spells a rule as a formula, or gives "". Most kinds of rule hold their own.
func formulaOf(r *xmltree.Node) string {
	formulas := slices.Concat(r.Find("formula"), r.Find("f"), []*xmltree.Node{nil, nil})
	first, second := formulas[0].Text(), formulas[1].Text()
	switch kind, operator := r.Attr("type"), r.Attr("operator"); {
	case kind == "containsErrors":
		return "ISERROR(@)"
	case formula.TextTests[kind] != nil && r.Attr("text") != "":
		return formula.TextTests[kind](formula.Quote(r.Attr("text")))
	case kind != "cellIs":
		return first
	case operator == "between":
		return formula.Between(first, second)
	case operator == "notBetween":
		return "NOT(" + formula.Between(first, second) + ")"
	default:
		return formula.Self + operators[operator] + "(" + first + ")"
	}
}

// operand returns a value as a condition sees it.
func (v value) operand() formula.Value {
	switch {
	case v.isUnknown:
		return formula.Unknown
	case v.isError:
		return formula.Error
	case v.isLogical:
		return formula.LogicalOf(v.text == "TRUE")
	case v.isNumber:
		if number, ok := numberformat.Parse(v.text); ok {
			return formula.NumberOf(number)
		}
		return formula.Unknown
	case v.text == "":
		return formula.Value{}
	}
	return formula.TextOf(v.text)
}

// ruled returns what the rules of the present row change in one of its cells.
func (s *xlsxSheet) ruled(v value, column int, style xlsxStyle) (change xlsxStyle, inDoubt bool) {
	mayHaveEnded := false // an earlier rule that is not known may override the others
	for _, r := range s.rowRules {
		if column < r.Left || column > r.Right {
			continue
		}
		holds, isKnown := s.seen.Holds(r.test, column)
		alters := (!isKnown || mayHaveEnded) && s.alters(r.change, v, style, change)
		if alters && !isKnown { // only this is worth reading a sheet twice
			holds, isKnown = s.seen.HoldsIn(s.grid, r.test, column)
		}
		switch {
		case isKnown && !holds:
		case !isKnown || mayHaveEnded:
			if alters {
				s.WarnOfRule()
			}
			mayHaveEnded = mayHaveEnded || r.stops || r.change.format != nil
			inDoubt = inDoubt || mayHaveEnded || r.change.ink.Shows() || r.change.fill.Shows()
		default:
			change.ink, change.fill = cmp.Or(change.ink, r.change.ink), cmp.Or(change.fill, r.change.fill)
			change.format, change.Struck = cmp.Or(change.format, r.change.format), change.Struck || r.change.Struck
			if r.stops {
				return change, inDoubt
			}
		}
	}
	return change, inDoubt
}

// alters reports whether a rule would hide a cell, strike it or change its sign, given its style and what earlier rules changed.
func (s *xlsxSheet) alters(rule xlsxStyle, v value, style, earlier xlsxStyle) bool {
	ink, fill := cmp.Or(earlier.ink, rule.ink, style.ink), cmp.Or(earlier.fill, rule.fill, style.fill)
	isRecoloured := rule.ink.Shows() || rule.fill.Shows()
	if rule.Struck && !style.Struck || isRecoloured && ink.Matches(fill.Over(paint.White)) {
		return true
	}
	if rule.format == nil {
		return false
	}
	with, without := s.show(v, rule.format), s.show(v, style.format)
	isSigned := v.isNumber && numberformat.HasSign(with.Text) != numberformat.HasSign(without.Text)
	return with.Text == "" || isSigned || with.Ink.Matches(fill.Over(paint.White))
}
