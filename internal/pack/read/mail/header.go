package mail

import (
	"io"
	"mime"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/emersion/go-message/textproto"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
)

// toUTF8 decodes text in a declared character set. What is undeclared, or
// misdeclared as ASCII or UTF-8, is UTF-8 if it can be and else Windows-1252.
// It reports false for a set that is unknown and needed.
func toUTF8(data []byte, label string) (text string, ok bool) {
	codec, err := htmlindex.Get(label)
	name, _ := htmlindex.Name(codec)
	saysLittle := err != nil || name == "utf-8" || strings.Contains(strings.ToLower(label), "ascii")
	switch {
	case saysLittle && utf8.Valid(data):
		return string(data), true
	case err != nil && label != "", name == "replacement":
		return "", false
	case name == "utf-8" && hasMultibyte(data): // it is UTF-8, with a flaw
	case saysLittle:
		codec = charmap.Windows1252
	}
	decoded, err := codec.NewDecoder().Bytes(data)
	return string(decoded), err == nil
}

func hasMultibyte(data []byte) bool {
	return strings.ContainsFunc(string(data), func(r rune) bool { return r >= utf8.RuneSelf && r != utf8.RuneError })
}

var words = mime.WordDecoder{CharsetReader: func(label string, input io.Reader) (io.Reader, error) {
	codec, err := htmlindex.Get(label)
	if err != nil {
		return nil, err
	}
	return codec.NewDecoder().Reader(input), nil
}}

// decodeWords returns a header's value as a person sees it.
func decodeWords(value string) string {
	value, _ = toUTF8([]byte(value), "")
	if decoded, err := words.DecodeHeader(value); err == nil {
		return strings.ToValidUTF8(decoded, "\uFFFD")
	}
	return value
}

// A field is a header such as Content-Type: a value in lower case, and parameters.
type field struct {
	value      string
	parameters map[string]string
}

// fieldOf stands in for mime.ParseMediaType, which loses every parameter over
// a space or "=" that is not quoted, and file names in other sets than UTF-8.
// Mail programs send both, and an attachment without its name escapes the ignore rules.
func fieldOf(header textproto.Header, key string) field {
	value, rest, _ := strings.Cut(header.Get(key), ";")
	f := field{strings.ToLower(strings.TrimSpace(value)), map[string]string{}}
	for rest != "" {
		var name string
		name, rest, _ = strings.Cut(rest, "=")
		name = strings.ToLower(strings.TrimSpace(name[strings.LastIndexByte(name, ';')+1:]))
		f.parameters[name], rest = cutValue(strings.TrimSpace(rest))
	}
	return f
}

func cutValue(text string) (value, rest string) {
	if !strings.HasPrefix(text, `"`) {
		value, rest, _ = strings.Cut(text, ";")
		return strings.TrimSpace(value), rest
	}
	var unquoted strings.Builder
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == '"':
			return unquoted.String(), text[i+1:]
		case strings.HasPrefix(text[i:], `\"`), strings.HasPrefix(text[i:], `\\`): // any other is of a Windows path
			i++
		}
		unquoted.WriteByte(text[i])
	}
	return unquoted.String(), ""
}

// text returns a parameter that may be encoded, or continued as RFC 2231 has it.
func (f field) text(name string) string {
	var joined []byte
	label := ""
	addEncoded := func(piece string, first bool) {
		if parts := strings.SplitN(piece, "'", 3); first && len(parts) == 3 {
			label, piece = parts[0], parts[2]
		}
		if plain, err := url.PathUnescape(piece); err == nil {
			piece = plain
		}
		joined = append(joined, piece...)
	}
	for i := 0; ; i++ {
		key := name + "*" + strconv.Itoa(i)
		if piece, ok := f.parameters[key+"*"]; ok {
			addEncoded(piece, i == 0)
		} else if piece, ok := f.parameters[key]; ok {
			joined = append(joined, piece...)
		} else {
			break
		}
	}
	if len(joined) == 0 {
		addEncoded(f.parameters[name+"*"], true)
	}
	if len(joined) == 0 {
		return decodeWords(f.parameters[name])
	}
	if text, ok := toUTF8(joined, label); ok {
		return decodeWords(text)
	}
	return decodeWords(string(joined))
}
