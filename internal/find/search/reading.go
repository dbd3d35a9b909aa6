package search

import (
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/find/analysis"
)

// A sourceReading is a query as one image understands it.
type sourceReading struct {
	index    *Index
	readings []*reading // by the index's parts
}

// A reading is a query as the chunks of one language in an image understand it.
type reading struct {
	*query
	index *Index
	part  *part
	terms []term // by query word
}

type term struct {
	list   postings
	peak   int64 // the highest impact in list
	stop   bool
	weight int64    // rarity times mentions; zero for a word that is ignored
	near   [][]byte // the terms that list is of, if they only stand in for the word
}

// read looks up a query's words. A stop word of the image's main language is one
// in the others too, or a question's small words would favour any foreign chunk
// that has them.
func (x *Index) read(q *query) *sourceReading {
	s := &sourceReading{index: x}
	for _, p := range x.parts {
		r := &reading{query: q, index: x, part: p, terms: make([]term, len(q.words))}
		s.readings = append(s.readings, r)
		stemmer := analysis.NewStemmer(p.language)
		for i, word := range q.words {
			t, stem := &r.terms[i], stemmer.Term([]byte(word))
			t.list, t.peak = p.lookup(stem)
			t.stop = analysis.IsStop(stem) || s.readings[0].terms[i].stop
		}
	}
	return s
}

// of returns the reading in a chunk's language.
func (s *sourceReading) of(chunk int) *reading {
	if s.index.partOf == nil {
		return s.readings[0]
	}
	return s.readings[s.index.partOf[chunk]]
}

// minorShare divides the weight of an address's words when some chunk has the
// address, so that no mix of those words comes before it.
const minorShare = 16

// weigh gives each word its weight. Stop words count only as acronyms, inside a
// phrase that is required, or when their phrasing has nothing else.
func (r *reading) weigh(pool *pooled, relaxed bool) {
	for i := range r.terms {
		r.terms[i].weight = 0
	}
	for _, p := range r.phrasings {
		onlyStops := r.onlyStops(p)
		for _, m := range p.mentions {
			if !r.counts(m, onlyStops, relaxed) {
				continue
			}
			weight := pool.rarities[m.word]
			if m.inAddress && pool.counts[m.address] > 0 {
				weight = max(1, weight/minorShare)
			}
			r.terms[m.word].weight += weight
		}
	}
}

func (r *reading) onlyStops(p phrasing) bool {
	return !slices.ContainsFunc(p.mentions, func(m mention) bool { return !r.terms[m.word].stop })
}

func (r *reading) counts(m mention, onlyStops, relaxed bool) bool {
	return !r.terms[m.word].stop || onlyStops || m.acronym || m.quoted && !relaxed
}

// asked returns the units of a phrasing that count, that is, of which any word does.
func (r *reading) asked(p phrasing, relaxed bool) (units []*unit) {
	counting, onlyStops := make([]bool, len(r.terms)), r.onlyStops(p)
	for _, m := range p.mentions {
		counting[m.word] = counting[m.word] || r.counts(m, onlyStops, relaxed)
	}
	for i := range p.units {
		if u := &p.units[i]; counting[u.whole] || slices.ContainsFunc(u.parts, func(part int) bool { return counting[part] }) {
			units = append(units, u)
		}
	}
	return units
}

// completion returns a test of whether a chunk has every unit that counts in some
// phrasing. A query whose phrases were given up is never had in full.
func (r *reading) completion(counts []int64, relaxed bool) func(chunk int) bool {
	var wanted [][]*unit
	for n, p := range r.phrasings {
		if units := r.asked(p, relaxed); n == 0 && !relaxed && len(p.mentions) > 0 || n > 0 && len(units) > 0 {
			wanted = append(wanted, units)
		}
	}
	return func(chunk int) bool {
		has := func(word int) bool {
			t := &r.terms[word]
			i, _ := slices.BinarySearch(t.list, newPosting(chunk, 0))
			return t.near == nil && t.list[i:].startsAt(chunk)
		}
		return slices.ContainsFunc(wanted, func(units []*unit) bool {
			return !slices.ContainsFunc(units, func(u *unit) bool { return !u.within(has, counts) })
		})
	}
}

// unmatched returns, as they were typed, the words of the first phrasing that
// count in every reading and that no chunk has. Of text without spaces it returns
// the stretches that no matched gram covers.
func (q *query) unmatched(readings []*reading, counts []int64, relaxed bool) []string {
	words, p := []string{}, q.phrasings[0]
	if !slices.Contains(counts, 0) {
		return words
	}
	askedBy := make(map[*unit]int)
	for _, r := range readings {
		for _, u := range r.asked(p, relaxed) {
			askedBy[u]++
		}
	}
	var missing []span
	covered := 0 // the end of the last matched gram
	for i := range p.units {
		u := &p.units[i]
		last := len(missing) - 1
		switch {
		case u.within(func(word int) bool { return counts[word] > 0 }, counts):
			if u.gram {
				covered = u.end
				if last >= 0 {
					missing[last].end = min(missing[last].end, u.start)
				}
			}
		case askedBy[u] < len(readings):
		case u.gram && last >= 0 && u.start < missing[last].end:
			missing[last].end = u.end
		default:
			missing = append(missing, span{start: max(u.start, covered), end: u.end})
		}
	}
	for _, s := range missing {
		if s.start < s.end && !slices.Contains(words, q.text[s.start:s.end]) {
			words = append(words, q.text[s.start:s.end])
		}
	}
	return words
}
