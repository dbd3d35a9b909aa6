package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/analysis/lang/en"
	"github.com/blevesearch/bleve/v2/index/scorch"

	"github.com/knolomcp/knolo-mcp/internal/find/search"
)

const topHits = 8

// An engine answers a query with its best topHits, and says how many it found.
type engine func(query string) (hits int, err error)

func ranker(index *search.Index) engine {
	sources := []search.Source{{ImageID: "go", Index: index}}
	return func(query string) (int, error) {
		result, err := search.Search(context.Background(), search.Request{Query: query, Limit: topHits}, sources)
		if err != nil {
			return 0, err
		}
		return len(result.Merged), nil
	}
}

// newBleve indexes the chunks in dir, set up for its best: BM25, the English
// analyzer, nothing stored, no positions, and merged into one segment.
func newBleve(dir string, chunks [][]byte) (bleve.Index, error) {
	field := bleve.NewTextFieldMapping()
	field.Analyzer = en.AnalyzerName
	field.Store, field.IncludeTermVectors, field.IncludeInAll, field.DocValues = false, false, false, false
	mapping := bleve.NewIndexMapping()
	mapping.ScoringModel = "bm25"
	mapping.DefaultField = "text"
	mapping.DefaultMapping.AddFieldMappingsAt("text", field)

	index, err := bleve.New(dir, mapping)
	if err != nil {
		return nil, err
	}
	if err := fillBleve(index, chunks); err != nil {
		return nil, errors.Join(err, index.Close())
	}
	return index, nil
}

func fillBleve(index bleve.Index, chunks [][]byte) error {
	const batchSize = 5000
	batch := index.NewBatch()
	for n, text := range chunks {
		if err := batch.Index(strconv.Itoa(n), map[string]string{"text": string(text)}); err != nil {
			return err
		}
		if batch.Size() == batchSize || n == len(chunks)-1 {
			if err := index.Batch(batch); err != nil {
				return err
			}
			batch.Reset()
		}
	}
	inner, err := index.Advanced()
	if err != nil {
		return err
	}
	segments, ok := inner.(*scorch.Scorch)
	if !ok {
		return fmt.Errorf("cannot merge the segments of a %T", inner)
	}
	return segments.ForceMerge(context.Background(), nil)
}

func bleveEngine(index bleve.Index) engine {
	return func(query string) (int, error) {
		result, err := index.Search(bleve.NewSearchRequestOptions(bleve.NewMatchQuery(query), topHits, 0, false))
		if err != nil {
			return 0, err
		}
		return len(result.Hits), nil
	}
}

// latencies runs the queries once to warm the engine, and returns the times of
// a second run.
func latencies(ask engine, queries []string) (timings, error) {
	var times timings
	for range 2 {
		runtime.GC()
		times = times[:0]
		answered := 0
		for _, query := range queries {
			start := time.Now()
			hits, err := ask(query)
			if err != nil {
				return nil, err
			}
			times = append(times, time.Since(start))
			answered += min(hits, 1)
		}
		// Each query comes from a chunk, and fails only if all its words are stop words.
		if answered*10 < len(queries)*9 {
			return nil, fmt.Errorf("only %d of %d queries had a hit", answered, len(queries))
		}
	}
	return times, nil
}

type timings []time.Duration

func (t timings) percentile(p int) time.Duration {
	return slices.Sorted(slices.Values(t))[len(t)*p/100]
}
