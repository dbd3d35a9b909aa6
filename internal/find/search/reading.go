package search

import (
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/find/analysis"
)

// A reading is a query as one image understands it, in its own language.
type reading struct {
	*query
	index *Index
	terms []term // by query word
}

type term struct {
	list   postings
	peak   int64 // the highest impact in list
	stop   bool
	weight int64 // rarity times mentions; zero for a word that is ignored
}

func (x *Index) read(q *query) *reading {
	r := &reading{query: q, index: x, terms: make([]term, len(q.words))}
	stemmer := analysis.NewStemmer(x.language)
	for i, word := range q.words {
		t, stem := &r.terms[i], stemmer.Term([]byte(word))
		t.list, t.peak = x.lookup(stem)
		t.stop = analysis.IsStop(stem)
	}
	return r
}

// weigh gives each word its weight. Stop words count only as acronyms, inside a
// phrase that is required, or when the query has nothing else.
func (r *reading) weigh(rarities []int64, relaxed bool) {
	onlyStops := true
	for i := range r.terms {
		r.terms[i].weight = 0
		onlyStops = onlyStops && r.terms[i].stop
	}
	for _, m := range r.mentions {
		if t := &r.terms[m.word]; !t.stop || onlyStops || m.acronym || m.quoted && !relaxed {
			t.weight += rarities[m.word]
		}
	}
}

// asks reports whether a unit counts, that is, whether any of its words does.
func (r *reading) asks(u *unit) bool {
	counts := func(word int) bool { return r.terms[word].weight > 0 }
	return counts(u.whole) || slices.ContainsFunc(u.parts, counts)
}

// hasAll reports whether a chunk has every unit that counts.
func (r *reading) hasAll(chunk int) bool {
	has := func(word int) bool {
		list := r.terms[word].list
		i, _ := slices.BinarySearch(list, newPosting(chunk, 0))
		return list[i:].startsAt(chunk)
	}
	for i := range r.units {
		if u := &r.units[i]; r.asks(u) && !u.within(has) {
			return false
		}
	}
	return true
}

// unmatched returns, as they were typed, the words that count in every reading
// and that no chunk has. Of text without spaces it returns the stretches that no
// matched gram covers.
func (q *query) unmatched(readings []*reading, counts []int64) []string {
	var missing []span
	covered := 0 // the end of the last matched gram
	for i := range q.units {
		u := &q.units[i]
		last := len(missing) - 1
		switch {
		case u.within(func(word int) bool { return counts[word] > 0 }):
			if u.gram {
				covered = u.end
				if last >= 0 {
					missing[last].end = min(missing[last].end, u.start)
				}
			}
		case slices.ContainsFunc(readings, func(r *reading) bool { return !r.asks(u) }):
		case u.gram && last >= 0 && u.start < missing[last].end:
			missing[last].end = u.end
		default:
			missing = append(missing, span{start: max(u.start, covered), end: u.end})
		}
	}
	words := []string{}
	for _, s := range missing {
		if s.start < s.end && !slices.Contains(words, q.text[s.start:s.end]) {
			words = append(words, q.text[s.start:s.end])
		}
	}
	return words
}
