package pin

import (
	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/files/imagefile"
	"github.com/knolomcp/knolo-mcp/internal/knolo/kar"
)

// A KAR pins the graph that the evidence-check tools use with a mount's image.
type KAR struct {
	GraphPath   string `json:"graphPath"`
	GraphSHA256 string `json:"graphSha256"` // bare lowercase hex
}

// A graphSlot remembers the outcome of checking a graph file, good or bad. It
// holds while the file matches stamp and the other inputs stay.
type graphSlot struct {
	inputs  graphInputs
	stamp   imagefile.Stamp
	graph   *kar.Graph
	failure error
}

type graphInputs struct {
	KAR
	image *image.Image
	limit int64
}

// load checks the graph of a mount whose other pins hold.
func (s *graphSlot) load(v *Verified, config *Config, fromDisk bool) (*kar.Graph, error) {
	if v.KAR == nil {
		*s = graphSlot{}
		return nil, nil
	}
	if err := kar.CheckAccess(config.AgentID, v.OpenTo(config.AgentID), v.Policy, v.Principal); err != nil {
		return nil, fault.New(fault.AccessDenied, "the image %q is not open to this agent; if it should be, tell the operator", v.ID).
			Detail("mount %q can have a kar block only if %w", v.ID, err)
	}
	if inputs := (graphInputs{*v.KAR, v.Image, config.MaxImageBytes}); inputs != s.inputs {
		*s = graphSlot{inputs: inputs}
	}
	if fromDisk || !s.stamp.Matches(v.KAR.GraphPath) {
		s.graph, s.failure = s.check(v.Mount)
	}
	return s.graph, s.failure
}

// check hashes the file against the pin, and parses it unless s already holds
// the graph of those very bytes.
func (s *graphSlot) check(m Mount) (*kar.Graph, error) {
	const symptom = "has no usable graph"
	path := m.KAR.GraphPath
	data, sum, stamp, err := kar.ReadGraphFile(path, s.inputs.limit)
	switch s.stamp = stamp; {
	case err != nil:
		return nil, invalid(m, symptom, "%w", err)
	case sum != m.KAR.GraphSHA256:
		return nil, invalid(m, "has a graph that does not match its pin", "sha256 of %s is %s, pinned %s"+moveThePin+" with --graph", path, sum, m.KAR.GraphSHA256)
	case s.graph != nil:
		return s.graph, nil
	}
	graph, err := kar.OpenGraph(data, s.inputs.image)
	if err != nil {
		return nil, invalid(m, symptom, "graph %s: %w", path, err)
	}
	return graph, nil
}
