package mcpserver

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

// This file lets tests speak raw lines to a server.

func TestMain(m *testing.M) { testenv.Main(m) }

func request(id int, method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", id, method, params)
}

func initialize(id int, version string) string {
	return request(id, "initialize", `{"protocolVersion":"`+version+`","capabilities":{},"clientInfo":{"name":"wire","version":"0"}}`)
}

func toolCall(id int, tool, arguments string) string {
	return request(id, "tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments))
}

func cancellation(id int) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`+"\n", id)
}

var hello = initialize(0, "2025-03-26") + `{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n"

type reply struct {
	ID     json.RawMessage
	Error  struct{ Code int }
	Result struct {
		ProtocolVersion, Instructions string
		Capabilities                  map[string]json.RawMessage
		Tools                         []json.RawMessage
		IsError                       bool
		Content                       []struct{ Text string }
		StructuredContent             json.RawMessage
	}
}

// outcome sums up a reply: a JSON-RPC code, a tool's code, a number of hits, or "ok".
func (r reply) outcome() string {
	var search struct{ Hits []json.RawMessage }
	switch {
	case r.Error.Code != 0:
		return fmt.Sprint(r.Error.Code)
	case r.Result.IsError:
		return strings.Split(r.Result.Content[0].Text, ":")[0]
	case json.Unmarshal(r.Result.StructuredContent, &search) == nil && search.Hits != nil:
		return fmt.Sprint(len(search.Hits), " hits")
	}
	return "ok"
}

func leaveSite(t testing.TB) *testenv.Site {
	site := testenv.NewSite(t)
	site.Mount("guide", testenv.AllowAll, testenv.Chunk("Annual leave.", "path", "a.md"), testenv.Chunk("Sick leave.", "path", "b.md"),
		testenv.Chunk("Parental leave. 育児休暇 is well-known.", "path", "c.md"))
	return site
}

func open(t testing.TB, site *testenv.Site) *Server {
	t.Helper()
	server, err := Open(site.Config, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return server
}

// converse serves input to its end, and returns the replies by id. Output must be JSON-RPC alone.
func converse(t testing.TB, server *Server, input io.Reader) map[string][]reply {
	t.Helper()
	var output bytes.Buffer
	if err := server.Serve(t.Context(), input, &output); err != nil {
		t.Fatal(err)
	}
	return parseReplies(t, output.String())
}

func parseReplies(t testing.TB, output string) map[string][]reply {
	t.Helper()
	replies := map[string][]reply{}
	for line := range strings.Lines(output) {
		var batch []reply
		if !strings.HasPrefix(line, "[") {
			line = "[" + line + "]"
		}
		if err := json.Unmarshal([]byte(line), &batch); err != nil || !strings.Contains(line, `{"jsonrpc":"2.0"`) {
			t.Fatalf("not JSON-RPC: %.200s: %v", line, err)
		}
		for _, r := range batch {
			replies[string(r.ID)] = append(replies[string(r.ID)], r)
		}
	}
	return replies
}

// nextReply reads one line, which must hold one reply.
func nextReply(t *testing.T, out *bufio.Reader) reply {
	t.Helper()
	line, err := out.ReadBytes('\n')
	var r reply
	if err != nil || json.Unmarshal(line, &r) != nil {
		t.Fatalf("read %q: %v", line, err)
	}
	return r
}
