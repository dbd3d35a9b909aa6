package kar_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/knolo/jcs"
	"github.com/knolomcp/knolo-mcp/internal/knolo/kar"
	"github.com/knolomcp/knolo-mcp/internal/pack/imagewriter"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

// The ferry's rules. In JSON, @name stands for the id of one of them.
var rules = map[string]string{
	"free": "Bikes ride free on the ferry.", "echo": "Bikes ride free on the ferry today.", "deck": "Bikes go below deck.",
	"storm": "No bikes board in a storm.", "old": "Bikes pay one coin.", "cafe": "The cafe shuts at six.",
}

const ferryLists = `
"nodes": [{"id": "bike"}, {"id": "fare"}, {"id": "weather"}, {"id": "hold"}],
"relations": [
	{"id": "r1", "from": "bike", "relation": "permits", "to": "fare"},
	{"id": "r2", "from": "bike", "relation": "forbids", "to": "weather"},
	{"id": "r3", "from": "fare", "relation": "permits", "to": "hold"},
	{"id": "r4", "from": "hold", "relation": "ignored", "to": "bike"}],
"bindings": [
	{"id": "b1", "nodeId": "fare", "evidenceId": "@free", "requirements": ["price", "extra"], "authority": 5, "validFrom": "2024-01-01"},
	{"id": "b2", "nodeId": "fare", "evidenceId": "@echo", "requirements": ["echo"], "unauthorized": false},
	{"id": "b3", "nodeId": "fare", "evidenceId": "@old", "requirements": ["price"], "validUntil": "2024-01-01"},
	{"id": "b4", "nodeId": "weather", "evidenceId": "@storm", "requirements": ["ban"], "authority": 9},
	{"id": "b5", "nodeId": "hold", "evidenceId": "@deck", "requirements": ["place", "echo"]},
	{"id": "b6", "nodeId": "weather", "evidenceId": "@old", "requirements": ["ban"], "unauthorized": true}]`

const ferryPlan = `{"version": 1, "anchor": {"mode": "supplied", "witness": [{"nodeId": "bike"}]},
"frontierMap": {"permits": "F_S", "forbids": "F_O"}, "depth": 1, "cardinalityBound": 3, "coverageMode": "requirements",
"requirements": {"F_S": ["price"], "F_O": ["ban"], "F_Q": [], "F_T": [], "F_A": []},
"floors": {"F_S": "1", "F_O": "1", "F_Q": "1", "F_T": "1", "F_A": "1"},
"profile": "minimum-cover", "asOf": "2025-06-30", "minAuthority": null, "lexical": null,
"bounds": {"maxAnchorNodes": 1, "maxClosureNodes": 4, "maxClosureEdges": 3, "maxFrontierEvidence": 99,
	"maxRequirementsPerFrontier": 3, "maxEvidenceBindings": 99, "maxCoverVisits": 99}}`

const proposition = "May a bike ride?"

type ferry struct {
	t     testing.TB
	image *image.Image
	graph *kar.Graph
	// ids turns @name into an id, and names does the reverse.
	ids, names *strings.Replacer
}

func newFerry(t testing.TB) *ferry {
	var objects []imagewriter.Object
	for name, text := range rules {
		objects = append(objects, testenv.Chunk(text, "source", name))
	}
	f := &ferry{t: t, image: testenv.Image(t, objects...)}
	var ids, names []string
	for i := range f.image.Len() {
		o := f.image.Object(i)
		name, _ := o.Meta.Text("source")
		ids, names = append(ids, "@"+name, o.ID.String()), append(names, o.ID.String(), "@"+name)
	}
	f.ids, f.names = strings.NewReplacer(ids...), strings.NewReplacer(names...)
	f.graph = openGraph(t, f.image, f.file())
	return f
}

func (f *ferry) file() []byte { return testenv.Graph(f.t, f.image, f.ids.Replace(ferryLists)) }

func openGraph(t testing.TB, img *image.Image, file []byte) *kar.Graph {
	t.Helper()
	g, err := kar.OpenGraph(file, img)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// edit applies changes to JSON. Each is path=JSON, or a path alone to remove its key.
func (f *ferry) edit(text []byte, changes ...string) []byte {
	f.t.Helper()
	for _, change := range changes {
		path, value, _ := strings.Cut(f.ids.Replace(change), "=")
		text = f.put(text, strings.Split(path, "."), value)
	}
	return text
}

// put keeps the order of the keys in all that is off the path.
func (f *ferry) put(text []byte, path []string, value string) []byte {
	if len(path) == 0 {
		return []byte(value)
	}
	if i, err := strconv.Atoi(path[0]); err == nil {
		items := testenv.Decode[[]json.RawMessage](f.t, string(text))
		items[i] = f.put(items[i], path[1:], value)
		return encode(f.t, items)
	}
	members := testenv.Decode[map[string]json.RawMessage](f.t, string(text))
	if members[path[0]] = f.put(members[path[0]], path[1:], value); len(members[path[0]]) == 0 {
		delete(members, path[0])
	}
	return encode(f.t, members)
}

func encode(t testing.TB, value any) []byte {
	t.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func parse(t testing.TB, data []byte) jcs.Raw {
	t.Helper()
	value, err := jcs.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func (f *ferry) plan(changes ...string) jcs.Raw {
	return parse(f.t, f.edit([]byte(ferryPlan), changes...))
}

func (f *ferry) evaluate(changes ...string) *kar.Evaluation {
	f.t.Helper()
	e, err := kar.Evaluate(f.t.Context(), f.graph, proposition, f.plan(changes...))
	if err != nil {
		f.t.Fatal(err)
	}
	return e
}

// member returns the canonical JSON at a path.
func member(t testing.TB, text []byte, path ...string) []byte {
	value := parse(t, text)
	for _, key := range path {
		value = value.Fields()[key]
	}
	return jcs.Encode(value)
}

func codeOf(flaw *kar.Flaw) kar.Code {
	if flaw == nil {
		return kar.Verified
	}
	return flaw.Code
}

// crowd returns a graph with n objects that all offer "price", each at the end
// of a path that is as long as its number if chained, and of one step otherwise.
func crowd(t testing.TB, n int, chained bool) (*image.Image, *kar.Graph) {
	img, file := crowdFile(t, n, chained)
	return img, openGraph(t, img, file)
}

func crowdFile(t testing.TB, n int, chained bool) (*image.Image, []byte) {
	var objects []imagewriter.Object
	for i := range n {
		objects = append(objects, testenv.Chunk(fmt.Sprintf("rule %d of deck %d on day %d%s", i, i%7, i%11, strings.Repeat(" and more", i%2))))
	}
	img := testenv.Image(t, objects...)
	var nodes, relations, bindings bytes.Buffer
	from := "bike"
	for i := range n {
		fmt.Fprintf(&nodes, `,{"id": "n%d"}`, i)
		fmt.Fprintf(&relations, `,{"id": "r%d", "from": %q, "relation": "permits", "to": "n%[1]d"}`, i, from)
		fmt.Fprintf(&bindings, `,{"id": "b%d", "nodeId": "n%[1]d", "evidenceId": %q, "requirements": ["price", "p%d"]}`, i, img.Object(i).ID, i%3)
		if chained {
			from = fmt.Sprint("n", i)
		}
	}
	lists := fmt.Sprintf(`"nodes": [{"id": "bike"}%s], "relations": [%s], "bindings": [%s]`, &nodes, relations.Bytes()[1:], bindings.Bytes()[1:])
	return img, testenv.Graph(t, img, lists)
}

// unbounded lifts all of a plan's bounds.
var unbounded = []string{
	"depth=1e15", "cardinalityBound=1e15", "bounds.maxClosureNodes=1e15", "bounds.maxClosureEdges=1e15",
	"bounds.maxFrontierEvidence=1e15", "bounds.maxEvidenceBindings=1e15", "bounds.maxCoverVisits=1e15",
}
