package trail

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/base/parallel"
	"github.com/knolomcp/knolo-mcp/policy"
)

// A scan holds two batches at a time, whatever the journal's length.
const (
	batchBytes = 1 << 20
	batchItems = 1024
)

// AsDamage returns the damage that err reports, or nil if it is another error.
func AsDamage(err error) *journal.Damage {
	damage, _ := errors.AsType[*journal.Damage](err)
	return damage
}

// item is a line on its way to being an entry.
type item struct {
	line  journal.Record
	entry *Entry
	err   error
}

// scan decodes the lines that want accepts, or all if it is nil. One goroutine
// reads ahead while every core decodes. It closes reader.
func scan(ctx context.Context, reader *journal.Reader, want func(*journal.Record) bool) iter.Seq2[*Entry, error] {
	return func(yield func(*Entry, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		batches := make(chan []item)
		go func() {
			defer close(batches)
			defer reader.Close()
			for more := true; more; {
				var batch []item
				batch, more = readBatch(ctx, reader, want)
				batches <- batch
			}
		}()
		defer func() {
			cancel()
			for range batches { //nolint:revive // Lets the goroutine end.
			}
		}()
		var policies segmentPolicies
		for batch := range batches {
			if err := parallel.For(len(batch), func(i int) error { batch[i].decode(); return nil }); err != nil {
				yield(nil, err)
				return
			}
			for _, it := range batch {
				if it.err == nil {
					it.err = policies.attach(it.entry)
				}
				if it.err != nil {
					it.entry = nil
				}
				if !yield(it.entry, it.err) {
					return
				}
			}
		}
	}
}

func readBatch(ctx context.Context, reader *journal.Reader, want func(*journal.Record) bool) (batch []item, more bool) {
	for size := 0; size < batchBytes && len(batch) < batchItems; {
		if err := ctx.Err(); err != nil {
			return append(batch, item{err: err}), false
		}
		record, err := reader.Next()
		switch {
		case errors.Is(err, io.EOF):
			return batch, false
		case AsDamage(err) != nil:
			batch = append(batch, item{err: err})
		case err != nil:
			return append(batch, item{err: err}), false
		case want == nil || want(record):
			record.Keep()
			batch, size = append(batch, item{line: *record}), size+len(record.Entry)
		}
	}
	return batch, true
}

func (it *item) decode() {
	if it.err != nil {
		return
	}
	entry, err := decodeEntry(it.line.Entry)
	if err != nil {
		it.err = &journal.Damage{Place: it.line.Place, Reason: err.Error()}
		return
	}
	it.entry, entry.Line = entry, it.line
}

// ParseLine reads one line of a journal, without its newline, and checks its
// hash and receipts. The entry's pins have no policies.
func ParseLine(text []byte) (*Entry, error) {
	record, err := journal.ParseRecord(text)
	if err != nil {
		return nil, err
	}
	it := item{line: *record}
	it.decode()
	return it.entry, it.err
}

// segmentPolicies are those that the segment being read has held so far.
type segmentPolicies struct {
	segment uint64
	byRoot  map[image.Digest]*policy.Policy
}

func (s *segmentPolicies) attach(e *Entry) error {
	if s.segment != e.Line.Mark.Segment {
		s.segment, s.byRoot = e.Line.Mark.Segment, map[image.Digest]*policy.Policy{}
	}
	for _, text := range e.Policies {
		p, err := policy.Parse(text)
		if err != nil {
			return &journal.Damage{Place: e.Line.Place, Reason: fmt.Sprintf("a policy in the entry is malformed: %v", err)}
		}
		s.byRoot[p.Root()] = p
	}
	for i := range e.Pins {
		e.Pins[i].Policy = s.byRoot[e.Pins[i].PolicyRoot]
	}
	return nil
}

// NextIntact passes over damage, which is for verify to report and must not stop a server.
func NextIntact(reader *journal.Reader) (*journal.Record, error) {
	for {
		record, err := reader.Next()
		if AsDamage(err) == nil {
			return record, err
		}
	}
}
