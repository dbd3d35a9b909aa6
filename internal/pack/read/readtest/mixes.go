package readtest

import (
	"fmt"
	"math/rand/v2"
)

// ForMixes calls check with seeded mixes of pieces of a document. A piece is one
// of two lists of patterns, with a word of its own for its %s. The words of the
// first list are to be seen, and those of the second are not.
func ForMixes(showing, hiding []string, check func(pieces, visible, unseen []string)) {
	const mixes, piecesEach = 40, 12
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // the same cases on each run
	for range mixes {
		var pieces, visible, unseen []string
		for i := range piecesEach {
			patterns, words := showing, &visible
			if i > 0 && random.IntN(2) == 0 {
				patterns, words = hiding, &unseen
			}
			word := fmt.Sprintf("zq%cx", 'a'+i)
			pieces, *words = append(pieces, fmt.Sprintf(patterns[random.IntN(len(patterns))], word)), append(*words, word)
		}
		check(pieces, visible, unseen)
	}
}
