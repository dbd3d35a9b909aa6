package proof

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
)

// Verify is [trail.VerifyEach], and also requires that key has signed the
// checkpoint and that the trail extends it. If either fails, that is a problem
// in the report.
func Verify(ctx context.Context, fsys fs.FS, heads []journal.Head, signed *Checkpoint, key *Verifier, visit func(*trail.Entry) error) (*trail.Report, error) {
	unsigned := signed.CheckSignature(key)
	if unsigned != nil {
		signed = nil // whatever it says, it is no evidence against the trail
	}
	report, _, err := verify(ctx, fsys, heads, signed, visit)
	if err == nil && unsigned != nil {
		report.AddProblem(unsigned)
	}
	return report, err
}

func verify(ctx context.Context, fsys fs.FS, heads []journal.Head, signed *Checkpoint, visit func(*trail.Entry) error) (*trail.Report, *treeBuilder, error) {
	builder := newTreeBuilder(fsys, signed)
	var noTree error
	report, err := trail.VerifyEach(ctx, fsys, heads, func(e *trail.Entry) error {
		if noTree == nil {
			_, noTree = builder.add(ctx, e, false)
		}
		if noTree != nil && trail.AsDamage(noTree) == nil {
			return noTree
		}
		return visit(e)
	})
	if err != nil {
		return nil, nil, err
	}
	switch {
	case noTree != nil && report.Valid: // otherwise the report has said why
		report.AddProblem(noTree)
	case noTree == nil && signed != nil:
		if err := builder.checkExtends(); err != nil {
			report.AddProblem(err)
		}
	}
	return report, builder, nil
}

// Sign verifies a trail and returns its checkpoint, with the report for its
// warnings. Unless previous is nil, it must be the signer's, and the trail must
// extend it.
func Sign(ctx context.Context, fsys fs.FS, signer *Signer, previous *Checkpoint, visit func(*trail.Entry) error) (*Checkpoint, *trail.Report, error) {
	if previous != nil {
		if err := previous.CheckSignature(signer.Verifier); err != nil {
			return nil, nil, err
		}
	}
	report, builder, err := verify(ctx, fsys, nil, previous, visit)
	switch {
	case err != nil:
		return nil, nil, err
	case !report.Valid:
		return nil, nil, errors.New(report.Problems.First[0].Message)
	case builder.tree == nil:
		return nil, nil, errors.New("the trail has no entries")
	}
	root, err := builder.root()
	if err != nil {
		return nil, nil, fmt.Errorf("the tree has no root: %w", err)
	}
	signed, err := newCheckpoint(signer, builder.tree.Size, root)
	return signed, report, err
}
