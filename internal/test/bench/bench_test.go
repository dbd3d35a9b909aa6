package main

import (
	"slices"
	"sync"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/find/search"
)

// These benchmarks time the same work as the command, for -cpuprofile.

var sharedCorpus = sync.OnceValues(loadCorpus)

func indexedCorpus(b *testing.B) (*corpus, *search.Index) {
	c, err := sharedCorpus()
	if err != nil {
		b.Fatal(err)
	}
	index, err := search.NewIndex(c.img)
	if err != nil {
		b.Fatal(err)
	}
	return c, index
}

func BenchmarkBuild(b *testing.B) {
	c, _ := indexedCorpus(b)
	b.SetBytes(int64(c.textBytes))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := search.NewIndex(c.img); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkSearch(b *testing.B) {
	c, index := indexedCorpus(b)
	ask, queries := ranker(index), c.queries(1000, 1)
	var mistyped, phrases []string
	for forms := range slices.Chunk(inThreeForms(queries), 3) {
		mistyped, phrases = append(mistyped, forms[2].Query), append(phrases, `"`+forms[0].Query+`"`)
	}
	for _, form := range []struct {
		name    string
		queries []string
	}{{"words", queries}, {"phrase", phrases}, {"typo", mistyped}} {
		b.Run(form.name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				if _, err := ask(form.queries[i%len(queries)]); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
