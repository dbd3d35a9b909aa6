package chunk

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"
)

var (
	sectionTitle = regexp.MustCompile(`^(={1,6}|#{1,6})[ \t]+(\S.*?)(?:[ \t]+=+)?$`)
	inlineAnchor = regexp.MustCompile(`\[\[[^\[\]]*\]\]`)
)

// scanAdoc reports section titles, delimited blocks, and each line that
// follows a blank one. Nothing in a delimited block is a title.
func scanAdoc(doc []byte, add func(block)) {
	afterBlank := true
	lead := -1 // where the anchors, attributes and comments before the next block start
	for pos := 0; pos < len(doc); {
		line, next := lineAt(doc, pos)
		below, afterBelow := lineAt(doc, next)
		b, closer := block{start: pos}, closerOf(line)
		if lead >= 0 {
			b.start = lead
		}
		switch {
		case len(line) == 0:
			pos, afterBlank = next, true
			continue
		case closer != nil:
			next = scanDelimited(doc, b, next, closer, add)
		case !afterBlank:
		case line[0] == '[' && line[len(line)-1] == ']', line[0] == ':', bytes.HasPrefix(line, []byte("//")):
			pos, lead = next, b.start
			continue
		default:
			if title := sectionTitle.FindSubmatch(clip(line, maxMarkupBytes)); title != nil {
				b.level, line = len(title[1]), title[2]
			} else if b.level = underlinedLevel(line, below); b.level > 0 {
				next = afterBelow
			}
			if b.level > 0 {
				b.text = headingWords(inlineAnchor.ReplaceAll(clip(line, maxMarkupBytes), nil))
			}
			add(b)
		}
		pos, lead, afterBlank = next, -1, b.level > 0 || closer != nil
	}
}

// underlinedLevel returns the level of a title in the older form of two lines, or 0.
func underlinedLevel(title, below []byte) int {
	if excess := len(below) - utf8.RuneCount(title); !isRule(below) || excess < -1 || excess > 1 || title[0] == '.' || title[0] == ' ' {
		return 0
	}
	return strings.IndexByte("=-~^+", below[0]) + 1
}

// closerOf returns the line that ends the block which line opens, or nil.
func closerOf(line []byte) []byte {
	switch {
	case bytes.HasPrefix(line, []byte("```")):
		return line[:3]
	case len(line) < 4 || !isRule(line[1:]):
	case line[0] == line[1] && bytes.ContainsAny(line[:1], "-./+=*_"), line[1] == '=' && bytes.ContainsAny(line[:1], "|,:!"):
		return line
	}
	return nil
}

// scanDelimited reports a block whose content starts at pos, and returns its end.
func scanDelimited(doc []byte, b block, pos int, closer []byte, add func(block)) int {
	var header []byte
	inHeader := closer[0] != closer[1] // a table's first row, which may have a line for each cell
	for pos < len(doc) {
		var line []byte
		if line, pos = lineAt(doc, pos); bytes.Equal(line, closer) {
			break
		}
		if inHeader {
			header = append(append(header, clip(line, maxColumnsBytes)...), ' ')
			inHeader = bytes.Count(line, closer[:1]) == 1 && len(header) < maxColumnsBytes || len(line) == 0 && isBlank(header)
		}
	}
	b.whole, b.columns = true, columnsOf(header)
	add(b)
	return pos
}
