package search

import (
	"bytes"
	"cmp"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

// Excerpt returns the range of a hit's chunk, at most maxBytes long, that best
// covers the query. It starts and ends at a line or a word where it can, and
// never inside a character.
func (result *Result) Excerpt(h Hit, maxBytes int) (start, end int) {
	s := result.sources[h.Source]
	object := s.index.img.Object(h.Object)
	chunk := object.Bytes
	if len(chunk) <= maxBytes {
		return 0, len(chunk)
	}
	header := document.HeaderBytes(chunk)
	if maxBytes < 1 {
		return 0, 0
	}
	if len(chunk)-header <= maxBytes {
		return header, len(chunk)
	}
	v := viewer{}
	fields, _ := v.view(object)
	matches, weights := s.of(result.chunk(h)).matches(fields[bodyField])
	start, end = densest(matches, weights, maxBytes)
	start, end = widen(chunk[header:], max(start-header, 0), max(end-header, 0), maxBytes)
	return text.Narrow(chunk, header+start, header+end)
}

// matches returns the places of the words that count and of the phrases, and a
// weight for each of their numbers. A phrase outweighs all the words.
func (r *reading) matches(chunk []byte) (matches []span, weights []int64) {
	f := newFinder(r)
	weights = make([]int64, f.matcher.Len())
	var total int64
	for word, t := range r.terms {
		weights[f.numbers[word]] += t.weight
		total += t.weight
		for _, near := range t.near {
			number := f.matcher.AddTerm(near)
			weights = append(weights, make([]int64, f.matcher.Len()-len(weights))...)
			weights[number] += t.weight
		}
	}
	f.scan(chunk)
	matches = slices.DeleteFunc(f.matches, func(m span) bool { return weights[m.number] == 0 })
	for n := range f.phrases {
		if start, end, ok := f.locate(n); ok {
			matches = append(matches, span{len(weights), start, end})
			weights = append(weights, total)
		}
	}
	return matches, weights
}

// densest returns the range of at most size bytes whose distinct matches weigh
// most; of equals, the shortest and then the first. Without matches it is empty.
func densest(matches []span, weights []int64, size int) (start, end int) {
	for i := range matches {
		matches[i].end = min(matches[i].end, matches[i].start+size)
	}
	slices.SortStableFunc(matches, func(a, b span) int { return cmp.Compare(a.end, b.end) })
	byStart := make([]int, len(matches))
	for i := range byStart {
		byStart[i] = i
	}
	slices.SortStableFunc(byStart, func(a, b int) int { return cmp.Compare(matches[a].start, matches[b].start) })

	// The range grows by one match at its end, and then drops from its start each
	// match that is too far back or has come again.
	latest := slices.Repeat([]int{-1}, len(weights)) // by number, among the matches in range
	var weight, best int64
	for i, m := range matches {
		if latest[m.number] < 0 {
			weight += weights[m.number]
		}
		if latest[m.number] < 0 || matches[latest[m.number]].start <= m.start {
			latest[m.number] = i
		}
		for ; ; byStart = byStart[1:] {
			first := matches[byStart[0]]
			counted, toCome := latest[first.number] == byStart[0], byStart[0] > i
			if m.end-first.start <= size && (counted || toCome) {
				break
			}
			if counted {
				latest[first.number] = -1
				weight -= weights[first.number]
			}
		}
		if from := matches[byStart[0]].start; weight > best || weight == best && m.end-from < end-start {
			best, start, end = weight, from, m.end
		}
	}
	return start, end
}

// widen grows a range towards size bytes. It takes in the start of its line if
// that fits, and gives two thirds of the room to what follows.
func widen(chunk []byte, start, end, size int) (int, int) {
	room := size - (end - start)
	earliest := max(0, min(start-room/3, len(chunk)-size))
	if line := bytes.LastIndexByte(chunk[:start], '\n') + 1; start-line <= room {
		earliest = min(earliest, line)
	}
	if at, ok := cut(chunk, earliest, start); ok || start-earliest > longWord {
		start -= len(bytes.TrimLeft(chunk[at:start], "\r\n"))
	}

	// A line is worth half the excerpt, and a word a short way more.
	latest := min(start+size, len(chunk))
	bound := max(end, start+1, min((start+latest)/2, latest-longWord))
	if at, ok := cut(chunk, latest, bound); ok || bound > end {
		end = at
	}
	return start, end
}

// longWord is the most that an excerpt gives up to avoid cutting a word, where
// the only break is at the match itself.
const longWord = 32

// breaks are the characters to cut beside, best first.
var breaks = []func(rune) bool{
	func(r rune) bool { return r == '\n' },
	unicode.IsSpace,
	func(r rune) bool { return unicode.IsPunct(r) || unicode.IsSymbol(r) },
}

// cut returns the offset nearest to want, and no further from it than bound,
// that follows the best break to be found there. An end may also precede white
// space. The chunk's own ends need no break. Without one, it returns want.
func cut(chunk []byte, want, bound int) (at int, ok bool) {
	if want == 0 || want == len(chunk) {
		return want, true
	}
	step := cmp.Compare(bound, want)
	for _, isBreak := range breaks {
		for at := want; ; at += step {
			before, _ := utf8.DecodeLastRune(chunk[:at])
			after, _ := utf8.DecodeRune(chunk[at:])
			if before != utf8.RuneError && isBreak(before) || step <= 0 && unicode.IsSpace(after) && isBreak(after) {
				return at, true
			}
			if at == bound {
				break
			}
		}
	}
	return want, false
}
