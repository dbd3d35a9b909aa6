package recorder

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
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/policy"
	"github.com/knolomcp/knolo-mcp/receipt"
)

var (
	defaultCaps = Caps{MaxRecords: 10_000, MaxBytes: 256 << 20, MaxJournalBytes: 4 << 30}
	// small seals a segment after three searches of one hit.
	small    = journal.Options{SegmentBytes: 6000}
	allowAll = must(policy.Parse([]byte(testenv.AllowAll)))
	docsPin  = entry.Pin{ImageID: "docs", ByteSHA256: digestOf("file").Hex(), StateRoot: digestOf("state"), PolicyRoot: allowAll.Root(), Principal: "crew", Policy: allowAll}
	tomorrow = time.Now().Add(24 * time.Hour)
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
func search(query string, hits int) *entry.Call {
	call := &entry.Call{
		Caller: receipt.Caller{AgentID: "mcp", SessionID: "editor"}, Via: "mcp", Tool: "knolo_search", Outcome: entry.OK,
		Arguments: fmt.Appendf(nil, `{"query":%q}`, query), Limits: entry.Limits{MaxHits: 8, MaxExcerptBytes: 1600, MaxQueryBytes: 4096, MaxReplyBytes: 20000}, Pins: []entry.Pin{docsPin},
	}
	r := &receipt.Receipt{ImageID: "docs", ByteSHA256: docsPin.ByteSHA256, StateRoot: docsPin.StateRoot, Caller: call.Caller, Query: query}
	var found []receipt.Hit
	for i := range hits {
		id := digestOf(query, i)
		found = append(found, receipt.Hit{ObjectID: id, Kind: "chunk"})
		r.Returned = append(r.Returned, receipt.Range{ObjectID: id, End: 1000 + i})
		call.Disclosed = append(call.Disclosed, entry.Disclosure{ImageID: "docs", ObjectID: id, Path: fmt.Sprintf("people/leave-%d.md", i), End: 1000 + i})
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

func (d *desk) record(call *entry.Call) error { return d.Record(d.t.Context(), call, d.caps) }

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

func (d *desk) wantClean() {
	d.t.Helper()
	if report := d.verify(); !report.Valid || report.Warnings.Count != min(report.Imported, 1) {
		d.t.Fatalf("verify found %+v and warned %+v", report.Problems, report.Warnings)
	}
}

func (d *desk) looseIDs() (ids []string) {
	check(d.t, d.loose.Each(func(id string, _ fs.DirEntry) error { ids = append(ids, id); return nil }))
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

func mentions(findings trail.Findings, text string) bool {
	return slices.ContainsFunc(findings.First, func(f trail.Finding) bool { return strings.Contains(f.Message, text) })
}

func (d *desk) prune(before time.Time) error {
	plan, verdict := PlanPrune(d.t.Context(), journal.Dir(d.dir), Cutoff{Time: before}, func(uint64) {})
	if !verdict.Valid {
		return verdict.Err()
	}
	_, err := d.Prune(d.t.Context(), plan, receipt.Caller{AgentID: "operator"})
	return err
}

func (d *desk) acknowledge() {
	d.t.Helper()
	if losses, err := d.Acknowledge(d.t.Context(), "a disk failed", receipt.Caller{}, func(uint64) {}); err != nil || len(losses) == 0 {
		d.t.Fatalf("acknowledged %v: %v", losses, err)
	}
}

// takeOver does what a server's first call does before it is recorded.
func (d *desk) takeOver() {
	check(d.t, d.update(d.t.Context(), uncapped, func(*turn) error { return nil }))
}

// entries requires a journal without damage. Its loose files may have some.
func (d *desk) entries() (all []*trail.Entry) {
	d.t.Helper()
	verdict := trail.Read(d.t.Context(), journal.Dir(d.dir), func(e *trail.Entry) error {
		all = append(all, e)
		return nil
	})
	if mentions(verdict.Problems, "(journal/") {
		d.t.Fatal(verdict.Err())
	}
	return all
}

func ignore(*trail.Entry) error { return nil }

func (d *desk) verify(checkpoints ...journal.Head) *trail.Verdict {
	return trail.Read(d.t.Context(), journal.Dir(d.dir), ignore, checkpoints...)
}

// find requires that nothing is amiss on the way.
func find(t *testing.T, fsys fs.FS, id string) *trail.Entry {
	e, verdict := trail.Find(t.Context(), fsys, id, func(uint64) {})
	check(t, verdict.Err())
	return e
}
