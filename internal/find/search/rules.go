package search

import "fmt"

// Version names the ranker of new searches. A ranker is the analyzer, the
// scores, the order and the excerpts, and a released one never changes.
const Version = 1

// rules are what a version chooses. The engine is the same for all.
type rules struct {
	// labelWeight is how often a word of the heading or the path counts, both
	// in tf and in the length.
	labelWeight uint32
}

var rankers = map[int]rules{
	1: {labelWeight: 2},
}

// CheckVersion fails unless this build has a version's rules.
func CheckVersion(version int) error {
	if _, known := rankers[version]; !known {
		return fmt.Errorf("%w: it does not know ranker version %d", ErrUnsupported, version)
	}
	return nil
}
