package report_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/audit/filter"
	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/report"
	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/service"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/pin"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// doc returns a document as knolo-pack stores it, cut into chunks at each ¦.
func doc(path, text string) (chunks []imagewriter.Object) {
	offset := 0
	for piece := range strings.SplitSeq(text, "¦") {
		meta := imagewriter.NewMeta(imagewriter.Text("path", path), imagewriter.Int("offset", int64(offset)))
		chunks, offset = append(chunks, imagewriter.Object{Kind: "chunk", Bytes: []byte(piece), Meta: meta}), offset+len(piece)
	}
	return chunks
}

// site has one mount, "kb", which offers every reading tool.
type site struct {
	*testenv.Site
	t *testing.T
}

func newSite(t *testing.T, objects ...imagewriter.Object) site {
	s := site{testenv.NewSite(t), t}
	s.pin(objects...)
	return s
}

func (s site) pin(objects ...imagewriter.Object) {
	m := s.Mount("kb", testenv.AllowAll, objects...)
	m.Tools = []string{"list", "read", "grep", "cite"}
	s.Save()
}

// call records a call, which may be refused.
func (s site) call(tool string, arguments testenv.Args) {
	named, _ := tools.Named("knolo_" + tool)
	request := named.New()
	if err := json.Unmarshal(must(json.Marshal(arguments)), request); err != nil {
		s.t.Fatal(err)
	}
	server := must(service.New(must(pin.Open(s.Config)), service.ViaCLI, func(string) {}))
	_, _ = server.Call(s.t.Context(), service.Client{Name: "test", Version: "1.2"}, request)
}

func (s site) search(query string) { s.call("search", testenv.Args{"query": query}) }

func (s site) read(path string) {
	s.call("read", testenv.Args{"requests": []testenv.Args{{"imageId": "kb", "path": path}}})
}

func (s site) trail() filter.Trail { return filter.Trail{FS: journal.Dir(s.AuditDir)} }

func (s site) picker(selection filter.Selection) *filter.Picker {
	return selection.Picker(must(shelf.New(must(pin.ReadConfig(s.Config)), nil)))
}

func (s site) page(selection filter.Selection, calls int) (*report.Page, string) {
	s.t.Helper()
	page := must(report.Build(s.t.Context(), s.picker(selection), []filter.Trail{s.trail()}, nil, calls, func(uint64) {}))
	var html strings.Builder
	if err := page.Write(&html); err != nil {
		s.t.Fatal(err)
	}
	return page, html.String()
}
