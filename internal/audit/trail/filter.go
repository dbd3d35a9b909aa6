package trail

import (
	"slices"
	"strings"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

// Filter picks entries. A zero field picks all.
type Filter struct {
	// Since is included and Until is not. An imported entry has the time of its import.
	Since, Until time.Time
	Agent        string
	User         string // of the operating system, in any case
	Image        string // a mount's id, or an image's sha256 or state root
	Path         string // a file or folder of which something was disclosed, however it is typed
	// ImagesNamed must be set with Image. It returns the mounts that a call's
	// arguments name: a refused call may never have come to have a pin.
	ImagesNamed func(*Entry) []string
}

// Match reports whether e meets every condition.
func (f Filter) Match(e *Entry) bool {
	return (f.Since.IsZero() || !e.At().Before(f.Since)) &&
		(f.Until.IsZero() || e.At().Before(f.Until)) &&
		(f.Agent == "" || f.Agent == e.Caller.AgentID) &&
		(f.User == "" || strings.EqualFold(f.User, e.User)) &&
		(f.Image == "" || f.matchImage(e)) &&
		(f.Path == "" || slices.ContainsFunc(e.Disclosed, func(d Disclosure) bool {
			return d.Path != "" && document.Under(document.CleanPath(d.Path), document.CleanPath(f.Path)) &&
				(f.Image == "" || f.names(e.Pin(d.ImageID)))
		}))
}

func (f Filter) matchImage(e *Entry) bool {
	if e.Repin != nil {
		return f.names(e.Repin.From) || f.names(e.Repin.To)
	}
	return slices.ContainsFunc(e.Pins, f.names) || e.Outcome != OK && slices.Contains(f.ImagesNamed(e), f.Image)
}

func (f Filter) names(pin Pin) bool {
	return f.Image == pin.ImageID || f.Image == pin.ByteSHA256 || f.Image == pin.StateRoot.String()
}

// At returns the entry's time.
func (e *Entry) At() time.Time {
	at, _ := time.Parse(timeLayout, e.Time) // checked when it was decoded
	return at
}

// Pin returns the call's pin for a mount, or the zero Pin.
func (c *Call) Pin(imageID string) Pin {
	for _, pin := range c.Pins {
		if pin.ImageID == imageID {
			return pin
		}
	}
	return Pin{}
}
