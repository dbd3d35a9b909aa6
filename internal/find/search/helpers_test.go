package search

import (
	"flag"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

// named returns a chunk with a name, which is metadata that search ignores.
func named(name, text string, meta ...string) imagewriter.Object {
	return testenv.Chunk(text, append(meta, "name", name)...)
}

func nameOf(h Hit, sources []Source) string {
	name, _ := sources[h.Source].Index.img.Object(h.Object).Meta.Text("name")
	return name
}

func newSource(t testing.TB, id string, objects ...imagewriter.Object) Source {
	t.Helper()
	index, err := NewIndex(testenv.Image(t, objects...))
	if err != nil {
		t.Fatal(err)
	}
	return Source{id, index}
}

func mustSearch(t testing.TB, request Request, sources ...Source) *Result {
	t.Helper()
	result, err := Search(t.Context(), request, sources)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// TestMain seeds the property tests. The flag -rapid.seed=0 draws a new seed.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

// summary lists the merged hits by name, with ~ after the partial ones.
func summary(result *Result, sources ...Source) string {
	var names []string
	for _, h := range result.Merged {
		name := nameOf(h, sources)
		if !h.All {
			name += "~"
		}
		names = append(names, name)
	}
	return strings.Join(names, " ")
}
