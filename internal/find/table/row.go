package table

import (
	"html"
	"regexp"
	"strings"
	"sync"
)

// splitRow appends the cells of a line to cells.
func splitRow(cells []string, line string, hasMarkup bool) []string {
	for line = strings.TrimPrefix(line, "|"); line != ""; {
		end, isEscaped := 0, false
		for ; end < len(line); end++ {
			if line[end] == '|' {
				if end == 0 || line[end-1] != '\\' {
					break
				}
				isEscaped = true
			}
		}
		text := strings.TrimSpace(line[:end])
		if isEscaped {
			text = strings.ReplaceAll(text, `\|`, "|")
		}
		if hasMarkup {
			text = withoutMarkup(text)
		} else if strings.HasSuffix(text, "]") {
			text = footnote().ReplaceAllString(text, "")
		}
		cells, line = append(cells, text), line[min(end+1, len(line)):]
	}
	return cells
}

var (
	footnote = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[\^[^\]\s]+\]`) })
	// Each alternative of inline has at most one group, which is the text that a reader sees.
	// Struck and raised text keeps its marks: ~~12~~ and 10<sup>2</sup> are not 12 and 102.
	inline = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\\([[:punct:]])|` + "`+([^`]+)`+" + `|\[\^[^\]\s]+\]|<!--.*?-->|` +
			`!?\[([^\]]*)\]\((?:[^()]|\([^()]*\))*\)|\[\[(?:[^\]|]*\|)?([^\]]*)\]\]|` +
			`\*\*\*(.+?)\*\*\*|\*\*(.+?)\*\*|\B\*([^*\s](?:[^*]*[^*\s])?)\*\B|\b__(.+?)__\b|\b_([^_]+)_\b|` +
			`<br ?/?>|</?(?:a|b|i|u|em|strong|span|code|mark|small|kbd)(?: [^>]*)?>`)
	})
)

// withoutMarkup returns a cell or a heading as a reader sees it.
func withoutMarkup(text string) string {
	const longest = 4 << 10 // since matching can take time in the square of the length
	if len(text) > longest || !strings.ContainsAny(text, "\\`[<*_&") {
		return text
	}
	return strings.TrimSpace(html.UnescapeString(unwrap(text, 3)))
}

func unwrap(text string, depth int) string {
	var seen strings.Builder
	end := 0
	for _, match := range inline().FindAllStringSubmatchIndex(text, -1) {
		seen.WriteString(text[end:match[0]])
		end = match[1]
		if strings.HasPrefix(text[match[0]:], "<br") {
			seen.WriteByte(' ')
		}
		for group := 1; 2*group < len(match); group++ {
			if match[2*group] < 0 {
				continue
			}
			inner := text[match[2*group]:match[2*group+1]]
			if isLiteral := group <= 2; !isLiteral && depth > 0 {
				inner = unwrap(inner, depth-1)
			}
			seen.WriteString(inner)
		}
	}
	return seen.String() + text[end:]
}
