package filter_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/internal/audit/filter"
	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/listing"
	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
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

// pin returns the new image's file.
func (s site) pin(objects ...imagewriter.Object) string {
	m := s.Mount("kb", testenv.AllowAll, objects...)
	m.Tools = []string{"list", "read", "grep", "cite", "sql", "view"}
	s.Save()
	return m.Path
}

// call records a call, and returns its reply unless it is refused.
func (s site) call(tool string, arguments testenv.Args) []byte {
	named, _ := tools.Named("knolo_" + tool)
	request := named.New()
	if err := json.Unmarshal(must(json.Marshal(arguments)), request); err != nil {
		s.t.Fatal(err)
	}
	server := must(service.New(must(pin.Open(s.Config)), service.ViaCLI, func(string) {}))
	answer, _ := server.Call(s.t.Context(), service.Client{Name: "test", Version: "1.2"}, request)
	return answer.JSON
}

func (s site) search(query string) { s.call("search", testenv.Args{"query": query}) }

func (s site) read(path string) {
	s.call("read", testenv.Args{"requests": []testenv.Args{{"imageId": "kb", "path": path}}})
}

func (s site) trail() filter.Trail { return filter.Trail{FS: journal.Dir(s.AuditDir)} }

func (s site) picker(selection filter.Selection) *filter.Picker {
	return selection.Picker(must(shelf.New(must(pin.ReadConfig(s.Config)), nil)))
}

// rows returns those that a selection picks, and their numbers with a ? for each that it cannot judge.
func (s site) rows(selection filter.Selection) (rows []listing.Row, numbers string) {
	picker := s.picker(selection)
	verdicts := filter.Merge(s.t.Context(), []filter.Trail{s.trail()}, func(t filter.Trail, e *trail.Entry) error {
		if picked, err := picker.Pick(e); err != nil {
			numbers += fmt.Sprint(e.Line.Mark.Seq, "? ")
		} else if picked != nil {
			rows, numbers = append(rows, listing.PickedRow(&selection, t, picked)), numbers+fmt.Sprint(e.Line.Mark.Seq, " ")
		}
		return nil
	})
	if err := verdicts[0].Err(); err != nil {
		s.t.Fatal(err)
	}
	return rows, strings.TrimSpace(numbers)
}

func (s site) picks(selection filter.Selection, want string) {
	s.t.Helper()
	if _, got := s.rows(selection); got != want {
		s.t.Errorf("%+v picks %q, want %q", selection, got, want)
	}
}
