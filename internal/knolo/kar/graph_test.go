package kar_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/knolo/jcs"
	"github.com/knolomcp/knolo-mcp/internal/knolo/kar"
	"github.com/knolomcp/knolo-mcp/internal/test/testenv"
)

func TestOpenGraphRefuses(t *testing.T) {
	f := newFerry(t)
	other := `="` + image.Digest{}.String() + `"`
	for change, want := range map[string]string{
		`version=2`: "file.version", `stateRoot`: "file.stateRoot is missing", `graph=[]`: "graph must be an object",
		`graph.knowledgeRoot` + other: "graph.knowledgeRoot", `graph.title="x"`: `unknown key "title"`,
		`graph.provenance.producer=""`: "producer", `graph.provenance.note=1`: "note", `graph.relations=null`: "graph.relations must be a list",
		`graph.nodes.3.id="bike"`: `graph.nodes has "bike" twice`, `graph.nodes.0.label="x"`: `unknown key "label"`,
		`graph.relations.1.id="r1"`: `"r1" twice`, `graph.relations.1.to="sea"`: "relations[1].to must be the id of a node",
		`graph.bindings.1.id="b1"`: `"b1" twice`, `graph.bindings.0.nodeId="sea"`: "bindings[0].nodeId",
		`graph.bindings.0.requirements=["a","a"]`: `"a" twice`, `graph.bindings.0.authority=1.5`: "authority",
		`graph.bindings.0.validFrom=null`: "validFrom", `graph.bindings.0.unauthorized=0`: "unauthorized",
	} {
		if _, err := kar.OpenGraph(f.edit(f.file(), change), f.image); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", change, err)
		}
	}
	for _, key := range []string{"stateRoot", "objectRoot", "commitDigest", "knowledgeRoot"} {
		if _, err := kar.OpenGraph(f.edit(f.file(), key+other), f.image); !errors.Is(err, kar.ErrOtherImage) {
			t.Errorf("another %s: got %v", key, err)
		}
	}
	for data, want := range map[string]string{"\xff\xfe{\x00}\x00": "UTF-16", "nodes: []": "malformed", "": "malformed"} {
		if _, err := kar.OpenGraph([]byte(data), f.image); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", data, err)
		}
	}
}

func TestTheSemanticRootFollowsTheMeaningOfAGraph(t *testing.T) {
	f := newFerry(t)
	want := f.evaluate().Roots.Semantic
	for change, same := range map[string]bool{
		`builtBy="x"`: true, `graph.bindings.1.unauthorized`: true, `graph.bindings.0.requirements=["extra","price"]`: true,
		`graph.bindings.0.authority=5.0`: true, `graph.nodes=[{"id":"hold"},{"id":"weather"},{"id":"fare"},{"id":"bike"}]`: true,
		`graph.provenance.note=""`: false, `graph.bindings.1.authority=0`: false, `graph.bindings.1.provenance="x"`: false,
	} {
		f.graph = openGraph(t, f.image, append([]byte("\ufeff"), f.edit(f.file(), change)...))
		if got := f.evaluate().Roots.Semantic; (got == want) != same {
			t.Errorf("%s: got %s", change, got)
		}
	}
}

func TestAGraphThatNamesNoObjectOpensButDecidesNothing(t *testing.T) {
	f := newFerry(t)
	if err := kar.CheckBound(f.graph); err != nil {
		t.Error(err)
	}
	f.graph = openGraph(t, f.image, f.edit(f.file(), `graph.bindings.4.evidenceId="gone"`))
	if err, e := kar.CheckBound(f.graph), f.evaluate(); err == nil || !strings.Contains(err.Error(), "b5") || e.Status != kar.GraphNotBound {
		t.Errorf("got %v and %s", err, e.Status)
	}
}

func TestTextsAreDecodedAsJavaScriptDoes(t *testing.T) {
	img := testenv.Image(t, testenv.Chunk("\ufeff\ufeffa\xf0\x9f\x98b\xff"))
	root := testenv.JSONDigest(t, testenv.Args{"version": 1, "evidence": []testenv.Args{{"id": img.Object(0).ID, "text": "\ufeffa\ufffdb\ufffd"}}})
	file := testenv.Graph(t, img, testenv.NoConcepts)
	openGraph(t, img, bytes.ReplaceAll(file, member(t, file, "knowledgeRoot"), encode(t, root)))
}

func TestMetadataIsWrittenAsJavaScriptDoes(t *testing.T) {
	meta := cbor.Value("\xa3\x61a\x42\xfa\x07\x61b\x85\xf6\xf5\x22\x1b\xff\xff\xff\xff\xff\xff\xff\xff\x3b\xff\xff\xff\xff\xff\xff\xff\xff\x61c\x40")
	const want = `{"a":{"0":250,"1":7},"b":[null,true,-3,18446744073709552000,-18446744073709552000],"c":{}}`
	if got := jcs.Encode(kar.MetaValue(meta)); string(got) != want {
		t.Errorf("got %s", got)
	}
}

// FuzzGraph checks that a graph that opens can be evaluated, and that its
// roots do not depend on its spelling.
func FuzzGraph(f *testing.F) {
	ferry := newFerry(f)
	plan := ferry.plan(`depth=5`, `profile="minimum-cover-redundancy-v1"`)
	f.Add(ferry.file())
	f.Add(testenv.Graph(f, ferry.image, testenv.NoConcepts))
	f.Fuzz(func(t *testing.T, data []byte) {
		g, err := kar.OpenGraph(data, ferry.image)
		if err != nil {
			return
		}
		e, err := kar.Evaluate(t.Context(), g, proposition, plan)
		if err != nil {
			t.Fatal(err)
		}
		if value, err := jcs.Parse(data); err == nil {
			again, err := kar.Evaluate(t.Context(), openGraph(t, ferry.image, jcs.Encode(value)), proposition, plan)
			if err != nil || again.Roots != e.Roots {
				t.Fatalf("in canonical form it gives %+v, %v", again, err)
			}
		}
	})
}

func BenchmarkOpenGraph(b *testing.B) {
	img, file := crowdFile(b, 50_000, false)
	b.SetBytes(int64(len(file)))
	b.ReportAllocs()
	for b.Loop() {
		openGraph(b, img, file)
	}
}
