package replay_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/audit/replay"
	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/service"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/internal/test/testtrail"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/pin"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// chunks are longer than an excerpt, have the word "leave" far in, and differ by topic.
func chunks(topic string, n int) (objects []imagewriter.Object) {
	for i := range n {
		text := strings.Repeat("Café notes on "+topic+".\n", 4+i) + strings.Repeat("Annual leave counts. ", 1+i%3)
		objects = append(objects, testenv.Chunk(text, "path", fmt.Sprintf("%s/%d.md", topic, i)))
	}
	return objects
}

// office is a site with two mounts that offer every tool.
type office struct {
	*testenv.Site
	t      *testing.T
	server *service.Service // nil for a new one at each call, as on the command line
}

func newOffice(t *testing.T, search string) office {
	o := office{Site: testenv.NewSite(t), t: t}
	o.Settings["search"], o.Settings["maxExcerptBytes"], o.Settings["maxHits"] = search, 64, 4
	for _, id := range []string{"hr", "wiki"} {
		o.Mount(id, testenv.AllowAll, chunks(id, 5)...).Tools = []string{"list", "read", "grep", "cite", "query"}
	}
	o.Save()
	return o
}

func (o office) start(via service.Via) *service.Service {
	return must(service.New(must(pin.Open(o.Config)), via, func(string) {}))
}

// call makes a call, whether or not it is refused, and returns its entry and its reply.
func (o office) call(tool, arguments string) (*trail.Entry, []byte) {
	o.t.Helper()
	named, _ := tools.Named("knolo_" + tool)
	request := named.New()
	if err := json.Unmarshal([]byte(arguments), request); err != nil {
		o.t.Fatal(err)
	}
	before := len(testtrail.Entries(o.t, o.AuditDir))
	if o.server == nil {
		o.server = o.start(service.ViaCLI)
	}
	answer, refusal := o.server.Call(o.t.Context(), service.Client{Name: "test"}, request)
	all := testtrail.Entries(o.t, o.AuditDir)
	if len(all) == before {
		o.t.Fatalf("%s %s left no entry: %v", tool, arguments, refusal)
	}
	return all[len(all)-1], answer.JSON
}

func (o office) shelf(dirs ...string) *shelf.Shelf {
	return must(shelf.New(must(pin.ReadConfig(o.Config)), dirs))
}

// want checks an entry's verdicts, and that reason is among their reasons.
func want(t *testing.T, images *shelf.Shelf, e *trail.Entry, reason string, verdicts ...replay.Conclusion) {
	t.Helper()
	results := must(replay.Entry(t.Context(), images, e))
	if !slices.EqualFunc(results, verdicts, func(r replay.Result, v replay.Conclusion) bool { return r.Conclusion == v }) ||
		!strings.Contains(fmt.Sprint(results), reason) {
		t.Errorf("%s %s: got %v, want %v for %q", e.Tool, e.Arguments, results, verdicts, reason)
	}
}
