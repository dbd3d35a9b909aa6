package trail

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"math/bits"
	"slices"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
)

// MaxTreeSize keeps the arithmetic on leaves and nodes within 63 bits.
const MaxTreeSize = 1 << 60

// A Tree is as much of an RFC 6962 tree over the journal's lines as is needed to
// extend it: the roots of its complete subtrees, largest first, one for each set
// bit of Size.
type Tree struct {
	First    uint64      `json:"first"` // the entry that is leaf 0
	Size     int64       `json:"size"`
	Subtrees []tlog.Hash `json:"subtrees"`
}

// A Node is the root of the complete subtree whose leaves are those from
// N<<Level up to (N+1)<<Level.
type Node struct {
	Level int
	N     int64
	Hash  tlog.Hash
}

// Append makes an entry the next leaf. If joined is set, it is given each pair
// of subtrees that become one.
func (t *Tree) Append(e *Entry, joined func(left, right Node)) {
	right := Node{0, t.Size, tlog.RecordHash(e.Line.Text)}
	for right.N%2 == 1 {
		last := len(t.Subtrees) - 1
		left := Node{right.Level, right.N - 1, t.Subtrees[last]}
		if joined != nil {
			joined(left, right)
		}
		t.Subtrees = t.Subtrees[:last]
		right = Node{right.Level + 1, right.N / 2, tlog.NodeHash(left.Hash, right.Hash)}
	}
	t.Subtrees = append(t.Subtrees, right.Hash)
	t.Size++
}

// Nodes returns the subtrees with their places.
func (t *Tree) Nodes() []Node {
	nodes := make([]Node, len(t.Subtrees))
	var covered int64
	for i, hash := range t.Subtrees {
		level := bits.Len64(uint64(t.Size-covered)) - 1
		nodes[i] = Node{level, covered >> level, hash}
		covered += 1 << level
	}
	return nodes
}

// endsAt reports whether a stored tree is well formed, with entry seq as its last leaf.
// Entries that were lost are no leaves, so it may have fewer than the numbers span.
func (t *Tree) endsAt(seq uint64) bool {
	if t.First == 0 || t.First > seq || t.Size < 1 {
		return false
	}
	fits := t.Size < MaxTreeSize && uint64(t.Size) <= seq-t.First+1
	return fits && len(t.Subtrees) == bits.OnesCount64(uint64(t.Size))
}

// ErrPrunedMeanwhile ends work on a tree whose leaves a prune has overtaken.
var ErrPrunedMeanwhile = errors.New("the journal was pruned while it was read; try again")

// TreeBefore returns the tree over what was pruned before the journal's first
// entry. If no prune recorded one, the tree starts at that entry. Whether entries
// are missing between the two is for the verdict to say.
func TreeBefore(ctx context.Context, fsys fs.FS, first *Entry) (*Tree, error) {
	start, fresh := first.before(), &Tree{First: first.Line.Mark.Seq}
	if start.Seq == 0 {
		return fresh, nil
	}
	view, err := journal.Open(fsys)
	if err != nil {
		return nil, err
	}
	var latest PrunedSegment
	for _, segment := range slices.Backward(view.Segments()) {
		pruned, err := prunedIn(ctx, view, segment)
		if err != nil {
			return nil, err
		}
		for _, s := range pruned {
			addsTree := s.Last == latest.Last && latest.Tree == nil
			if s.Last.Seq <= start.Seq && (s.Last.Seq > latest.Last.Seq || addsTree) {
				latest = s
			}
		}
		// The latest prune is usually the one, so this seldom reads much.
		if latest.Last == start && latest.Tree != nil {
			return latest.Tree, nil
		}
	}
	// Another prune may have removed the very record that was looked for.
	if view, err = journal.Open(fsys); err != nil {
		return nil, err
	}
	if !slices.Contains(view.Segments(), first.Line.Mark.Segment) {
		return nil, ErrPrunedMeanwhile
	}
	return cmp.Or(latest.Tree, fresh), nil
}

// prunedIn returns what the prunes in one segment record.
func prunedIn(ctx context.Context, view *journal.View, segment uint64) (found []PrunedSegment, err error) {
	reader := view.Read(journal.Mark{Segment: segment})
	defer reader.Close()
	for ctx.Err() == nil {
		record, err := NextIntact(reader)
		if errors.Is(err, io.EOF) || err == nil && record.Mark.Segment != segment {
			return found, nil
		}
		if err != nil {
			return nil, err
		}
		if !bytes.Contains(record.Entry, []byte(`"prune":`)) {
			continue
		}
		if e, err := decodeEntry(record.Entry); err == nil && e.Type == TypePrune {
			found = append(found, e.Prune.Segments...)
		}
	}
	return nil, ctx.Err()
}
