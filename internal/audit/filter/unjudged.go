package filter

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

const (
	maxReasons        = 50
	maxReasonExamples = 10
)

// Unjudged counts the entries about which a question could not be answered.
type Unjudged struct {
	Count int
	// Withdrawn counts those among them whose text was withdrawn.
	Withdrawn int
	reasons   []reason
}

type reason struct {
	trail, why string
	count      int
	examples   []string
}

// Add notes why an entry could not be judged.
func (u *Unjudged) Add(t Trail, e *trail.Entry, why error) {
	u.Count++
	if errors.Is(why, shelf.ErrWithdrawn) {
		u.Withdrawn++
	}
	key := reason{trail: t.Name, why: text.Clip(why.Error(), 400)}
	i := slices.IndexFunc(u.reasons, func(r reason) bool { return r.trail == key.trail && r.why == key.why })
	if i < 0 {
		if len(u.reasons) == maxReasons {
			return
		}
		i, u.reasons = len(u.reasons), append(u.reasons, key)
	}
	r := &u.reasons[i]
	if r.count++; r.count <= maxReasonExamples {
		r.examples = append(r.examples, strconv.FormatUint(e.Line.Mark.Seq, 10))
	}
}

// Examples names the first few entries, by their numbers.
func (u Unjudged) Examples() string {
	var named []string
	for _, r := range u.reasons {
		for _, seq := range r.examples[:min(len(r.examples), maxReasonExamples-len(named))] {
			named = append(named, strings.TrimSuffix(seq+" of "+r.trail, " of "))
		}
	}
	if len(named) < u.Count {
		named = append(named, "…")
	}
	return strings.Join(named, ", ")
}

// Lines gives each reason, with the entries that it holds for.
func (u Unjudged) Lines() (lines []string) {
	rest := u.Count
	for _, r := range u.reasons {
		entries := "entry " + r.examples[0]
		if r.count > 1 {
			entries = "entries " + strings.Join(r.examples, ", ")
		}
		if more := r.count - len(r.examples); more > 0 {
			entries += fmt.Sprintf(" and %d more", more)
		}
		if r.trail != "" {
			entries += " of " + r.trail
		}
		lines, rest = append(lines, entries+" cannot be judged: "+r.why), rest-r.count
	}
	if rest > 0 {
		lines = append(lines, text.Count(rest, "more entry")+" cannot be judged, for other reasons")
	}
	return lines
}
