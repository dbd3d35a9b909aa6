package chunk

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

// A Format says how a text marks its structure.
type Format struct {
	Name       string
	Extensions []string
	scan       func(doc []byte, add func(block))
}

// The formats.
var (
	Markdown = &Format{"Markdown", []string{".md", ".markdown"}, func(doc []byte, add func(block)) { scanSource(markdownParser, doc, add) }}
	// MDX is Markdown in which neither a tag nor indentation hides what follows.
	MDX = &Format{"MDX", []string{".mdx"}, func(doc []byte, add func(block)) { scanSource(mdxParser, doc, add) }}
	// Text has no headings, and blank lines between its blocks.
	Text             = &Format{"text", []string{".txt", ".text"}, scanText}
	ReStructuredText = &Format{"reStructuredText", []string{".rst"}, scanReStructuredText}
	Adoc             = &Format{"AsciiDoc", []string{".adoc", ".asciidoc"}, scanAdoc}
	// Converted is the Markdown that another format was turned into. It has no
	// front matter, and its tags and templates are text.
	Converted = &Format{scan: func(doc []byte, add func(block)) { scanMarkdown(convertedParser, doc, 0, windowBytes, add) }}

	// Formats are those that a file's name can mark.
	Formats = []*Format{Markdown, MDX, Text, ReStructuredText, Adoc}
)

// FormatOf returns the format that a file's name marks, and whether it marks a
// document at all. Any other file is [Text].
func FormatOf(name string) (format *Format, isDocument bool) {
	extension := strings.ToLower(path.Ext(name))
	for _, format := range Formats {
		if slices.Contains(format.Extensions, extension) {
			return format, true
		}
	}
	return Text, false
}

// scanText reports each line that follows a blank one.
func scanText(doc []byte, add func(block)) {
	pos, afterBlank := 0, true
	for line := range bytes.Lines(doc) {
		blank := isBlank(line)
		if afterBlank && !blank {
			add(block{start: pos})
		}
		pos, afterBlank = pos+len(line), blank
	}
}

func isBlank(line []byte) bool { return len(bytes.TrimLeft(line, " \t\n")) == 0 }

// lineAt returns the line that starts at pos, without the space at its end, and
// where the next one starts.
func lineAt(doc []byte, pos int) (line []byte, next int) {
	next = lineEnd(doc, pos)
	return bytes.TrimRight(doc[pos:next], " \t\n"), next
}
