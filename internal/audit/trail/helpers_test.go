package trail

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/policy"
	"github.com/knolomcp/knolo-mcp/receipt"
)

var (
	defaultCaps = Caps{MaxRecords: 10_000, MaxBytes: 256 << 20, MaxJournalBytes: 4 << 30}
	// small seals a segment after three searches of one hit.
	small    = journal.Options{SegmentBytes: 6000}
	allowAll = must(policy.Parse([]byte(testenv.AllowAll)))
	docsPin  = Pin{"docs", digestOf("file").Hex(), digestOf("state"), allowAll.Root(), "crew", allowAll}
	tomorrow = time.Now().Add(day)
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func digestOf(parts ...any) image.Digest { return sha256.Sum256(fmt.Append(nil, parts...)) }

// search returns a call of the shape and size that a ranked search leaves.
func search(query string, hits int) *Call {
	call := &Call{
		Caller: receipt.Caller{AgentID: "mcp", SessionID: "editor"}, Via: "mcp", Tool: "knolo_search", Outcome: OK,
		Arguments: fmt.Appendf(nil, `{"query":%q}`, query), Limits: Limits{8, 1600, 4096, 20000}, Pins: []Pin{docsPin},
	}
	r := &receipt.Receipt{ImageID: "docs", ByteSHA256: docsPin.ByteSHA256, StateRoot: docsPin.StateRoot, Caller: call.Caller, Query: query}
	var found []receipt.Hit
	for i := range hits {
		id := digestOf(query, i)
		found = append(found, receipt.Hit{ObjectID: id, Kind: "chunk"})
		r.Returned = append(r.Returned, receipt.Range{ObjectID: id, End: 1000 + i})
		call.Disclosed = append(call.Disclosed, Disclosure{"docs", id, fmt.Sprintf("people/leave-%d.md", i), 0, 1000 + i})
	}
	plan := fmt.Appendf(nil, `{"version":1,"source":"knowledge-image-v5","kind":"chunk","filters":[],"search":null,"limit":8,"ranked":{"version":1,`+
		`"unicode":"15.0.0","relaxed":false,"words":["annual","leave"],"mounts":[{"imageId":"docs","stateRoot":"%s","chunks":9000,"counts":[31,412]}]}}`, docsPin.StateRoot)
	r.QueryResult = must(receipt.NewQueryResult(docsPin.StateRoot, plan, found))
	r.Authorization = receipt.Authorize(r.QueryResult, allowAll, "crew", policy.Query)
	if err := r.Seal(); err != nil {
		panic(err)
	}
	call.Receipts = []*receipt.Receipt{r}
	return call
}

// desk is a recorder with its folder, its caps and what it has warned of.
type desk struct {
	*Recorder
	t        *testing.T
	dir      string
	caps     Caps
	warnings []string
}

func newDesk(t *testing.T, options journal.Options) *desk {
	return (&desk{t: t, dir: filepath.Join(t.TempDir(), "audit"), caps: defaultCaps}).restart(options)
}

// restart returns another process's desk for the same folder.
func (d *desk) restart(options journal.Options) *desk {
	next := &desk{t: d.t, dir: d.dir, caps: d.caps}
	next.Recorder = newRecorder(d.dir, func(w string) { next.warnings = append(next.warnings, w) }, options)
	return next
}

func (d *desk) record(call *Call) error { return d.Record(d.t.Context(), call, d.caps) }

// searches records n searches, and returns their receipts' ids.
func (d *desk) searches(n int) (ids []string) {
	d.t.Helper()
	for range n {
		call := search("annual leave", 1)
		check(d.t, d.record(call))
		ids = append(ids, call.IDs()...)
	}
	return ids
}

func (d *desk) prune(before time.Time) error {
	plan, err := PlanPrune(d.t.Context(), journal.Dir(d.dir), Cutoff{Time: before}, func(int) {})
	if err == nil {
		_, err = d.Prune(d.t.Context(), plan, receipt.Caller{AgentID: "operator"})
	}
	return err
}

func (d *desk) entries() (all []*Entry) {
	d.t.Helper()
	for e, err := range Entries(d.t.Context(), journal.Dir(d.dir)) {
		check(d.t, err)
		all = append(all, e)
	}
	return all
}

func (d *desk) wantTypes(want string) {
	d.t.Helper()
	var got []string
	for _, e := range d.entries() {
		got = append(got, string(e.Type))
	}
	if strings.Join(got, " ") != want {
		d.t.Fatalf("the entries are %v, want %s", got, want)
	}
}

func (d *desk) verify(checkpoints ...journal.Head) *Report {
	d.t.Helper()
	report, err := Verify(d.t.Context(), journal.Dir(d.dir), checkpoints, func(int) {})
	check(d.t, err)
	return report
}

func (d *desk) wantClean() {
	d.t.Helper()
	if report := d.verify(); !report.Valid || report.Warnings.Count != min(report.Imported, 1) {
		d.t.Fatalf("verify found %+v and warned %+v", report.Problems, report.Warnings)
	}
}

func (d *desk) looseIDs() (ids []string) {
	check(d.t, d.loose.each(func(id string, _ fs.DirEntry) error { ids = append(ids, id); return nil }))
	return sorted(ids)
}

func (d *desk) segments() []string {
	return must(filepath.Glob(filepath.Join(d.dir, "journal", "*.jsonl*")))
}

func (d *desk) active() string { return slices.Max(d.segments()) }

func sorted(ids []string) []string { return slices.Sorted(slices.Values(ids)) }

func rewrite(t *testing.T, path string, change func(string) string) {
	t.Helper()
	testenv.WriteFile(t, path, []byte(change(string(testenv.ReadFile(t, path)))))
}

func mentions(findings Findings, text string) bool {
	return slices.ContainsFunc(findings.First, func(f Finding) bool { return strings.Contains(f.Message, text) })
}
