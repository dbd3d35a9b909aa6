package report

import (
	"cmp"
	"fmt"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/audit/replay"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/release"
)

// How many calls a page lists unless it is told otherwise, and at most.
const (
	DefaultCalls = 200
	MaxCalls     = 2000
)

// The rows of a page's tables.
const (
	documentRows = 15
	askerRows    = 15
	staleRows    = 20
	missRows     = 25
	wordRows     = 20
	refusalRows  = 20
)

// A Page is all that a report says. Its text is safe to show, but not yet escaped as HTML.
type Page struct {
	Made    time.Time
	Release string
	// Proof is set for a bundle. Such a page has no Trails, and judges nothing stale or missed.
	Proof  *Proof
	Trails []Checked
	// Conditions are the selection's, and Unjudged the entries that may or may not meet them.
	Conditions []string
	Unjudged   Unjudged

	// Counts of the calls that meet the conditions.
	Total, Imported, Missed, Stale, Refused int
	// SeveralMounts says that a path alone does not name a document.
	SeveralMounts bool
	// Events counts a bundle's entries that are no calls.
	Events int
	// First and Last span the calls that are not imported.
	First, Last time.Time
	Chart       Chart

	Documents Table[Document, struct{}]
	Askers    Table[Asker, struct{}]
	Changed   Table[Document, Changes]
	Misses    Table[string, Question]
	Words     Table[string, struct{}] // that no document had
	Refusals  Table[Refusal, struct{}]
	// FailedChecks are the evidence checks that did not pass, with their codes as reasons.
	FailedChecks Table[Refusal, struct{}]
	// The calls of which it is not known whether they are stale, or missed anything.
	StaleUnknown, MissUnknown Unjudged

	// Calls are a trail's latest, newest first, or a bundle's first, oldest first.
	Calls []Call
}

// Checked is what verifying one trail found.
type Checked struct {
	Trail
	*trail.Report
}

// A Question is how a search was last worded, and what it then missed.
type Question struct {
	Text string
	Miss
}

// A Refusal is what was asked, and why it was refused.
type Refusal struct{ Reason, Action, Subject string }

// Valid reports whether every trail verifies, and no listed call is shown to be false.
func (p *Page) Valid() bool { return p.Problems() == 0 && p.Replayed(replay.Mismatch) == 0 }

// Problems counts those of all trails.
func (p *Page) Problems() int { return p.sum(func(r *trail.Report) int { return r.Problems.Count }) }

// Warnings counts those of all trails.
func (p *Page) Warnings() int { return p.sum(func(r *trail.Report) int { return r.Warnings.Count }) }

// Entries counts those of all trails, selected or not.
func (p *Page) Entries() int { return p.sum(func(r *trail.Report) int { return r.Entries }) }

func (p *Page) sum(of func(*trail.Report) int) (n int) {
	for _, t := range p.Trails {
		n += of(t.Report)
	}
	return n
}

// Replayed counts the listed calls with a verdict.
func (p *Page) Replayed(verdict replay.Verdict) (n int) {
	for i := range p.Calls {
		if p.Calls[i].Replay == verdict {
			n++
		}
	}
	return n
}

// A counter sums up calls, in bounded memory.
type counter struct {
	page      Page
	mount     string // the first that a call used
	timeline  timeline
	documents tally[Document, struct{}]
	askers    tally[Asker, struct{}]
	changed   tally[Document, Changes]
	misses    tally[string, Question]
	words     tally[string, struct{}]
	refusals  tally[Refusal, struct{}]
	failed    tally[Refusal, struct{}]
}

func isCall(e *trail.Entry) bool { return e.Type == trail.TypeCall || e.Type == trail.TypeImport }

// add counts a call. pathOf names the document of one of its disclosures.
func (c *counter) add(trailName string, e *trail.Entry, miss Miss, gone []Gone, pathOf func(trail.Disclosure) string) Ref {
	p := &c.page
	p.Total++
	ref, asker := Ref{trailName, e.Line.Mark.Seq, e.At(), fmt.Sprint("call-", p.Total)}, askerOf(e)
	who, how := asker.Name(), answered
	c.askers.add(asker, ref, who)
	for _, d := range e.Disclosed {
		c.mount = cmp.Or(c.mount, d.ImageID)
		p.SeveralMounts = p.SeveralMounts || d.ImageID != c.mount
		if d.Start != d.End {
			c.documents.add(documentOf(d.ImageID, pathOf(d)), ref, who)
		}
	}
	if len(gone) > 0 {
		p.Stale++
	}
	for _, g := range gone {
		c.changed.add(documentOf(g.ImageID, g.Path), ref, who).Detail.add(g)
	}
	if miss.Any() {
		p.Missed, how = p.Missed+1, missed
		question := Question{subjectOf(e), miss.labelled()}
		if group := c.misses.add(questionKey(question.Text), ref, who); group.Latest == ref {
			group.Detail = question
		}
		for _, word := range question.Unmatched {
			c.words.add(questionKey(word), ref, who)
		}
	}
	if reason := refusalOf(e); reason != "" {
		p.Refused, how = p.Refused+1, refused
		c.refusals.add(Refusal{reason, actionOf(e), subjectOf(e)}, ref, who)
	}
	if evidence := evidenceOf(e); evidence != nil && !evidence.OK {
		c.failed.add(Refusal{label(cmp.Or(evidence.Code, "Failed"), maxNameBytes), actionOf(e), subjectOf(e)}, ref, who)
	}
	if e.Type == trail.TypeImport {
		p.Imported++ // its time is that of the import
	} else {
		c.timeline.add(ref.At, how)
	}
	return ref
}

func (c *counter) finish() *Page {
	p := &c.page
	p.Made, p.Release = time.Now(), release.Version()
	p.First, p.Last, p.Chart = c.timeline.first, c.timeline.last, c.timeline.chart()
	p.Documents, p.Askers, p.Changed = c.documents.table(documentRows), c.askers.table(askerRows), c.changed.table(staleRows)
	p.Misses, p.Words, p.Refusals = c.misses.table(missRows), c.words.table(wordRows), c.refusals.table(refusalRows)
	p.FailedChecks = c.failed.table(refusalRows)
	return p
}
