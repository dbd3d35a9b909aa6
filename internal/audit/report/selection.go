package report

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/knolomcp/knolo-mcp/internal/audit/replay"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/quote"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/receipt"
)

// MaxTextBytes bounds [Selection.Text].
const MaxTextBytes = 64 << 10

// A Selection says which entries are wanted: those that meet all of its
// conditions. The zero value wants all.
type Selection struct {
	trail.Filter
	// Text wants the calls that were shown these words, in any case or spacing.
	Text string
	// Stale wants the calls that were shown text which its document no longer has.
	Stale bool
	// Missed wants the searches with no hit, or with words that no document had.
	Missed bool
}

// conditions says in words what the selection wants.
func (s *Selection) conditions() (words []string) {
	add := func(applies bool, format string, args ...any) {
		if applies {
			words = append(words, fmt.Sprintf(format, args...))
		}
	}
	add(!s.Since.IsZero(), "from %s on", moment(s.Since))
	add(!s.Until.IsZero(), "before %s", moment(s.Until))
	add(s.Agent != "", "by the agent “%s”", s.Agent)
	add(s.User != "", "by the user “%s”", s.User)
	add(s.Image != "", "to the collection “%s”", s.Image)
	add(s.Path != "", "that were shown something of “%s”", s.Path)
	add(s.Text != "", "that were shown “%s”", text.Clip(s.Text, 300))
	add(s.Stale, "that were shown text which has changed since")
	add(s.Missed, "that searched for something and did not find it")
	return words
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
	selection Selection
	words     []byte // the selection's Text, folded and squeezed
	hasWords  memo[bool]
	comparer
}

// Picker returns a Picker that reads text from the shelf's images.
func (s *Selection) Picker(shelf *replay.Shelf) *Picker {
	p := &Picker{*s, quote.Squeeze(fold([]byte(s.Text))), memo[bool]{}, comparer{shelf, map[place]*haystack{}, memo[[]span]{}}}
	p.selection.ImagesNamed = tools.ImagesNamed
	return p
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
	// Miss and Stale work out their answers when they are first called. With an
	// error, the answer holds as far as it goes.
	Miss  func() (Miss, error)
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
func (p *Picker) Pick(ctx context.Context, e *trail.Entry) (*Picked, error) {
	if !p.selection.Match(e) {
		return nil, nil
	}
	p.shelf.Next()
	picked := &Picked{
		Entry: e,
		Miss:  sync.OnceValues(func() (Miss, error) { return missOf(ctx, p.shelf, e) }),
		Stale: sync.OnceValues(func() ([]Gone, error) { return p.stale(e) }),
	}
	var doubt error
	for _, condition := range []struct {
		applies bool
		met     func() (bool, error)
	}{
		{p.selection.Missed, func() (bool, error) { miss, err := picked.Miss(); return miss.Any(), err }},
		{p.selection.Stale, func() (bool, error) { gone, err := picked.Stale(); return len(gone) > 0, err }},
		{p.selection.Text != "", func() (bool, error) { return p.wasShown(e) }},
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

func missOf(ctx context.Context, shelf *replay.Shelf, e *trail.Entry) (Miss, error) {
	if !isSearch(e) {
		return Miss{}, nil
	}
	unmatched, err := shelf.Unmatched(ctx, e)
	hasHits := slices.ContainsFunc(e.Receipts, func(r *receipt.Receipt) bool { return len(r.Authorization.AllowedHits) > 0 })
	return Miss{!hasHits && len(e.Disclosed) == 0, unmatched}, err
}

func isSearch(e *trail.Entry) bool {
	tool, known := tools.Named(e.Tool)
	return known && tool.Record == tools.ByReceipts && len(e.Receipts) > 0
}

func (p *Picker) wasShown(e *trail.Entry) (bool, error) {
	stretches, err := stretchesOf(p.shelf, e, func(trail.Disclosure) bool { return true })
	for _, s := range stretches {
		if p.hasWords.of(s, func(s stretch) bool {
			shown, _ := s.text()
			return newHaystack(fold(shown)).has(p.words, quote.InNumber, quote.InNumber)
		}) {
			return true, nil
		}
	}
	return false, err
}
