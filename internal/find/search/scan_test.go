package search

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

var (
	someWords = strings.Fields(`the retry of budget retries queue IT und die Häuser haus retryBudget retry-budget retrybudget
		state-of-the-art v1.2.3 1.2.3 C++ café cafe 重试预算 预算 ภาษาไทย ไท книги книга timeout a-b-c-d-e-f-g-h-i-j-k-l-m-n-o-p-q-r-s-t-u-v-w-x-y-z`)
	// moreWords reach the rules beyond plain words.
	moreWords = append(slices.Clone(someWords), strings.Fields(`<b> </b> <!-- --> [queue](retry) 10,000 10000 512MB 512 MB 🔴
		ana@docs.example ana ist nicht Urlaubsantrag Urlaubstage budgetary timeouts`)...)
	somePaths = []string{"", "docs/retry.md", "docs/queue/a.md", "docs2/b.md"}
)

// drawChunks makes text in which a few words are common, and many are rare.
func drawChunks(words []string, seed uint64, count int, filler string) []imagewriter.Object {
	random := rand.New(rand.NewPCG(seed, 0))
	draw := func(most int) string {
		var text strings.Builder
		for range random.IntN(most + 1) {
			switch random.IntN(8) {
			case 0:
				text.WriteString(filler)
			case 1, 2:
				fmt.Fprintf(&text, "w%d", random.IntN(1+random.IntN(3000)))
			default:
				text.WriteString(words[random.IntN(1+random.IntN(len(words)))])
			}
			text.WriteString([]string{" ", " ", ". ", "\n"}[random.IntN(4)])
		}
		return text.String()
	}
	objects := []imagewriter.Object{{Kind: "source", Bytes: []byte("retry budget")}}
	for n := range count {
		most := 12
		if n == 7 {
			most = 8000 // more terms than the counts' table starts with
		}
		objects = append(objects, named(fmt.Sprint(n), draw(most), "heading", draw(2), "path", somePaths[random.IntN(len(somePaths))]))
	}
	return objects
}

var requests = rapid.Custom(func(t *rapid.T) Request {
	word := rapid.OneOf(rapid.SampledFrom(moreWords), rapid.SampledFrom([]string{`"`, `"`, "OR", "w1", "w2", "w40", "docs", "absent", "Urlaub", "budgte", "timeot", "queue_retry"}))
	phrasing := rapid.Map(rapid.SliceOfN(word, 1, 7), func(words []string) string { return strings.Join(words, " ") })
	return Request{
		Query:        phrasing.Draw(t, "query"),
		Alternatives: rapid.SliceOfN(phrasing, 0, 2).Draw(t, "alternatives"),
		Path:         rapid.SampledFrom([]string{"", "", "docs", "docs/queue/a.md", "nowhere"}).Draw(t, "path"),
		Limit:        rapid.SampledFrom([]int{1, 3, 8, 200}).Draw(t, "limit"),
	}
})

func TestIndexReturnsWhatAPlainScanDoes(t *testing.T) {
	var oneDocument []imagewriter.Object
	for n := range 12 {
		oneDocument = append(oneDocument, testenv.Chunk(strings.Repeat("retry budget queue timeout ", 3+n), "path", "docs/long.md"))
	}
	workerCounts := []int{1, 2, 7}
	var plain []*plainImage
	sources := make([][]Source, len(workerCounts))
	for n, objects := range [][]imagewriter.Object{
		drawChunks(moreWords, 1, 2*windowSize+500, "the"), drawChunks(moreWords, 2, 60, "der oder nicht"),
		append(drawChunks(moreWords, 1, 5, "the"), oneDocument...), drawChunks(moreWords, 2, 20, "der oder nicht"), nil,
	} {
		img := testenv.Image(t, objects...)
		for i, workers := range workerCounts {
			index, err := build(img, workers)
			if err != nil {
				t.Fatal(err)
			}
			sources[i] = append(sources[i], Source{fmt.Sprint("mount", n), index})
		}
		plain = append(plain, newPlainImage(sources[0][n].Index))
	}

	rapid.Check(t, func(rt *rapid.T) {
		request := requests.Draw(rt, "request")
		from := rapid.IntRange(0, 2).Draw(rt, "from")
		to := rapid.IntRange(from+1, len(plain)).Draw(rt, "to")
		want := plainSearch(request, plain[from:to])
		for i, workers := range workerCounts {
			searched := sources[i][from:to]
			result := mustSearch(t, request, searched...)
			if !slices.Equal(result.Merged, want) {
				rt.Fatalf("built by %d workers:\n got %v\nwant %v", workers, result.Merged, want)
			}
		}
	})
}
