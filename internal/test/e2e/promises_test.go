package e2e

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/pin"
	"github.com/knolomcp/knolo-mcp/receipt"
)

// everyTool returns arguments that succeed on ferrySite's mount, by tool.
func everyTool(t *testing.T, m *pin.Mount) map[string]args {
	id := idOf(t, ferryDocs[0])
	return map[string]args{
		"knolo_search": {"query": "refund", "imageIds": []string{m.ID}},
		"knolo_get":    {"imageId": m.ID, "objectId": id, "stateRoot": m.StateRoot},
		"knolo_verify": {"imageId": m.ID},
		"knolo_status": {},
		"knolo_list":   {"imageId": m.ID, "path": "sales/tickets.md"},
		"knolo_read":   {"requests": []args{{"imageId": m.ID, "path": "sales/tickets.md"}}},
		"knolo_grep":   {"pattern": "refund", "imageIds": []string{m.ID}},
		"knolo_cite":   {"citations": []args{{"imageId": m.ID, "objectId": id, "quote": "within ten working days"}}},
		"knolo_query":  {"imageId": m.ID, "eql": "FROM chunk"},
	}
}

func TestEveryToolAgainstEveryDenial(t *testing.T) {
	const recorded = "search get list read grep cite query"
	for _, c := range []struct {
		name, policy, code, refused string
		spoil                       func(*testing.T, *testenv.Site, *pin.Mount)
	}{
		{"none", testenv.AllowAll, "", "", nil},
		{"agent", testenv.AllowAll, "ACCESS_DENIED", recorded + " verify", func(_ *testing.T, _ *testenv.Site, m *pin.Mount) { m.Agents = []string{"other"} }},
		{"opt-in", testenv.AllowAll, "ACCESS_DENIED", "list read grep cite query", func(_ *testing.T, _ *testenv.Site, m *pin.Mount) { m.Tools = nil }},
		{"query", testenv.ReadOnly, "ACCESS_DENIED", "search list grep query", nil},
		{"read", testenv.QueryOnly, "ACCESS_DENIED", "get read grep cite", nil},
		{"changed image", testenv.AllowAll, "IMAGE_INVALID", recorded + " verify status", func(t *testing.T, _ *testenv.Site, m *pin.Mount) {
			testenv.WriteFile(t, m.Path, append(testenv.ReadFile(t, m.Path), 0))
		}},
		{"removed image", testenv.AllowAll, "IMAGE_UNAVAILABLE", recorded + " verify status", func(t *testing.T, _ *testenv.Site, m *pin.Mount) {
			if err := os.Remove(m.Path); err != nil {
				t.Fatal(err)
			}
		}},
		{"unwritable auditDir", testenv.AllowAll, "AUDIT_UNAVAILABLE", recorded, func(t *testing.T, s *testenv.Site, _ *pin.Mount) {
			testenv.WriteFile(t, s.AuditDir, nil)
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			site, m := ferrySite(t, c.policy)
			client := testenv.Connect(t, site.Config)
			if c.spoil != nil {
				c.spoil(t, site, m)
				site.Save()
			}
			outcomes := map[string]string{}
			for tool, arguments := range everyTool(t, m) {
				want, outcome := "", "ok"
				if slices.Contains(strings.Fields(c.refused), strings.TrimPrefix(tool, "knolo_")) {
					want, outcome = c.code, c.code
				}
				reply := client.Call(tool, arguments)
				if reply.Code != want {
					t.Errorf("%s: got %.200s, want %q", tool, reply.Text, want)
				}
				for _, secret := range []string{site.Dir, "knolo-mcp pin", "Refunds", "tickets.md"} {
					if reply.Code != "" && strings.Contains(reply.Text, secret) {
						t.Errorf("%s gave away %q: %s", tool, secret, reply.Text)
					}
				}
				if strings.Contains(recorded, strings.TrimPrefix(tool, "knolo_")) {
					outcomes[tool] = outcome
				}
			}
			if c.code == "AUDIT_UNAVAILABLE" {
				return
			}
			got := map[string]string{}
			for _, entry := range calls(t, site) {
				got[entry.Tool] = entry.Outcome
			}
			if !maps.Equal(got, outcomes) {
				t.Errorf("the journal has %v, want %v", got, outcomes)
			}
			wantReplay(t, site)
		})
	}
}

func TestADenialComesBeforeAnyLookUp(t *testing.T) {
	site, m := ferrySite(t, testenv.DenyAll)
	client := testenv.Connect(t, site.Config)
	for tool, arguments := range map[string]args{
		"knolo_search": {"query": "zeppelin"},
		"knolo_get":    {"imageId": m.ID, "objectId": "nothing", "stateRoot": "old"},
		"knolo_list":   {"path": "sales/ticket.md"},
		"knolo_read":   {"requests": []args{{"imageId": m.ID, "path": "sales/ticket.md"}}, "cursor": "x"},
		"knolo_grep":   {"pattern": "x", "path": "sale"},
		"knolo_cite":   {"citations": []args{{"imageId": m.ID, "objectId": "nothing", "quote": "x"}}},
		"knolo_query":  {"imageId": m.ID, "eql": "FROM nothing"},
	} {
		wantCode(t, client.Call(tool, arguments), "ACCESS_DENIED")
	}
	if status := client.Call("knolo_status", nil).Text; strings.Contains(status, "chunks") {
		t.Errorf("status has counts without the query permission: %s", status)
	}
}

// settle lets the server stamp files that are no longer fresh, and so are not hashed at every call.
func settle(t *testing.T, client *testenv.Client) {
	time.Sleep(50 * time.Millisecond)
	wantCode(t, client.Call("knolo_status", nil), "")
}

func TestPinsAreFollowedWhileServing(t *testing.T) {
	site, m := ferrySite(t, testenv.AllowAll)
	site.Mount("steady", testenv.AllowAll, testenv.Chunk("A refund of another kind."))
	client := testenv.Connect(t, site.Config)
	old := everyTool(t, m)
	steady := args{"query": "refund", "imageIds": []string{"steady"}}

	settle(t, client)
	// A change that keeps the size and the modification time.
	original := testenv.ReadFile(t, m.Path)
	info, _ := os.Stat(m.Path)
	testenv.WriteFile(t, m.Path, []byte(strings.Replace(string(original), "ten", "two", 1)))
	if err := os.Chtimes(m.Path, info.ModTime(), info.ModTime()); err != nil {
		t.Fatal(err)
	}
	if runtime.GOOS != "windows" { // which has no change time
		wantCode(t, client.Call("knolo_search", args{"query": "refund"}), "IMAGE_INVALID")
	}
	wantCode(t, client.Call("knolo_verify", nil), "IMAGE_INVALID")
	wantCode(t, client.Call("knolo_search", steady), "")
	testenv.WriteFile(t, m.Path, original)
	wantCode(t, client.Call("knolo_get", old["knolo_get"]), "")

	site.Mount("docs", testenv.AllowAll, testenv.Chunk("No refund any more."))
	if hits := search(client, old["knolo_search"]).Hits; len(hits) != 1 || hits[0].Excerpt != "No refund any more." || hits[0].StateRoot != m.StateRoot {
		t.Errorf("after the re-pin: %+v", hits)
	}
	wantCode(t, client.Call("knolo_get", old["knolo_get"]), "STATE_ROOT_MISMATCH")
	old["knolo_get"]["stateRoot"] = m.StateRoot
	wantCode(t, client.Call("knolo_get", old["knolo_get"]), "NOT_FOUND")

	testenv.WriteFile(t, site.Config, []byte("{"))
	wantCode(t, client.Call("knolo_search", steady), "IMAGE_INVALID")
	if err := os.Remove(site.Config); err != nil {
		t.Fatal(err)
	}
	wantCode(t, client.Call("knolo_status", nil), "IMAGE_UNAVAILABLE")

	site.Mounts = site.Mounts[1:]
	site.Save()
	wantCode(t, client.Call("knolo_search", old["knolo_search"]), "IMAGE_UNAVAILABLE")
	wantCode(t, client.Call("knolo_search", steady), "")
	wantReplay(t, site)
}

func TestIdentityComesFromTheConfigAtStart(t *testing.T) {
	site, _ := ferrySite(t, testenv.AllowAll)
	closed := site.Mount("payroll", testenv.AllowAll, testenv.Chunk("A refund of wages."))
	closed.Agents, closed.Description = []string{"root"}, "Wages"
	site.Save()
	client := testenv.Connect(t, site.Config)
	auditDir := site.AuditDir
	site.Settings["agentId"], site.Settings["sessionId"], site.AuditDir = "root", "later", auditDir+"2"
	site.Save()

	result := search(client, args{"query": "refund", "agentId": "root", "principal": "root", "sessionId": "x"})
	if len(result.Receipts) != 1 {
		t.Fatalf("searched %+v", result.Receipts)
	}
	r, err := receipt.ReadFile(filepath.Join(auditDir, result.Receipts[0].ReceiptID+".json"))
	if err != nil || r.Caller != (receipt.Caller{AgentID: "mcp", SessionID: "test-client"}) || r.Authorization.Principal != "reader" {
		t.Errorf("got %+v, %v", r, err)
	}
	if told := client.InitializeResult().Instructions + client.Call("knolo_status", nil).Text; strings.Contains(told, "payroll") {
		t.Errorf("a closed mount was named: %s", told)
	}
}

func TestWritesStayInTheAuditFolder(t *testing.T) {
	site, m := ferrySite(t, testenv.AllowAll)
	t.Setenv("HOME", site.Dir)
	t.Setenv("TMPDIR", site.Dir)
	outside := func() map[string]string {
		files := map[string]string{}
		_ = filepath.WalkDir(site.Dir, func(path string, entry fs.DirEntry, _ error) error {
			if path == site.AuditDir {
				return filepath.SkipDir
			}
			data, _ := os.ReadFile(path)
			files[path] = entry.Type().String() + string(data)
			return nil
		})
		return files
	}
	before := outside()
	client := testenv.Connect(t, site.Config)
	for tool, arguments := range everyTool(t, m) {
		wantCode(t, client.Call(tool, arguments), "")
	}
	if !maps.Equal(before, outside()) {
		t.Errorf("files changed: %v", slices.Collect(maps.Keys(outside())))
	}
}

func TestAnswersAreDeterministic(t *testing.T) {
	site, m := ferrySite(t, testenv.AllowAll)
	ids := regexp.MustCompile(`[qr]r_[0-9a-f]{24}`)
	var runs []map[string]string
	for _, cores := range []string{"1", "7"} {
		t.Setenv("GOMAXPROCS", cores)
		client, answers := testenv.Connect(t, site.Config), map[string]string{}
		for tool, arguments := range everyTool(t, m) {
			answers[tool] = ids.ReplaceAllString(client.Call(tool, arguments).Text, "ID")
		}
		runs = append(runs, answers)
	}
	if !reflect.DeepEqual(runs[0], runs[1]) {
		t.Errorf("one core gave %v, seven gave %v", runs[0], runs[1])
	}
}

func TestSearchAcrossMounts(t *testing.T) {
	site, _ := ferrySite(t, testenv.AllowAll)
	long := strings.Repeat("Nothing of note happened.\n", 100) + "The refund desk moved to the quay.\n"
	site.Mount("log", testenv.AllowAll, testenv.Chunk(long), testenv.Chunk("refund desk \xff"))
	site.Mount("peek", testenv.QueryOnly, testenv.Chunk(long+"It is open.\n"))
	site.Mount("secret", testenv.ReadOnly, testenv.Chunk("zeppelin refund desk"))
	client := testenv.Connect(t, site.Config)

	result := search(client, args{"query": "refunds desk zeppelin"})
	byImage := map[string]tools.SearchHit{}
	for _, hit := range result.Hits {
		byImage[hit.ImageID] = hit
	}
	if len(result.Hits) != 3 || len(result.Receipts) != 3 || !slices.Equal(result.UnmatchedTerms, []string{"zeppelin"}) {
		t.Fatalf("got %+v", result)
	}
	if hit := byImage["log"]; !strings.Contains(hit.Excerpt, "refund desk") || hit.Excerpt != long[hit.Start:hit.End] {
		t.Errorf("with read, the excerpt must be around the match: %+v", hit)
	}
	if hit := byImage["peek"]; hit.Excerpt != long[:1600] {
		t.Errorf("without read, the excerpt must be the start: %+v", hit)
	}
	if hit := byImage["docs"]; !reflect.DeepEqual(hit.Source, tools.Source{Path: "sales/tickets.md", Heading: "Refunds", Locator: "lines 1-5"}) || hit.Match != "partial" {
		t.Errorf("got %+v", hit)
	}
	if hits := search(client, args{"query": "ferry refund", "path": "deck", "limit": 1}).Hits; len(hits) != 1 || hits[0].Path != "deck/fog.md" {
		t.Errorf("under deck: %+v", hits)
	}
	for path, noted := range map[string]bool{"deck": false, "dekc": true} {
		if result := search(client, args{"query": "refund", "path": path}); len(result.Hits) > 0 || (result.Note != "") != noted {
			t.Errorf("under %s: %+v", path, result)
		}
	}
	for _, bad := range []args{{"query": " \u3000"}, {"query": strings.Repeat("ﷺ", 200)}, {"query": "a", "limit": 0}, {"query": "a", "imageIds": []string{"log", "log"}}} {
		wantCode(t, client.Call("knolo_search", bad), "QUERY_INVALID")
	}
	wantReplay(t, site)
}
