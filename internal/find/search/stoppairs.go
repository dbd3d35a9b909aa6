package search

import (
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/find/analysis"
)

// stopPairs tell which stop words may stand side by side in a chunk. Nearly every
// chunk has the words of "to be or not", and this spares reading most of them.
//
// Stop words fall into eight classes by their hash, and bit 8a+b is set if one of
// class a comes right before one of class b. A bit too many only costs time.
type stopPairs uint64

// A stopSet has a bit for each class of stop words that it holds.
type stopSet uint8

func (id termID) stops() stopSet { return stopSet(id&1) << (id.shard() % 8) }

func stopsOf(term []byte) stopSet {
	if !analysis.IsStop(term) {
		return 0
	}
	return 1 << (shardOf(hashOf(term)) % 8)
}

// pairsOf returns the pairs of any of first with any of second.
func pairsOf(first, second stopSet) stopPairs { return pairRows[first] * stopPairs(second) }

// pairRows moves bit a of a set to bit 8a.
var pairRows = func() (rows [256]stopPairs) {
	for set := range rows {
		for class := range 8 {
			rows[set] |= stopPairs(set>>class&1) << (8 * class)
		}
	}
	return rows
}()

// A runStops holds the stop words of one run, in any order. Those before the run
// that are in through may also be next to those after it.
type runStops struct{ own, through stopSet }

// add notes the pairs between neighbouring runs, given the stop words that may
// come right before the first, and returns those for the next.
func (p *stopPairs) add(before stopSet, runs []runStops) stopSet {
	pairs := *p
	for _, r := range runs {
		pairs |= pairsOf(before, r.own)
		before = r.own | before&r.through
	}
	*p = pairs
	return before
}

// phrasePairs are the pairs that each phrase of a query needs, in either spelling.
type phrasePairs [][2]stopPairs

func (r *reading) phrasePairs() (needed phrasePairs) {
	stemmer := analysis.NewStemmer(r.part.language)
	in := func(words []string) (pairs stopPairs) {
		var before stopSet
		for _, word := range words {
			own := stopsOf(stemmer.Term([]byte(word)))
			pairs, before = pairs|pairsOf(before, own), own
		}
		return pairs
	}
	for _, p := range r.phrases {
		needed = append(needed, [2]stopPairs{in(p.atoms), in(p.wholes)})
	}
	return needed
}

// mayBeIn is false only for a chunk that lacks one of the phrases.
func (needed phrasePairs) mayBeIn(chunk stopPairs) bool {
	return !slices.ContainsFunc(needed, func(spellings [2]stopPairs) bool { return spellings[0]&^chunk != 0 && spellings[1]&^chunk != 0 })
}
