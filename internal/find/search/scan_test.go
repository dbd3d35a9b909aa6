package search

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/find/analysis"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

// A plainImage is an image analyzed into maps, to be searched by scoring every
// chunk. It shares the analyzer and the formulas with the index, and no more.
type plainImage struct {
	stemmer *analysis.Stemmer
	chunks  []plainChunk
	total   uint64
}

type plainChunk struct {
	object        int
	id            image.Digest
	path          string
	tf            map[string]uint64
	length        uint64
	atoms, wholes string // terms between bars, and a gap after each field
}

func newPlainImage(img *image.Image, language *analysis.Language) *plainImage {
	p := &plainImage{stemmer: analysis.NewStemmer(language)}
	for i := range img.Len() {
		object := img.Object(i)
		if object.Kind != "chunk" {
			continue
		}
		source := document.Describe(object)
		c := plainChunk{object: i, id: object.ID, path: source.Path, tf: make(map[string]uint64)}
		for field, text := range []string{string(object.Bytes), source.Heading, source.Path} {
			weight := []uint64{1, 2, 2}[field]
			var spelled phrase
			new(analysis.Lexer).Tokens([]byte(text), func(t analysis.Token) {
				term := p.stemmer.Term(t.Word)
				c.tf[string(term)] += weight
				if t.Atom && !analysis.IsStop(term) {
					c.length += weight
				}
				spelled.add(t, string(t.Word))
			})
			c.atoms += p.spell(spelled.atoms)
			c.wholes += p.spell(spelled.wholes)
		}
		p.chunks = append(p.chunks, c)
		p.total += c.length
	}
	return p
}

func (p *plainImage) term(word string) string { return string(p.stemmer.Term([]byte(word))) }

func (p *plainImage) spell(words []string) string {
	spelled := "|"
	for _, word := range words {
		spelled += p.term(word) + "|"
	}
	return spelled
}

func (p *plainImage) hits(q *query, path string, rarities []int64, relaxed bool) (hits []plainHit) {
	terms := make([]string, len(q.words))
	onlyStops := true
	for i, word := range q.words {
		terms[i] = p.term(word)
		onlyStops = onlyStops && analysis.IsStop([]byte(terms[i]))
	}
	scored := slices.DeleteFunc(slices.Clone(q.mentions), func(m mention) bool {
		return analysis.IsStop([]byte(terms[m.word])) && !onlyStops && !m.acronym && (relaxed || !m.quoted)
	})
	for _, c := range p.chunks {
		has := func(word int) bool { return c.tf[terms[word]] > 0 }
		hit := plainHit{Hit{Object: c.object, All: !relaxed}, c.id}
		for _, m := range scored {
			if has(m.word) {
				hit.Score += rarities[m.word] * int64(impact(c.tf[terms[m.word]], damping(c.length, p.total, len(p.chunks))))
			}
		}
		eligible := hit.Score > 0 && document.Under(c.path, path)
		for _, u := range q.units {
			asked := slices.ContainsFunc(scored, func(m mention) bool { return m.word == u.whole || slices.Contains(u.parts, m.word) })
			if asked && !u.within(has) {
				hit.All = false
				eligible = eligible && (relaxed || !u.quoted)
			}
		}
		for _, ph := range q.phrases {
			eligible = eligible && (relaxed || strings.Contains(c.atoms, p.spell(ph.atoms)) || strings.Contains(c.wholes, p.spell(ph.wholes)))
		}
		if eligible {
			hits = append(hits, hit)
		}
	}
	return hits
}

type plainHit struct {
	Hit
	id image.Digest
}

func plainSearch(request Request, images []*plainImage) (merged []Hit) {
	q := parseQuery(request.Query)
	rarities := make([]int64, len(q.words))
	for i, word := range q.words {
		var count, chunks int64
		for _, p := range images {
			term := p.term(word)
			for _, c := range p.chunks {
				count += int64(min(c.tf[term], 1))
				chunks++
			}
		}
		rarities[i] = rarity(count, chunks)
	}
	var all []plainHit
	for _, relaxed := range []bool{false, true} {
		for source, p := range images {
			for _, hit := range p.hits(q, request.Path, rarities, relaxed) {
				hit.Source = source
				all = append(all, hit)
			}
		}
		if len(all) > 0 {
			break
		}
	}
	slices.SortStableFunc(all, func(a, b plainHit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), bytes.Compare(a.id[:], b.id[:])) })
	for _, hit := range all[:min(len(all), request.Limit)] {
		merged = append(merged, hit.Hit)
	}
	return merged
}

var (
	someWords = strings.Fields(`the retry of budget retries queue IT und die Häuser haus retryBudget retry-budget retrybudget
		state-of-the-art v1.2.3 1.2.3 C++ café cafe 重试预算 预算 ภาษาไทย ไท книги книга timeout a-b-c-d-e-f-g-h-i-j-k-l-m-n-o-p-q-r-s-t-u-v-w-x-y-z`)
	somePaths = []string{"", "docs/retry.md", "docs/queue/a.md", "docs2/b.md"}
)

// drawChunks makes text in which a few words are common, and many are rare.
func drawChunks(seed uint64, count int, filler string) []imagewriter.Object {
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
				text.WriteString(someWords[random.IntN(1+random.IntN(len(someWords)))])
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
	word := rapid.OneOf(rapid.SampledFrom(someWords), rapid.SampledFrom([]string{`"`, `"`, "OR", "w1", "w2", "w40", "docs", "absent"}))
	return Request{
		Query: strings.Join(rapid.SliceOfN(word, 1, 7).Draw(t, "words"), " "),
		Path:  rapid.SampledFrom([]string{"", "", "docs", "docs/queue/a.md", "nowhere"}).Draw(t, "path"),
		Limit: rapid.SampledFrom([]int{1, 3, 8, 200}).Draw(t, "limit"),
	}
})

func TestIndexReturnsWhatAPlainScanDoes(t *testing.T) {
	workerCounts := []int{1, 2, 7}
	var plain []*plainImage
	sources := make([][]Source, len(workerCounts))
	for n, objects := range [][]imagewriter.Object{
		drawChunks(1, 2*windowSize+500, "the"), drawChunks(2, 60, "der oder nicht"), drawChunks(1, 5, "the"), nil,
	} {
		img := testenv.Image(t, objects...)
		for i, workers := range workerCounts {
			index, err := build(img, Version, workers)
			if err != nil {
				t.Fatal(err)
			}
			sources[i] = append(sources[i], Source{fmt.Sprint("mount", n), index})
		}
		plain = append(plain, newPlainImage(img, sources[0][n].Index.language))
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
			for n, source := range searched {
				again, err := Replay(t.Context(), request.Query, request.Limit, result.Plan, source)
				if err != nil {
					rt.Fatal(err)
				}
				for k := range again.Own[0] {
					again.Own[0][k].Source = n
				}
				if !reflect.DeepEqual(again.Own[0], result.Own[n]) {
					rt.Fatalf("replay of %s:\n got %v\nwant %v", source.ImageID, again.Own[0], result.Own[n])
				}
			}
		}
	})
}
