package proof

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
)

// Signed is a checkpoint that a trail must extend, with its signer's key.
type Signed struct {
	*Checkpoint
	Key *Verifier
}

// Read is [trail.Read], and unless signed is nil also requires that its key has
// signed it and that the trail extends it. No acknowledgement stands in for that.
func Read(ctx context.Context, fsys fs.FS, signed *Signed, visit func(*trail.Entry) error, heads ...journal.Head) *trail.Verdict {
	if signed == nil {
		return trail.Read(ctx, fsys, visit, heads...)
	}
	if err := signed.CheckSignature(signed.Key); err != nil {
		// Whatever it says, it is no evidence against the trail.
		verdict := trail.Read(ctx, fsys, visit, heads...)
		verdict.AddProblem(trail.Unchecked, err)
		return verdict
	}
	builder := newTreeBuilder(fsys, signed.Checkpoint)
	return builder.read(ctx, heads, builder.adding(ctx, visit))
}

// Sign returns the verdict on a trail and, if that is valid, its checkpoint.
// Unless previous is nil, it must be the signer's, and the trail must extend it.
func Sign(ctx context.Context, fsys fs.FS, signer *Signer, previous *Checkpoint, visit func(*trail.Entry) error) (*Checkpoint, *trail.Verdict, error) {
	if previous != nil {
		if err := previous.CheckSignature(signer.Verifier); err != nil {
			return nil, nil, err
		}
	}
	builder := newTreeBuilder(fsys, previous)
	verdict := builder.read(ctx, nil, builder.adding(ctx, visit))
	if err := cmp.Or(verdict.Err(), verdict.RequireJournal()); err != nil {
		return nil, verdict, err
	}
	root, err := builder.root()
	if err != nil {
		return nil, verdict, fmt.Errorf("the tree has no root: %w", err)
	}
	signed, err := newCheckpoint(signer, builder.tree.Size, root)
	return signed, verdict, err
}
