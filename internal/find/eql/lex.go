package eql

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

type tokenKind int

const (
	endToken tokenKind = iota
	wordToken
	stringToken
	equalsToken
)

type token struct {
	kind tokenKind
	text string
}

func (t token) String() string {
	switch t.kind {
	case endToken:
		return "the end"
	case stringToken:
		return fmt.Sprintf("the string %q", text.Clip(t.text, 60))
	default:
		return text.Clip(t.text, 60)
	}
}

var wordPattern = regexp.MustCompile(`^[A-Za-z0-9_.*-]+$`)

func lex(query string) ([]token, error) {
	var tokens []token
	for {
		query = strings.TrimLeftFunc(query, text.IsSpace)
		switch {
		case query == "":
			return tokens, nil
		case query[0] == '=':
			tokens, query = append(tokens, token{equalsToken, "="}), query[1:]
		case query[0] == '"':
			value, rest, err := lexString(query[1:])
			if err != nil {
				return nil, err
			}
			tokens, query = append(tokens, token{stringToken, value}), rest
		default:
			end := strings.IndexFunc(query, func(r rune) bool { return r == '=' || text.IsSpace(r) })
			if end < 0 {
				end = len(query)
			}
			word := token{wordToken, query[:end]}
			if !wordPattern.MatchString(word.text) {
				return nil, fmt.Errorf("%s is not a word of EQL; the only operator is =, and text goes in double quotes after a space", word)
			}
			tokens, query = append(tokens, word), query[end:]
		}
	}
}

// lexString reads up to the closing quote.
func lexString(s string) (value, rest string, err error) {
	var out strings.Builder
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '"':
			return out.String(), s[i+1:], nil
		case '\\':
			if i++; i == len(s) || s[i] != '"' && s[i] != '\\' {
				return "", "", errors.New(`in a string, a backslash may only come before " or \`)
			}
		}
		out.WriteByte(s[i])
	}
	return "", "", errors.New("a string lacks its closing quote")
}
