package css

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// maxLayers is the rank of the rules that are in no layer, which win over those that are.
const maxLayers = 255

// A Cascade holds the sheets of one page.
type Cascade struct {
	// Incomplete tells that the page has a sheet that could not be read. No
	// colour or size is then taken to pass from one element to another.
	Incomplete bool
	// Scripted tells that the page has scripts, which may bring text into view.
	Scripted bool

	matcher
	sheets  []sheetUse
	inlines map[string]*block
	hits    []hit // of the last element
}

type sheetUse struct {
	*Sheet
	when verdict
}

// A hit is a block that applies to an element, or may come to.
type hit struct {
	*block
	verdict
	part Part
	// precedence orders blocks by their layer, specificity, sheet and place in it.
	precedence [6]int
}

// NewCascade returns a cascade that has no sheets yet.
func NewCascade(budget *Budget) *Cascade {
	return &Cascade{matcher: matcher{budget, map[*html.Node]place{}, map[searchKey]search{}}, inlines: map[string]*block{}}
}

// IsForScreens reports whether a list of media queries may hold on a screen.
func IsForScreens(media string) bool { return mediaVerdict(media).may }

// Add appends a sheet that is for some media.
func (c *Cascade) Add(sheet *Sheet, media string) {
	if when := mediaVerdict(media); when.may && sheet.rules > 0 {
		c.sheets = append(c.sheets, sheetUse{sheet, when})
	}
}

// collect finds the hits of n, with the one that wins last.
func (c *Cascade) collect(n *html.Node) {
	c.hits = c.hits[:0]
	if hints := presentation(n); hints != "" {
		c.hits = append(c.hits, hit{block: c.inline(hints), verdict: always})
	}
	if len(c.sheets) > 0 {
		c.collectRules(n)
	}
	if style := attr(n, "style"); style != "" {
		c.hits = append(c.hits, hit{block: c.inline(style), verdict: always, precedence: [6]int{maxLayers + 1}})
	}
}

func (c *Cascade) collectRules(n *html.Node) {
	id, classes := attr(n, "id"), attr(n, "class")
	for i, sheet := range c.sheets {
		try := func(rules []*rule) {
			c.Spend(1)
			for _, r := range rules {
				if v := c.judge(r.selector, n).and(r.when).and(sheet.when); v.may {
					s := r.specificity
					c.Spend(len(r.declarations))
					c.hits = append(c.hits, hit{r.block, v, r.part, [6]int{cmp.Or(r.layer, maxLayers), s[0], s[1], s[2], i, r.order}})
				}
			}
		}
		try(sheet.universal)
		try(sheet.byTag[n.Data])
		for _, a := range n.Attr {
			try(sheet.byAttribute[a.Key])
		}
		if id != "" {
			try(sheet.byID[id])
		}
		for class := range strings.FieldsSeq(classes) {
			try(sheet.byClass[class])
		}
	}
	slices.SortFunc(c.hits, func(a, b hit) int { return slices.Compare(a.precedence[:], b.precedence[:]) })
}

func (c *Cascade) inline(text string) *block {
	b := c.inlines[text]
	if b == nil {
		b = parseInline(text)
		c.inlines[text] = b
	}
	return b
}

// browserStyles are a browser's own, which any rule of the page overrides.
var browserStyles = map[string]string{
	"b": "font-weight:bold", "strong": "font-weight:bold", "s": "text-decoration:line-through", "strike": "text-decoration:line-through",
	"mark": "color:black;background:yellow", "dialog": "color:black;background:white",
	"button": controlStyle, "input": controlStyle, "select": controlStyle, "textarea": controlStyle + ";white-space:pre-wrap",
}

const controlStyle = "color:black;background:#efefef;font-size:13px"

// presentation returns the style that an element has by its name and its attributes.
func presentation(n *html.Node) string {
	style := browserStyles[n.Data]
	for _, a := range n.Attr {
		switch key := a.Key; {
		case key == "hidden":
			style += ";display:none"
		case key == "href" && n.Data == "a":
			style += ";color:link" // which the body may set
		case key == "bgcolor":
			style += ";background-color:" + attributeColour(a.Val)
		case key == "background":
			style += ";background-image:url()"
		case key == "color" && n.Data == "font", key == "text" && n.Data == "body":
			style += ";color:" + attributeColour(a.Val)
		case key == "face" && n.Data == "font":
			style += ";font-family:" + a.Val
		case key == "size" && n.Data == "font":
			style += ";font-size:medium"
		case n.Namespace == "svg" && slices.Contains([]string{"display", "visibility", "opacity", "fill", "stroke"}, key):
			style += ";" + key + ":" + a.Val
		}
	}
	return style
}

func attributeColour(value string) string {
	if _, lacksSign := hexColour(value); lacksSign {
		return "#" + value
	}
	return value
}

// declared holds the values that win the cascade for one part.
type declared struct {
	values [properties]string
	unsure [properties]bool
}

// sure returns a value that no state or screen changes, or "".
func (d *declared) sure(p property) string {
	if d.unsure[p] {
		return ""
	}
	return d.values[p]
}

// resolve applies the hits of a part, and reports whether it has any.
func (c *Cascade) resolve(d *declared, part Part, s *Style) (found bool) {
	for _, h := range c.hits {
		if h.part == part && h.variables != nil {
			s.variables = &variables{h.variables, h.verdict, s.variables}
		}
	}
	for _, important := range [...]bool{false, true} {
		for i := range c.hits {
			h := &c.hits[i]
			if h.part != part {
				continue
			}
			found = true
			for _, one := range h.declarations {
				if one.important == important {
					c.apply(d, one, h.verdict, s.variables)
				}
			}
		}
	}
	return found
}

func (c *Cascade) apply(d *declared, one declaration, when verdict, scope *variables) {
	p, value, isSure := one.property, one.value, true
	c.Spend(len(value) / bytesPerStep)
	if strings.Contains(value, "var(") {
		if value, isSure = c.substitute(value, scope); p != content {
			value = strings.ToLower(value)
		}
	}
	if when.must {
		d.unsure[p] = !isSure
	} else if value != d.values[p] {
		d.unsure[p] = true
	}
	if when.now {
		d.values[p] = value
	}
}

// variables are the custom properties in force, the nearest first.
type variables struct {
	values map[string]string
	verdict
	outer *variables
}

// substitute replaces each var() in a value. One that cannot be resolved stays.
func (c *Cascade) substitute(value string, scope *variables) (result string, isSure bool) {
	const mostReplacements, mostBytes = 16, 1 << 10
	isSure = true
	for range mostReplacements {
		start := strings.LastIndex(value, "var(")
		if start < 0 {
			return value, isSure
		}
		end := closingBracket(value, start)
		if end < 0 || len(value) > mostBytes {
			break
		}
		name, replacement, found := strings.Cut(value[start+len("var("):end], ",")
		name = strings.TrimSpace(name)
		isSet := false
		for v := scope; v != nil && !isSet; v = v.outer {
			c.Spend(1)
			if own, has := v.values[name]; has {
				if isSure = isSure && v.must; v.now {
					replacement, found, isSet = own, true, true
				}
			}
		}
		if !found {
			break
		}
		isSure = isSure && (isSet || !c.Incomplete)
		c.Spend(1 + (len(value)+len(replacement))/bytesPerStep)
		value = value[:start] + strings.TrimSpace(replacement) + value[end+1:]
	}
	return value, false
}

// closingBracket returns where the first bracket from start on is closed, or -1.
func closingBracket(text string, start int) int {
	depth := 0
	for i := start; i < len(text); i++ {
		switch text[i] {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}
