// Package filter picks the entries that an auditor asks for, from one trail or several.
package filter

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/tools"
)

// Filter picks entries. A zero field picks all.
type Filter struct {
	// Since is included and Until is not. An imported entry has the time of its import.
	Since, Until time.Time
	Agent        string
	User         string // of the operating system, in any case
	Image        string // a mount's id, or an image's sha256 or state root
	Path         string // a file or folder of which something was disclosed, however it is typed
	Run          string // one process
	Call         string // an id that a client sent with a call, or that its reply carried
}

// Match reports whether e meets every condition.
func (f Filter) Match(e *trail.Entry) bool {
	switch {
	case !f.Since.IsZero() && e.At().Before(f.Since),
		!f.Until.IsZero() && !e.At().Before(f.Until),
		f.Agent != "" && f.Agent != e.Caller.AgentID,
		f.User != "" && !strings.EqualFold(f.User, e.User),
		f.Run != "" && !strings.EqualFold(strings.TrimSpace(f.Run), e.Run),
		f.Call != "" && !hasID(e, strings.TrimSpace(f.Call)),
		f.Image != "" && !f.matchImage(e):
		return false
	}
	return f.Path == "" || slices.ContainsFunc(e.Disclosed, func(d entry.Disclosure) bool {
		inImage := f.Image == "" || f.names(e.Pin(d.ImageID))
		return inImage && d.Path != "" && document.Under(document.CleanPath(d.Path), document.CleanPath(f.Path))
	})
}

func (f Filter) matchImage(e *trail.Entry) bool {
	if e.Repin != nil {
		return f.names(e.Repin.From) || f.names(e.Repin.To)
	}
	return slices.ContainsFunc(e.Pins, f.names) || e.Outcome != entry.OK && slices.Contains(tools.ImagesNamed(&e.Call), f.Image)
}

func (f Filter) names(pin entry.Pin) bool {
	return f.Image == pin.ImageID || f.Image == pin.ByteSHA256 || f.Image == pin.StateRoot.String()
}

func hasID(e *trail.Entry, id string) bool {
	return slices.Contains(slices.AppendSeq(e.IDs(), maps.Values(e.ClientIDs)), id)
}
