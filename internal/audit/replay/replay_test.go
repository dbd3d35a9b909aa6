package replay_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/audit/replay"
	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/internal/test/testtrail"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/pin"
	"github.com/knolomcp/knolo-mcp/receipt"
)

const (
	match       = replay.Match
	mismatch    = replay.Mismatch
	unavailable = replay.Unavailable
)

func TestSearchesReplayAndShowTheirExcerpts(t *testing.T) {
	for _, kind := range []string{"eql", "ranked"} {
		o := newOffice(t, kind)
		o.Mount("closed", testenv.QueryOnly, append(chunks("closed", 2),
			testenv.Chunk("leave \xff"), testenv.Chunk("leave, far away", "path", strings.Repeat("é", 3000)))...)
		queries := []string{
			`{"query":"leave"}`, `{"query":"leave","limit":1}`, `{"query":"leave","limit":99,"imageIds":["closed"]}`, `{"query":"submarine"}`,
			`{"query":" ＣＡＦÉ\n\"notes on wiki\" ","imageIds":["wiki","hr"]}`, `{"query":"\"leave annual\""}`, `{"query":"!?"}`,
		}
		if kind == "ranked" {
			queries = append(queries, `{"query":"leave","path":"wiki/"}`)
		}
		for _, arguments := range queries {
			e, reply := o.call("search", arguments)
			var result tools.SearchResult
			if err := json.Unmarshal(reply, &result); err != nil {
				t.Fatal(err)
			}
			want(t, o.shelf(), e, "", slices.Repeat([]replay.Conclusion{match}, len(result.Receipts))...)
			served := must(replay.Show(t.Context(), o.shelf(), e))
			if !slices.EqualFunc(served.Passages, result.Hits, func(p shelf.Passage, hit tools.SearchHit) bool {
				return *p.Text == hit.Excerpt && p.ObjectID == hit.ObjectID && p.Path == hit.Path
			}) {
				t.Errorf("%s %s: shown %+v, served %+v", kind, arguments, served.Passages, result.Hits)
			}
		}
	}
}

func TestOtherToolsReplayToTheVeryReply(t *testing.T) {
	o := newOffice(t, "ranked")
	found, _ := o.call("search", `{"query":"leave","imageIds":["hr"]}`)
	object := fmt.Sprintf(`"imageId":"hr","objectId":"%s"`, found.Disclosed[0].ObjectID)
	calls := map[string]string{
		"get":   fmt.Sprintf(`{%s,"stateRoot":"%s","start":4,"end":30}`, object, found.Pins[0].StateRoot),
		"list":  `{}`,
		"read":  `{"requests":[{"imageId":"wiki","path":"wiki/1.md"},{"imageId":"hr","path":"none.md"}]}`,
		"grep":  `{"pattern":"annual"}`,
		"cite":  fmt.Sprintf(`{"citations":[{%s,"quote":"Annual leave"}]}`, object),
		"query": `{"imageId":"hr","eql":"FROM chunk JOIN chunk ON meta.path = meta.path LIMIT 3"}`,
	}
	recorded := map[*trail.Entry][]byte{}
	for tool, arguments := range calls {
		e, reply := o.call(tool, arguments)
		recorded[e] = reply
	}
	// Months later, nothing is as it was.
	o.Settings["maxExcerptBytes"] = 9
	o.Mount("hr", testenv.DenyAll, chunks("new", 1)...)
	for e, reply := range recorded {
		served := must(replay.Show(t.Context(), o.shelf(), e))
		if !bytes.Equal(served.Reply, reply) || len(served.Passages) == 0 || served.Replay[0].Conclusion != match {
			t.Errorf("%s: got %+v, want the reply %s", e.Tool, served, reply)
		}
		e.Reply[0]++
		want(t, o.shelf(), e, "digest", mismatch)
		e.Disclosed = e.Disclosed[1:]
		want(t, o.shelf(), e, "discloses other", mismatch)
		e.Arguments, e.ArgumentsCut = nil, &trail.Cut{}
		if e.Tool != "knolo_query" { // whose receipt is run again without them
			want(t, o.shelf(), e, "facts", match)
		}
	}
	denied, _ := o.call("search", `{"query":"leave","imageIds":["hr"]}`)
	want(t, o.shelf(), denied, "")
}

func TestEveryPageReplays(t *testing.T) {
	o := newOffice(t, "ranked")
	o.Settings["maxReplyBytes"] = 2000
	o.Mount("hr", testenv.AllowAll, chunks("hr", 30)...)
	var page struct{ NextCursor string }
	for pages := 0; pages < 2 || page.NextCursor != ""; pages++ {
		e, reply := o.call("grep", fmt.Sprintf(`{"pattern":"annual","cursor":%q}`, page.NextCursor))
		want(t, o.shelf(), e, "", match)
		page.NextCursor = ""
		if err := json.Unmarshal(reply, &page); err != nil || pages == 0 && page.NextCursor == "" {
			t.Fatalf("got %s", reply)
		}
	}
}

func TestOldImagesAreFoundByDigest(t *testing.T) {
	o := newOffice(t, "ranked")
	e, _ := o.call("search", `{"query":"leave"}`)
	old := o.Mounts[0].Path
	o.Mount("hr", testenv.AllowAll, chunks("new", 1)...)
	want(t, o.shelf(), e, "", match, match)

	archive := t.TempDir()
	moved := filepath.Join(archive, "2026", "any name")
	if err := os.Mkdir(filepath.Dir(moved), 0o700); err != nil || os.Rename(old, moved) != nil {
		t.Fatal(err)
	}
	// A file of the right name that claims the right state root is not enough.
	data := testenv.ReadFile(t, moved)
	data[len(data)-1] ^= 1
	testenv.WriteFile(t, old, data)
	want(t, o.shelf(), e, "--images", unavailable, match)
	want(t, o.shelf(archive), e, "", match, match)
	for _, passage := range must(replay.Show(t.Context(), o.shelf(), e)).Passages {
		if (passage.Text == nil) != (passage.ImageID == "hr") || (passage.Text == nil) != (passage.Error != "") {
			t.Errorf("got %+v", passage)
		}
	}
	if _, err := shelf.New(&pin.Config{}, []string{filepath.Join(archive, "none")}); err == nil {
		t.Error("a missing folder was accepted")
	}
}

// imported reads each receipt from a folder of its own.
func imported(t *testing.T, receipts ...*receipt.Receipt) (all []*trail.Entry) {
	for _, r := range receipts {
		dir := t.TempDir()
		testenv.WriteFile(t, filepath.Join(dir, r.ReceiptID+".json"), r.JSON())
		all = append(all, testtrail.Entries(t, dir)[0])
	}
	return all
}

func TestASearchIsStillOneCallAfterItsJournalIsLost(t *testing.T) {
	for _, kind := range []string{"eql", "ranked"} {
		o := newOffice(t, kind)
		for _, arguments := range []string{`{"query":"hr"}`, `{"query":"hr"}`, `{"query":"leave","imageIds":["wiki"]}`} {
			o.call("search", arguments)
		}
		check(t, os.RemoveAll(filepath.Join(o.AuditDir, "journal")))
		read := testtrail.Entries(t, o.AuditDir)
		o.call("list", `{}`)
		recorded := testtrail.Entries(t, o.AuditDir)
		if len(read) != 3 || len(recorded) != len(read)+2 {
			t.Errorf("%s: 3 searches are read as %d, and then the journal has %d entries", kind, len(read), len(recorded))
		}
		for _, e := range slices.Concat(read, recorded[1:4]) {
			want(t, o.shelf(), e, "", slices.Repeat([]replay.Conclusion{match}, len(e.Receipts))...)
		}
	}
}

func TestOwnReceiptsReplayWhenImported(t *testing.T) {
	for _, kind := range []string{"eql", "ranked"} {
		o := newOffice(t, kind)
		searched, _ := o.call("search", `{"query":"leave"}`)
		queried, _ := o.call("query", `{"imageId":"hr","eql":"FROM * LIMIT 2"}`)
		all := imported(t, slices.Concat(searched.Receipts, queried.Receipts)...)
		for _, e := range all {
			want(t, o.shelf(), e, "", match)
		}
		for _, m := range o.Mounts {
			testenv.WriteFile(t, m.PolicyPath, []byte(testenv.DenyAll))
		}
		want(t, o.shelf(), all[0], "policy", unavailable)
		want(t, o.shelf(), searched, "", match, match) // the journal has its own copy
	}
}

func TestKnolosReceiptsReplay(t *testing.T) {
	var receipts []*receipt.Receipt
	for _, path := range must(filepath.Glob(filepath.Join(testenv.Shared(t, "vectors/v5/receipts"), "qr_*.json"))) {
		receipts = append(receipts, must(receipt.ReadFile(path)))
	}
	images := must(shelf.New(&pin.Config{}, []string{testenv.Shared(t, "vectors/v5/images")}))
	for _, e := range imported(t, receipts...) {
		want(t, images, e, "", match)
	}
}

func TestOldImageIsFoundBesideALinkedMount(t *testing.T) {
	o := newOffice(t, "eql")
	e, _ := o.call("search", `{"query":"leave","imageIds":["hr"]}`)
	store, mounted := t.TempDir(), o.Mounts[0].Path
	testenv.WriteFile(t, filepath.Join(store, "new.knolo"), testenv.ReadFile(t, o.Mounts[1].Path))
	if err := os.Rename(mounted, filepath.Join(store, "old.knolo")); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(filepath.Join(store, "new.knolo"), mounted); err != nil {
		t.Skip(err)
	}
	want(t, o.shelf(), e, "", match)
}
