package e2e

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/pin"
)

// capped runs the binary with 200 MB for all its data, less than any of the inputs asks for.
func capped(t *testing.T, input io.Reader, arguments ...string) string {
	t.Helper()
	cmd := exec.Command("sh", append([]string{"-c", `ulimit -d 200000 && exec "$@"`, "sh", testenv.Binary(t, "knolo-mcp")}, arguments...)...)
	// Each thread's stack counts against the cap, so it must not depend on the cores.
	cmd.Stdin, cmd.Env = input, append(os.Environ(), "GOMAXPROCS=2")
	output, _ := cmd.CombinedOutput()
	if code := cmd.ProcessState.ExitCode(); code != 0 && code != 1 {
		t.Errorf("exit %d", code)
	}
	return string(output)
}

func TestHugeFilesAreRefusedUnderACapOnMemory(t *testing.T) {
	for want, file := range map[string]func(*testenv.Site, *pin.Mount) string{
		"IMAGE_UNAVAILABLE: mount":                   func(_ *testenv.Site, m *pin.Mount) string { return m.Path },
		"IMAGE_INVALID: mount":                       func(_ *testenv.Site, m *pin.Mount) string { return m.PolicyPath },
		"IMAGE_UNAVAILABLE: cannot read the config:": func(s *testenv.Site, _ *pin.Mount) string { return s.Config },
	} {
		site, m := ferrySite(t, testenv.AllowAll)
		if err := os.Truncate(file(site, m), 251<<20); err != nil {
			t.Fatal(err)
		}
		if got := capped(t, nil, "--config", site.Config); !strings.Contains(got, want) || !strings.Contains(got, "too large") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestKnolosHostileImagesAreRefusedUnderACapOnMemory(t *testing.T) {
	for _, name := range []string{
		"vqf/invalid/declares-huge", "vqf/invalid/declares-512mib", "vqf/invalid/expands-huge", "vqf/invalid/count-huge",
		"invalid/cbor-huge-count", "invalid/segment-length", "invalid/too-many-segments",
	} {
		if got := capped(t, nil, "verify", testenv.Shared(t, "vectors/v5/"+name+".knolo")); !strings.Contains(got, "knolo-mcp: IMAGE_") {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestHugeRequestsAreRefusedUnderACapOnMemory(t *testing.T) {
	t.Parallel()
	var chunks []imagewriter.Object
	for n := range 1000 {
		chunks = append(chunks, testenv.Chunk(fmt.Sprint("entry ", n), "path", "log.md"))
	}
	site, _ := siteOf(t, testenv.AllowAll, chunks...)
	call := func(tool, arguments string) io.Reader {
		return strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"knolo_` + tool + `","arguments":{` + arguments + "}}}\n")
	}
	megabyte := bytes.Repeat([]byte("x"), 1<<20)
	var longLine []io.Reader
	for range 300 {
		longLine = append(longLine, bytes.NewReader(megabyte))
	}
	for _, c := range []struct {
		input io.Reader
		want  string
	}{
		{io.MultiReader(longLine...), "longer than 4 MiB"},
		{strings.NewReader("[" + strings.Repeat("1,", 2_000_000) + "1]"), "a batch must hold"},
		{call("search", `"query":"`+strings.Repeat("ﷺ", 1_300_000)+`"`), "QUERY_INVALID: query has"},
		{call("search", `"query":"`+strings.Repeat("a ", 2_000_000)+`"`), "QUERY_INVALID: query has"},
		{call("search", `"query":"a","imageIds":[`+strings.Repeat("1,", 2_000_000)+`1]`), "QUERY_INVALID"},
		{call("search", `"query":"entry","limit":1e9`), `"hits":[{`},
		{call("read", `"requests":[`+strings.Repeat("{},", 1_300_000)+`{}]`), "QUERY_INVALID"},
		{call("list", `"path":"`+string(megabyte)+`"`), "QUERY_INVALID: path has"},
		{call("grep", `"regex":true,"pattern":"`+strings.Repeat(`\\pL{1000}`, 400)+`"`), "QUERY_INVALID"},
		{call("query", `"imageId":"docs","eql":"FROM * JOIN * ON kind = kind LIMIT 1000"`), "QUERY_INVALID: the joins"},
	} {
		if got := capped(t, io.MultiReader(strings.NewReader(hello), c.input), "--config", site.Config); !strings.Contains(got, c.want) {
			_, afterHello, _ := strings.Cut(got, "\n")
			t.Errorf("got %.300s, want %q", afterHello, c.want)
		}
	}
}
