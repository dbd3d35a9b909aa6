package search

import (
	"bytes"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

// TestQuality prints the nDCG@10 figures of docs/performance.md, with -v.
func TestQuality(t *testing.T) {
	collections := make(map[string]*collection)
	for _, c := range []struct {
		name  string
		least float64
	}{
		{"scifact", .685}, {"cranfield", .375},
		{"xquad-en", .965}, {"xquad-de", .940}, {"xquad-ru", .948}, {"xquad-zh", .958},
	} {
		collections[c.name] = loadCollection(t, c.name)
		got := collections[c.name].ndcg(t)
		t.Logf("%-10s %.3f", c.name, got)
		if got < c.least {
			t.Errorf("%s: nDCG@10 is %.3f, want at least %.3f", c.name, got, c.least)
		}
	}
	small := collections["xquad-en"]
	alone, mixed := small.ndcg(t), small.ndcg(t, collections["scifact"].source, collections["cranfield"].source)
	t.Logf("xquad-en beside scifact and cranfield %.3f", mixed)
	if mixed < .96*alone {
		t.Errorf("a small mount drowns among large ones: %.3f, and %.3f alone", mixed, alone)
	}
}

// TestQualityWithPhrasings prints the figures for the queries that have phrasings.
func TestQualityWithPhrasings(t *testing.T) {
	for name, least := range map[string]float64{"scifact": .79, "cranfield": .44} {
		c := loadCollection(t, name)
		var phrasings map[string][]string
		if err := json.Unmarshal(testenv.ReadShared(t, "corpora/"+name+"/phrasings.json"), &phrasings); err != nil {
			t.Fatal(err)
		}
		c.queries = slices.DeleteFunc(c.queries, func(q beirRecord) bool { return phrasings[q.ID] == nil })
		alone := c.ndcg(t)
		c.phrasings = phrasings
		helped := c.ndcg(t)
		t.Logf("%-10s %d queries: %.3f alone, %.3f with phrasings", name, len(c.queries), alone, helped)
		if helped < least {
			t.Errorf("%s: nDCG@10 with phrasings is %.3f, want at least %.3f", name, helped, least)
		}
	}
}

// A collection is a set of documents and judged queries in BEIR's layout.
type collection struct {
	source    Source
	queries   []beirRecord
	grades    map[string]map[string]int // by query and document
	phrasings map[string][]string       // by query
}

type beirRecord struct {
	ID          string `json:"_id"`
	Title, Text string
}

func loadCollection(t *testing.T, name string) *collection {
	read := func(file string) []byte { return testenv.ReadShared(t, "corpora/"+name+"/"+file) }
	records := func(file string) (all []beirRecord) {
		for decoder := json.NewDecoder(bytes.NewReader(read(file))); decoder.More(); {
			var record beirRecord
			if err := decoder.Decode(&record); err != nil {
				t.Fatal(err)
			}
			all = append(all, record)
		}
		return all
	}
	var chunks []imagewriter.Object
	for _, d := range records("corpus.jsonl") {
		chunks = append(chunks, testenv.Chunk(d.Text, "heading", d.Title, "name", d.ID))
	}
	c := &collection{source: newSource(t, name, chunks...), queries: records("queries.jsonl"), grades: make(map[string]map[string]int)}
	_, rows, _ := strings.Cut(string(read("qrels.tsv")), "\n")
	for row := range slices.Chunk(strings.Fields(rows), 3) {
		grade, err := strconv.Atoi(row[2])
		if err != nil {
			t.Fatal(err)
		}
		if grade > 0 {
			if c.grades[row[0]] == nil {
				c.grades[row[0]] = make(map[string]int)
			}
			c.grades[row[0]][row[1]] = grade
		}
	}
	return c
}

// ndcg returns the mean nDCG@10, with linear gain, when the collection is
// searched together with other mounts.
func (c *collection) ndcg(t *testing.T, beside ...Source) float64 {
	sources := append([]Source{c.source}, beside...)
	var sum, judged float64
	for _, q := range c.queries {
		grades := c.grades[q.ID]
		if grades == nil {
			continue
		}
		result := mustSearch(t, Request{Query: text.Squeeze(norm.NFKC.String(q.Text)), Alternatives: c.phrasings[q.ID], Limit: 10}, sources...)
		found := make([]int, len(result.Merged))
		for rank, hit := range result.Merged {
			if hit.Source == 0 {
				found[rank] = grades[nameOf(hit, sources)]
			}
		}
		ideal := slices.Sorted(maps.Values(grades))
		slices.Reverse(ideal)
		sum += gain(found) / gain(ideal)
		judged++
	}
	return sum / judged
}

func gain(grades []int) (sum float64) {
	for rank, grade := range grades[:min(len(grades), 10)] {
		sum += float64(grade) / math.Log2(float64(rank+2))
	}
	return sum
}
