package proof

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
)

// A treeBuilder hashes a trail as it streams by. It keeps only the nodes that a
// checkpoint and the proofs of chosen leaves need, so its memory does not grow
// with the trail.
type treeBuilder struct {
	fsys      fs.FS
	signed    *Checkpoint // or nil
	tree      *trail.Tree // nil before the first entry
	pruned    int64       // how many leaves are gone from the journal
	chosen    int64       // the latest chosen leaf, or -1
	signedSeq uint64      // the entry that is the checkpoint's last leaf
	nodes     map[int64]tlog.Hash
}

func newTreeBuilder(fsys fs.FS, signed *Checkpoint) *treeBuilder {
	return &treeBuilder{fsys: fsys, signed: signed, chosen: -1, nodes: map[int64]tlog.Hash{}}
}

// add takes the trail's next entry, and returns its leaf's index. Only a leaf
// that was chosen can be proven afterwards.
func (b *treeBuilder) add(ctx context.Context, e *trail.Entry, chosen bool) (index int64, err error) {
	if e.Line.First || b.tree == nil {
		if b.tree, err = trail.TreeBefore(ctx, b.fsys, e); err != nil {
			return 0, err
		}
		b.pruned = b.tree.Size
		b.keep(b.tree.Nodes()...)
	}
	if chosen {
		b.chosen = b.tree.Size
	}
	b.tree.Append(e, b.joined)
	if b.signed != nil && b.tree.Size == b.signed.Size {
		b.signedSeq = e.Line.Mark.Seq
		b.keep(b.tree.Nodes()...)
	}
	return b.tree.Size - 1, nil
}

// read returns the verdict on the trail and the checkpoint. visit must add the journal's entries.
func (b *treeBuilder) read(ctx context.Context, heads []journal.Head, visit func(*trail.Entry) error) *trail.Verdict {
	verdict := trail.Read(ctx, b.fsys, visit, heads...)
	if b.signed == nil || verdict.Unfinished() != nil {
		return verdict
	}
	if status, err := b.checkExtends(len(verdict.Losses) > 0); err != nil {
		if status != trail.Unchecked && len(verdict.Losses) > 0 {
			status, err = trail.Missing, fmt.Errorf("%w; after a loss of signed entries, keep this checkpoint and sign to a new file", err)
		}
		verdict.AddProblem(status, err)
	}
	return verdict
}

// adding returns a visit that first adds each entry, without choosing any.
func (b *treeBuilder) adding(ctx context.Context, visit func(*trail.Entry) error) func(*trail.Entry) error {
	return func(e *trail.Entry) error {
		if e.InJournal() {
			if _, err := b.add(ctx, e, false); err != nil {
				return err
			}
		}
		return visit(e)
	}
}

// joined keeps both halves of a subtree that holds a chosen leaf. The subtree
// ends at the newest leaf, so it holds one only if it holds the latest.
func (b *treeBuilder) joined(left, right trail.Node) {
	if b.chosen >= left.N<<left.Level {
		b.keep(left, right)
	}
}

func (b *treeBuilder) keep(nodes ...trail.Node) {
	for _, node := range nodes {
		b.nodes[tlog.StoredHashIndex(node.Level, node.N)] = node.Hash
	}
}

var errNodeGone = errors.New("a hash of the tree was pruned")

// ReadHashes implements [tlog.HashReader].
func (b *treeBuilder) ReadHashes(indexes []int64) ([]tlog.Hash, error) {
	hashes := make([]tlog.Hash, len(indexes))
	for i, index := range indexes {
		var kept bool
		if hashes[i], kept = b.nodes[index]; !kept {
			return nil, errNodeGone
		}
	}
	return hashes, nil
}

// root returns the root over all that has been added.
func (b *treeBuilder) root() (tlog.Hash, error) {
	b.keep(b.tree.Nodes()...)
	return tlog.TreeHash(b.tree.Size, b)
}

// checkExtends requires that the leaves so far start with those of the checkpoint.
func (b *treeBuilder) checkExtends(hasLosses bool) (trail.Status, error) {
	const fails = "the trail does not extend the signed checkpoint"
	if b.tree == nil {
		return trail.Missing, fmt.Errorf("%s: that covers %d entries, and the trail has none", fails, b.signed.Size)
	}
	cause := "or it is another trail"
	if b.tree.First > 1 && !hasLosses {
		cause = fmt.Sprintf("or it is another trail, or was signed before release 0.1 pruned it up to entry %d", b.tree.First-1)
	}
	if b.tree.Size < b.signed.Size {
		return trail.Missing, fmt.Errorf("%s: that covers %d entries, and the trail only %d; its end was cut off, %s", fails, b.signed.Size, b.tree.Size, cause)
	}
	root, err := tlog.TreeHash(b.signed.Size, b)
	if err != nil {
		return trail.Unchecked, fmt.Errorf("the signed checkpoint cannot be checked: it ends at entry %d, and the trail is pruned up to entry %d; "+
			"use a copy from before the prune, or a later checkpoint", b.seqOf(b.signed.Size-1), b.seqOf(b.pruned-1))
	}
	if root != b.signed.Root {
		return trail.Damaged, fmt.Errorf("%s: it was rewritten at or before entry %d, %s", fails, cmp.Or(b.signedSeq, b.seqOf(b.signed.Size-1)), cause)
	}
	return trail.Sound, nil
}

// seqOf is for leaves that were pruned. It is too low by any entries that were lost among them.
func (b *treeBuilder) seqOf(index int64) uint64 { return b.tree.First + uint64(index) }
