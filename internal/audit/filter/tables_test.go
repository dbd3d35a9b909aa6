package filter_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/audit/filter"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/table"
	"github.com/knolomcp/knolo-mcp/internal/test/testtrail"
)

func TestATotalIsFoundAndIsStaleAfterAnyChangeToItsTable(t *testing.T) {
	const ledger = "| Payee | Amount |\n|---|---|\n| Ana | 10 |\n| Ben | 20 |\n"
	s := newSite(t, doc("ledger.md", ledger)...)
	s.read("ledger.md")
	e := testtrail.Entries(t, s.AuditDir)[0]
	docs := must(s.picker(filter.Selection{}).Images().Documents(e.Pins[0]))
	tables := table.NewCatalog([]string{"ledger.md"}, func(string) table.Document { return table.FromImage(docs.Image, &docs.Catalog.Documents[0], nil) })
	read := tables.In("ledger.md")[0]
	e.Disclosed, e.SQL = nil, &entry.SQL{
		Columns: []string{"who", "total"}, Rows: [][]json.RawMessage{{[]byte(`"All"`), []byte("30")}},
		Tables: []entry.Table{{ImageID: "kb", Path: "ledger.md", Start: read.Start, End: read.End, Digest: tables.Reader("ledger.md").Digest(read)}},
	}
	for words, want := range map[string]bool{"all 30": true, "total": true, "Ben": false} {
		if picked := must(s.picker(filter.Selection{Text: words}).Pick(e)); (picked != nil) != want {
			t.Errorf("%q: want %v", words, want)
		}
	}
	for now, want := range map[string]bool{"Preface.\n\n" + ledger: false, ledger + "| Cy | 5 |\n": true, strings.Replace(ledger, "20", "25", 1): true, "Gone.": true} {
		s.pin(doc("ledger.md", now)...)
		gone := must(s.picker(filter.Selection{}).Stale(e))
		if slices.ContainsFunc(gone, func(g filter.Gone) bool { return g.Subject == filter.GoneTable }) != want {
			t.Errorf("%q: gone is %+v", now, gone)
		}
	}
}
