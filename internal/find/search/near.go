package search

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/analysis"
)

// A NearTerm says which words of an image stood in for one that no chunk has.
type NearTerm struct {
	Word  string   `json:"word"`  // as typed
	Terms []string `json:"terms"` // as a chunk has them, in lower case
}

const (
	// maxNearWords is how many absent words of a search fall back, and
	// maxNearTerms how many terms of one language stand in for each.
	maxNearWords = 8
	maxNearTerms = 8

	// A shorter word is near too many others. It needs fewer letters to be looked
	// for at the start or the end of a term than in its middle or with an edit.
	leastAtEnds   = 4
	leastAnywhere = 5

	// endingLetters is how far from a word's end a slip can change what its stem is.
	endingLetters = 6
)

// standIn gives near terms to the words that no mount has. It returns how many
// chunks have one for each word, or nil if none does, and what they are.
func (s *sourceReading) standIn(q *query, counts []int64) (chunks []int, used []NearTerm) {
	var tried []int
	for _, u := range q.units {
		isStop := func(r *reading) bool { return r.terms[u.whole].stop }
		if !u.spelled || counts[u.whole] > 0 || slices.Contains(tried, u.whole) || slices.ContainsFunc(s.readings, isStop) {
			continue
		}
		near := NearTerm{Word: q.text[u.start:u.end]}
		for _, r := range s.readings {
			t := &r.terms[u.whole]
			for _, found := range r.part.near([]byte(q.words[u.whole]), r == s.readings[0]) {
				t.near, t.list, t.peak = append(t.near, found.term), union(t.list, found.list), max(t.peak, found.peak)
				near.Terms = append(near.Terms, r.spell(found))
			}
			if len(t.list) > 0 {
				chunks = append(chunks, make([]int, len(q.words)-len(chunks))...)
				chunks[u.whole] += len(t.list)
			}
		}
		if near.Terms != nil {
			used = append(used, near)
		}
		if tried = append(tried, u.whole); len(tried) == maxNearWords {
			break
		}
	}
	return chunks, used
}

type foundTerm struct {
	term []byte
	list postings
	peak int64
}

// near returns the commonest terms that are one edit from a word or contain it.
func (p *part) near(word []byte, isMain bool) (found []foundTerm) {
	if letters(word) < leastAtEnds {
		return nil
	}
	consider := func(term []byte) {
		if list, peak := p.lookup(term); len(list) > 0 && isLetters(term) {
			found = append(found, foundTerm{bytes.Clone(term), list, peak})
		}
	}
	lexicon, stemmer := p.lexicon(), analysis.NewStemmer(p.language)
	stem := bytes.Clone(stemmer.Term(word))
	if letters(stem) >= leastAnywhere {
		lexicon.edits(stem, maxNearBytes, consider)
	}
	// A slip in the ending keeps it from being taken off: vacatoin. Stemming every
	// edit of the ending finds those too, at a cost that only the main language is worth.
	if isMain && len(found) == 0 && letters(word) >= leastAnywhere {
		lexicon.edits(word, endingLetters, func(edited []byte) { consider(stemmer.Term(edited)) })
	}
	if letters(stem) < leastAtEnds {
		stem = word
	}
	lexicon.containing(stem, letters(stem) >= leastAnywhere, consider)

	slices.SortFunc(found, func(a, b foundTerm) int { return cmp.Or(len(b.list)-len(a.list), bytes.Compare(a.term, b.term)) })
	found = slices.CompactFunc(found, func(a, b foundTerm) bool { return bytes.Equal(a.term, b.term) })
	return found[:min(len(found), maxNearTerms)]
}

// letters counts a word's letters, and one more where vowels are not written.
func letters(word []byte) int {
	if first, _ := utf8.DecodeRune(word); unicode.In(first, unicode.Hebrew, unicode.Arabic) {
		return utf8.RuneCount(word) + 1
	}
	return utf8.RuneCount(word)
}

// spell returns the first word with a term in the first chunk that has it, since
// a stem is no word to show.
func (r *reading) spell(found foundTerm) string {
	f := finder{matcher: analysis.NewMatcher(r.part.language)}
	f.matcher.AddTerm(found.term)
	v, start := viewer{}, found.term[:min(len(found.term), leastAtEnds-1)]
	fields, _ := v.view(r.index.object(found.list[0].chunk()))
	for _, field := range fields {
		for line := range bytes.Lines(field) {
			if text.IsASCII(line) && !bytes.Contains(bytes.ToLower(line), start) {
				continue
			}
			if f.scan(line); len(f.matches) > 0 {
				return strings.ToLower(string(line[f.matches[0].start:f.matches[0].end]))
			}
		}
	}
	return string(found.term)
}

// union returns the postings of either list, with the higher impact where both
// have a chunk. It is quickest if b is the shorter.
func union(a, b postings) postings {
	if len(a) == 0 {
		return b
	}
	both := make(postings, 0, len(a)+len(b))
	for _, p := range b {
		rest := a.from(p.chunk())
		both, a = append(both, a[:len(a)-len(rest)]...), rest
		if a.startsAt(p.chunk()) {
			p, a = max(p, a[0]), a[1:]
		}
		both = append(both, p)
	}
	return append(both, a...)
}
