package filter

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/quote"
	"github.com/knolomcp/knolo-mcp/internal/find/search"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/receipt"
)

// MaxTextBytes bounds [Selection.Text].
const MaxTextBytes = 64 << 10

// A Selection says which entries are wanted: those that meet all of its
// conditions. The zero value wants all.
type Selection struct {
	Filter
	// Text wants the calls that were shown these words, in any case or spacing.
	Text string
	// Stale wants the calls that were shown text which its document no longer has.
	Stale bool
	// Missed wants the searches with no hit, or with words that no document had.
	Missed bool
}

// Check fails if the conditions can never be met.
func (s *Selection) Check() error {
	switch {
	case !s.Until.IsZero() && !s.Since.Before(s.Until):
		return errors.New("--since is after --until")
	case len(s.Text) > MaxTextBytes:
		return fmt.Errorf("--text has %d bytes, over the limit of %d; a sentence of it is enough", len(s.Text), MaxTextBytes)
	case s.Text != "" && strings.TrimFunc(s.Text, text.IsSpace) == "":
		return errors.New("--text has only white space")
	}
	return nil
}

// A Picker applies a Selection. It is not safe for concurrent use.
type Picker struct {
	Selection Selection
	words     []byte // the selection's Text, folded and squeezed
	hasWords  memo[bool]
	comparer
}

// Picker returns a Picker that reads text from the shelf's images.
func (s *Selection) Picker(images *shelf.Shelf) *Picker {
	return &Picker{*s, quote.Squeeze(fold([]byte(s.Text))), memo[bool]{}, comparer{images, map[place]*haystack{}, memo[[]span]{}}}
}

// fold also takes a ligature, as in text from a PDF, for its letters, and a
// curly quote for a straight one.
func fold(b []byte) []byte {
	if !text.IsASCII(b) {
		return []byte(straightQuotes.Replace(string(norm.NFKC.Bytes(cases.Fold().Bytes(norm.NFKC.Bytes(b))))))
	}
	return bytes.ToLower(b)
}

var straightQuotes = strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`)

// Picked is an entry that a Selection wants.
type Picked struct {
	*trail.Entry
	// Stale works out its answer when it is first called. With an error, the
	// answer holds as far as it goes.
	Stale func() ([]Gone, error)
}

// A Miss is what a search did not find. It is zero for any other entry.
type Miss struct {
	NoHit     bool     `json:"noHit,omitempty"`
	Unmatched []string `json:"unmatchedTerms,omitempty"`
}

// Any reports whether the search missed anything.
func (m Miss) Any() bool { return m.NoHit || len(m.Unmatched) > 0 }

// Missed says what was missed, or is empty.
func (m Miss) Missed() string {
	var parts []string
	if m.NoHit {
		parts = append(parts, "no hit")
	}
	if len(m.Unmatched) > 0 {
		parts = append(parts, "unmatched: "+strings.Join(m.Unmatched, ", "))
	}
	return strings.Join(parts, "; ")
}

// Pick returns nil for an entry that fails a condition. If it fails none, but
// one cannot be judged, the error says why.
func (p *Picker) Pick(e *trail.Entry) (*Picked, error) {
	if !p.Selection.Match(e) {
		return nil, nil
	}
	p.images.Next()
	picked := &Picked{
		Entry: e,
		Stale: sync.OnceValues(func() ([]Gone, error) { return p.stale(e) }),
	}
	var doubt error
	for _, condition := range []struct {
		applies bool
		met     func() (bool, error)
	}{
		{p.Selection.Missed, func() (bool, error) { return MissOf(e).Any(), nil }},
		{p.Selection.Stale, func() (bool, error) { gone, err := picked.Stale(); return len(gone) > 0, err }},
		{p.Selection.Text != "", func() (bool, error) { return p.wasShown(e) }},
	} {
		if !condition.applies {
			continue
		}
		switch met, err := condition.met(); {
		case !met && err == nil:
			return nil, nil
		case !met:
			doubt = cmp.Or(doubt, err)
		}
	}
	if doubt != nil {
		return nil, doubt
	}
	return picked, nil
}

// MissOf returns what an entry's search did not find.
func MissOf(e *trail.Entry) (miss Miss) {
	if !tools.IsSearch(&e.Call) {
		return Miss{}
	}
	hasHits := slices.ContainsFunc(e.Receipts, func(r *receipt.Receipt) bool { return len(r.Authorization.AllowedHits) > 0 })
	miss.NoHit = !hasHits && len(e.Disclosed) == 0
	// All of a search's receipts agree on its words.
	if plan := entry.RankedPlan(e.Receipts[0]); plan != nil {
		miss.Unmatched = search.Unmatched(e.Receipts[0].Query, plan)
		// An import may lack the receipt of the image that had the hits.
		miss.NoHit = miss.NoHit && (plan.Pool == nil || plan.Pool.Mounts == len(e.Receipts))
	}
	return miss
}

// Images returns the shelf that the picker reads from.
func (p *Picker) Images() *shelf.Shelf { return p.images }

func (p *Picker) wasShown(e *trail.Entry) (bool, error) {
	stretches, err := stretchesOf(p.images, e, func(entry.Disclosure) bool { return true })
	for _, s := range stretches {
		if p.hasWords.of(s, func(s stretch) bool {
			shown, _ := s.text()
			return newHaystack(fold(shown)).has(p.words, quote.InNumber, quote.InNumber)
		}) {
			return true, nil
		}
	}
	contents := p.images.Contents(&e.Call)
	for i := range e.Disclosed {
		shown, failure := shelf.LabelsShown(&e.Call, i, contents)
		err = cmp.Or(err, failure)
		for _, label := range []string{shown.Title, shown.Heading, shown.Locator, shown.URL} {
			if label != "" && newHaystack(fold([]byte(label))).has(p.words, quote.InNumber, quote.InNumber) {
				return true, nil
			}
		}
	}
	return false, err
}
