package kar

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
)

// A score is the share of their words that two objects have in common.
type score struct{ shared, all int32 }

// An overlap finds the least redundant of some sets of one size.
type overlap struct {
	image   *image.Image
	numbers map[string]int32 // of the words met so far
	words   map[int][]int32  // of each object met so far, ascending
	scores  map[[2]int]score

	// The scores of the best set's pairs, and their sum, rounded.
	best    []score
	bestSum float64
	current []score
}

func newOverlap(img *image.Image) *overlap {
	return &overlap{image: img, numbers: map[string]int32{}, words: map[int][]int32{}, scores: map[[2]int]score{}, bestSum: math.Inf(1)}
}

// improves reports whether set is less redundant than all before it.
func (o *overlap) improves(set []candidate) bool {
	// The visit limit keeps a set to 20 objects, so a sum is off by far less than this.
	const rounding = 1e-9
	o.current = o.current[:0]
	sum := 0.0
	for i, a := range set {
		for _, b := range set[i+1:] {
			// A pair comes up again only in larger sets. By then all pairs have been
			// visited, so there are fewer of them than MaxVisits.
			s := o.score(a.object, b.object, len(set) > 2)
			o.current, sum = append(o.current, s), sum+float64(s.shared)/float64(s.all)
		}
	}
	if sum > o.bestSum+rounding || o.bestSum == 0 {
		return false
	}
	// Ties are common, and most have the same scores, which spares the exact sums.
	slices.SortFunc(o.current, func(a, b score) int { return cmp.Or(cmp.Compare(a.shared, b.shared), cmp.Compare(a.all, b.all)) })
	if sum > o.bestSum-rounding && (slices.Equal(o.current, o.best) || mean(o.current).Cmp(mean(o.best)) >= 0) {
		return false
	}
	o.best, o.bestSum = slices.Clone(o.current), sum
	return true
}

func mean(scores []score) *big.Rat {
	sum := new(big.Rat)
	for _, s := range scores {
		sum.Add(sum, big.NewRat(int64(s.shared), int64(s.all)*int64(len(scores))))
	}
	return sum
}

func (o *overlap) score(a, b int, keep bool) score {
	s, known := o.scores[[2]int{a, b}]
	if known {
		return s
	}
	x, y := o.wordsOf(a), o.wordsOf(b)
	for i, k := 0, 0; i < len(x) && k < len(y); {
		switch {
		case x[i] < y[k]:
			i++
		case x[i] > y[k]:
			k++
		default:
			s.shared, i, k = s.shared+1, i+1, k+1
		}
	}
	if s.all = int32(len(x)+len(y)) - s.shared; s.all == 0 {
		s = score{1, 1}
	}
	if keep {
		o.scores[[2]int{a, b}] = s
	}
	return s
}

func (o *overlap) wordsOf(object int) []int32 {
	words, known := o.words[object]
	if known {
		return words
	}
	// Only ASCII makes words, so the bytes need no decoding.
	for word := range runs(string(o.image.Object(object).Bytes), "") {
		word = strings.ToLower(word)
		number, met := o.numbers[word]
		if !met {
			number = int32(len(o.numbers))
			o.numbers[strings.Clone(word)] = number
		}
		words = append(words, number)
	}
	slices.Sort(words)
	o.words[object] = slices.Clone(slices.Compact(words))
	return o.words[object]
}
