package testenv

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/pin"
)

// JSONDigest returns Knolo's digest of a value whose text is plain ASCII, for
// which encoding/json writes the canonical form. Objects must be maps.
func JSONDigest(t testing.TB, value any) image.Digest {
	t.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return sha256.Sum256(data)
}

// NoConcepts are the lists of an empty graph.
const NoConcepts = `"nodes": [], "relations": [], "bindings": []`

// Graph returns a graph file for an image of plain texts. lists is the JSON of
// the graph's nodes, relations and bindings, with their keys.
func Graph(t testing.TB, img *image.Image, lists string) []byte {
	t.Helper()
	evidence := []Args{}
	for i := range img.Len() {
		evidence = append(evidence, Args{"id": img.Object(i).ID, "text": string(img.Object(i).Bytes)})
	}
	return fmt.Appendf(nil, `{"version": 1, "stateRoot": %q, "objectRoot": %q, "commitDigest": %q, "knowledgeRoot": %[4]q,
"graph": {"version": 1, "knowledgeRoot": %[4]q, "provenance": {"producer": "test"}, %[5]s}}`,
		img.StateRoot(), img.ObjectRoot(), img.CommitDigest(), JSONDigest(t, Args{"version": 1, "evidence": evidence}), lists)
}

// AddGraph writes a graph for a mount's image, pins it, and saves the config.
func (s *Site) AddGraph(m *pin.Mount, lists string) {
	s.t.Helper()
	img, err := image.Open(ReadFile(s.t, m.Path), image.MaxBytes)
	if err != nil {
		s.t.Fatal(err)
	}
	data := Graph(s.t, img, lists)
	m.KAR = &pin.KAR{GraphPath: m.Path + ".kar.json", GraphSHA256: image.Digest(sha256.Sum256(data)).Hex()}
	WriteFile(s.t, m.KAR.GraphPath, data)
	s.Save()
}
