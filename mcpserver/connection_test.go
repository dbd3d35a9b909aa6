package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/knolomcp/knolo-mcp/internal/tools"
)

var ping = strings.TrimSpace(request(1, "ping", "{}"))

// framing holds lines, each with the ids and outcomes of the replies that it must get.
var framing = map[string]string{
	"":                          "",
	`{"jsonrpc":`:               ":-32700",
	"\xff\x00":                  ":-32700",
	ping + ping:                 ":-32700",
	strings.Repeat("[", 50_000): ":-32700",
	`{}`:                        ":-32600",
	`5`:                         ":-32600",
	`{"jsonrpc":"2.0","id":1.5,"method":"ping"}`:  "1.5:-32600",
	`{"jsonrpc":"2.0","id":2.0,"method":"ping"}`:  "2:ok",
	`{"jsonrpc":"2.0","id":null,"method":"ping"}`: ":-32600",
	`[null]`: ":-32600",
	`[]`:     ":-32600",
	`{"jsonrpc":"1.0","id":"a","method":"x"}`:                               `"a":-32600`,
	`{"jsonrpc":"2.0","id":1}`:                                              "1:-32600",
	`{"jsonrpc":"2.0","id":{},"method":"x"}`:                                ":-32600",
	`{"jsonrpc":"2.0","id":1,"result":{}}`:                                  "",
	`{"jsonrpc":"2.0","method":"unknown"}`:                                  "",
	"\ufeff" + ping + " \r":                                                 "1:ok",
	cancellation(77):                                                        "",
	request(1, "unknown", "{}"):                                             "1:-32601",
	request(1, "ping", strings.Repeat("[", 2000)+strings.Repeat("]", 2000)): "1:-32600",
	toolCall(1, "knolo_write", "{}"):                                        "1:-32602",
	"[" + ping + `,7,{"jsonrpc":"2.0","method":"x"},` + strings.TrimSpace(toolCall(2, "knolo_search", `{"query":"leave"}`)) + "]": "1:ok 2:3 hits :-32600",
	`[{"jsonrpc":"2.0","method":"x"}]`:                        "",
	"[" + strings.Repeat(ping+",", maxBatchSize) + ping + "]": ":-32600",
}

func TestFraming(t *testing.T) {
	server := open(t, leaveSite(t))
	for line, want := range framing {
		replies := converse(t, server, strings.NewReader(hello+line+"\n"+strings.TrimSpace(request(99, "ping", "{}"))))
		var got []string
		for id, list := range replies {
			for _, r := range list {
				got = append(got, id+":"+r.outcome())
			}
		}
		slices.Sort(got)
		if rest := slices.DeleteFunc(slices.Clone(got), func(s string) bool { return s == "0:ok" || s == "99:ok" }); strings.Join(rest, " ") != want || len(got) != len(rest)+2 {
			t.Errorf("%.80q: got %v, want %q and the server to go on", line, got, want)
		}
	}
}

func TestABatchIsAnsweredOnOneLine(t *testing.T) {
	var output bytes.Buffer
	input := "[" + ping + "," + strings.TrimSpace(request(2, "ping", "{}")) + "]"
	if err := open(t, leaveSite(t)).Serve(t.Context(), strings.NewReader(input), &output); err != nil {
		t.Fatal(err)
	}
	if got := output.String(); strings.Count(got, "\n") != 1 || got[0] != '[' || len(parseReplies(t, got)) != 2 {
		t.Errorf("got %q", got)
	}
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestALongLineIsDropped(t *testing.T) {
	input := io.MultiReader(io.LimitReader(endless('x'), 3*maxLineBytes), strings.NewReader("\n"+ping))
	replies := converse(t, open(t, leaveSite(t)), input)
	if replies[""][0].outcome() != "-32600" || replies["1"][0].outcome() != "ok" {
		t.Errorf("got %+v", replies)
	}
}

func TestCallsAreBoundedAndCancellationsOvertakeThem(t *testing.T) {
	started, release := make(chan struct{}, 100), make(chan struct{})
	sdk := mcp.NewServer(&mcp.Implementation{Name: "slow"}, nil)
	sdk.AddTool(&mcp.Tool{Name: "slow", InputSchema: &tools.Schema{Type: "object"}}, func(ctx context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		started <- struct{}{}
		select {
		case <-release:
		case <-ctx.Done():
		}
		return &mcp.CallToolResult{}, nil
	})
	in, toServer := io.Pipe()
	fromServer, out := io.Pipe()
	conn, replies := newConnection(out), bufio.NewReader(fromServer)
	session, err := sdk.Connect(t.Context(), conn, nil)
	if err != nil {
		t.Fatal(err)
	}
	go conn.receive(in)

	const calls = 3 * maxRunningTools
	fmt.Fprint(toServer, hello)
	nextReply(t, replies)
	for id := 1; id <= calls; id++ {
		fmt.Fprint(toServer, toolCall(id, "slow", "{}"))
	}
	for range maxRunningTools {
		<-started
	}
	// Cancelling a waiting call starts none, and cancelling a running one starts one.
	fmt.Fprint(toServer, cancellation(calls)+cancellation(1)+toolCall(2, "slow", "{}"))
	if r := nextReply(t, replies); r.ID != nil || r.Error.Code != jsonrpc.CodeInvalidRequest {
		t.Errorf("an id in use: %+v", r)
	}
	<-started
	fmt.Fprint(toServer, request(100, "ping", "{}"))
	if r := nextReply(t, replies); string(r.ID) != "100" || len(started) > 0 {
		t.Errorf("got %+v, with %d calls past the bound", r, len(started))
	}

	fmt.Fprint(toServer, toolCall(101, "knolo_status", "{}"))
	if r := nextReply(t, replies); string(r.ID) != "101" {
		t.Errorf("knolo_status waited for %s", r.ID)
	}

	_ = toServer.Close()
	close(release)
	for range calls - 2 {
		if id := string(nextReply(t, replies).ID); id == "1" || id == fmt.Sprint(calls) {
			t.Errorf("the cancelled call %s was answered", id)
		}
	}
	if err := session.Wait(); err != nil {
		t.Error(err)
	}
}

type brokenPipe struct{}

func (brokenPipe) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestServeEndsWhenTheClientStopsReading(t *testing.T) {
	in, toServer := io.Pipe()
	go fmt.Fprint(toServer, hello)
	if err := open(t, leaveSite(t)).Serve(t.Context(), in, brokenPipe{}); err == nil {
		t.Error("no error")
	}
}

// FuzzFraming checks that no input ends the session, hangs it, or gets anything but JSON-RPC back.
func FuzzFraming(f *testing.F) {
	for line := range framing {
		if len(line) < 1000 {
			f.Add(line)
		}
	}
	site := leaveSite(f)
	site.Mounts[0].Tools = []string{"list", "read", "grep", "cite", "query"}
	site.Save()
	f.Add(toolCall(1, "knolo_read", `{"requests":[{"imageId":"guide","path":"a.md","startLine":1,"after":2}],"cursor":""}`))
	f.Add(toolCall(1, "knolo_grep", `{"pattern":"le.ve","regex":true,"limit":1}`))
	f.Add(toolCall(1, "knolo_verify", `{"imageId":"unknown"}`))
	server := open(f, site)
	// No request gives the operator anything to mend.
	server.log = func(message string) { panic("logged: " + message) }
	f.Fuzz(func(t *testing.T, input string) {
		const last = `{"jsonrpc":"2.0","id":"the last word","method":"ping"}`
		if replies := converse(t, server, strings.NewReader(hello+input+"\n"+last)); len(replies[`"the last word"`]) == 0 {
			t.Error("the server did not go on")
		}
	})
}
