package filter

import (
	"bytes"
	"regexp"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

var (
	// itemStart matches the start of a heading, a list item or a table row.
	itemStart = regexp.MustCompile(`^(?:[#|]|[-*+•]\s|\d{1,9}[.)]\s)`)
	// sentenceEnd matches the end of a sentence, and as its group the space after it.
	sentenceEnd = regexp.MustCompile(`[.!?](\s+)[^\s\p{Ll}\d]|[。！？](\s*)`)
)

// minSentenceBytes keeps a sentence such as "No." with the one before it: alone,
// it would be found anywhere.
const minSentenceBytes = 12

// blocks cuts text into the pieces that can move and keep their meaning:
// sentences, headings, list items and table rows. None starts or ends in white space.
func blocks(shown []byte) (found []span) {
	for _, p := range paragraphs(shown) {
		start := p.start
		for _, m := range sentenceEnd.FindAllSubmatchIndex(shown[p.start:p.end], -1) {
			end, next := p.start+max(m[2], m[4]), p.start+max(m[3], m[5])
			following := shown[next:p.end]
			if stop := sentenceEnd.FindIndex(following); stop != nil {
				following = following[:stop[0]]
			}
			if end-start >= minSentenceBytes && len(following) >= minSentenceBytes {
				found, start = append(found, span{start, end}), next
			}
		}
		found = append(found, span{start, p.end})
	}
	return found
}

// paragraphs joins the lines that were only wrapped.
func paragraphs(shown []byte) (found []span) {
	at, open := 0, false
	for line := range bytes.Lines(shown) {
		start := at + len(line) - len(bytes.TrimLeftFunc(line, text.IsSpace))
		end := at + len(bytes.TrimRightFunc(line, text.IsSpace))
		at += len(line)
		switch {
		case start >= end:
			open = false
			continue
		case open && !itemStart.Match(shown[start:end]):
			found[len(found)-1].end = end
		default:
			found = append(found, span{start, end})
		}
		open = shown[start] != '#' && shown[start] != '|'
	}
	return found
}
