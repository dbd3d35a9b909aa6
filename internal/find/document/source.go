// Package document reads chunk metadata, whichever writer made it, and puts
// chunks back together into the documents that they came from.
package document

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
)

// ChunkKind is the kind of the objects that are searched and that make up documents.
const ChunkKind = "chunk"

// A Source says where an object came from. Any part may be empty.
type Source struct {
	Path, Heading, Locator, URL, Title string
	// Columns is the header row of the table in whose middle a chunk starts.
	Columns string
	// Within is the mark of the comment or the fence in whose middle a chunk starts.
	Within string
}

// Describe returns what an object's metadata says of its source. The path is
// the key path, else source, else docId.
func Describe(o image.Object) Source { return describe(o.Meta.CBOR()) }

func describe(meta cbor.Value) Source {
	var s Source
	var source, docID string
	for key, value := range meta.Pairs() {
		switch string(key) {
		case "docId":
			docID, _ = value.Text()
		case "heading":
			s.Heading, _ = value.Text()
		case "locator":
			s.Locator, _ = value.Text()
		case "path":
			s.Path, _ = value.Text()
		case "source":
			source, _ = value.Text()
		case "title":
			s.Title, _ = value.Text()
		case "url":
			s.URL, _ = value.Text()
		case "within":
			s.Within, _ = value.Text()
		}
	}
	s.Path = cmp.Or(s.Path, source, docID)
	return s
}

// DescribeFully is Describe as a reply has it: with the columns, and with the
// heading that opens a chunk of knolo-box.
func DescribeFully(o image.Object) Source { return DescribeContent(o.Meta.CBOR(), o.Bytes) }

// DescribeContent is DescribeFully for an object that is at hand without its image.
func DescribeContent(meta cbor.Value, content []byte) Source {
	s := describe(meta)
	s.Columns, _ = meta.Get("columns").Text()
	if header := HeaderBytes(content); header > 0 && s.Heading == "" {
		line, _, _ := bytes.Cut(bytes.TrimLeft(content[header:], "\r\n"), newline)
		if marks, words, _ := bytes.Cut(line, []byte(" ")); len(marks) > 0 && len(marks) <= 6 && len(bytes.Trim(marks, "#")) == 0 {
			s.Heading = string(bytes.ToValidUTF8(bytes.TrimSpace(words), nil))
		}
	}
	return s
}

// HeaderBytes returns the size of the lines that knolo-box puts before a
// chunk's text, with the blank one after them, or 0.
func HeaderBytes(chunk []byte) int {
	rest := chunk
	for n, key := range [...]string{"source: ", "locator: ", "when: ", "agent: "} {
		if bytes.HasPrefix(rest, []byte(key)) {
			_, rest, _ = bytes.Cut(rest, newline)
		} else if n < 2 {
			return 0
		}
	}
	if !bytes.HasPrefix(rest, newline) {
		return 0
	}
	return len(chunk) - len(rest) + 1
}

// Under reports whether path is the file that prefix names, or lies in that
// folder. Every path is under the empty prefix.
func Under(path, prefix string) bool {
	rest, found := strings.CutPrefix(path, prefix)
	return found && (prefix == "" || rest == "" || rest[0] == '/' || strings.HasSuffix(prefix, "/"))
}

// Lines is a range of lines, counted from 1, with both ends included. The zero
// value means that the lines are not known.
type Lines struct{ First, Last int }

// String returns the range as a locator, or "" if it is not known.
func (l Lines) String() string {
	if l.First == 0 {
		return ""
	}
	return "lines " + strconv.Itoa(l.First) + "-" + strconv.Itoa(l.Last)
}

// ParseLocator reads "lines A-B" or "line A". Any other locator gives no lines.
func ParseLocator(locator string) Lines {
	word, numbers, _ := strings.Cut(locator, " ")
	from, to, isRange := strings.Cut(numbers, "-")
	if !isRange {
		to = from
	}
	first, firstErr := strconv.ParseUint(from, 10, 31)
	last, lastErr := strconv.ParseUint(to, 10, 31)
	if word != "lines" && word != "line" || firstErr != nil || lastErr != nil || first < 1 || last < first {
		return Lines{}
	}
	return Lines{int(first), int(last)}
}

// LinesOf returns the lines on which o.Bytes[start:end] stands in its document.
// They are known only if the text agrees with its locator: some writers trim a
// chunk, and knolo-box puts header lines before it.
func LinesOf(o image.Object, start, end int) Lines {
	whole := ParseLocator(Describe(o).Locator)
	if whole.First == 0 || whole.Last-whole.First != breaksWithin(o.Bytes) || HeaderBytes(o.Bytes) > 0 {
		return Lines{}
	}
	first := whole.First + bytes.Count(o.Bytes[:start], newline)
	return Lines{first, first + breaksWithin(o.Bytes[start:end])}
}

var newline = []byte{'\n'}

// breaksWithin counts the line breaks that have text after them.
func breaksWithin(text []byte) int { return bytes.Count(bytes.TrimSuffix(text, newline), newline) }
