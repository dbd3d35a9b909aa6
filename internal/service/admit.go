package service

import (
	"errors"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/pin"
)

// admit gives the call its mounts. One that the request names must be open to
// it; of the others, those that are closed or need naming are left out. On an
// error, the call's mounts are those that were loaded, for the record.
func admit(v *view, job *tools.Job, request tools.Request) error {
	ids, tool := request.Images(), request.Tool()
	named := len(ids) > 0
	if !named {
		for _, m := range v.Config.Mounts {
			if !m.NeedsNaming() || tool.Record == tools.Unrecorded {
				ids = append(ids, m.ID)
			}
		}
	}
	var denial error
	for _, id := range ids {
		m, err := open(v, id, job.Caller.AgentID, request)
		if !named && fault.CodeOf(err) == fault.AccessDenied {
			denial = err
			continue
		}
		if m != nil {
			job.Mounts = append(job.Mounts, m)
		}
		if err != nil {
			return err
		}
	}
	switch {
	case len(job.Mounts) > 0 || tool.Record == tools.Unrecorded:
		return nil
	case slices.ContainsFunc(v.Config.Mounts, func(m pin.Mount) bool { return m.NeedsNaming() && m.OpenTo(job.Caller.AgentID) }):
		return fault.New(fault.QueryInvalid, "no image is used by default for %s; name one of those that knolo_status lists", tool.Name)
	case denial == nil:
		return fault.New(fault.AccessDenied, "no image is open to this agent; if one should be, tell the operator")
	default:
		return fault.New(fault.AccessDenied, "no image is open to this agent for %s; if one should be, tell the operator", tool.Name).
			Detail("no mount is open to %s: %w", tool.Name, errors.Unwrap(denial))
	}
}

// open checks the agent, the opt-in, the pins and the policy, in that order.
func open(v *view, id, agent string, request tools.Request) (*tools.Mount, error) {
	tool := request.Tool()
	switch config, exists := v.Config.Mount(id); {
	case !exists:
	case !config.OpenTo(agent):
		return nil, fault.New(fault.AccessDenied, "the image %q is not open to this agent; if it should be, tell the operator", id).
			Detail("mount %q does not list the agent %q", id, agent)
	case tool.OptIn != "" && !slices.Contains(config.Tools, tool.OptIn):
		return nil, fault.New(fault.AccessDenied, "the image %q does not offer %s; use knolo_search and knolo_get, or tell the operator", id, tool.Name).
			Detail("mount %q does not have %q in its tools", id, tool.OptIn)
	}
	m, err := v.load(id, tool.FromDisk)
	if err != nil {
		return nil, err
	}
	return m, request.Permit(m)
}
