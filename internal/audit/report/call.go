package report

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/audit/filter"
	"github.com/knolomcp/knolo-mcp/internal/audit/listing"
	"github.com/knolomcp/knolo-mcp/internal/audit/replay"
	"github.com/knolomcp/knolo-mcp/internal/audit/shown"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

const (
	maxArgumentsBytes = 2000
	// maxNames bounds the documents that a call's line names.
	maxNames = 10
)

// A Call is one call as a page lists it.
type Call struct {
	Ref
	Asker
	Action, Subject string
	// Alternatives are a search's other phrasings, and Path the file or folder that it was held to.
	Alternatives, Path string
	IDs, ClientIDs     string
	Imported           bool
	Refusals           []string
	Evidence           *listing.Evidence
	Miss               filter.Miss
	// NearTerms and Request are set only for a bundle, whose page says all that it reveals.
	NearTerms, Request string
	Stale              bool
	// Replay is the weakest result of its receipts, or zero if it was not replayed.
	Replay   replay.Result
	Passages []*Passage
	// Total is set for a query of tables.
	Total *Total
	// AnswerWithdrawn says that the Total has only its sources left.
	AnswerWithdrawn bool
	// LeftOut counts the passages for which the page had no room.
	LeftOut int
	// Named are some of the NamedCount things of which only the name was shown.
	Named      []string
	NamedCount int
}

// list adds a call to those that the page lists.
func (p *Page) list(ref Ref, e *trail.Entry, passages []shown.Passage, gone []filter.Gone) *Call {
	question := filter.QuestionOf(e)
	c := &Call{
		Ref: ref, Asker: askerOf(e), Action: actionOf(e), Subject: subjectOf(e),
		Alternatives: label(strings.Join(question.Alternatives, "; "), maxLabelBytes), Path: heldTo(question),
		IDs:       label(strings.Join(e.IDs(), ", "), maxLabelBytes),
		ClientIDs: label(strings.Join(slices.Sorted(maps.Values(e.ClientIDs)), ", "), maxLabelBytes),
		Imported:  e.Type == trail.TypeImport, Refusals: refusalsOf(e), Evidence: listing.EvidenceOf(e), Stale: len(gone) > 0,
	}
	marks := map[int][]filter.Range{}
	for _, g := range gone {
		for _, r := range g.Ranges {
			marks[r.Disclosure] = append(marks[r.Disclosure], r)
		}
	}
	for i, passage := range passages {
		if passage.Start == passage.End {
			c.name(passage)
		} else if stored := p.store.add(passage, marks[i]); stored != nil {
			c.Passages = append(c.Passages, stored)
		} else {
			c.LeftOut++
		}
	}
	p.Calls = append(p.Calls, c)
	return c
}

// A Total is what a query of tables was told.
type Total struct {
	Part
	// Notes has a refusal's message too.
	Notes     []string
	Truncated bool
	Sources   []Source
}

// A Source is a document's table that a query read.
type Source struct {
	Document
	Name, Heading, Place, SourceSHA256, Digest string
	Start, End                                 int
}

// addTotal completes a listed call, if it was a query of tables.
func (p *Page) addTotal(c *Call, e *trail.Entry, tables []shown.Table) {
	if e.SQL == nil {
		return
	}
	rows := shown.Rows(e.SQL)
	if !p.store.take(slices.Concat(slices.Concat(rows...), e.SQL.Columns, e.SQL.Notes, []string{e.SQL.Error})...) {
		c.LeftOut++
		return
	}
	cells := func(values []string) (cells []Runs) {
		for _, value := range values {
			cells = append(cells, Runs{{Text: text.Escape(value)}})
		}
		return cells
	}
	c.Total = &Total{Part: Part{Table: &Grid{Header: cells(e.SQL.Columns)}}, Truncated: e.SQL.Truncated}
	for _, row := range rows {
		c.Total.Table.Rows = append(c.Total.Table.Rows, cells(row))
	}
	for _, note := range append(slices.Clip(e.SQL.Notes), e.SQL.Error) {
		if note != "" {
			c.Total.Notes = append(c.Total.Notes, text.EscapeLine(note))
		}
	}
	for _, t := range tables {
		c.Total.Sources = append(c.Total.Sources, Source{
			Document: documentOf(t.ImageID, t.Path), Name: label(t.Name, maxLabelBytes), Heading: label(t.Heading, maxArgumentsBytes), Place: label(t.Locator, maxLabelBytes),
			SourceSHA256: label(t.SourceSHA256, maxNameBytes), Digest: t.Digest.String(), Start: t.Start, End: t.End,
		})
	}
}

func (c *Call) name(p shown.Passage) {
	name := label(p.Path, maxLabelBytes)
	if heading := label(p.Title+p.Heading, maxLabelBytes); heading != "" {
		name += " (" + heading + ")"
	}
	if name != "" && slices.Contains(c.Named, name) {
		return
	}
	if c.NamedCount++; name != "" && len(c.Named) < maxNames {
		c.Named = append(c.Named, name)
	}
}

// A Day is the listed calls of one day in UTC.
type Day struct {
	Start time.Time
	Calls []*Call
	// These count among them.
	Stale, Missed, Refused, False int
}

// Anchor is the id of the day's element.
func (d *Day) Anchor() string { return d.Start.Format("day-2006-01-02") }

// daysOf keeps the order in which the days first come.
func daysOf(calls []*Call) (days []*Day) {
	byStart := map[int64]*Day{}
	for _, c := range calls {
		start := c.At.Truncate(day)
		d := byStart[start.Unix()]
		if d == nil {
			d = &Day{Start: start}
			byStart[start.Unix()], days = d, append(days, d)
		}
		d.Calls = append(d.Calls, c)
		for counter, applies := range map[*int]bool{
			&d.Stale: c.Stale, &d.Missed: c.Miss.Any(), &d.Refused: len(c.Refusals) > 0, &d.False: c.Replay.Conclusion == replay.Mismatch,
		} {
			if applies {
				*counter++
			}
		}
	}
	return days
}
