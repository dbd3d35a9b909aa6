package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/internal/test/testtrail"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/pin"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type args = testenv.Args

var readingTools = []string{"list", "read", "grep", "cite", "query"}

// tile returns a document's chunks as knolo-pack would write them.
func tile(path string, texts ...string) (chunks []imagewriter.Object) {
	offset, line := 0, 1
	for _, text := range texts {
		last := line + strings.Count(strings.TrimSuffix(text, "\n"), "\n")
		heading, _, _ := strings.Cut(strings.TrimPrefix(text, "# "), "\n")
		if !strings.HasPrefix(text, "# ") {
			heading = ""
		}
		chunks = append(chunks, imagewriter.Object{Kind: "chunk", Bytes: []byte(text), Meta: imagewriter.NewMeta(
			imagewriter.Text("path", path), imagewriter.Text("heading", heading),
			imagewriter.Text("locator", fmt.Sprintf("lines %d-%d", line, last)), imagewriter.Int("offset", int64(offset)))})
		offset, line = offset+len(text), line+strings.Count(text, "\n")
	}
	return chunks
}

const (
	refunds = "# Refunds\n\nA refund is paid within\nten working days.\n\n"
	passes  = "# Passes\n\nA season pass covers every crossing.\n"
	dogs    = "# Dogs\n\nDogs travel free.\n"
)

var ferryDocs = append(tile("sales/tickets.md", refunds, passes, dogs), tile("deck/fog.md", "# Fog\n\nThe ferry slows to four knots.\n")...)

// ferrySite has one mount, "docs", with every tool.
func ferrySite(t *testing.T, policy string) (*testenv.Site, *pin.Mount) {
	t.Helper()
	return siteOf(t, policy, ferryDocs...)
}

func siteOf(t testing.TB, policy string, objects ...imagewriter.Object) (*testenv.Site, *pin.Mount) {
	t.Helper()
	site := testenv.NewSite(t)
	m := site.Mount("docs", policy, objects...)
	m.Tools = readingTools
	site.Save()
	return site, m
}

func idOf(t testing.TB, o imagewriter.Object) image.Digest {
	t.Helper()
	return testenv.Image(t, o).Object(0).ID
}

func search(c *testenv.Client, arguments args) tools.SearchResult {
	return testenv.Result[tools.SearchResult](c, "knolo_search", arguments)
}

func wantCode(t *testing.T, reply testenv.Reply, code string) {
	t.Helper()
	if reply.Code != code {
		t.Errorf("got %.300s, want the code %q", reply.Text, code)
	}
}

// calls returns the journal's entries for tool calls.
func calls(t *testing.T, site *testenv.Site) (entries []*trail.Entry) {
	t.Helper()
	for _, entry := range testtrail.Entries(t, site.AuditDir) {
		if entry.Type == trail.TypeCall {
			entries = append(entries, entry)
		}
	}
	return entries
}

// wantReplay checks that the site's trail verifies, and that every call in it replays.
func wantReplay(t *testing.T, site *testenv.Site) {
	t.Helper()
	for _, command := range []string{"verify", "replay"} {
		if exit := testenv.Run(t, "", "audit", command, "--config", site.Config); exit.Code != 0 {
			t.Errorf("audit %s: %+v", command, exit)
		}
	}
}
