package search

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
)

func TestStopPairsPassEveryChunkWithThePhrase(t *testing.T) {
	word := rapid.SampledFrom(strings.Fields("in to into in_to inTo to-in the of-the-in retry retryIn toRetry - — # 🔴 的 预算 l'in to's <b> 1,000 und ist"))
	words := func(least, most int) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(word, least, most), func(words []string) string { return strings.Join(words, " ") })
	}
	chunks := make([]imagewriter.Object, 300)
	for n := range chunks {
		// The padding puts a block's end at any place among the words.
		chunks[n] = named(fmt.Sprint(n), strings.Repeat(" ", n)+words(1, 12).Example(n)+strings.Repeat(" ", n%2*8), "heading", words(0, 3).Example(-n-1), "path", "a.md")
	}
	index, spared := newSource(t, "m", chunks...).Index, 0
	rapid.Check(t, func(t *rapid.T) {
		s := index.read(parseQuery(`"`+words(2, 3).Draw(t, "phrase")+`"`, nil))
		v := viewer{}
		for chunk, pairs := range index.pairs {
			if r := s.of(chunk); !r.phrasePairs().mayBeIn(pairs) {
				spared++
				if fields, _ := v.view(index.object(chunk)); newFinder(r).lacking(fields) < 0 {
					t.Fatalf("%q has the phrase, and is ruled out", fields)
				}
			}
		}
	})
	if spared == 0 {
		t.Error("no chunk was ever ruled out")
	}
}

// BenchmarkCommonPhrase times the worst phrases: every chunk has their words, and
// none has them in a row.
func BenchmarkCommonPhrase(b *testing.B) {
	random, small := rand.New(rand.NewPCG(1, 2)), []string{"to", "be", "not", "team", "work"}
	chunks := make([]imagewriter.Object, 20000)
	for i := range chunks {
		var text strings.Builder
		for n := range 100 {
			fmt.Fprintf(&text, "item%dq %s%c", random.IntN(3000), small[random.IntN(len(small))], " \n"[n%8/7])
		}
		chunks[i] = named("filler", text.String(), "path", fmt.Sprint(i, ".md"))
	}
	source := newSource(b, "m", chunks...)
	b.Run("index", func(b *testing.B) {
		for b.Loop() {
			if _, err := NewIndex(source.Index.img); err != nil {
				b.Fatal(err)
			}
		}
	})
	for _, phrase := range []string{"not to be", "team work"} {
		b.Run(phrase, func(b *testing.B) {
			for b.Loop() {
				mustSearch(b, Request{Query: `"` + phrase + `"`, Limit: 8}, source)
			}
		})
	}
}
