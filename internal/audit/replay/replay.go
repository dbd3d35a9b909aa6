// Package replay runs recorded calls again on the images that they were made
// on. A receipt's digests show only that it agrees with itself; a replay shows
// that it is what the image gives.
package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/find/search"
	"github.com/knolomcp/knolo-mcp/internal/tools"
)

// A Verdict is how a replay came out.
type Verdict string

// The verdicts.
const (
	Match    Verdict = "match"
	Mismatch Verdict = "mismatch"
	// Unavailable says nothing for or against the record: its image or policy
	// is not at hand, or this release cannot run it.
	Unavailable Verdict = "unavailable"
)

// A Result is the verdict on one receipt or read.
type Result struct {
	ID      string  `json:"receiptId"`
	Verdict Verdict `json:"result"`
	Reason  string  `json:"reason,omitempty"`
}

// A mismatch is an error that shows a record to be false. Any other error
// says nothing against the record, and leaves it unavailable.
type mismatch struct{ error }

func mismatchf(format string, args ...any) error { return mismatch{fmt.Errorf(format, args...)} }

func isMismatch(err error) bool {
	_, ok := errors.AsType[mismatch](err)
	return ok || errors.Is(err, search.ErrMismatch)
}

func resultOf(id string, err error) Result {
	switch {
	case err == nil:
		return Result{id, Match, ""}
	case isMismatch(err):
		return Result{id, Mismatch, err.Error()}
	}
	return Result{id, Unavailable, err.Error()}
}

// Replay gives a result for each id in an entry. Refusals, evidence checks and
// the journal's own entries have none. It fails only when ctx ends.
func (s *Shelf) Replay(ctx context.Context, e *trail.Entry) ([]Result, error) {
	results, _ := s.replay(ctx, e)
	return results, ctx.Err()
}

// replay also returns the reply of a call that is no search, if it matches.
func (s *Shelf) replay(ctx context.Context, e *trail.Entry) (results []Result, reply []byte) {
	s.clock++
	ids := e.IDs()
	tool, known := tools.Named(e.Tool)
	switch answered := e.Outcome == trail.OK; {
	case !answered && len(ids) == 0:
		return nil, nil
	case !answered || len(ids) == 0:
		return []Result{resultOf("", mismatchf("its outcome is %.40q, yet it has %d receipt ids", e.Outcome, len(ids)))}, nil
	case e.Evidence != nil && len(ids) == 1 && (!known || tool.Record == tools.ByEvidence):
		return nil, nil
	case !known || e.ReplyVersion < 0 || e.ReplyVersion > tools.ReplyVersion:
		for _, id := range ids {
			results = append(results, resultOf(id, fmt.Errorf("this release does not know version %d of the replies of %.40q; use a later one", cmp.Or(e.ReplyVersion, 1), e.Tool)))
		}
		return results, nil
	case tool.Record == tools.ByReceipts && e.ReadID == "":
		merges := merges{}
		for _, r := range e.Receipts {
			results = append(results, resultOf(r.ReceiptID, s.search(ctx, e, r, merges)))
		}
		return results, nil
	}
	reply, err := s.rerun(ctx, e, tool)
	return []Result{resultOf(ids[0], err)}, reply
}
