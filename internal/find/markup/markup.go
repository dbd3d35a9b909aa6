// Package markup finds the bytes of Markdown and HTML that a reader does not
// see as they are written: comments, tags, link targets and entities.
//
// It reads one chunk, which may begin or end anywhere in its document, and is
// told at most which block it begins in. So it is no parser: what is in doubt
// stays text. Code spans and code blocks always do. Time is linear in the text.
//
// Receipts replay from what this package finds. Any change to that needs a new
// release.ReplyVersion, and is why no library does the work.
package markup

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

// A Kind says what a range of markup is.
type Kind uint8

// The kinds.
const (
	// Comment is a comment of HTML, MDX or Obsidian, a link definition that serves as one, or a
	// script or style element, with its content.
	Comment Kind = iota
	// Tag is one opening or closing tag of HTML or JSX.
	Tag
	// Target follows a link's text: (url "title") or [label]. It is also the
	// line that defines a label. The brackets around the text are left out.
	Target
	// Entity is a character written as &amp; or &#38;.
	Entity
)

// A Range is the bytes from Start up to End.
type Range struct {
	Start, End int
	Kind       Kind
}

// In reports whether a chunk may have markup. Its dialect says so, and only where it has none does its path.
func In(name string, dialect document.Dialect) bool {
	return dialect == document.Markdown || dialect == "" && Applies(name)
}

// Applies reports whether a document of that name may be stored with its markup.
// A name without an extension is taken to be. A Word file is not: it is stored as
// a reader sees it, so <Customer name> there is text.
func Applies(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case "", ".md", ".markdown", ".mdown", ".mkd", ".mdx", ".mdc", ".rmd", ".qmd", ".html", ".htm", ".xhtml", ".ipynb":
		return true
	}
	return false
}

// OpenComment is the mark that opens a comment of HTML.
const OpenComment = "<!--"

// commentEnds has the mark that closes each kind of comment which may outlast a chunk.
var commentEnds = map[string]string{OpenComment: "-->", obsidianMark: obsidianMark}

// IsComment reports whether a mark that a text begins within is a comment's, and not a fence's.
func IsComment(within string) bool { return within != "" && commentEnds[within] != "" }

// Append appends the markup of text to ranges, ascending and without overlap. If
// the text begins inside a comment or a fenced block, within is its opening mark.
func Append(ranges []Range, text []byte, within string) []Range {
	if !IsComment(within) && !mayHaveMarkup(text) {
		return ranges
	}
	s := scanner{text: text, ranges: ranges, afterBlank: true}
	s.scan(within)
	return s.ranges
}

// Within returns what to pass to [Append] for the text that follows this one.
func Within(text []byte, within string) string {
	if within == "" && !slices.ContainsFunc(openings, func(mark []byte) bool { return bytes.Contains(text, mark) }) {
		return ""
	}
	s := scanner{text: text, afterBlank: true}
	s.scan(within)
	return s.open
}

var openings = [][]byte{[]byte(OpenComment), []byte(obsidianMark), []byte("```"), []byte("~~~")}

// mayHaveMarkup spares most plain text and code the scan, byte by byte.
func mayHaveMarkup(text []byte) bool {
	return anyAt(text, '<', func(i int) bool { return isLetter(at(text, i+1)) || at(text, i+1) == '/' || at(text, i+1) == '!' }) ||
		anyAt(text, ']', func(i int) bool { return at(text, i+1) == '(' || at(text, i+1) == '[' || at(text, i+1) == ':' }) ||
		anyAt(text, '&', func(i int) bool { return entityEnd(text, i) > 0 }) ||
		bytes.Contains(text, []byte(openMDX)) || bytes.Contains(text, []byte(obsidianMark))
}

// anyAt reports whether holds is true at any place of b in text.
func anyAt(text []byte, b byte, holds func(i int) bool) bool {
	for from := 0; ; {
		i := bytes.IndexByte(text[from:], b)
		if i < 0 {
			return false
		}
		if holds(from + i) {
			return true
		}
		from += i + 1
	}
}

// at returns text[i], or zero outside the text.
func at(text []byte, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

// skip returns the first offset from i on whose byte is not in.
func skip(text []byte, i int, in func(byte) bool) int {
	for i < len(text) && in(text[i]) {
		i++
	}
	return i
}

// lineEnd returns the offset after the line that holds text[i].
func lineEnd(text []byte, i int) int {
	if n := bytes.IndexByte(text[i:], '\n'); n >= 0 {
		return i + n + 1
	}
	return len(text)
}

// endsLine reports whether only blanks stand between i and the line's end.
func endsLine(text []byte, i int) bool {
	i = skip(text, i, isBlank)
	return i == len(text) || text[i] == '\n'
}

func isLetter(b byte) bool       { return 'a' <= b|0x20 && b|0x20 <= 'z' }
func isDigit(b byte) bool        { return '0' <= b && b <= '9' }
func isAlphanumeric(b byte) bool { return isLetter(b) || isDigit(b) }
func isBlank(b byte) bool        { return b == ' ' || b == '\t' || b == '\r' }
func isSpace(b byte) bool        { return isBlank(b) || b == '\n' }
