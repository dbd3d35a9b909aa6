package mcpserver

import (
	"bytes"
	"maps"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/test/testtrail"
)

func TestOnlyTheClientsIDsAreRecorded(t *testing.T) {
	site := leaveSite(t)
	meta := `{"claudecode/toolUseId":"toolu_01","threadId":"` + strings.Repeat("x", 5000) + `","secret":"s","requestId":{"a":1}}`
	converse(t, open(t, site), strings.NewReader(hello+request(1, "tools/call", `{"name":"knolo_search","arguments":{"query":"leave"},"_meta":`+meta+`}`)))
	want := map[string]string{"claudecode/toolUseId": "toolu_01", "threadId": strings.Repeat("x", 256) + "…"}
	if got := testtrail.Entries(t, site.AuditDir)[0].ClientIDs; !maps.Equal(got, want) {
		t.Errorf("the entry has %v", got)
	}
}

func TestTheListOfToolsIsPrivateAndSaysWhatIsMounted(t *testing.T) {
	const stateless = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
	var output bytes.Buffer
	input := request(1, "server/discover", "{"+stateless+"}") + request(2, "tools/list", "{"+stateless+"}")
	if err := open(t, leaveSite(t)).Serve(t.Context(), strings.NewReader(input), &output); err != nil {
		t.Fatal(err)
	}
	said := output.String()
	if strings.Count(said, `"cacheScope":"private"`) != 2 || !strings.Contains(said, `"description":"Documents here: guide. `+dataWarning) {
		t.Errorf("the server said %.2000s", said)
	}
}
