package sql

import (
	"slices"
	"strings"
)

type tokenKind uint8

const (
	noToken    tokenKind = iota
	bareWord             // a keyword or a name, in lower case
	quotedName           // in lower case
	textLiteral
	numberLiteral
	operator
)

type token struct {
	kind  tokenKind
	text  string
	depth int // how many brackets are around it
}

// is reports whether the token is one of the keywords or operators.
func (t token) is(texts ...string) bool {
	return (t.kind == bareWord || t.kind == operator) && slices.Contains(texts, t.text)
}

func (t token) isName() bool { return t.kind == bareWord || t.kind == quotedName }

func (t token) names(name string) bool { return t.isName() && t.text == lowerASCII(name) }

type tokens []token

func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{}
	}
	return ts[i]
}

func (ts tokens) has(texts ...string) bool {
	return slices.ContainsFunc(ts, func(t token) bool { return t.is(texts...) })
}

// closing returns the index of the bracket that closes the one at i.
func (ts tokens) closing(i int) int {
	end := i + 1
	for end < len(ts) && ts[end].depth > ts[i].depth {
		end++
	}
	return end
}

// opening returns the index of the bracket around the token at i, or -1.
func (ts tokens) opening(i int) int {
	start := i
	for start >= 0 && ts[start].depth >= ts[i].depth {
		start--
	}
	return start
}

// tokenize splits SQL as SQLite does, without its comments. It takes any text: SQLite judges the syntax.
func tokenize(sql string) tokens {
	var all tokens
	depth := 0
	for sql != "" {
		var t token
		switch b := sql[0]; {
		case b <= ' ':
			sql = sql[1:]
		case strings.HasPrefix(sql, "--"):
			_, sql, _ = strings.Cut(sql, "\n")
		case strings.HasPrefix(sql, "/*"):
			_, sql, _ = strings.Cut(sql[2:], "*/")
		case b == '\'':
			t.kind = textLiteral
			t.text, sql = cutQuoted(sql)
		case b == '"' || b == '`' || b == '[':
			t.kind = quotedName
			t.text, sql = cutQuoted(sql)
		default:
			t, sql = cutPlain(sql)
		}
		if t.isName() {
			t.text = lowerASCII(t.text)
		}
		if t.is(")") {
			depth--
		}
		if t.depth = depth; t.is("(") {
			depth++
		}
		if t.kind != noToken {
			all = append(all, t)
		}
	}
	return all
}

func cutQuoted(sql string) (text, rest string) {
	mark := sql[:1]
	if mark == "[" {
		text, rest, _ = strings.Cut(sql[1:], "]")
		return text, rest
	}
	var parts []string
	for rest = sql; strings.HasPrefix(rest, mark); parts = append(parts, text) {
		text, rest, _ = strings.Cut(rest[1:], mark)
	}
	return strings.Join(parts, mark), rest
}

func cutPlain(sql string) (t token, rest string) {
	isDigit := func(i int) bool { return i < len(sql) && '0' <= sql[i] && sql[i] <= '9' }
	isNumber := isDigit(0) || sql[0] == '.' && isDigit(1)
	end := 0
	for ; end < len(sql); end++ {
		b := sql[end]
		isLetter := b >= 0x80 || b == '_' || b == '$' || 'a' <= b|0x20 && b|0x20 <= 'z'
		if !isLetter && !isDigit(end) && (b != '.' || !isNumber) {
			break
		}
	}
	switch {
	case isNumber:
		t.kind = numberLiteral
	case end > 0:
		t.kind = bareWord
	case len(sql) > 1 && isListed(" <= >= <> != == || ", sql[:2]):
		t.kind, end = operator, 2
	default:
		t.kind, end = operator, 1
	}
	t.text = sql[:end]
	return t, sql[end:]
}

// lowerASCII folds a name as SQLite does.
func lowerASCII(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r | 0x20
		}
		return r
	}, name)
}
