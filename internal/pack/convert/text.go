package convert

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
)

// text returns a file that is text as UTF-8.
func (src source) text() ([]byte, error) {
	text, err := textfile.Decode(src.data, src.encoding)
	if err != nil {
		found, _, _ := strings.Cut(err.Error(), "; ")
		return nil, &SkipError{Encoding, found, "save it as UTF-8, or give its encoding, as in --encoding windows-1252"}
	}
	return text, nil
}

// visible maps each kind of line break to LF, and drops the characters that a
// person cannot see, and so would not type in a search.
func visible(r rune) rune {
	switch r {
	case '\t', '\n':
		return r
	case '\r', '\v', '\f', '\u0085', '\u2028', '\u2029':
		return '\n'
	case '\u00ad', '\u200b', '\u2060', '\ufeff', '\ufffe', '\uffff':
		return -1
	}
	if unicode.IsControl(r) {
		return -1
	}
	return r
}

var terminalCode = regexp.MustCompile("\x1b\\[[0-9;?]*[A-Za-z]")

// withoutColours drops the codes of a terminal, whose tails would stick to words.
func withoutColours(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return terminalCode.ReplaceAllString(text, "")
}

// printable returns text as valid UTF-8 with no control characters but LF and tab.
func printable(text string) string {
	text = withoutColours(text)
	return strings.Map(visible, strings.ReplaceAll(text, "\r\n", "\n"))
}

// oneLine returns the words of text with one space between them.
func oneLine(text string) string {
	text = strings.TrimSpace(printable(text))
	var line strings.Builder
	for word := range strings.FieldsSeq(text) {
		if len(word) == len(text) {
			return text
		}
		if line.Len() > 0 {
			line.WriteByte(' ')
		}
		line.WriteString(word)
	}
	return line.String()
}

// brief makes a short line of text from a file, for a message or a title.
func brief(text string) string {
	const most = 300
	text = oneLine(text)
	if len(text) <= most {
		return text
	}
	end := most
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "…"
}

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
