// Package quote finds a quotation in a text, or the passage that comes closest.
package quote

import (
	"bytes"
	"iter"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/find/prose"
)

type word struct {
	start, end int
	folded     string
}

func words(source []byte) iter.Seq[word] {
	return func(yield func(word) bool) {
		for w := range prose.Words(source) {
			if !yield(word{w.Start, w.End, strings.ToLower(string(source[w.Start:w.End]))}) {
				return
			}
		}
	}
}

// Closest returns the stretch of source, at most a little longer than the quote,
// that has the most of the quote's words; of those the shortest, and then the
// first. With no word in common, it is the start of source.
func Closest(source []byte, quote string) (start, end int) {
	// lacking counts how often the window would still need each word; below zero it has spares.
	lacking, length := map[string]int{}, 0
	for w := range words([]byte(quote)) {
		lacking[w.folded]++
		length++
	}
	length += length/4 + 1 // room for the few words that a misquotation drops

	var window []word
	shared, best := 0, 0
	for w := range words(source) {
		if lacking[w.folded]--; lacking[w.folded] >= 0 {
			shared++
		}
		// Drop from the front what adds nothing, or makes the window too long.
		for window = append(window, w); len(window) > length || len(window) > 0 && lacking[window[0].folded] < 0; window = window[1:] {
			if lacking[window[0].folded]++; lacking[window[0].folded] > 0 {
				shared--
			}
		}
		if shared > best || shared == best && shared > 0 && w.end-window[0].start < end-start {
			best, start, end = shared, window[0].start, w.end
		}
	}
	return widen(source, start, end)
}

// widen extends a range to whole lines where they are near, since the word that
// was misquoted is often just outside it.
func widen(source []byte, start, end int) (int, int) {
	const reach = 120
	if lineStart := bytes.LastIndexByte(source[:start], '\n') + 1; start-lineStart <= reach {
		start = lineStart
	}
	line, _, _ := bytes.Cut(source[end:], []byte("\n"))
	if len(line) <= reach {
		return start, end + len(line)
	}
	return start, end + max(bytes.LastIndexByte(line[:reach], ' '), 0)
}
