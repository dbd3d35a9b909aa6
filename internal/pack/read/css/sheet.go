// Package css works out how a page's own style sheets show each element.
//
// It lays nothing out. It follows the cascade for the few properties that hide,
// strike, raise or separate text, as a desktop browser shows the page when it
// has loaded. A value that another screen, a click or a script may change is
// unsure, and what is unsure hides nothing.
package css

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2"
	syntax "github.com/tdewolff/parse/v2/css"

	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

const (
	maxNesting       = 32 // of rules, and of selectors in brackets
	maxSelectors     = 500_000
	maxSelectorBytes = 16 << 10 // of a nested rule's, with those around it spelled out
)

// A Sheet is a parsed style sheet.
type Sheet struct {
	// Imports are the sheets that it asks for, which come before it.
	Imports []Import
	// Each rule is filed under one thing that its subject must have.
	byID, byClass, byAttribute, byTag map[string][]*rule
	universal                         []*rule
	rules                             int
	layers                            []string
}

// An Import names a sheet, and the media that it is for.
type Import struct{ Address, Media string }

type rule struct {
	*selector
	*block
	when  verdict // of the media queries around it
	layer int     // from 1, or 0 outside any
	order int
}

// A verdict tells whether a condition holds now, and whether that can change.
type verdict struct{ now, may, must bool }

var always, never, unknown = verdict{true, true, true}, verdict{}, verdict{may: true}

func (v verdict) and(w verdict) verdict {
	return verdict{v.now && w.now, v.may && w.may, v.must && w.must}
}

// A scope is what the rules around a block say of it.
type scope struct {
	selectors string
	when      verdict
	layer     int
	depth     int
}

type sheetParser struct {
	sheet *Sheet
	lexer *syntax.Lexer
	text  []byte
}

func newLexer(text string) *syntax.Lexer { return syntax.NewLexer(parse.NewInputString(text)) }

// Parse reads some texts as one style sheet. Like a browser, it passes over what it does not understand.
func Parse(texts ...string) *Sheet {
	sheet := &Sheet{byID: map[string][]*rule{}, byClass: map[string][]*rule{}, byAttribute: map[string][]*rule{}, byTag: map[string][]*rule{}}
	for _, text := range texts {
		p := sheetParser{sheet: sheet, lexer: newLexer(text)}
		for more := true; more; {
			more = p.readBlock(scope{when: always})
		}
	}
	return sheet
}

// parseInline reads a style attribute.
func parseInline(text string) *block {
	p, b := sheetParser{lexer: newLexer(text)}, new(block)
	for {
		statement, end := p.next()
		b.declare(statement)
		if end == syntax.ErrorToken {
			return b
		}
	}
}

// next returns the text up to a brace, a semicolon or the end, without comments.
// It is valid until the next call.
func (p *sheetParser) next() (statement []byte, end syntax.TokenType) {
	p.text = p.text[:0]
	for {
		switch kind, data := p.lexer.Next(); kind {
		case syntax.LeftBraceToken, syntax.RightBraceToken, syntax.SemicolonToken, syntax.ErrorToken:
			return p.text, kind
		case syntax.CommentToken, syntax.CDOToken, syntax.CDCToken:
		default:
			p.text = append(p.text, data...)
		}
	}
}

// readBlock reads up to the brace that closes a block, and reports whether text follows.
func (p *sheetParser) readBlock(in scope) bool {
	b := new(block)
	for {
		statement, end := p.next()
		switch {
		case end == syntax.LeftBraceToken:
			prelude := strings.TrimSpace(string(statement))
			if p.addRules(in, b) {
				b = new(block)
			}
			if inner := p.enter(in, prelude); inner.when.may && inner.depth < maxNesting {
				p.readBlock(inner)
			} else {
				p.skipBlock()
			}
			continue
		case in.selectors != "":
			b.declare(statement)
		default:
			p.atStatement(strings.TrimSpace(string(statement)))
		}
		if end != syntax.SemicolonToken {
			p.addRules(in, b)
			return end != syntax.ErrorToken
		}
	}
}

func (p *sheetParser) skipBlock() {
	for depth := 1; depth > 0; {
		switch kind, _ := p.lexer.Next(); kind {
		case syntax.LeftBraceToken:
			depth++
		case syntax.RightBraceToken:
			depth--
		case syntax.ErrorToken:
			return
		default:
		}
	}
}

// atRule splits "@media print" into "@media" and "print".
func atRule(text string) (name, rest string) {
	end := strings.IndexAny(text, " \t\n(\"'")
	if end < 0 {
		end = len(text)
	}
	return strings.ToLower(text[:end]), strings.TrimSpace(text[end:])
}

func (p *sheetParser) atStatement(text string) {
	switch name, rest := atRule(text); name {
	case "@import":
		if parts := split(rest, ' '); len(parts) > 0 {
			address := strings.Trim(strings.TrimPrefix(parts[0], "url("), `"') `)
			p.sheet.Imports = append(p.sheet.Imports, Import{address, strings.Join(parts[1:], " ")})
		}
	case "@layer":
		for _, layer := range split(rest, ',') {
			p.layerNamed(layer)
		}
	}
}

func (p *sheetParser) layerNamed(name string) int {
	at := slices.Index(p.sheet.layers, name)
	if at < 0 && len(p.sheet.layers) < maxLayers-1 {
		p.sheet.layers = append(p.sheet.layers, name)
	}
	return cmp.Or(at+1, len(p.sheet.layers))
}

func (p *sheetParser) enter(in scope, prelude string) scope {
	in.depth++
	if !strings.HasPrefix(prelude, "@") {
		if in.selectors = nest(in.selectors, prelude); in.selectors == "" {
			in.when = never
		}
		return in
	}
	switch name, rest := atRule(prelude); name {
	case "@media":
		in.when = in.when.and(mediaVerdict(rest))
	case "@supports": // a current browser supports what pages ask about
		if strings.HasPrefix(rest, "not") {
			in.when = never
		}
	case "@layer":
		in.layer = p.layerNamed(rest)
	case "@container", "@scope":
		in.when = in.when.and(unknown)
	default:
		in.when = never
	}
	return in
}

// nest spells out the selectors of a rule within another. It returns "" if they are too long.
func nest(outer, inner string) string {
	if outer == "" {
		return inner
	}
	if len(outer)*(1+strings.Count(inner, "&")+strings.Count(inner, ",")) > maxSelectorBytes {
		return ""
	}
	if len(split(outer, ',')) > 1 {
		outer = ":is(" + outer + ")"
	}
	selectors := split(inner, ',')
	for i, one := range selectors {
		if !strings.Contains(one, "&") {
			one = "& " + one
		}
		selectors[i] = strings.ReplaceAll(one, "&", outer)
	}
	return strings.Join(selectors, ",")
}

// addRules reports whether the block has anything for a rule to hold.
func (p *sheetParser) addRules(in scope, b *block) bool {
	if len(b.declarations) == 0 && b.variables == nil {
		return false
	}
	sheet := p.sheet
	for _, s := range parseSelectors(in.selectors, 0) {
		sheet.rules++
		doc.Enforce(sheet.rules, maxSelectors, "selectors in one style sheet")
		r := &rule{s, b, in.when, in.layer, sheet.rules}
		switch subject := s.compounds[len(s.compounds)-1]; {
		case subject.id != "":
			sheet.byID[subject.id] = append(sheet.byID[subject.id], r)
		case subject.class != "":
			sheet.byClass[subject.class] = append(sheet.byClass[subject.class], r)
		case subject.attribute != "":
			sheet.byAttribute[subject.attribute] = append(sheet.byAttribute[subject.attribute], r)
		case subject.tag != "":
			sheet.byTag[subject.tag] = append(sheet.byTag[subject.tag], r)
		default:
			sheet.universal = append(sheet.universal, r)
		}
	}
	return true
}

// split cuts text at a separator that is outside brackets and quotes. A space stands for any white space.
func split(text string, separator byte) (parts []string) {
	start, depth, quote := 0, 0, byte(0)
	cut := func(end int) {
		if part := strings.TrimSpace(text[start:end]); part != "" {
			parts = append(parts, part)
		}
		start = end + 1
	}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"', c == '\'':
			quote = c
		case c == '(', c == '[':
			depth++
		case c == ')', c == ']':
			depth--
		case depth == 0 && max(c, ' ') == separator:
			cut(i)
		}
	}
	cut(len(text))
	return parts
}
