package proof

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
)

// A treeBuilder hashes a trail as it streams by. It keeps only the nodes that a
// checkpoint and the proofs of chosen leaves need, so its memory does not grow
// with the trail.
type treeBuilder struct {
	fsys   fs.FS
	signed *Checkpoint // or nil
	tree   *trail.Tree // nil before the first entry
	pruned int64       // how many leaves are gone from the journal
	chosen int64       // the latest chosen leaf, or -1
	nodes  map[int64]tlog.Hash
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
		b.keep(b.tree.Nodes()...)
	}
	return b.tree.Size - 1, nil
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
func (b *treeBuilder) checkExtends() error {
	const fails = "the trail does not extend the signed checkpoint"
	if b.tree == nil {
		return fmt.Errorf("%s: that covers %d entries, and the trail has none", fails, b.signed.Size)
	}
	cause := "or it is another trail"
	if b.tree.First > 1 {
		cause = fmt.Sprintf("or it is another trail, or was signed before an older release pruned it up to entry %d", b.tree.First-1)
	}
	if b.tree.Size < b.signed.Size {
		return fmt.Errorf("%s: that covers %d entries, and the trail only %d; its end was cut off, %s", fails, b.signed.Size, b.tree.Size, cause)
	}
	root, err := tlog.TreeHash(b.signed.Size, b)
	if err != nil {
		return fmt.Errorf("the signed checkpoint cannot be checked: it ends at entry %d, and the trail is pruned up to entry %d; "+
			"use a copy from before the prune, or a later checkpoint", b.seqOf(b.signed.Size-1), b.seqOf(b.pruned-1))
	}
	if root != b.signed.Root {
		return fmt.Errorf("%s: it was rewritten at or before entry %d, %s", fails, b.seqOf(b.signed.Size-1), cause)
	}
	return nil
}

func (b *treeBuilder) seqOf(index int64) uint64 { return b.tree.First + uint64(index) }
