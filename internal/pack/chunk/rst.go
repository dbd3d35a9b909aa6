package chunk

import (
	"bytes"
	"regexp"
	"slices"
	"unicode/utf8"
)

var (
	// role matches the :ref: before interpreted text, and the target in or after it.
	role        = regexp.MustCompile(":[\\w:.+-]+:(`)|\\s*<[^<>`]*>(`)_{0,2}")
	simpleTable = regexp.MustCompile(`^\s*=+(?: +=+)+$`)
	gridTable   = regexp.MustCompile(`^\s*\+(?:-+\+)+$`)
)

// An adornment is the way that a title is underlined. Its level is its place
// among those that the document has used so far.
type adornment struct {
	character byte
	overline  bool
}

// scanReStructuredText reports titles, tables, and each line that follows a blank one.
func scanReStructuredText(doc []byte, add func(block)) {
	var levels []adornment
	columns, afterBlank := "", true // columns are those of a simple table that is open
	for pos := 0; pos < len(doc); {
		line, next := lineAt(doc, pos)
		below, afterBelow := lineAt(doc, next)
		switch {
		case len(line) == 0:
		case columns != "":
			if afterBlank {
				add(block{start: pos, columns: columns, within: true})
			}
			if len(below) == 0 && simpleTable.Match(line) {
				columns = ""
			}
		case !afterBlank:
		case simpleTable.Match(line):
			columns = columnsOf(below)
			add(block{start: pos, whole: true, columns: columns})
		case gridTable.Match(line):
			add(block{start: pos, whole: true, columns: columnsOf(below)})
		default:
			var style adornment
			title := line
			if under, afterUnder := lineAt(doc, afterBelow); isRule(line) && len(below) > 0 && bytes.Equal(line, under) {
				title, style, next = below, adornment{line[0], true}, afterUnder
			} else if isRule(below) && line[0] != ' ' && line[0] != '\t' && len(below) >= min(utf8.RuneCount(line), 4) {
				style, next = adornment{below[0], false}, afterBelow
			} else {
				add(block{start: pos})
				break
			}
			if !slices.Contains(levels, style) {
				levels = append(levels, style)
			}
			words := headingWords(role.ReplaceAll(clip(title, maxMarkupBytes), []byte("$1$2")))
			add(block{start: pos, level: min(slices.Index(levels, style)+1, maxLevel), text: words})
			line = nil // what follows a title starts a block
		}
		pos, afterBlank = next, len(line) == 0
	}
}

// isRule reports whether a line is one mark of punctuation, repeated.
func isRule(line []byte) bool {
	const marks = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
	return len(line) > 0 && bytes.ContainsAny(line[:1], marks) && bytes.Count(line, line[:1]) == len(line) && string(line) != "::"
}
