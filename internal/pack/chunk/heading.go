package chunk

import (
	"bytes"
	"html"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

const (
	// maxHeadingBytes bounds one heading or title, which every chunk under it
	// repeats.
	maxHeadingBytes = 160

	// maxMarkupBytes bounds what the inline parser sees of a heading, and so its
	// time. It leaves room for the addresses of links, which are dropped.
	maxMarkupBytes = 512

	// maxColumnsBytes bounds the header row that the chunks of a table repeat.
	maxColumnsBytes = 1000

	maxLevel = 6
)

var inlineParser = parser.NewParser(
	parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 100)),
	parser.WithInlineParsers(parser.DefaultInlineParsers()...),
)

// anchor matches the "{#id}" that site generators allow after a heading.
var anchor = regexp.MustCompile(`\{ ?#[^{}]*\}$`)

// headingText returns the words of a heading without their markup.
func headingText(lines *text.Segments, src []byte) string {
	var raw []byte
	for i := 0; i < lines.Len() && len(raw) < maxMarkupBytes; i++ {
		line := lines.At(i)
		raw = append(raw, clip(src[line.Start:line.Stop], maxMarkupBytes-len(raw))...)
	}
	return headingWords(raw)
}

// headingWords is headingText for at most maxMarkupBytes of markup.
func headingWords(raw []byte) string {
	raw = bytes.TrimSpace(bytes.ReplaceAll(raw, []byte{'\n'}, []byte{' '}))
	if bytes.Contains(raw, commentMark) {
		raw = bytes.TrimSpace(commentOrCode.ReplaceAll(raw, []byte("$1")))
	}
	if bytes.HasSuffix(raw, []byte{'}'}) {
		raw = anchor.ReplaceAll(raw, nil)
	}
	if bytes.ContainsAny(raw, "*_`[<&\\") {
		raw = appendWords(nil, inlineParser.Parse(text.NewReader(raw)), raw)
	}
	return tidy(raw)
}

func appendWords(dst []byte, n ast.Node, src []byte) []byte {
	switch n := n.(type) {
	case *ast.Text:
		if n.IsRaw() {
			return append(dst, n.Value(src)...)
		}
		return append(dst, resolveEscapes(n.Value(src))...)
	case *ast.AutoLink:
		return append(dst, n.Label(src)...)
	}
	for c := n.FirstChild(); c != nil; c = c.NextSibling() {
		dst = appendWords(dst, c, src)
	}
	return dst
}

// escape matches a backslash escape or a character reference.
var escape = regexp.MustCompile(`\\[[:punct:]]|&#?[[:alnum:]]+;`)

func resolveEscapes(s []byte) []byte {
	if !bytes.ContainsAny(s, `\&`) {
		return s
	}
	return escape.ReplaceAllFunc(s, func(m []byte) []byte {
		if m[0] == '\\' {
			return m[1:]
		}
		return []byte(html.UnescapeString(string(m)))
	})
}

// tidy makes one short line of a heading or title.
func tidy(s []byte) string { return oneLine(s, maxHeadingBytes) }

// columnsOf makes one line of a table's header row.
func columnsOf(row []byte) string { return oneLine(clip(row, 8*maxColumnsBytes), maxColumnsBytes) }

func oneLine(s []byte, maxBytes int) string {
	words := bytes.Join(bytes.Fields(s), []byte{' '})
	return strings.ToValidUTF8(string(bytes.TrimSpace(clip(words, maxBytes))), "\uFFFD")
}

// clip returns the whole characters in the first n bytes of s.
func clip(s []byte, n int) []byte {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n]
}
