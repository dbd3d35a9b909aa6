package replay_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/replay"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/files/historyfile"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

// fold moves the first mount's image and policy into a history, less the document at a path.
func (o office) fold(withdrawn string) (path string) {
	m := o.Mounts[0]
	img, h := must(image.Open(testenv.ReadFile(o.t, m.Path), image.MaxBytes)), new(historyfile.History)
	h.Add(must(image.ParseDigest("sha256-"+m.SHA256)), img, time.Now(), testenv.ReadFile(o.t, m.PolicyPath))
	for i := range img.Len() {
		if object := img.Object(i); document.Describe(object).Path == withdrawn {
			h.Erase(object.ID)
		}
	}
	path = filepath.Join(filepath.Dir(m.Path), "hr.history")
	testenv.WriteFile(o.t, path, must(h.Encode()))
	for _, file := range []string{m.Path, m.PolicyPath} {
		if err := os.Remove(file); err != nil {
			o.t.Fatal(err)
		}
	}
	return path
}

// callsOnHR are all shown hr/0.md, but for the first.
func (o office) callsOnHR() (entries []*trail.Entry) {
	for _, call := range [][2]string{
		{"read", `{"requests": [{"imageId": "hr", "path": "hr/1.md"}]}`},
		{"read", `{"requests": [{"imageId": "hr", "path": "hr/0.md"}]}`},
		{"list", `{"imageId": "hr", "path": "hr"}`},
		{"grep", `{"imageIds": ["hr"], "pattern": "Annual"}`},
		{"query", `{"imageId": "hr", "eql": "FROM chunk"}`},
		{"search", `{"imageIds": ["hr"], "query": "leave", "path": "hr/0.md"}`},
	} {
		e, _ := o.call(call[0], call[1])
		entries = append(entries, e)
	}
	return entries
}

func TestCallsAreRerunFromAHistory(t *testing.T) {
	o := newOffice(t, "ranked")
	entries := o.callsOnHR()
	path := o.fold("")
	images := o.shelf()
	for _, e := range entries {
		e.Pins[0].Policy = nil // as for an imported receipt, only the history has it
		want(t, images, e, "rerun", replay.Match)
	}
	data := testenv.ReadFile(t, path)
	for _, size := range []int{20, len(data) - 1} {
		testenv.WriteFile(t, path, data[:size])
		want(t, o.shelf(), entries[0], "the history is damaged", replay.Unavailable)
	}
}

func TestCallsAfterAWithdrawal(t *testing.T) {
	o := newOffice(t, "ranked")
	entries := o.callsOnHR()
	o.fold("hr/0.md")
	images := o.shelf()
	want(t, images, entries[0], "facts it cannot be run again", replay.Match)
	for _, e := range entries[1:] {
		want(t, images, e, "facts it was shown a document that has been withdrawn", replay.Match)
	}
	other, shown := must(replay.Show(t.Context(), images, entries[0])).Passages[0], must(replay.Show(t.Context(), images, entries[1])).Passages[0]
	if other.Withdrawn || other.Text == nil || !strings.Contains(*other.Text, "Café") {
		t.Errorf("another document's passage is %+v", other)
	}
	if !shown.Withdrawn || shown.Text != nil || shown.Error != "" {
		t.Errorf("the withdrawn passage is %+v", shown)
	}

	// A withdrawal excuses no other false fact.
	for reason, forge := range map[string]func(*entry.Disclosure){
		"no object":      func(d *entry.Disclosure) { d.ObjectID[0] ^= 1 },
		"lies outside":   func(d *entry.Disclosure) { d.End += 1000 },
		"under the path": func(d *entry.Disclosure) { d.Path = "hr/0.md" },
	} {
		forged := *entries[0]
		forged.Disclosed = slices.Clone(forged.Disclosed)
		forge(&forged.Disclosed[0])
		want(t, images, &forged, reason, replay.Mismatch)
	}
}
