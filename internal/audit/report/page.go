// Package report writes the page that tells people what a trail or a bundle holds.
package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/audit/filter"
	"github.com/knolomcp/knolo-mcp/internal/audit/listing"
	"github.com/knolomcp/knolo-mcp/internal/audit/proof"
	"github.com/knolomcp/knolo-mcp/internal/audit/replay"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/base/release"
	"github.com/knolomcp/knolo-mcp/internal/base/text"
	"github.com/knolomcp/knolo-mcp/internal/entry"
)

// MaxCalls is how many calls a page lists at most, and unless it is told otherwise.
const MaxCalls = 50_000

// The rows of a page's tables.
const (
	documentRows = 15
	askerRows    = 15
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
	// Signed is the checkpoint that the trail was held to, or nil.
	Signed *proof.Signed
	// Conditions are the selection's, and Unjudged the entries that may or may not meet them.
	Conditions []string
	Unjudged   filter.Unjudged

	// Counts of the calls that meet the conditions.
	Total, Imported, Missed, Stale, Refused int
	// Collections are the mounts that they used, in order.
	Collections []string
	// First and Last span the calls that are not imported.
	First, Last time.Time
	Chart       Chart

	Documents Table[Document, struct{}]
	Askers    Table[Asker, struct{}]
	Changed   Table[Document, Changes]
	// ToTell is everyone who was shown something that has changed.
	ToTell   Table[string, struct{}]
	Misses   Table[QuestionKey, Question]
	Words    Table[string, struct{}] // that no document had
	Refusals Table[Refusal, struct{}]
	// FailedChecks are the evidence checks that did not pass, with their codes as reasons.
	FailedChecks Table[Refusal, struct{}]
	// StaleUnknown are the calls of which it is not known whether they are stale.
	StaleUnknown filter.Unjudged

	// Calls are a trail's latest, newest first, or a bundle's first, oldest first.
	Calls []*Call
	Days  []*Day
	// Replayed counts how those came out.
	Replayed replay.Counts

	store store
}

// Passages are all that the listed calls were shown, each once.
func (p *Page) Passages() []*Passage { return p.store.all }

// Full says that the page had no room for some text.
func (p *Page) Full() bool { return p.store.full }

// Checked is what verifying one trail found.
type Checked struct {
	filter.Trail
	*trail.Verdict
}

// A Refusal is what was asked, and why it was refused.
type Refusal struct{ Reason, Action, Subject string }

// Valid reports whether every trail verifies, and no listed call is shown to be false.
func (p *Page) Valid() bool {
	return p.Replayed.Mismatch == 0 && !slices.ContainsFunc(p.Trails, func(t Checked) bool { return !t.Valid })
}

// Status is the gravest of the trails' and the listed calls'. If the page is not valid, it says why.
func (p *Page) Status() trail.Status {
	if p.Replayed.Mismatch > 0 {
		return trail.Damaged
	}
	status, valid := trail.Sound, p.Valid()
	if p.Replayed.Unavailable+p.Unjudged.Count > 0 {
		status = trail.Unchecked
	}
	for _, t := range p.Trails {
		if t.Valid == valid {
			status = trail.Worse(status, t.Status)
		}
	}
	return status
}

// Entries counts those of all trails, selected or not.
func (p *Page) Entries() (n int) {
	for _, t := range p.Trails {
		n += t.Entries
	}
	return n
}

// A counter sums up calls, in bounded memory.
type counter struct {
	page      Page
	toTell    tally[string, struct{}]
	timeline  timeline
	documents tally[Document, struct{}]
	askers    tally[Asker, struct{}]
	changed   tally[Document, Changes]
	misses    tally[QuestionKey, Question]
	words     tally[string, struct{}]
	refusals  tally[Refusal, struct{}]
	failed    tally[Refusal, struct{}]
}

func isCall(e *trail.Entry) bool { return e.Type == trail.TypeCall || e.Type == trail.TypeImport }

// add counts a call. pathOf names the document of one of its disclosures.
func (c *counter) add(trailName string, e *trail.Entry, miss filter.Miss, gone []filter.Gone, pathOf func(entry.Disclosure) string) Ref {
	p := &c.page
	p.Total++
	ref, asker := Ref{trailName, e.Line.Mark.Seq, e.At(), p.Total}, askerOf(e)
	who, how := asker.Name(), answered
	c.askers.add(asker, ref, who)
	for _, pin := range e.Pins {
		if i, known := slices.BinarySearch(p.Collections, pin.ImageID); !known && len(p.Collections) < maxKeys {
			p.Collections = slices.Insert(p.Collections, i, strings.Clone(pin.ImageID))
		}
	}
	for _, d := range e.Disclosed {
		if d.Start != d.End {
			c.documents.add(documentOf(d.ImageID, pathOf(d)), ref, who)
		}
	}
	for _, t := range e.Tables() {
		c.documents.add(documentOf(t.ImageID, t.Path), ref, who)
	}
	if len(gone) > 0 {
		p.Stale++
		c.toTell.add(who, ref, who)
	}
	for _, g := range gone {
		c.changed.add(documentOf(g.ImageID, g.Path), ref, who).Detail.add(g)
	}
	if miss.Any() {
		p.Missed, how = p.Missed+1, missed
		key, question := questionOf(e, miss)
		if group := c.misses.add(key, ref, who); group.Latest == ref {
			group.Detail = question
		}
		for _, word := range question.Unmatched {
			c.words.add(text.Fold(word), ref, who)
		}
	}
	if reasons := refusalsOf(e); len(reasons) > 0 {
		p.Refused, how = p.Refused+1, refused
		c.refusals.add(Refusal{strings.Join(reasons, "; "), actionOf(e), subjectOf(e)}, ref, who)
	}
	if evidence := listing.EvidenceOf(e); evidence != nil && !evidence.OK {
		c.failed.add(Refusal{label(cmp.Or(evidence.Code, "Failed"), maxNameBytes), actionOf(e), subjectOf(e)}, ref, who)
	}
	if e.Type == trail.TypeImport {
		p.Imported++ // its time is that of the import
	} else {
		c.timeline.add(ref.At, how)
	}
	return ref
}

func (c *counter) finish(listAllMisses bool) *Page {
	p := &c.page
	p.Made, p.Release = time.Now(), release.Version()
	p.First, p.Last, p.Chart = c.timeline.first, c.timeline.last, c.timeline.chart()
	p.Documents, p.Askers, p.Changed = c.documents.table(documentRows), c.askers.table(askerRows), c.changed.table(maxKeys)
	p.ToTell, p.Days = c.toTell.table(maxKeys), daysOf(p.Calls)
	p.Misses, p.Words, p.Refusals = c.misses.table(missRows), c.words.table(wordRows), c.refusals.table(refusalRows)
	for _, call := range slices.Backward(p.Calls) {
		for _, passage := range call.Passages {
			passage.First = call.Ref
		}
	}
	if listAllMisses {
		p.Misses = c.misses.table(maxKeys)
	}
	p.FailedChecks = c.failed.table(refusalRows)
	return p
}
