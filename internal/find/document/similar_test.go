package document_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

func catalogOf(t testing.TB, files int) *document.Catalog {
	objects := make([]imagewriter.Object, files)
	for n := range objects {
		objects[n] = testenv.Chunk("x", "path", fmt.Sprintf("group-%d/guides/page-%d.md", n%97, n))
	}
	return document.NewCatalog(testenv.Image(t, append(objects, testenv.Chunk("x", "path", "people/Holidays.pdf"))...))
}

func TestSimilarKeepsTheLikelyPaths(t *testing.T) {
	catalog := catalogOf(t, 5000)
	for wanted, want := range map[string]string{
		"group-4/guides/page-101.md": "group-4/guides/page-101.md", "grup-4/guides/page-101.md": "group-4/guides/page-101.md",
		"docs/page-4321.txt": "group-53/guides/page-4321.md", "hr/holiday.md": "people/Holidays.pdf", "group-96": "group-96/guides/",
	} {
		if similar := catalog.Similar(wanted); len(similar) > 100 || !slices.Contains(similar, want) {
			t.Errorf("%s: %s is not among %d paths", wanted, want, len(similar))
		}
	}
}

func BenchmarkSimilar(b *testing.B) {
	catalog := catalogOf(b, 100_000)
	catalog.Similar("the first call builds the sketches")
	for b.Loop() {
		catalog.Similar("docs/guides/how-to/missing-page.md")
	}
}
