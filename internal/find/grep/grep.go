// Package grep finds the lines of a text that match a literal or an RE2 pattern.
package grep

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Pattern is compiled, and safe for concurrent use.
type Pattern struct {
	// Every match holds one of the literals, so other lines are skipped quickly.
	// If folded, they are looked for in folded text.
	literals [][]byte
	folded   bool
	re       *regexp.Regexp // nil if one literal is the whole pattern
	steps    int
}

// Compile reads a pattern, which is literal text unless isRegex.
func Compile(pattern string, isRegex, caseSensitive bool) (*Pattern, error) {
	if strings.ContainsAny(pattern, "\r\n") {
		return nil, errors.New("it holds a line break, but lines are matched one at a time")
	}
	p := &Pattern{literals: [][]byte{[]byte(pattern)}, folded: !caseSensitive}
	if isRegex {
		flags, prefix := syntax.Perl, ""
		if !caseSensitive {
			flags, prefix = flags|syntax.FoldCase, "(?i)"
		}
		tree, err := syntax.Parse(pattern, flags)
		if err != nil {
			return nil, err
		}
		if p.steps = steps(tree); p.steps > maxSteps {
			return nil, errors.New("it repeats too much; use lower counts in {}")
		}
		if p.re, err = regexp.Compile(prefix + pattern); err != nil {
			return nil, err
		}
		p.literals, p.folded = requiredLiterals(tree), true
	}
	for i := 0; p.folded && i < len(p.literals); i++ {
		p.literals[i] = appendFolded(nil, p.literals[i])
	}
	return p, nil
}

// maxSteps bounds a compiled pattern, to which both its memory and its time for
// each character are proportional. The longest pattern without counts is within it.
const maxSteps = 20_000

// steps estimates the size of the compiled pattern, in which a count is spelt out.
func steps(re *syntax.Regexp) int {
	n := 1
	if re.Op == syntax.OpLiteral {
		n = len(re.Rune)
	}
	for _, sub := range re.Sub {
		n += steps(sub) * max(re.Min, re.Max, 1)
	}
	return n
}

// maxLiterals bounds the searches of a text, past which the regexp is no slower.
const maxLiterals = 32

// requiredLiterals returns texts of which every match holds one: those that it
// can tell are rarest. If it can tell of none, that is the empty text.
func requiredLiterals(re *syntax.Regexp) [][]byte {
	candidates := [][][]byte{{nil}}
	switch re.Op {
	case syntax.OpLiteral:
		// Folding would miss some spellings of these characters, so they part the text.
		for _, part := range bytes.FieldsFunc([]byte(string(re.Rune)), func(r rune) bool {
			return r == utf8.RuneError || re.Flags&syntax.FoldCase != 0 && hasCaseOfOtherLength(r)
		}) {
			candidates = append(candidates, [][]byte{part})
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, sub := range re.Sub {
			candidates = append(candidates, requiredLiterals(sub))
		}
	case syntax.OpAlternate:
		var either [][]byte
		for _, sub := range re.Sub {
			either = append(either, requiredLiterals(sub)...)
		}
		if len(either) <= maxLiterals {
			candidates = append(candidates, either)
		}
	}
	shortest := func(literals [][]byte) int {
		return len(slices.MinFunc(literals, func(a, b []byte) int { return len(a) - len(b) }))
	}
	return slices.MaxFunc(candidates, func(a, b [][]byte) int { return cmp.Or(shortest(a)-shortest(b), len(b)-len(a)) })
}

func hasCaseOfOtherLength(r rune) bool {
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		if utf8.RuneLen(other) != utf8.RuneLen(r) {
			return true
		}
	}
	return false
}

// A Match is the first match on a line. LineEnd is before the line break.
type Match struct{ LineStart, LineEnd, Start, End int }

// A Scanner matches one text after another, reusing its memory.
type Scanner struct {
	pattern *Pattern
	folded  []byte
	next    []int // for each literal, where it was last found, or -1 before its first search
}

// Scanner returns a Scanner, for one goroutine.
func (p *Pattern) Scanner() *Scanner { return &Scanner{pattern: p, next: make([]int, len(p.literals))} }

// Scan calls found for each line of text that matches, until it returns false.
func (s *Scanner) Scan(ctx context.Context, text []byte, found func(Match) bool) error {
	p, haystack := s.pattern, text
	if p.folded && len(p.literals[0]) > 0 {
		s.folded = appendFolded(s.folded[:0], text)
		haystack = s.folded
	}
	for i := range s.next {
		s.next[i] = -1
	}
	for from := 0; from < len(text) && ctx.Err() == nil; {
		start := s.firstLiteral(haystack, from)
		if start == len(text) {
			break
		}
		m := Match{Start: start, End: start + len(p.literals[0])}
		m.LineStart = from + bytes.LastIndexByte(text[from:m.Start], '\n') + 1
		line, _, _ := bytes.Cut(text[m.LineStart:], []byte("\n"))
		from = m.LineStart + len(line) + 1
		line = bytes.TrimSuffix(line, []byte("\r"))
		m.LineEnd = m.LineStart + len(line)
		if p.re != nil {
			span := p.find(ctx, line)
			if span == nil {
				continue
			}
			m.Start, m.End = m.LineStart+span[0], m.LineStart+span[1]
		}
		if !found(m) {
			break
		}
	}
	return ctx.Err()
}

// firstLiteral returns where a literal next starts, or the end of the text. Each
// is searched for again only once it has been passed.
func (s *Scanner) firstLiteral(text []byte, from int) int {
	for i, literal := range s.pattern.literals {
		if s.next[i] >= from {
			continue
		}
		s.next[i] = len(text)
		if at := index(text[from:], literal); at >= 0 {
			s.next[i] = from + at
		}
	}
	return slices.Min(s.next)
}

// find does long work through a reader, the only way to stop a regexp midway.
func (p *Pattern) find(ctx context.Context, line []byte) []int {
	const long = 1 << 20
	if len(line)*p.steps < long {
		return p.re.FindIndex(line)
	}
	return p.re.FindReaderIndex(cancellable{ctx, bytes.NewReader(line)})
}

type cancellable struct {
	ctx  context.Context
	text io.RuneReader
}

func (c cancellable) ReadRune() (rune, int, error) {
	if c.ctx.Err() != nil {
		return 0, 0, io.EOF
	}
	return c.text.ReadRune()
}
