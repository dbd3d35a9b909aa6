package recorder

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/receipt"
)

// MaxReasonBytes bounds the reason of an acknowledgement, which every later prune repeats.
const MaxReasonBytes = 1000

// CheckReason refuses a reason that says nothing, or too much.
func CheckReason(reason string) error {
	switch {
	case strings.TrimSpace(reason) == "":
		return errors.New("the reason is empty; say why the entries were lost")
	case len(reason) > MaxReasonBytes:
		return fmt.Errorf("the reason has %d bytes, over the limit of %d", len(reason), MaxReasonBytes)
	}
	return nil
}

// Acknowledge records that the trail's open losses are accepted, and returns them.
// The entry names each, so that it covers no later one. A trail with any other
// problem is left as it is. No cap stops it.
func (r *Recorder) Acknowledge(ctx context.Context, reason string, caller receipt.Caller, progress func(seq uint64)) ([]trail.Loss, error) {
	if err := CheckReason(reason); err != nil {
		return nil, err
	}
	losses, err := r.openLosses(ctx, progress)
	if err != nil || len(losses) == 0 {
		return nil, err
	}
	unrecorded := func(l trail.Loss) bool { return !l.Recorded() }
	if slices.ContainsFunc(losses, unrecorded) {
		// A lost end is known by the entry that records it, so that comes first.
		if err := r.update(ctx, uncapped, func(t *turn) error { return t.append() }); err != nil {
			return nil, fmt.Errorf("the loss cannot be recorded in %s: %w", r.loose.dir, err)
		}
		if losses, err = r.openLosses(ctx, progress); err != nil {
			return nil, err
		}
		if len(losses) == 0 || slices.ContainsFunc(losses, unrecorded) {
			return nil, errors.New("the trail changed meanwhile; try again")
		}
	}
	e := &trail.Entry{Type: trail.TypeAcknowledge, Call: entry.Call{Caller: caller, Via: "cli"}, Reason: strings.ToValidUTF8(reason, "\ufffd"), Losses: losses}
	if err := r.update(ctx, uncapped, func(t *turn) error { return t.append(e) }); err != nil {
		return nil, fmt.Errorf("it cannot be recorded in %s: %w", r.loose.dir, err)
	}
	return losses, nil
}

func (r *Recorder) openLosses(ctx context.Context, progress func(seq uint64)) ([]trail.Loss, error) {
	verdict := trail.Read(ctx, r.loose.FS, func(e *trail.Entry) error {
		progress(e.Line.Mark.Seq)
		return nil
	})
	if !verdict.OnlyLosses() {
		return nil, verdict.Err()
	}
	return verdict.OpenLosses(), nil
}
