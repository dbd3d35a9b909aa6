package filter

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

const (
	maxNearPaths     = 5
	maxNearPathBytes = 400
)

// A pathWatch learns whether any entry has a path, whatever the other conditions
// are, and until then keeps a few recorded paths that may have been meant.
type pathWatch struct {
	wanted  string // clean
	matched bool
	near    []string
	more    bool
}

func (w *pathWatch) see(e *trail.Entry) {
	if w.wanted == "" || w.matched {
		return
	}
	for _, d := range e.Disclosed {
		recorded := document.CleanPath(d.Path)
		if document.Under(recorded, w.wanted) {
			w.matched = true
			return
		}
		// A path that the wanted one ends with has its base name too.
		if recorded == "" || !strings.EqualFold(path.Base(recorded), path.Base(w.wanted)) {
			continue
		}
		switch name := fmt.Sprintf("%q", text.Clip(recorded, maxNearPathBytes)); {
		case slices.Contains(w.near, name):
		case len(w.near) < maxNearPaths:
			w.near = append(w.near, name)
		case strings.HasSuffix(w.wanted, "/"+recorded): // the likeliest, so it takes another's place
			w.near, w.more = slices.Insert(w.near[:maxNearPaths-1], 0, name), true
		default:
			w.more = true
		}
	}
}

// Doubts warns of a path that none of the entries offered to Pick has, since an
// empty answer would otherwise read as "nobody saw it".
func (p *Picker) Doubts() []string {
	w := &p.paths
	if w.wanted == "" || w.matched {
		return nil
	}
	warning := fmt.Sprintf("--path %q matches no entry; give the whole path, as it is in the image", p.Selection.Path)
	if len(w.near) > 0 {
		warning += "; the trail has " + strings.Join(w.near, ", ")
	}
	if w.more {
		warning += " and more of that name"
	}
	return []string{warning}
}
