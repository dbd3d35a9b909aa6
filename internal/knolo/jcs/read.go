package jcs

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// MaxDepth is how deeply lists and objects may nest in what is read.
const MaxDepth = 128

// A Raw is the text of one value that [Parse] has checked. It is decoded on
// demand, so no tree is built. The zero Raw is an absent value, of no type.
type Raw struct{ text string }

// Fields are the members of an object. Of a repeated key, the last value holds.
type Fields map[string]Raw

const space = " \t\r\n"

// Parse checks that data is one JSON value in UTF-8, and copies it.
func Parse(data []byte) (Raw, error) {
	if !utf8.Valid(data) {
		return Raw{}, errors.New("the JSON is not in UTF-8")
	}
	if !json.Valid(data) {
		err := json.Unmarshal(data, new(json.RawMessage))
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			err = fmt.Errorf("%w, at byte %d", err, syntax.Offset)
		}
		return Raw{}, fmt.Errorf("the JSON is malformed: %w", err)
	}
	text := strings.Trim(string(data), space)
	if _, depth := measure(text); depth > MaxDepth {
		return Raw{}, fmt.Errorf("the JSON nests %d deep, and the limit is %d", depth, MaxDepth)
	}
	return Raw{text}, nil
}

// measure returns the length and the depth of the value that text starts with.
func measure(text string) (size, deepest int) {
	if c := text[0]; c != '"' && c != '[' && c != '{' {
		if end := strings.IndexAny(text, space+",]}"); end >= 0 {
			return end, 0
		}
		return len(text), 0
	}
	for at, depth := 0, 0; ; at++ {
		switch text[at] {
		case '"':
			for at++; text[at] != '"'; at++ {
				if text[at] == '\\' {
					at++
				}
			}
		case '[', '{':
			depth++
			deepest = max(deepest, depth)
		case ']', '}':
			depth--
		}
		if depth == 0 {
			return at + 1, deepest
		}
	}
}

// parts yields the items of a list, or the keys and values of an object in turn.
func (r Raw) parts(yield func(Raw) bool) {
	const between = space + ",:"
	for rest := strings.TrimLeft(r.text[1:len(r.text)-1], between); rest != ""; {
		size, _ := measure(rest)
		if !yield(Raw{rest[:size]}) {
			return
		}
		rest = strings.TrimLeft(rest[size:], between)
	}
}

// Present reports whether r is a value. Null is one.
func (r Raw) Present() bool { return r.text != "" }

// IsNull reports whether r is null.
func (r Raw) IsNull() bool { return r.text == "null" }

// IsList reports whether r is a list.
func (r Raw) IsList() bool { return strings.HasPrefix(r.text, "[") }

// IsObject reports whether r is an object.
func (r Raw) IsObject() bool { return strings.HasPrefix(r.text, "{") }

// IsText reports whether r is a string.
func (r Raw) IsText() bool { return strings.HasPrefix(r.text, `"`) }

// Items yields the items of a list, and nothing for another type.
func (r Raw) Items() iter.Seq[Raw] {
	return func(yield func(Raw) bool) {
		if r.IsList() {
			r.parts(yield)
		}
	}
}

// Len returns the number of items of a list, and 0 for another type.
func (r Raw) Len() (n int) {
	for range r.Items() {
		n++
	}
	return n
}

// Pairs yields the members of an object as they are written, repeats included,
// and nothing for another type.
func (r Raw) Pairs() iter.Seq2[string, Raw] {
	return func(yield func(string, Raw) bool) {
		if !r.IsObject() {
			return
		}
		var key Raw
		for part := range r.parts {
			if !key.Present() {
				key = part
				continue
			}
			if name, _ := key.Text(); !yield(name, part) {
				return
			}
			key = Raw{}
		}
	}
}

// Fields returns the members of an object, and none for another type.
func (r Raw) Fields() Fields {
	fields := Fields{}
	for key, value := range r.Pairs() {
		fields[key] = value
	}
	return fields
}

// Bool returns r if it is a boolean.
func (r Raw) Bool() (value, ok bool) { return r.text == "true", r.text == "true" || r.text == "false" }

// Number returns r if it is a number. An overflow gives an infinity.
func (r Raw) Number() (float64, bool) {
	if r.text == "" || r.text[0] != '-' && r.text[0]-'0' > 9 {
		return 0, false
	}
	n, _ := strconv.ParseFloat(r.text, 64)
	return n, true
}

// Integer returns r if it is a number without a fraction, however it is spelled.
func (r Raw) Integer() (float64, bool) {
	n, ok := r.Number()
	return n, ok && n == math.Trunc(n) && !math.IsInf(n, 0)
}

// Is reports whether r is the given string.
func (r Raw) Is(want string) bool {
	s, ok := r.Text()
	return ok && s == want
}

var unescaped = [...]byte{'b': '\b', 't': '\t', 'n': '\n', 'f': '\f', 'r': '\r', '"': '"', '\\': '\\', '/': '/'}

// Text returns r, in WTF-8, if it is a string.
func (r Raw) Text() (string, bool) {
	if !r.IsText() {
		return "", false
	}
	rest := r.text[1 : len(r.text)-1]
	var out []byte
	for {
		plain, escape, found := strings.Cut(rest, `\`)
		switch {
		case !found && out == nil:
			return plain, true
		case !found:
			return string(append(out, plain...)), true
		case escape[0] != 'u':
			out, rest = append(append(out, plain...), unescaped[escape[0]]), escape[1:]
			continue
		}
		c := hexUnit(escape[1:])
		if rest = escape[5:]; strings.HasPrefix(rest, `\u`) {
			if pair := utf16.DecodeRune(c, hexUnit(rest[2:])); pair != utf8.RuneError {
				c, rest = pair, rest[6:]
			}
		}
		out = appendRune(append(out, plain...), c)
	}
}

func hexUnit(s string) rune {
	n, _ := strconv.ParseUint(s[:4], 16, 16)
	return rune(n)
}

// MarshalJSON returns the text as it was read.
func (r Raw) MarshalJSON() ([]byte, error) {
	if !r.Present() {
		return []byte("null"), nil
	}
	return []byte(r.text), nil
}

func (r Raw) write(w *bufio.Writer) {
	switch n, isNumber := r.Number(); {
	case isNumber:
		Number(n).write(w)
	case r.IsText():
		s, _ := r.Text()
		String(s).write(w)
	case r.IsObject():
		r.Fields().write(w)
	case r.IsList():
		List(func(yield func(Value) bool) { r.parts(func(item Raw) bool { return yield(item) }) }).write(w)
	default:
		put(w, r.text) // nothing, if it is absent, which equals no value
	}
}

func (f Fields) write(w *bufio.Writer) { writeObject(w, f) }

// Pick returns those of the named members that are there.
func (f Fields) Pick(keys ...string) Object {
	picked := Object{}
	for _, key := range keys {
		picked[key] = f[key]
	}
	return picked
}
