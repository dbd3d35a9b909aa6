package configedit

import (
	"errors"
	"fmt"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/files/configpath"
	"github.com/knolomcp/knolo-mcp/internal/knolo/kar"
	"github.com/knolomcp/knolo-mcp/pin"
	"github.com/knolomcp/knolo-mcp/policy"
)

// ErrNeedsGraph reports a mount that cannot move to an image, because its graph is bound to another.
var ErrNeedsGraph = errors.New("it needs a new graph")

func needsGraph(m Mount) error {
	return fmt.Errorf("mount %q has a graph that was built for another image, so its pin has not moved: %w. "+
		"Build one for %s with Knolo's toolchain; knolo-mcp pin IMAGE --id %s --graph FILE then moves both", m.ID, ErrNeedsGraph, m.Path, m.ID)
}

// findGraph sets p.KAR to the given graph, or else to the mount's own, once
// that has been checked against the image. Only a given graph gets a new pin.
func (d *Draft) findGraph(p *Pinned, given string, img *image.Image) (err error) {
	graph := new(pin.KAR)
	switch {
	case given != "":
		if graph.GraphPath, err = configpath.Absolute(given); err != nil {
			return err
		}
	case p.Was != nil && p.Was.KAR != nil:
		*graph = *p.Was.KAR
	default:
		return nil
	}
	limit := max(d.maxImageBytes(), img.Size())
	data, sum, _, err := kar.ReadGraphFile(graph.GraphPath, limit)
	switch {
	case err != nil:
		return err
	case given == "" && sum != graph.GraphSHA256:
		return fmt.Errorf("the graph %s does not match its pin; if the change is meant, name it with --graph", graph.GraphPath)
	}
	opened, err := kar.OpenGraph(data, img)
	if given == "" && errors.Is(err, kar.ErrOtherImage) {
		return needsGraph(p.Mount)
	} else if err != nil {
		return fmt.Errorf("graph %s: %w", graph.GraphPath, err)
	}
	graph.GraphSHA256, p.KAR = sum, graph
	p.Warnings = append(p.Warnings, GraphWarnings(opened)...)
	return nil
}

// DropGraph takes the kar block out of a mount.
func (d *Draft) DropGraph(id string) {
	if i := d.indexOf(id); i >= 0 {
		d.editMount(i, removeMember, []member{{key: "kar"}})
		d.found.Mounts[i].KAR = nil
	}
}

// checkGraphAccess refuses a graph that would keep the server from starting.
func (d *Draft) checkGraphAccess(p *Pinned, rules *policy.Policy) error {
	if p.KAR == nil {
		return nil
	}
	listed := p.Was == nil || slices.Contains(p.Was.Agents, d.agentID())
	if err := kar.CheckAccess(d.agentID(), listed, rules, p.Principal); err != nil {
		return fmt.Errorf("mount %q can have a graph only if %w", p.ID, err)
	}
	return nil
}

// GraphWarnings foresees what would fail with a graph, which may be nil.
func GraphWarnings(graph *kar.Graph) []string {
	if graph == nil {
		return nil
	}
	if err := kar.CheckBound(graph); err != nil {
		return []string{fmt.Sprintf("%v, so every valid plan will give %s", err, kar.GraphNotBound)}
	}
	return nil
}

// graphMembers returns the kar block to write, or none if the mount's own will do.
func (d *Draft) graphMembers(was, now *pin.KAR) []member {
	if now == nil || was != nil && *was == *now {
		return nil
	}
	var members []member
	if was == nil || was.GraphPath != now.GraphPath { // else keep the user's spelling
		members = append(members, member{"graphPath", quote(configpath.Abbreviate(now.GraphPath, d.dir))})
	}
	return append(members, member{"graphSha256", quote(now.GraphSHA256)})
}

// setInBlock is setMember for the kar block of the mount at parent.
func setInBlock(text []byte, parent span, m member) ([]byte, error) {
	members, err := children(text, parent)
	if i := slices.IndexFunc(members, func(c child) bool { return c.key == "kar" }); i >= 0 {
		return setMember(text, members[i].value, m)
	}
	return nil, errors.Join(errors.New(`there is no "kar"`), err)
}
