package trail

import (
	"bytes"
	"context"
	"io/fs"
	"iter"
	"slices"
	"strconv"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
)

// Find is [Read] for the one entry with a receipt id, a read id or a number. It
// stops there, so the verdict has only the damage that it passed on the way.
// If there is no such entry, the verdict is the whole trail's, which may tell why.
// It calls progress with each entry's number, from any goroutine.
func Find(ctx context.Context, fsys fs.FS, id string, progress func(seq uint64)) (found *Entry, _ *Verdict) {
	seq, _ := strconv.ParseUint(id, 10, 64)
	matches := func(e *Entry) bool { return e.Line.Mark.Seq == seq || slices.Contains(e.IDs(), id) }
	onTheWay := newVerdict()
	for e, err := range skim(ctx, fsys, id, seq, progress) {
		if damage := AsDamage(err); damage != nil && damage.Gap == nil {
			onTheWay.problem(Damaged, damage.Place, "%s", damage.Reason)
		}
		if err == nil && matches(e) {
			return e, onTheWay
		}
	}
	verdict := Read(ctx, fsys, func(e *Entry) error {
		progress(e.Line.Mark.Seq)
		if matches(e) { // a receipt that is yet to be imported
			found = e
		}
		return nil
	})
	return found, verdict
}

// skim yields the entries that may be the one, and those that hold policies.
// Looking for text is many times faster than decoding every entry.
func skim(ctx context.Context, fsys fs.FS, id string, seq uint64, progress func(uint64)) iter.Seq2[*Entry, error] {
	view, err := journal.Open(fsys)
	if err != nil {
		return func(yield func(*Entry, error) bool) { yield(nil, err) }
	}
	var from journal.Mark
	for _, segment := range view.Segments() {
		if segment <= seq {
			from.Segment = segment
		}
	}
	quoted, policies := []byte(`"`+id+`"`), []byte(`"policies":`)
	return scan(ctx, view.Read(from), func(r *journal.Record) bool {
		progress(r.Mark.Seq)
		named := r.Mark.Seq == seq || seq == 0 && bytes.Contains(r.Entry, quoted)
		return named || bytes.Contains(r.Entry, policies)
	})
}
