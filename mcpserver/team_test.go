package mcpserver

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/internal/test/testtrail"
)

func TestTheRecordNamesTheClientOfEachCall(t *testing.T) {
	search := func(id int, meta string) string {
		return request(id, "tools/call", fmt.Sprintf(`{"name":"knolo_search","arguments":{"query":"%d"},"_meta":{%s}}`, id, meta))
	}
	const stateless = `"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}`
	named := func(name string) string {
		return stateless + `,"io.modelcontextprotocol/clientInfo":{"name":"` + name + `","version":"7"}`
	}
	for input, want := range map[string][]string{
		search(1, named("first")) + search(2, stateless) + search(3, named("third")):                           {"1 first 7", "2  ", "3 third 7"},
		hello + search(1, "") + strings.Replace(initialize(9, "2025-06-18"), "wire", "new", 1) + search(2, ""): {"1 wire 0", "2 new 0"},
	} {
		site := leaveSite(t)
		converse(t, open(t, site), strings.NewReader(input))
		var got []string
		for _, e := range testtrail.Entries(t, site.AuditDir) {
			got = append(got, e.Receipts[0].Query+" "+e.Caller.SessionID+" "+e.ClientVersion)
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestABatchOfLargeRepliesIsBounded(t *testing.T) {
	site := testenv.NewSite(t)
	site.Settings["maxReplyBytes"] = 2 << 20
	site.Mount("big", testenv.AllowAll, testenv.Chunk(strings.Repeat("x", 1<<20), "path", "a")).Tools = []string{"read"}
	site.Save()
	var calls []string
	for id := 1; id <= 30; id++ {
		calls = append(calls, strings.TrimSpace(toolCall(id, "knolo_read", `{"requests":[{"imageId":"big","path":"a"}]}`)))
	}
	outcomes := map[string]int{}
	for _, replies := range converse(t, open(t, site), strings.NewReader(hello+"["+strings.Join(calls, ",")+"]")) {
		outcomes[replies[0].outcome()]++
	}
	if answered := outcomes["ok"] - 1; answered < 16 || answered > 16+maxRunningTools || answered+outcomes["QUERY_INVALID"] != 30 {
		t.Errorf("got %v", outcomes)
	}
}

func TestAnOlderVersionIsSearchedOnlyWhenNamed(t *testing.T) {
	site := leaveSite(t)
	old := site.Mount("old", testenv.AllowAll, testenv.Chunk("Old leave.", "path", "a.md"))
	old.SearchByDefault, old.Tools = new(false), []string{"list"}
	site.Save()
	replies := converse(t, open(t, site), strings.NewReader(hello+toolCall(1, "knolo_search", `{"query":"leave"}`)+
		toolCall(2, "knolo_search", `{"query":"leave","imageIds":["old"]}`)+toolCall(3, "knolo_list", "{}")+toolCall(4, "knolo_status", "{}")))
	if got := fmt.Sprintln(replies["1"][0].outcome(), replies["2"][0].outcome(), replies["3"][0].outcome()); got != "3 hits 1 hits QUERY_INVALID\n" {
		t.Errorf("got %s", got)
	}
	status, told := string(replies["4"][0].Result.StructuredContent), replies["0"][0].Result.Instructions
	if strings.Count(status, `"searchByDefault":false`) != 1 || !strings.Contains(told, "- guide\n- old (searched only if you name it)") {
		t.Errorf("the status is %s, and the instructions are %s", status, told)
	}
}

func TestASecondAgentFollowsTheSharedMounts(t *testing.T) {
	site, dir := leaveSite(t), t.TempDir()
	site.Mount("hr", testenv.AllowAll, testenv.Chunk("Pay is 5.")).Agents = []string{"hr-bot"}
	site.Save()
	write := func(name, rest string) string {
		testenv.WriteFile(t, filepath.Join(dir, name), []byte(`{"agentId":"hr-bot","auditDir":"${configDir}/audit"`+rest+`}`))
		return filepath.Join(dir, name)
	}
	client := testenv.Connect(t, write("hr.json", fmt.Sprintf(`,"mountsFrom":%q`, site.Config)))
	site.Mount("hr", testenv.AllowAll, testenv.Chunk("Pay is 6."))
	if reply := client.Call("knolo_search", testenv.Args{"query": "pay leave"}); !strings.Contains(reply.Text, "Pay is 6.") || strings.Contains(reply.Text, "guide") {
		t.Errorf("after a re-pin: %s", reply.Text)
	}
	testenv.WriteFile(t, site.Config, []byte("{"))
	if reply := client.Call("knolo_search", testenv.Args{"query": "pay"}); reply.Code != "IMAGE_INVALID" {
		t.Errorf("with the shared config broken: %s", reply.Text)
	}
	for rest, want := range map[string]string{
		`,"mountsFrom":"${configDir}/hr.json"`: "no mounts of its own", `,"mountsFrom":"${configDir}/gone.json"`: "gone.json",
		`,"mountsFrom":"hr.json"`: "not an absolute path", "": `either "mounts" or "mountsFrom"`,
	} {
		if _, err := Open(write("other.json", rest), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", rest, err)
		}
	}
}
