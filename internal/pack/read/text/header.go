package text

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/pack/chunk"
	"github.com/knolomcp/knolo-mcp/internal/pack/doc"
)

// maxHeaderBytes bounds the search for the end of a header.
const maxHeaderBytes = 64 << 10

// A header holds the top-level fields with which a page describes itself, by
// their names in lower case. Each is read alone, so that a fault in another,
// such as a title that lacks its quotes, does not publish a draft.
type header map[string]string

// unpublishing lists the values of each field that keep a page off its site.
var unpublishing = []struct {
	field  string
	values []string
}{
	{"draft", yes}, {"unpublished", yes}, {"published", no}, {"publish", no}, {"dg-publish", no},
	{"status", []string{"draft", "unpublished"}},
}

var yes, no = []string{"true", "yes", "on", "1"}, []string{"false", "no", "off", "0"}

// dateFields may give the date of a page's content, the likeliest first.
var dateFields = []string{"date", "publishdate", "pubdate", "published", "revdate", "created"}

// readHeader records the title and the date that a page states, and skips a draft.
func readHeader(text []byte, markup *chunk.Format, out *doc.Builder) error {
	text = text[:min(len(text), maxHeaderBytes)]
	h := frontMatter(text)
	switch {
	case h != nil:
	case markup == chunk.Markdown:
		h = pandocBlock(text)
		out.SetTitle(h["title"])
	case markup == chunk.ReStructuredText, markup == chunk.Adoc:
		h = fieldList(text)
	}
	for _, rule := range unpublishing {
		if value := strings.ToLower(h[rule.field]); slices.Contains(rule.values, value) {
			return doc.Skip(doc.Unpublished, "its front matter says "+rule.field+": "+value, "change that when it is to be published")
		}
	}
	for _, field := range dateFields {
		if date, ok := parseDate(h[field]); ok {
			out.SetDate(date)
		}
	}
	return nil
}

var (
	entry       = regexp.MustCompile(`^["']?([\w-]+)["']?[ \t]*[:=][ \t]*(.*)`)
	listedField = regexp.MustCompile(`^:([\w-]+):[ \t]+(.*)`)
)

// add takes a line if it is a field, without the quotes and the comment of its value.
func (h header) add(line string, field *regexp.Regexp) {
	if match := field.FindStringSubmatch(line); match != nil {
		value, _, _ := strings.Cut(strings.ReplaceAll(match[2], "\t", " "), " #")
		h[strings.ToLower(match[1])] = strings.Trim(value, `"', `)
	}
}

// frontMatter reads the YAML, TOML or JSON that opens a page, or returns nil.
func frontMatter(text []byte) header {
	first, rest, _ := bytes.Cut(bytes.TrimLeft(text, "\n"), []byte("\n"))
	opening := string(bytes.TrimRight(first, " \t"))
	closings := map[string][]string{"---": {"---", "..."}, "+++": {"+++"}, "{": {"}"}}[opening]
	if closings == nil {
		return nil
	}
	h, indent, inTable := header{}, -1, false
	for line := range strings.Lines(string(rest)) {
		line = strings.TrimRight(line, " \t\n")
		content := strings.TrimLeft(line, " \t")
		switch {
		case slices.Contains(closings, line):
			return h
		case content == "", content[0] == '#', inTable:
		case opening == "+++" && line[0] == '[':
			inTable = true
		case indent < 0 && !entry.MatchString(content): // the page opens with a rule
			return nil
		case indent < 0, len(line)-len(content) <= indent, opening == "+++":
			indent = len(line) - len(content)
			h.add(content, entry)
		}
	}
	return nil
}

// pandocBlock reads the title, author and date that Pandoc takes from first lines that start with %.
func pandocBlock(text []byte) header {
	if !bytes.HasPrefix(text, []byte("% ")) && !bytes.HasPrefix(text, []byte("%\n")) {
		return nil
	}
	h, fields, field := header{}, []string{"title", "author", "date"}, ""
	for line := range strings.Lines(string(text)) {
		switch {
		case line[0] == '%' && len(fields) > 0:
			field, fields = fields[0], fields[1:]
		case line[0] != ' ' || strings.TrimSpace(line) == "":
			return h
		}
		h[field] = strings.TrimSpace(h[field] + " " + strings.TrimSpace(line[1:]))
	}
	return h
}

// fieldList reads the first list of fields such as ":date: 2024-03-01", if no more than a title stands before it.
func fieldList(text []byte) header {
	const mostTitleLines = 3
	h, others := header{}, 0
	for line := range strings.Lines(string(text)) {
		switch isBlank := strings.TrimSpace(line) == ""; {
		case line[0] == ':':
			h.add(line, listedField)
		case isBlank && len(h) > 0, others > mostTitleLines:
			return h
		case !isBlank && line[0] != ' ':
			others++
		}
	}
	return h
}
