package search

import "fmt"

// Version names the ranker of new searches. A ranker is the analyzer, the
// scores, the order and the excerpts, and a released one never changes.
const Version = 2

// rules are what a version chooses. The engine is the same for all.
type rules struct {
	// labelWeight is how often a word of the heading or the path counts, both
	// in tf and in the length.
	labelWeight uint32

	extendedTokens  bool // see analysis.Lexer.Extended
	asSeen          bool // markup and knolo-box's header are not text, and a table's header row is
	secondLanguages bool // a chunk may have another language than its image
	wholeWords      bool // parts do not make up for an absent identifier, or for an address
	nearTerms       bool // near terms stand in for an absent word
	variety         bool // identical passages come once, and no document fills the list
	sharedPlan      bool // the plan has alternatives and a Pool, and a receipt only its own mount
}

var rankers = map[int]rules{
	1: {labelWeight: 2},
	2: {
		labelWeight: 2, extendedTokens: true, asSeen: true, secondLanguages: true,
		wholeWords: true, nearTerms: true, variety: true, sharedPlan: true,
	},
}

// CheckVersion fails unless this build has a version's rules.
func CheckVersion(version int) error {
	if _, known := rankers[version]; !known {
		return fmt.Errorf("%w: it does not know ranker version %d", ErrUnsupported, version)
	}
	return nil
}
