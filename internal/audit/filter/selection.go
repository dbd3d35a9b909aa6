package filter

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/find/prose"
)

// MaxTextBytes bounds [Selection.Text].
const MaxTextBytes = 64 << 10

// A Selection says which entries are wanted: those that meet all of its
// conditions. The zero value wants all.
type Selection struct {
	Filter
	// Query wants the calls that asked for all these words, in any order.
	Query string
	// Text wants the calls that were shown these words, in any case, spacing or markup.
	Text string
	// Stale wants the calls that were shown text which its document no longer has.
	Stale bool
	// Missed wants the calls that looked for something and did not find it.
	Missed bool
}

// Check fails if the conditions can never be met.
func (s *Selection) Check() error {
	switch {
	case !s.Until.IsZero() && !s.Since.Before(s.Until):
		return errors.New("--since is after --until")
	case len(s.Text) > MaxTextBytes:
		return fmt.Errorf("--text has %d bytes, over the limit of %d; a sentence of it is enough", len(s.Text), MaxTextBytes)
	case s.Query != "" && len(Words(s.Query)) == 0:
		return errors.New("--query has no letter or digit")
	case s.Text != "" && strings.TrimFunc(s.Text, text.IsSpace) == "":
		return errors.New("--text has only white space")
	}
	return nil
}

// A Picker applies a Selection. It is not safe for concurrent use.
type Picker struct {
	Selection Selection
	images    *shelf.Shelf
	asked     []string // the words of the selection's Query
	finder    finder
	comparer  comparer
	paths     pathWatch
}

// Picker returns a Picker that reads text from the shelf's images.
func (s *Selection) Picker(images *shelf.Shelf) *Picker {
	documents := &library{images: images}
	return &Picker{
		Selection: *s, images: images, asked: Words(s.Query), paths: pathWatch{wanted: document.CleanPath(s.Path)},
		finder:   finder{library: documents, phrase: prose.NewPhrase(s.Text)},
		comparer: comparer{library: documents, present: map[place]*presentText{}, tables: map[place]map[image.Digest]bool{}},
	}
}

// Picked is an entry that a Selection wants.
type Picked struct {
	*trail.Entry
	// Stale works out its answer when it is first called. With an error, the
	// answer holds as far as it goes.
	Stale func() ([]Gone, error)
}

// Pick returns nil for an entry that fails a condition. If it fails none, but
// one cannot be judged, the error says why.
func (p *Picker) Pick(e *trail.Entry) (*Picked, error) {
	p.paths.see(e)
	if !p.Selection.Match(e) || len(p.asked) > 0 && !asks(e, p.asked) {
		return nil, nil
	}
	p.images.Next()
	picked := &Picked{
		Entry: e,
		Stale: sync.OnceValues(func() ([]Gone, error) { return p.Stale(e) }),
	}
	var doubt error
	for _, condition := range []struct {
		applies bool
		met     func() (bool, error)
	}{
		{p.Selection.Missed, func() (bool, error) { return MissOf(e).Any(), nil }},
		{p.Selection.Stale, func() (bool, error) { gone, err := picked.Stale(); return len(gone) > 0, err }},
		{p.Selection.Text != "", func() (bool, error) { return p.finder.wasShown(e) }},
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

// Stale returns what is gone of what an entry was shown. With an error, more may be.
func (p *Picker) Stale(e *trail.Entry) ([]Gone, error) { return p.comparer.stale(e) }

// Images returns the shelf that the picker reads from.
func (p *Picker) Images() *shelf.Shelf { return p.images }
