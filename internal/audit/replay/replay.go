// Package replay checks recorded calls against the images that they were made
// on. A receipt's digests show only that it agrees with itself.
//
// The facts of an entry are checked whatever version wrote it. It is also run
// again if this build gives the same answers as that version, and so is any plan
// in Knolo's EQL. No older way of answering is kept.
package replay

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/tools"
	"github.com/knolomcp/knolo-mcp/receipt"
)

// A Conclusion is how a replay came out.
type Conclusion string

// The conclusions.
const (
	Match    Conclusion = "match"
	Mismatch Conclusion = "mismatch"
	// Unavailable says nothing for or against the record: its image or policy is not at hand.
	Unavailable Conclusion = "unavailable"
)

// A Depth is how far a record was checked.
type Depth string

// The depths.
const (
	// Facts shows that all that the entry lists is in its image, and was allowed.
	Facts Depth = "facts"
	// Rerun also shows that it is what the call gives.
	Rerun Depth = "rerun"
)

// A Result is the conclusion on one receipt or read.
type Result struct {
	ID         string     `json:"receiptId"`
	Conclusion Conclusion `json:"result"`
	Checked    Depth      `json:"checked,omitempty"` // unless it is unavailable
	Reason     string     `json:"reason,omitempty"`
}

func resultOf(id string, depth Depth, err error) Result {
	switch {
	case err == nil:
		return Result{id, Match, depth, ""}
	case shelf.IsFalse(err):
		return Result{id, Mismatch, depth, err.Error()}
	}
	return Result{id, Unavailable, "", err.Error()}
}

// Counts sum up results. Rerun and Facts share out the matches.
type Counts struct{ Rerun, Facts, Mismatch, Unavailable int }

// Add counts a result.
func (c *Counts) Add(r Result) {
	switch {
	case r.Conclusion == Mismatch:
		c.Mismatch++
	case r.Conclusion == Unavailable:
		c.Unavailable++
	case r.Checked == Rerun:
		c.Rerun++
	case r.Checked == Facts:
		c.Facts++
	}
}

// AllMatch reports whether every result that was counted is a match.
func (c Counts) AllMatch() bool { return c.Mismatch+c.Unavailable == 0 }

// Weakest returns the result that says least for its entry, or the zero Result if there is none.
func Weakest(results []Result) (weakest Result) {
	rank := func(r Result) int {
		if r.Conclusion == Match && r.Checked == Rerun {
			return 1
		}
		return 2 * slices.Index([]Conclusion{"", Match, Unavailable, Mismatch}, r.Conclusion)
	}
	for _, r := range results {
		if rank(r) > rank(weakest) {
			weakest = r
		}
	}
	return weakest
}

// Entry gives a result for each id in an entry. A refusal or an evidence check has
// one only if its facts are false. It fails only when ctx ends.
func Entry(ctx context.Context, images *shelf.Shelf, e *trail.Entry) ([]Result, error) {
	results, _ := checker{images, e}.replay(ctx)
	return results, ctx.Err()
}

// Served is what an entry's caller was shown, read again from its images.
type Served struct {
	Passages []shelf.Passage `json:"passages"`
	// Reply is the very reply, if the call was run again and matches.
	Reply  json.RawMessage `json:"reply,omitempty"`
	Replay []Result        `json:"replay"`
}

// Show reads what an entry disclosed, and replays it. It fails only when ctx ends.
func Show(ctx context.Context, images *shelf.Shelf, e *trail.Entry) (*Served, error) {
	results, reply := checker{images, e}.replay(ctx)
	return &Served{shelf.Passages(&e.Call, images.Contents(&e.Call)), reply, append([]Result{}, results...)}, ctx.Err()
}

// A checker replays one entry.
type checker struct {
	images *shelf.Shelf
	*trail.Entry
}

func (c checker) replay(ctx context.Context) (results []Result, reply []byte) {
	c.images.Next()
	ids, answered := c.IDs(), c.Outcome == entry.OK
	isCall := c.Type == trail.TypeCall || c.Type == trail.TypeImport
	switch {
	case !isCall && len(ids)+len(c.Disclosed) == 0:
		return nil, nil // an entry of any type that claims to have shown something is checked as a call
	case !answered && slices.ContainsFunc(c.Disclosed, func(d entry.Disclosure) bool { return d.Start != d.End }):
		return []Result{resultOf("", Facts, shelf.Falsef("its outcome is %.40q, yet it lists text as shown", c.Outcome))}, nil
	case answered == (len(ids) == 0):
		return []Result{resultOf("", Facts, shelf.Falsef("its outcome is %.40q, yet it has %d receipt ids", c.Outcome, len(ids)))}, nil
	case !answered || c.isEvidenceCheck():
		if err := c.checkWithoutReply(); shelf.IsFalse(err) {
			return []Result{resultOf(strings.Join(ids, ""), Facts, err)}, nil
		}
		return nil, nil
	case c.ReadID == "" && c.Evidence == nil:
		for _, r := range c.Receipts {
			results = append(results, c.replayReceipt(ctx, r))
		}
	default:
		results = []Result{resultOf(ids[0], Facts, c.checkRead())}
	}
	if slices.ContainsFunc(c.Pins, c.images.Partial) {
		return c.explainWithdrawal(results), nil
	}
	if Weakest(results).Conclusion != Match || !c.canRerun() {
		return results, nil
	}
	reply, err := c.rerun(ctx)
	for i := range results {
		results[i] = resultOf(results[i].ID, Rerun, err)
	}
	return results, reply
}

// explainWithdrawal says of each match by facts why it is no more than that.
func (c checker) explainWithdrawal(results []Result) []Result {
	reason := "it cannot be run again, because a document was withdrawn from its image"
	if slices.ContainsFunc(c.Disclosed, c.mayBeWithdrawn) {
		reason = "it was shown a document that has been withdrawn, so that part cannot be checked"
	}
	for i, r := range results {
		if r.Conclusion == Match && r.Checked == Facts {
			results[i].Reason = reason
		}
	}
	return results
}

func (c checker) mayBeWithdrawn(d entry.Disclosure) bool {
	if d.HasObject() {
		return c.images.Erased(c.Pin(d.ImageID), d.ObjectID)
	}
	docs, err := c.images.Documents(c.Pin(d.ImageID))
	return err == nil && !docs.Names(d.Path)
}

func (c checker) isEvidenceCheck() bool {
	tool, known := tools.Named(c.Tool)
	return c.Evidence != nil && len(c.IDs()) == 1 && (!known || tool.Record == tools.ByEvidence)
}

// replayReceipt needs only the receipt's own image, so one that is missing leaves the others checked.
func (c checker) replayReceipt(ctx context.Context, r *receipt.Receipt) Result {
	if err := c.checkReceipt(r); err != nil {
		return resultOf(r.ReceiptID, Facts, err)
	}
	if plan, isEQL := eqlPlanOf(r); isEQL && !c.images.Partial(c.Pin(r.ImageID)) {
		return resultOf(r.ReceiptID, Rerun, c.rerunEQL(ctx, r, plan))
	}
	return resultOf(r.ReceiptID, Facts, nil)
}
