package report

import (
	"context"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/audit/filter"
	"github.com/knolomcp/knolo-mcp/internal/audit/listing"
	"github.com/knolomcp/knolo-mcp/internal/audit/proof"
	"github.com/knolomcp/knolo-mcp/internal/audit/shown"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/entry"
)

// Proof is what the check of a bundle established.
type Proof struct {
	// Signer is the key's name, and Key the verifier key that the checker gave.
	Signer, Key string
	*proof.Checkpoint
	// Losses are those that the bundle's entries record.
	Losses []trail.Loss
	// Events counts its entries that are no calls.
	Events int
	// Unshown are the pieces that it holds whole, and of which its calls were shown only parts.
	Unshown []*Passage
	// Facts are all else that it says of its documents.
	Facts []Facts
}

// Facts are the labels of one piece or card, as lines.
type Facts struct {
	Document
	Lines []string
}

// OfBundle returns the page of a bundle that key has proven.
func OfBundle(ctx context.Context, bundle *proof.Bundle, key *proof.Verifier) (*Page, error) {
	c := new(counter)
	proven := &Proof{Signer: key.Name(), Key: key.Text, Checkpoint: bundle.Checkpoint, Losses: bundle.Losses}
	c.page.Proof = proven
	for call, err := range bundle.Calls(ctx) {
		if err != nil {
			return nil, err
		}
		if isCall(call.Entry) {
			c.addProven(call)
		} else {
			proven.Events++
		}
	}
	for _, held := range bundle.Held() {
		facts := Facts{Document: documentOf("", held.Path)}
		for _, fact := range held.Facts {
			facts.Lines = append(facts.Lines, label(fact.String(), maxArgumentsBytes))
		}
		if c.page.store.take(facts.Lines...) {
			proven.Facts = append(proven.Facts, facts)
		}
		if held.Whole == nil {
			continue
		}
		var unshown []filter.Range
		for _, span := range held.Unshown {
			unshown = append(unshown, filter.Range{Start: span[0], End: span[1]})
		}
		if passage := newPassage(*held.Whole, unshown); c.page.store.take(*held.Whole.Text) {
			proven.Unshown = append(proven.Unshown, passage)
		}
	}
	return c.finish(false), nil
}

func (c *counter) addProven(proven *proof.Call) {
	e := proven.Entry
	ref := c.add("", e, filter.Miss{}, nil, func(d entry.Disclosure) string {
		if d.Path != "" || e.Type != trail.TypeImport {
			return d.Path
		}
		if i := slices.IndexFunc(proven.Passages, func(p shown.Passage) bool { return p.ObjectID == d.ObjectID }); i >= 0 {
			return proven.Passages[i].Path
		}
		return ""
	})
	if len(c.page.Calls) < MaxCalls {
		call := c.page.list(ref, e, proven.Passages, nil)
		c.page.addTotal(call, e, proven.Sources)
		call.NearTerms = label(strings.Join(e.NearTerms(), ", "), maxArgumentsBytes)
		call.Request = label(e.Tool+" "+listing.Arguments(e), maxArgumentsBytes)
	}
}
