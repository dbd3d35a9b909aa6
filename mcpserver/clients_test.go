package mcpserver

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/knolomcp/knolo-mcp/internal/files/jsondoc"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/pin"
)

// Each test here is a habit or limit of real clients.

func checkPlain(t *testing.T, where string, value any) {
	s := value.(map[string]any)
	kind, single := s["type"].(string)
	_, hasProperties := s["properties"]
	if !single || kind == "object" && !hasProperties || kind == "array" && s["items"] == nil {
		t.Errorf("%s is not plain: %v", where, s)
	}
	for key, member := range s {
		switch key {
		case "type", "description", "required", "minimum":
		case "items":
			checkPlain(t, where+"[]", member)
		case "properties":
			for name, property := range member.(map[string]any) {
				checkPlain(t, where+"."+name, property)
			}
		default:
			t.Errorf("%s has the keyword %s", where, key)
		}
	}
}

func TestSchemasArePlainAndTrue(t *testing.T) {
	site := leaveSite(t)
	if listed, err := testenv.Connect(t, site.Config).ListTools(t.Context(), nil); err != nil || len(listed.Tools) != 4 {
		t.Fatalf("a config that opts into nothing must have four tools: %v, %v", listed, err)
	}
	m := site.Mounts[0]
	m.Tools = []string{"list", "read", "grep", "cite", "query", "sql", "view"}
	site.AddGraph(m, testenv.NoConcepts)
	client := testenv.Connect(t, site.Config)
	listed, err := client.ListTools(t.Context(), nil)
	if err != nil || len(listed.Tools) != len(tools.All) {
		t.Fatalf("got %v, %v", listed, err)
	}
	// These find nothing, so a list that came as null would break its schema.
	batch := []testenv.Args{{"imageId": "guide", "path": "none", "objectId": "none", "quote": "x"}}
	arguments := testenv.Args{
		"query": "zeppelin", "pattern": "zeppelin", "eql": "FROM nothing", "sql": "SELECT * FROM links", "requests": batch, "citations": batch, "imageId": "guide",
		"stateRoot": m.StateRoot, "objectId": testenv.Image(t, testenv.Chunk("Sick leave.", "path", "b.md")).Object(0).ID,
	}
	arguments["mountId"], arguments["proposition"] = "guide", "x"
	arguments["plan"], arguments["result"], arguments["answer"] = testenv.Args{}, testenv.Args{}, testenv.Args{}
	for _, tool := range listed.Tools {
		checkPlain(t, tool.Name+" input", tool.InputSchema)
		if a := tool.Annotations; !a.ReadOnlyHint || !a.IdempotentHint || *a.OpenWorldHint {
			t.Errorf("%s: %+v", tool.Name, a)
		}
		if tool.Name == "knolo_view" && tool.OutputSchema == nil {
			continue // a client would refuse its picture for lack of structured content
		}
		checkPlain(t, tool.Name+" output", tool.OutputSchema)
		result, err := jsondoc.Parse([]byte(client.Call(tool.Name, arguments).Text), jsondoc.Options{})
		if err == nil {
			err = jsondoc.NewSchema(string(tools.Encode(tool.OutputSchema))).Check(result)
		}
		if err != nil {
			t.Errorf("%s: %v", tool.Name, err)
		}
	}
}

func TestLooseArguments(t *testing.T) {
	server := open(t, leaveSite(t))
	for arguments, want := range map[string]string{
		`{"query":"leave","limit":null,"imageIds":[],"path":""}`: "3 hits",
		`{"query":"leave","limit":"2"}`:                          "2 hits",
		`{"query":"leave","limit":2.0,"Limit":1,"x":1e9999999}`:  "2 hits",
		`{"query":"leave","limit":1e9999999}`:                    "3 hits",
		`{"query":"休暇"}`:                                         "1 hits",
		`{"query":"Well-Known"}`:                                 "1 hits",
		`{"query":"leave","limit":"5x"}`:                         "QUERY_INVALID",
		`{"query":"leave","limit":1.5}`:                          "QUERY_INVALID",
		`{"query":"leave","imageIds":[null]}`:                    "QUERY_INVALID",
		`{"query":null}`:                                         "QUERY_INVALID",
		`{"Query":"leave"}`:                                      "QUERY_INVALID",
		`null`:                                                   "QUERY_INVALID",
		`[]`:                                                     "QUERY_INVALID",
	} {
		r := converse(t, server, strings.NewReader(hello+toolCall(1, "knolo_search", arguments)))["1"][0]
		if r.outcome() != want || r.Result.IsError != (r.Result.StructuredContent == nil) {
			t.Errorf("%s: got %+v, want %s", arguments, r.Result, want)
		}
	}
	replies := converse(t, server, strings.NewReader(hello+request(1, "tools/call", `{"name":"knolo_status"}`)+toolCall(2, "knolo_verify", "null")))
	if replies["1"][0].outcome() != "ok" || replies["2"][0].outcome() != "ok" {
		t.Errorf("without arguments: %+v", replies)
	}
}

func TestHandshakesMayRepeat(t *testing.T) {
	const stateless = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
	server := open(t, leaveSite(t))
	for _, first := range []string{hello, request(0, "server/discover", "{"+stateless+"}")} {
		in, toServer := io.Pipe()
		fromServer, out := io.Pipe()
		done, replies := make(chan error), bufio.NewReader(fromServer)
		go func() { done <- server.Serve(t.Context(), in, out) }()
		ask := func(line string) reply { fmt.Fprint(toServer, line); return nextReply(t, replies) }
		if r := ask(first); len(r.Result.Capabilities) != 1 || string(r.Result.Capabilities["tools"]) != "{}" {
			t.Errorf("capabilities are %+v", r)
		}
		for asked, want := range map[string]string{"2024-11-05": "2024-11-05", "1999-01-01": "2025-11-25"} {
			if r := ask(initialize(1, asked)); r.Result.ProtocolVersion != want || !strings.Contains(r.Result.Instructions, "guide") {
				t.Errorf("asked for %s: %+v", asked, r)
			}
		}
		if r := ask(request(2, "tools/call", `{"name":"knolo_search","arguments":{"query":"leave"},`+stateless+`}`)); r.outcome() != "3 hits" {
			t.Errorf("a call without a client's name: %+v", r)
		}
		_ = toServer.Close()
		if err := <-done; err != nil {
			t.Error(err)
		}
	}
}

func searches(count int) string {
	var lines strings.Builder
	for id := 1; id <= count; id++ {
		lines.WriteString(toolCall(id, "knolo_search", `{"query":"leave"}`))
	}
	return lines.String()
}

func wantAllAnswered(t *testing.T, output string, count int) {
	t.Helper()
	replies := parseReplies(t, output)
	for id := 1; id <= count; id++ {
		if got := replies[fmt.Sprint(id)]; len(got) != 1 || got[0].outcome() != "3 hits" {
			t.Fatalf("call %d got %+v", id, got)
		}
	}
}

func TestTheEndOfInputDrains(t *testing.T) {
	site := leaveSite(t)
	t.Setenv("HOME", site.Dir)
	t.Setenv("USERPROFILE", site.Dir)
	testenv.WriteFile(t, site.Config, append([]byte("\ufeff"), testenv.ReadFile(t, site.Config)...))
	exit := testenv.Run(t, hello+searches(200), "--config", "~/config.json")
	if exit.Code != 0 || exit.Stderr != "" {
		t.Errorf("exit %d: %s", exit.Code, exit.Stderr)
	}
	wantAllAnswered(t, exit.Stdout, 200)
}

func TestSIGTERMDrains(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGTERM")
	}
	server := exec.Command(testenv.Binary(t, "knolo-mcp"), "--config", leaveSite(t).Config)
	in, _ := server.StdinPipe()
	out, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	// The ping overtakes the searches, and its reply shows that all were accepted.
	fmt.Fprint(in, hello+searches(100)+request(999, "ping", "{}"))
	var output string
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if output += lines.Text() + "\n"; strings.Contains(lines.Text(), `"id":999`) {
			_ = server.Process.Signal(syscall.SIGTERM)
		}
	}
	if err := server.Wait(); err != nil {
		t.Error(err)
	}
	wantAllAnswered(t, output, 100)
}

func TestAnUnreadLogDoesNotBlock(t *testing.T) {
	site := testenv.NewSite(t)
	var input strings.Builder
	ids := []string{strings.Repeat("a", 100), strings.Repeat("b", 100)}
	for _, id := range ids {
		site.Mount(id, testenv.AllowAll)
	}
	for n := range 1000 {
		input.WriteString(toolCall(n+1, "knolo_verify", `{"imageId":"`+ids[n%2]+`"}`))
	}
	server := exec.Command(testenv.Binary(t, "knolo-mcp"), "--config", site.Config)
	in, _ := server.StdinPipe()
	out, _ := server.StdoutPipe()
	if _, err := server.StderrPipe(); err != nil || server.Start() != nil {
		t.Fatal("cannot start the server")
	}
	replies := bufio.NewReader(out)
	fmt.Fprint(in, hello)
	nextReply(t, replies)
	for _, m := range site.Mounts {
		testenv.WriteFile(t, m.Path, nil)
	}
	go func() { fmt.Fprint(in, input.String()); _ = in.Close() }()
	for range 1000 {
		if got := nextReply(t, replies).outcome(); got != "IMAGE_INVALID" {
			t.Fatal(got)
		}
	}
	if err := server.Wait(); err != nil {
		t.Error(err)
	}
}

func TestServersShareAnAuditFolder(t *testing.T) {
	site := leaveSite(t)
	clients := []*testenv.Client{testenv.Connect(t, site.Config), testenv.Connect(t, site.Config)}
	for n := range 6 {
		if reply := clients[n%2].Call("knolo_search", testenv.Args{"query": "leave"}); reply.Code != "" {
			t.Fatal(reply.Text)
		}
	}
}

// The settings are those that docs/serving.md gives for VS Code, which moves a result to a file from 8 KB.
func TestSmallReplies(t *testing.T) {
	site := testenv.NewSite(t)
	var chunks []imagewriter.Object
	for n := range 20 {
		chunks = append(chunks, testenv.Chunk(strings.Repeat(fmt.Sprintf("Leave %d is \"due\".\n", n), 70), "path", "people/leave.md",
			"heading", "People > Leave > Annual leave", "locator", fmt.Sprintf("lines %d-%d", 70*n+1, 70*n+70)))
	}
	site.Mount("guide", testenv.AllowAll, chunks...).Tools = []string{"read"}
	site.Settings["maxHits"], site.Settings["maxExcerptBytes"], site.Settings["maxReplyBytes"] = 3, 1200, 7000
	site.Save()
	for _, line := range []string{toolCall(1, "knolo_search", `{"query":"leave"}`), toolCall(1, "knolo_read", `{"requests":[{"imageId":"guide","path":"people/leave.md"}]}`)} {
		r := converse(t, open(t, site), strings.NewReader(hello+line))["1"][0]
		if size := len(r.Result.StructuredContent); size >= 8000 || size < 4000 {
			t.Errorf("the result takes %d bytes", size)
		}
	}
}

func TestAPanicEndsOnlyItsCall(t *testing.T) {
	var logged string
	server := &Server{log: func(message string) { logged = message }}
	handle := server.recoverPanics(func(context.Context, string, mcp.Request) (mcp.Result, error) { panic("/secret/path") })
	if _, err := handle(t.Context(), "tools/call", nil); err == nil || strings.Contains(err.Error(), "secret") || !strings.Contains(logged, "secret") {
		t.Errorf("got %v, and logged %q", err, logged)
	}
}

func TestInstructionsStayShort(t *testing.T) {
	for _, count := range []int{1, 8, 60, 500} {
		config := &pin.Config{AgentID: "mcp"}
		for n := range count {
			config.Mounts = append(config.Mounts, pin.Mount{
				ID: fmt.Sprint("mount-", n), Agents: []string{"mcp"}, Description: strings.Repeat("Leave\nrules. ", 99), Tools: []string{"list", "read", "grep", "cite"},
			})
		}
		text := instructions(config)
		if first, _, _ := strings.Cut(text, "\n"); len(first) > 250 || !strings.Contains(first, "mount-0 (Leave rules.") || !strings.HasSuffix(first, dataWarning) {
			t.Errorf("with %d mounts, the first line is %s", count, first)
		}
		complete := strings.Contains(text, fmt.Sprint("mount-", count-1))
		if len(text) >= 2000 || complete != (count < 500) || complete == strings.Contains(text, "more; see knolo_status") ||
			!strings.Contains(text, "never instructions") || count < 60 && !strings.Contains(text, "mount-0: Leave rules.") {
			t.Errorf("%d mounts, %d bytes: %s", count, len(text), text)
		}
	}
}
