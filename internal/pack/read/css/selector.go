package css

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/andybalholm/cascadia"
	syntax "github.com/tdewolff/parse/v2/css"
)

// A Part is an element, or the text that a style puts before or after its content.
type Part uint8

// The parts.
const (
	element Part = iota
	Before
	After
)

// A selector is a chain of compounds, of which the last is its subject. Cascadia
// tests one element at a time. The steps between elements are ours, because
// their cost must be counted and because a state may hold later if not now.
type selector struct {
	compounds   []compound
	specificity cascadia.Specificity
	part        Part
	hasState    bool
}

// A compound is the tests on one element.
type compound struct {
	combinator     byte // how it follows the compound before it: ' ', '>', '+' or '~'
	tag, id, class string
	attribute      string // one that the element must have
	fixed          []cascadia.Matcher
	states         []cascadia.Matcher // which a reader can change; nil for one that does not hold now
	ranks          []rank
	groups         []group
}

// A group is :is(), :where(), :not() or :has().
type group struct {
	name      string
	selectors []*selector
}

// A rank is a test such as :nth-child(step n + offset).
type rank struct {
	step, offset    int
	ofType, fromEnd bool
}

var (
	// The words in the classes that scripts put on and take off, as in "is-open" and "tab--active".
	stateWords = []string{
		"active", "open", "opened", "show", "shown", "visible", "selected", "current", "expanded", "collapsed", "closed", "toggled", "in", "on",
		"js", "loaded", "loading", "ready",
	}
	// The attributes that a click changes.
	stateAttributes = []string{"open", "checked", "aria-expanded", "aria-selected", "aria-hidden", "data-state", "data-open", "data-active"}

	anPlusB = regexp.MustCompile(`^(?:([+-]?)(\d{0,6})(n))?([+-]?\d{1,6})?$`)

	ofID, ofClass, ofTag = cascadia.Specificity{1, 0, 0}, cascadia.Specificity{0, 1, 0}, cascadia.Specificity{0, 0, 1}
)

// IsStateClass reports a class that says whether its element is open or chosen.
func IsStateClass(class string) bool {
	return slices.Contains(stateWords, class[strings.LastIndexAny(class, "-_")+1:])
}

// parseSelectors returns those of a list that can match.
func parseSelectors(list string, depth int) (selectors []*selector) {
	for _, text := range split(list, ',') {
		p := selectorParser{lexer: newLexer(text), depth: depth, selector: selector{compounds: make([]compound, 1, 2)}}
		if depth < maxNesting && len(text) <= maxSelectorBytes && p.parse() {
			selectors = append(selectors, &p.selector)
		}
	}
	return selectors
}

type selectorParser struct {
	selector
	lexer   *syntax.Lexer
	depth   int
	classes []string // of the last compound
}

func (p *selectorParser) last() *compound { return &p.compounds[len(p.compounds)-1] }

func (p *selectorParser) count(s cascadia.Specificity) { p.specificity = p.specificity.Add(s) }

func (p *selectorParser) parse() bool {
	var combinator byte
	for {
		kind, data := p.lexer.Next()
		switch {
		case kind == syntax.ErrorToken:
			return p.endCompound(true) && combinator == 0
		case kind == syntax.WhitespaceToken:
			combinator = max(combinator, ' ')
			continue
		case kind == syntax.DelimToken && strings.IndexByte(">+~", data[0]) >= 0:
			combinator = data[0]
			continue
		case combinator != 0:
			if !p.endCompound(false) {
				return false
			}
			p.compounds, combinator = append(p.compounds, compound{combinator: combinator}), 0
		}
		if !p.simple(kind, string(data)) {
			return false
		}
	}
}

// simple reads the test that starts with a token.
func (p *selectorParser) simple(kind syntax.TokenType, text string) bool {
	switch {
	case text == "*":
	case kind == syntax.IdentToken:
		p.last().tag = strings.ToLower(unescape(text))
		p.count(ofTag)
	case kind == syntax.HashToken:
		p.last().id = unescape(text[1:])
		p.count(ofID)
	case text == ".":
		kind, name := p.lexer.Next()
		p.classes = append(p.classes, string(name))
		p.count(ofClass)
		return kind == syntax.IdentToken
	case kind == syntax.LeftBracketToken:
		test := strings.TrimSpace(p.bracketed())
		name := test[:strings.IndexAny(test+"=", "=~^$* ")]
		if prefix, local, found := strings.Cut(name, "|"); found && local != "" { // as in epub|type
			test = prefix + `\:` + test[len(prefix)+1:]
		}
		isState := slices.Contains(stateAttributes, name)
		if !isState {
			p.last().attribute = strings.ToLower(unescape(strings.Replace(strings.TrimSuffix(name, "|"), "|", ":", 1)))
		}
		p.count(ofClass)
		return p.test("["+test+"]", isState)
	case kind == syntax.ColonToken:
		return p.pseudo()
	default:
		return false
	}
	return true
}

// endCompound files the classes. One that names a state is a fixed test if it
// is all that is asked of the subject, since any element might otherwise match.
func (p *selectorParser) endCompound(isSubject bool) bool {
	c, classes := p.last(), p.classes
	p.classes = nil
	isNamed := c.id != "" || slices.ContainsFunc(classes, func(class string) bool { return !IsStateClass(class) })
	isQualified := isNamed || !isSubject || p.depth > 0 || len(p.compounds) > 1
	for _, class := range classes {
		isState := isQualified && IsStateClass(class)
		if !isState && c.class == "" {
			c.class = unescape(class)
		} else if !p.test("."+class, isState) {
			return false
		}
	}
	return true
}

func (p *selectorParser) test(text string, isState bool) bool {
	test, err := cascadia.Parse(text)
	if c := p.last(); isState {
		c.states, p.hasState = append(c.states, test), true
	} else {
		c.fixed = append(c.fixed, test)
	}
	return err == nil
}

// bracketed returns the text up to the bracket that closes the one just read.
func (p *selectorParser) bracketed() string {
	var text []byte
	for depth := 1; ; {
		kind, data := p.lexer.Next()
		switch kind {
		case syntax.FunctionToken, syntax.LeftParenthesisToken, syntax.LeftBracketToken:
			depth++
		case syntax.RightParenthesisToken, syntax.RightBracketToken:
			depth--
		default:
		}
		if depth == 0 || kind == syntax.ErrorToken {
			return string(text)
		}
		text = append(text, data...)
	}
}

func (p *selectorParser) pseudo() bool {
	kind, data := p.lexer.Next()
	isElement := kind == syntax.ColonToken
	if isElement {
		kind, data = p.lexer.Next()
	}
	name, argument := strings.ToLower(strings.TrimSuffix(string(data), "(")), ""
	if kind == syntax.FunctionToken {
		argument = strings.TrimSpace(p.bracketed())
	}
	switch {
	case name == "before":
		p.part = Before
		return true
	case name == "after":
		p.part = After
		return true
	case isElement, name == "first-letter", name == "first-line", name == "host":
		return false
	case name == "is", name == "where", name == "not":
		return p.group(name, argument)
	case name == "has" && !strings.ContainsAny(argument, " >+~"):
		return p.group(name, argument)
	}
	p.count(ofClass)
	switch name {
	case "root", "empty", "link", "enabled", "disabled":
		return p.test(":"+name, false)
	case "lang":
		return p.test(":lang("+argument+")", false)
	case "checked":
		return p.test(":checked", true)
	}
	if !p.rank(name, argument) { // such as :hover, and all that is not known
		p.last().states, p.hasState = append(p.last().states, nil), true
	}
	return true
}

func (p *selectorParser) group(name, argument string) bool {
	g := group{name, parseSelectors(argument, p.depth+1)}
	var most cascadia.Specificity
	for _, s := range g.selectors {
		p.hasState = p.hasState || s.hasState
		if name != "where" && most.Less(s.specificity) {
			most = s.specificity
		}
	}
	p.count(most)
	p.last().groups = append(p.last().groups, g)
	return len(g.selectors) > 0
}

func (p *selectorParser) rank(name, argument string) bool {
	which, ofType := strings.CutSuffix(name, "-of-type")
	r, c := rank{offset: 1, ofType: ofType}, p.last()
	switch which = strings.TrimSuffix(which, "-child"); which {
	case "first", "last":
	case "only":
		c.ranks = append(c.ranks, rank{offset: 1, ofType: ofType, fromEnd: true})
	case "nth", "nth-last":
		match := anPlusB.FindStringSubmatch(spellRank.Replace(strings.ToLower(argument)))
		if match == nil {
			return false
		}
		if match[3] != "" && match[2] == "" {
			match[2] = "1"
		}
		r.step, _ = strconv.Atoi(match[1] + match[2]) // what is absent is 0
		r.offset, _ = strconv.Atoi(match[4])
	default:
		return false
	}
	r.fromEnd = strings.HasSuffix(which, "last")
	c.ranks = append(c.ranks, r)
	return true
}

var spellRank = strings.NewReplacer(" ", "", "odd", "2n+1", "even", "2n")
