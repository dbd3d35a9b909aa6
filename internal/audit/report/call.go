package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/audit/filter"
	"github.com/knolomcp/knolo-mcp/internal/audit/listing"
	"github.com/knolomcp/knolo-mcp/internal/audit/replay"
	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

const (
	// maxPageTextBytes bounds the passages of all of a page's calls together.
	maxPageTextBytes = 16 << 20
	// passageOverhead is about what a passage's markup and labels take.
	passageOverhead   = 400
	maxArgumentsBytes = 2000
	// maxNames bounds the documents that a call's line names.
	maxNames = 10
)

// A Call is one call as a page lists it.
type Call struct {
	Ref
	Asker
	Action, Subject string
	Tool, Arguments string
	IDs             string
	Imported        bool
	Refusal         string
	Evidence        *listing.Evidence
	Miss            filter.Miss
	// NearTerms is set only for a bundle, whose page says all that it reveals.
	NearTerms string
	Stale     bool
	// Replay is the weakest result of its receipts, or zero if it was not replayed.
	Replay   replay.Result
	Passages []Passage
	// LeftOut counts the passages for which the page had no room.
	LeftOut int
	// Named are some of the NamedCount things of which only the name or the id was shown.
	Named      []string
	NamedCount int
}

// HasLongArguments reports whether they would crowd out the call, as a saved result does.
func (c Call) HasLongArguments() bool { return len(c.Arguments) > maxLabelBytes }

// A Passage is text that a call was shown.
type Passage struct {
	Document
	Heading, Locator string
	Start, End       int
	Columns, Text    []Run
	Error            string
}

// A Document is a path in a mount. Objects without a path share the empty one.
type Document struct{ ImageID, Path string }

func documentOf(imageID, path string) Document {
	return Document{label(imageID, maxNameBytes), label(path, maxLabelBytes)}
}

// A Run is a piece of a text that is marked, or not.
type Run struct {
	Text   string
	Marked bool
}

// callOf takes the passages' size from room.
func callOf(ref Ref, e *trail.Entry, passages []shelf.Passage, gone []filter.Gone, room *int) Call {
	c := Call{
		Ref: ref, Asker: askerOf(e), Action: actionOf(e), Subject: subjectOf(e),
		Tool: label(e.Tool, maxNameBytes), Arguments: label(listing.Arguments(e), maxArgumentsBytes), IDs: label(strings.Join(e.IDs(), ", "), maxLabelBytes),
		Imported: e.Type == trail.TypeImport, Refusal: refusalOf(e), Evidence: listing.EvidenceOf(e), Stale: len(gone) > 0,
	}
	marks, columnMarks := map[int][]filter.Range{}, map[int][]filter.Range{}
	for _, g := range gone {
		for _, r := range g.Ranges {
			into := marks
			if r.IsColumns {
				into = columnMarks
			}
			into[r.Disclosure] = append(into[r.Disclosure], r)
		}
	}
	for _, d := range e.Disclosed {
		if d.Start != d.End {
			continue
		}
		c.NamedCount++
		if len(c.Named) < maxNames {
			c.Named = append(c.Named, label(cmp.Or(d.Path, d.ObjectID.String()), maxLabelBytes))
		}
	}
	for i, p := range passages {
		if p.Start == p.End {
			continue
		}
		if *room <= 0 {
			c.LeftOut++
			continue
		}
		shown := Passage{
			Document: documentOf(p.ImageID, p.Path), Heading: label(p.Heading, maxLabelBytes), Locator: label(p.Locator, maxNameBytes),
			Start: p.Start, End: p.End, Error: label(p.Error, maxLabelBytes),
		}
		if p.Text != nil {
			shown.Text = runsOf(*p.Text, p.Start, marks[i])
		}
		if p.Columns != "" {
			shown.Columns = runsOf(p.Columns, 0, columnMarks[i])
		}
		size := passageOverhead + len(shown.Path) + len(shown.Heading) + len(p.Columns)
		for _, run := range shown.Text {
			size += len(run.Text)
		}
		if *room -= size; *room < 0 {
			c.LeftOut++
		} else {
			c.Passages = append(c.Passages, shown)
		}
	}
	return c
}

// runsOf cuts a text, which starts at an offset of its object, at ranges of that object.
func runsOf(shown string, offset int, marks []filter.Range) (runs []Run) {
	at := 0
	for _, m := range slices.SortedFunc(slices.Values(marks), func(a, b filter.Range) int { return cmp.Compare(a.Start, b.Start) }) {
		start, end := m.Start-offset, m.End-offset
		runs = append(runs, Run{text.Escape(shown[at:start]), false}, Run{text.Escape(shown[start:end]), true})
		at = end
	}
	return append(runs, Run{text.Escape(shown[at:]), false})
}

// labelled returns the miss fit for a page.
func labelled(m filter.Miss) filter.Miss {
	words := make([]string, min(len(m.Unmatched), maxNames))
	for i := range words {
		words[i] = label(m.Unmatched[i], maxNameBytes)
	}
	return filter.Miss{NoHit: m.NoHit, Unmatched: words}
}

// questionKey is the same for questions that differ only in case or spacing.
func questionKey(subject string) string { return text.Fold(subject) }
