package markdown

import (
	"regexp"
	"strings"
)

// blockStart matches a line that Markdown would take for a heading, a fence, a
// quote, HTML, a link's definition, a rule, an underline or a table's second
// row. A typed list marker, its first group, means what Markdown takes it for.
var blockStart = regexp.MustCompile("^((?:(?:[-+*]|[0-9]{1,9}[.)]) )*?)" +
	"(?:#{1,6}(?: |$)|```|~~~|>|<[A-Za-z/!?]|\\[[^\\]]*\\]:|[-=*_+|:][-=*_+|: ]*$)")

// escapeLine keeps a line from opening a block. It adds one backslash at most,
// and none inside a word, so that a search finds max_hits and a<b as typed.
func escapeLine(line string) string {
	match := blockStart.FindStringSubmatchIndex(line)
	if match == nil {
		return line
	}
	return line[:match[3]] + `\` + line[match[3]:]
}

var (
	// inlineMarkup matches a heading that may lose characters when its markup is
	// removed: to emphasis, code, a tag, a link, an entity, an escape, an anchor
	// or closing hashes.
	inlineMarkup = regexp.MustCompile("\\*.*\\*|(?:^|[^\\pL\\pN])_.*_(?:[^\\pL\\pN]|$)|`.*`|<[A-Za-z/!?].*>|<\\S+@\\S+>|" +
		`\]\(|&#?\w+;|\\[[:punct:]]|\{ ?#.*\}$|(?:^| )#+$`)
	markupCharacter = regexp.MustCompile("[*_`<\\]&\\\\#]")
)

// escapeHeading puts the words that would be read as markup in code spans,
// which keep them as typed both for a search and for the heading of a chunk.
func escapeHeading(line string) string {
	if !inlineMarkup.MatchString(line) {
		return line
	}
	words := strings.Split(line, " ")
	for i, word := range words {
		switch {
		case strings.Contains(word, "`"):
			ticks := backticks(word, 1)
			words[i] = ticks + " " + word + " " + ticks
		case markupCharacter.MatchString(word):
			words[i] = "`" + word + "`"
		}
	}
	return strings.Join(words, " ")
}

// backticks returns a run of at least least backticks that is longer than any in text.
func backticks(text string, least int) string {
	run := 0
	for i := range len(text) {
		run++
		if text[i] != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
