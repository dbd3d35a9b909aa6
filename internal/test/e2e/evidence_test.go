package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/knolo/evidence"
	"github.com/knolomcp/knolo-mcp/internal/knolo/jcs"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/pin"
)

const (
	karEvaluate  = "knolo_kar_evaluate"
	karVerify    = "knolo_kar_verify"
	cortexVerify = "knolo_cortex_verify"
)

func evidenceFile(t *testing.T, name string) json.RawMessage {
	return testenv.ReadFile(t, filepath.Join(testenv.Root(), "docs", "evidence", name))
}

func evidenceReceipts(site *testenv.Site) []string {
	files, _ := filepath.Glob(filepath.Join(site.AuditDir, "er_*.json")) // the pattern is sound
	return files
}

// evidenceSite has the mount "ferry", with an empty graph, and "plain", without one.
func evidenceSite(t *testing.T) (*testenv.Site, *pin.Mount) {
	site := testenv.NewSite(t)
	m := site.Mount("ferry", testenv.AllowAll, testenv.Chunk("Bikes ride free."))
	site.Mount("plain", testenv.AllowAll, testenv.Chunk("Bikes ride free."))
	site.AddGraph(m, testenv.NoConcepts)
	return site, m
}

func TestEvidenceCallsLeaveAReceiptOnlyWhenAnswered(t *testing.T) {
	t.Parallel()
	site, m := evidenceSite(t)
	site.Mount("closed", testenv.AllowAll).Agents = []string{"other"}
	site.Mount("unsearchable", testenv.ReadOnly)
	client := testenv.Connect(t, site.Config)
	deep := strings.Repeat("[", 127) + strings.Repeat("]", 127)
	for _, c := range []struct{ tool, arguments, refusal, outcome string }{
		{karEvaluate, `"plan": {"n": [1e999, "\ud800"]}, "mine": 1`, "", `"code":"KAR_PLAN_INVALID"`},
		{karEvaluate, `"plan": ` + string(evidenceFile(t, "plan.json")), "", `"status":"ANCHOR_REJECTED"`},
		{karEvaluate, `"plan": {"n": "` + strings.Repeat("x", 65536-8) + `"}`, "", `"status":"PLAN_INVALID"`},
		{karVerify, `"result": {}, "dossier": null`, "", `{"ok":false,"code":"KAR_RESULT_INVALID","status":"PLAN_INVALID"}`},
		{karVerify, `"result": "", "dossier": {"manifest": null, "certificate": 1}`, "", `"KAR_RESULT_INVALID"`},
		{cortexVerify, `"mountId": "plain", "question": ""`, "", `{"ok":false,"code":"CORTEX_TRACE_INVALID"}`},
		{karEvaluate, `"plan": {"n": "` + strings.Repeat("x", 65536-7) + `"}`, "QUERY_INVALID", ""},
		{karEvaluate, `"plan": {"n": ` + deep + `}`, "QUERY_INVALID", ""},
		{karEvaluate, `"plan": "{}"`, "QUERY_INVALID", ""},
		{karEvaluate, `"proposition": "", "mountId": "none"`, "QUERY_INVALID", ""},
		{karVerify, `"result": null`, "QUERY_INVALID", ""},
		{karVerify, `"result": {}, "dossier": {"manifest": 1, "certificate": 1}`, "QUERY_INVALID", ""},
		{karVerify, `"dossier": {"certificate": {}}`, "QUERY_INVALID", ""},
		{karVerify, `"dossier": {"manifest": 1, "certificate": 1, "evidenceMarkdown": null}`, "QUERY_INVALID", ""},
		{cortexVerify, `"question": 1`, "QUERY_INVALID", ""},
		{karEvaluate, `"mountId": "none"`, "IMAGE_UNAVAILABLE", ""},
		{karEvaluate, `"mountId": "plain"`, "IMAGE_UNAVAILABLE", ""},
		{karEvaluate, `"mountId": "closed"`, "ACCESS_DENIED", ""},
		{karEvaluate, `"mountId": "unsearchable"`, "ACCESS_DENIED", ""},
		{cortexVerify, `"mountId": "unsearchable"`, "ACCESS_DENIED", ""},
	} {
		before := len(evidenceReceipts(site))
		reply := client.Call(c.tool, rawArguments(t, `{"mountId": "ferry", "proposition": "x", "plan": {}, "answer": {}, `+c.arguments+"}"))
		if added := len(evidenceReceipts(site)) - before; reply.Code != c.refusal || (added == 1) != (c.refusal == "") {
			t.Errorf("%.80s: got %s, and %d receipts", c.arguments, reply.Text, added)
		}
		if reply.Code != "" {
			continue
		}
		id := testenv.Decode[struct{ ReceiptID string }](t, reply.Text).ReceiptID
		r, err := evidence.Parse(testenv.ReadFile(t, filepath.Join(site.AuditDir, id+".json")))
		if err != nil || r.Tool != c.tool || r.StateRoot != m.StateRoot || !strings.Contains(string(r.Outcome), c.outcome) || (r.GraphSHA256 == nil) != (c.tool == cortexVerify) {
			t.Errorf("%.80s: got the receipt %+v, %v", c.arguments, r, err)
		}
	}
	client.Call("knolo_search", testenv.Args{"query": "bikes"})
	for _, command := range []string{"verify", "replay"} {
		if exit := testenv.Run(t, "", "audit", command, "--json", "--config", site.Config); exit.Code != 0 || strings.Contains(exit.Stdout, `"er_`) {
			t.Errorf("audit %s: got %+v", command, exit)
		}
	}
}

// rawArguments keeps each argument's spelling.
func rawArguments(t *testing.T, text string) testenv.Args {
	arguments := testenv.Args{}
	for key, value := range testenv.Decode[map[string]json.RawMessage](t, text) {
		arguments[key] = value
	}
	return arguments
}

func TestAMountFailsWhileItsGraphDoes(t *testing.T) {
	t.Parallel()
	site, m := evidenceSite(t)
	client := testenv.Connect(t, site.Config)
	pinned := testenv.ReadFile(t, m.KAR.GraphPath)
	for _, step := range []struct {
		change           func()
		evaluate, search string
	}{
		{func() { testenv.WriteFile(t, m.KAR.GraphPath, append(pinned, ' ')) }, "IMAGE_INVALID", "IMAGE_INVALID"},
		{func() { testenv.WriteFile(t, m.KAR.GraphPath, pinned) }, "", ""},
		{func() { m.KAR.GraphSHA256 = image.Digest{}.Hex() }, "IMAGE_INVALID", "IMAGE_INVALID"},
		{func() { site.AddGraph(m, `"nodes": [{"id": "a"}], "relations": [], "bindings": []`) }, "", ""},
		{func() { site.Mount("ferry", testenv.AllowAll, testenv.Chunk("Bikes pay.")) }, "IMAGE_INVALID", "IMAGE_INVALID"},
		{func() { site.AddGraph(m, testenv.NoConcepts+strings.Repeat(" ", 10_000)) }, "", ""},
		{func() { site.Settings["maxImageBytes"] = 10_000 }, "IMAGE_INVALID", "IMAGE_INVALID"},
		{func() { m.KAR = nil }, "IMAGE_UNAVAILABLE", ""},
	} {
		step.change()
		site.Save()
		evaluated := client.Call(karEvaluate, testenv.Args{"mountId": "ferry", "proposition": "x", "plan": testenv.Args{}})
		searched := client.Call("knolo_search", testenv.Args{"query": "bikes", "imageIds": []string{"ferry"}})
		other := client.Call("knolo_search", testenv.Args{"query": "bikes", "imageIds": []string{"plain"}})
		if evaluated.Code != step.evaluate || searched.Code != step.search || other.Code != "" || strings.Contains(evaluated.Text, site.Dir) {
			t.Fatalf("got %s, %s and %s", evaluated.Text, searched.Text, other.Text)
		}
	}
}

func TestABadGraphStopsTheStartAndFailsVerify(t *testing.T) {
	t.Parallel()
	for want, change := range map[string]func(*testenv.Site, *pin.Mount){
		"IMAGE_INVALID: mount \"ferry\": cannot read the graph": func(_ *testenv.Site, m *pin.Mount) { m.KAR.GraphPath += ".gone" },
		"IMAGE_INVALID: mount \"ferry\": graph":                 func(s *testenv.Site, m *pin.Mount) { s.AddGraph(m, `"nodes": []`) },
		"ACCESS_DENIED: mount \"ferry\" can have a kar block only if its agents": func(_ *testenv.Site, m *pin.Mount) {
			m.Agents, m.KAR.GraphPath = []string{"other"}, m.Path
		},
		"ACCESS_DENIED: mount \"ferry\" can have a kar block only if its policy": func(s *testenv.Site, _ *pin.Mount) { s.Mount("ferry", testenv.ReadOnly) },
	} {
		site, m := evidenceSite(t)
		change(site, m)
		site.Save()
		for _, args := range [][]string{{"--config", site.Config}, {"verify", "--config", site.Config}} {
			if exit := testenv.Run(t, "", args...); exit.Code != 1 || !strings.Contains(exit.Stderr, want) {
				t.Errorf("%v: got %+v, want %s", args, exit, want)
			}
		}
	}
}

func TestANewImageMovesOnlyWithANewGraph(t *testing.T) {
	t.Parallel()
	docs, out := t.TempDir(), t.TempDir()
	config := filepath.Join(out, "knolo-mcp.json")
	// pack returns the path of an image that it has added.
	seen := map[string]bool{}
	pack := func(text string) (added, output string, code int) {
		testenv.WriteFile(t, filepath.Join(docs, "fares.md"), []byte(text))
		cmd := exec.Command(testenv.Binary(t, "knolo-pack"), docs, "--out", out, "--id", "ferry", "--audit-dir", filepath.Join(docs, "..", "audit"))
		printed, _ := cmd.CombinedOutput() // the exit code tells
		images, _ := filepath.Glob(filepath.Join(out, "*.knolo"))
		for _, path := range images {
			if !seen[path] {
				added, seen[path] = path, true
			}
		}
		return added, string(printed), cmd.ProcessState.ExitCode()
	}
	graphFor := func(path, lists string) string {
		img, err := image.Open(testenv.ReadFile(t, path), image.MaxBytes)
		if err != nil {
			t.Fatal(err)
		}
		testenv.WriteFile(t, path+".kar.json", testenv.Graph(t, img, lists))
		return path + ".kar.json"
	}
	run := func(code int, want string, args ...string) {
		t.Helper()
		before := testenv.ReadFile(t, config)
		exit := testenv.Run(t, "", append(args, "--config", config)...)
		if exit.Code != code || !strings.Contains(exit.Stdout+exit.Stderr, want) || code != 0 && !bytes.Equal(testenv.ReadFile(t, config), before) {
			t.Fatalf("%v: got %+v, want %q", args, exit, want)
		}
	}

	first, _, _ := pack("Bikes ride free.\n")
	oldGraph := graphFor(first, testenv.NoConcepts)
	run(0, "moved", "pin", first, "--graph", oldGraph)
	run(0, "unchanged", "pin", first)
	pinned := testenv.ReadFile(t, config)
	if _, output, code := pack("Bikes ride free.\n"); code != 0 {
		t.Fatalf("with nothing changed: %s", output)
	}
	second, output, code := pack("Bikes pay one coin.\n")
	if second == "" || code != 1 || !strings.Contains(output, "needs a new graph") || !bytes.Equal(testenv.ReadFile(t, config), pinned) {
		t.Fatalf("a re-pack gave %d and %q: %s", code, second, output)
	}
	run(0, "ok", "verify")
	run(1, "needs a new graph", "pin", second)
	run(1, "another image", "pin", second, "--graph", oldGraph)
	run(0, "moved", "pin", second, "--graph", graphFor(second, testenv.NoConcepts))
	run(0, "one coin", "search", "bikes")

	rebuilt := graphFor(second, `"nodes": [{"id": "a"}], "relations": [], "bindings": [{"id": "b", "nodeId": "a", "evidenceId": "gone", "requirements": []}]`)
	run(1, "name it with --graph", "pin", second)
	run(0, "GRAPH_NOT_BOUND", "pin", second, "--graph", rebuilt)
	run(0, "GRAPH_NOT_BOUND", "verify")
}

func TestEvidenceCommandsExplainTheirFiles(t *testing.T) {
	t.Parallel()
	site, _ := evidenceSite(t)
	file := filepath.Join(site.Dir, "saved.json")
	for _, c := range []struct{ content, command, want string }{
		{"\xff\xfe{\x00}\x00", "kar evaluate x --plan", "PLAN_INVALID: plan.version is missing"},
		{"{\n\"a\": 1,}", "kar evaluate x --plan", "line 2, column 7: JSON allows no trailing comma"},
		{`{"manifest": 1, "certificate": 1}`, "kar verify x --plan " + file + " --dossier", "KAR_RESULT_INVALID: dossier.certificate must be an object"},
		{string(evidenceFile(t, "trace.json")), "cortex verify", "CORTEX_IMAGE_INVALID"},
	} {
		testenv.WriteFile(t, file, []byte(c.content))
		exit := testenv.Run(t, "", append(strings.Fields(c.command), file, "--image", "ferry", "--config", site.Config)...)
		if exit.Code != 1 || !strings.Contains(exit.Stdout+exit.Stderr, c.want) {
			t.Errorf("%s: got %+v, want %s", c.command, exit, c.want)
		}
	}
}

// TestEvidenceVectors makes the calls whose answers Knolo published, and those recorded from its source.
func TestEvidenceVectors(t *testing.T) {
	t.Parallel()
	for _, set := range []string{"vectors/kar/public", "vectors/kar"} {
		dir := t.TempDir()
		if err := os.CopyFS(dir, os.DirFS(testenv.Shared(t, set))); err != nil {
			t.Fatal(err)
		}
		config := filepath.Join(dir, "configs", "main.json")
		testenv.WriteFile(t, config, bytes.ReplaceAll(testenv.ReadFile(t, config), []byte("${DIR}"), []byte(filepath.ToSlash(dir))))
		client := testenv.Connect(t, config)
		for line := range strings.Lines(string(testenv.ReadFile(t, filepath.Join(dir, "calls.jsonl")))) {
			c := testenv.Decode[struct {
				Name, Tool, ArgumentsText string
				Arguments                 json.RawMessage
				Expect                    struct {
					Error  string
					Result map[string]json.RawMessage
				}
			}](t, line)
			reply := client.Call(c.Tool, rawArguments(t, string(c.Arguments)+c.ArgumentsText))
			if reply.Code != c.Expect.Error {
				t.Errorf("%s: got %s, want %q", c.Name, reply.Text, c.Expect.Error)
				continue
			}
			got, _ := jcs.Parse([]byte(reply.Text)) // a refusal has no members, and none is expected
			for key, text := range c.Expect.Result {
				if want, err := jcs.Parse(text); err != nil || !jcs.Equal(got.Fields()[key], want) {
					t.Errorf("%s: got %s, want the %s %s", c.Name, reply.Text, key, text)
				}
			}
		}
	}
}
