package replay_test

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/recorder"
	"github.com/knolomcp/knolo-mcp/internal/audit/replay"
	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/service"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/internal/test/testtrail"
	"github.com/knolomcp/knolo-mcp/pin"
	"github.com/knolomcp/knolo-mcp/receipt"
)

// Each folder in testdata holds audit folders as a release wrote them, with
// their images. They are never edited: if this test fails, the change has
// broken users' journals. A release that records something new adds its own:
//
//	go test ./internal/audit/replay -run TestAddFixture -add-fixture NAME
func TestJournalsOfEveryReleaseStillOpen(t *testing.T) {
	fixtures := must(filepath.Glob("testdata/*/*/checkpoint"))
	if len(fixtures) == 0 {
		t.Fatal("no fixtures")
	}
	for _, path := range fixtures {
		source := filepath.Dir(path)
		t.Run(source, func(t *testing.T) {
			o := newOffice(t, "ranked")
			check(t, os.CopyFS(o.AuditDir, os.DirFS(source)))
			images := must(shelf.New(&pin.Config{MaxExcerptBytes: 64}, []string{filepath.Join(source, "..", "images")}))
			if got, want := transcript(t, images, o.AuditDir), string(testenv.ReadFile(t, filepath.Join(source, "transcript"))); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
			o.call("search", `{"query":"leave"}`) // and the journal can be continued
			checkpoint := must(journal.ParseHead(string(testenv.ReadFile(t, path))))
			must(recorder.New(o.AuditDir, nil).Acknowledge(t.Context(), "it is on record", receipt.Caller{}, func(uint64) {}))
			if report := trail.Read(t.Context(), journal.Dir(o.AuditDir), ignore, checkpoint); !report.Valid || report.Head.Seq <= checkpoint.Seq {
				t.Errorf("got %+v", report)
			}
		})
	}
}

// transcript tells what a journal holds, and requires all of it to replay.
func transcript(t *testing.T, images *shelf.Shelf, auditDir string) string {
	var out strings.Builder
	for _, e := range testtrail.Entries(t, auditDir) {
		fmt.Fprintln(&out, strings.Join(strings.Fields(fmt.Sprintln(e.Line.Mark.Seq, e.Time, e.Type, e.Caller.AgentID, e.Tool, e.Outcome, e.IDs())), " "))
		served := must(replay.Show(t.Context(), images, e))
		for _, p := range served.Passages {
			if fmt.Fprintf(&out, "\t%s %s", p.ImageID, p.Path); p.Text != nil {
				fmt.Fprintf(&out, " %q", *p.Text)
			}
			fmt.Fprintln(&out)
		}
		for _, result := range served.Replay {
			if result.Conclusion != match {
				t.Errorf("entry %d: %+v", e.Line.Mark.Seq, result)
			}
		}
	}
	return out.String()
}

var addFixture = flag.String("add-fixture", "", "write a new fixture of this `name` in testdata")

func TestAddFixture(t *testing.T) {
	if *addFixture == "" {
		t.Skip("only with -add-fixture")
	}
	fixture := filepath.Join("testdata", *addFixture)
	check(t, os.Mkdir(fixture, 0o755))
	o := newOffice(t, "eql")
	keep := func(name string) {
		dir := filepath.Join(fixture, name)
		check(t, os.CopyFS(dir, os.DirFS(o.AuditDir)))
		testenv.WriteFile(t, filepath.Join(dir, "checkpoint"), []byte(trail.Read(t.Context(), journal.Dir(dir), ignore).Head.String()))
		testenv.WriteFile(t, filepath.Join(dir, "transcript"), []byte(transcript(t, o.shelf(), dir)))
	}
	seal := func() {
		writer := journal.NewWriter(o.AuditDir, journal.Options{SegmentBytes: 1})
		check(t, writer.Update(t.Context(), func(tx *journal.Tx) error { return tx.Append(math.MaxInt64) }))
	}

	// Without its journal, the first receipt is one for the next call to import.
	o.call("search", `{"query":"annual","imageIds":["wiki"],"limit":2}`)
	check(t, errors.Join(os.RemoveAll(filepath.Join(o.AuditDir, "journal")), os.Remove(filepath.Join(o.AuditDir, "journal.state"))))
	o.server = o.start(service.ViaMCP)
	o.call("search", `{"query":"Annual LEAVE","limit":2}`)
	o.Settings["search"] = "ranked"
	o.Save()
	found, _ := o.call("search", `{"query":"\"annual leave\" cafe"}`)
	shown := found.Disclosed[0]
	object := fmt.Sprintf(`"imageId":%q,"objectId":"%s"`, shown.ImageID, shown.ObjectID)
	o.call("get", fmt.Sprintf(`{%s,"stateRoot":"%s"}`, object, found.Pin(shown.ImageID).StateRoot))
	o.call("cite", fmt.Sprintf(`{"citations":[{%s,"quote":"leave counts"}]}`, object))
	seal()
	o.call("list", `{"imageId":"hr"}`)
	o.call("read", `{"requests":[{"imageId":"hr","path":"hr/0.md"}]}`)
	o.call("grep", `{"pattern":"annual","limit":2}`)
	o.call("query", `{"imageId":"wiki","eql":"FROM chunk ORDER BY meta.path LIMIT 2"}`)
	active := slices.Max(must(filepath.Glob(filepath.Join(o.AuditDir, "journal", "*.jsonl"))))
	testenv.WriteFile(t, active, append(testenv.ReadFile(t, active), `{"seq":10,"pr`...))
	o.Mount("hr", testenv.QueryOnly, chunks("pay", 2)...)
	o.call("search", `{"query":"leave","path":"pay"}`)
	o.call("read", `{"requests":[{"imageId":"hr","path":"pay/0.md"}]}`)
	keep("served")

	check(t, os.RemoveAll(o.AuditDir))
	o.call("list", `{"imageId":"wiki"}`)
	seal()
	must(recorder.New(o.AuditDir, nil).Acknowledge(t.Context(), "it was deleted", receipt.Caller{}, func(uint64) {}))
	plan, verdict := recorder.PlanPrune(t.Context(), journal.Dir(o.AuditDir), recorder.Cutoff{Time: time.Now().Add(time.Second)}, func(uint64) {})
	check(t, verdict.Err())
	must(recorder.New(o.AuditDir, nil).Prune(t.Context(), plan, receipt.Caller{AgentID: "mcp"}))
	o.call("list", `{"imageId":"wiki"}`)
	check(t, os.Truncate(slices.Max(must(filepath.Glob(filepath.Join(o.AuditDir, "journal", "*.jsonl")))), testtrail.Entries(t, o.AuditDir)[0].Line.Mark.Offset))
	o.call("search", `{"query":"leave","imageIds":["hr"]}`)
	keep("pruned")

	check(t, os.Mkdir(filepath.Join(fixture, "images"), 0o755))
	for _, path := range must(filepath.Glob(filepath.Join(o.Dir, "*-*"))) {
		testenv.WriteFile(t, filepath.Join(fixture, "images", filepath.Base(path)), testenv.ReadFile(t, path))
	}
}

func ignore(*trail.Entry) error { return nil }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
