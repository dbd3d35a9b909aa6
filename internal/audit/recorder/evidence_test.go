package recorder

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/loose"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/knolo/evidence"
)

func evaluation(t testing.TB) *entry.Call {
	r := &evidence.Receipt{ImageID: "docs", StateRoot: docsPin.StateRoot, Tool: "knolo_kar_evaluate", Outcome: []byte(`{"status":"MET"}`)}
	check(t, r.Seal())
	return &entry.Call{Tool: r.Tool, Outcome: entry.OK, Pins: []entry.Pin{docsPin}, Evidence: r}
}

func TestEvidenceReceiptsAreKeptLikeQueryReceipts(t *testing.T) {
	d := newDesk(t, small)
	d.caps.MaxRecords = 10
	var ids []string
	for range 11 {
		call := evaluation(t)
		check(t, d.record(call))
		ids = append(ids, call.IDs()...)
	}
	if report := d.verify(); !slices.Equal(d.looseIDs(), sorted(ids[1:])) || report.Receipts != 11 || report.LooseFiles != 10 {
		t.Errorf("the oldest was not evicted: %+v", report)
	}
	found := find(t, journal.Dir(d.dir), ids[0])
	if found.Evidence.ReceiptID != ids[0] {
		t.Errorf("found %+v", found)
	}
	check(t, d.prune(tomorrow))
	if first := int(d.verify().FirstSeq); first < 3 || !slices.Equal(d.looseIDs(), sorted(ids[first-1:])) {
		t.Errorf("a prune up to %d left %v", first, d.looseIDs())
	}
	d.wantClean()

	unmet := func(s string) string { return strings.Replace(s, "MET", "UNMET", 1) }
	rewrite(t, d.loose.path(ids[10]), unmet)
	d.appendRaw(unmet(string(found.Line.Entry)))
	if report := d.verify(); !mentions(report.Problems, "loose file differs") || !mentions(report.Problems, "recordDigest") {
		t.Errorf("got %+v", report)
	}
}

func TestEvidenceReceiptsAreImported(t *testing.T) {
	d := newDesk(t, small)
	call := evaluation(t)
	check(t, os.Mkdir(d.dir, 0o700))
	check(t, d.loose.write(d.loose.blank(), loose.Of(call)[0]))
	d.restart(small).takeOver()
	d.wantTypes("import")
	if e := d.entries()[0]; !slices.Equal(e.IDs(), call.IDs()) || e.ClaimedTime() != call.Evidence.CreatedAt || e.Tool != call.Tool {
		t.Errorf("got %+v", e)
	}
}
