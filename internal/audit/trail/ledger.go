package trail

import (
	"encoding/binary"
	"slices"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/loose"
)

const (
	ledgerFixedBytes = 3*8 + journal.MarkBytes
	rootBytes        = len(image.Digest{})
	maxLedgerRoots   = (journal.MaxNoteBytes - ledgerFixedBytes) / rootBytes
)

// Ledger is the running account that writers hand on in the journal's note.
// Losing it costs a listing and a repeated policy, never a record.
type Ledger struct {
	Loose loose.Totals
	// Evicted is the place up to which entries have lost their loose files.
	Evicted journal.Mark
	// policies are the roots of the policies that segment holds.
	segment  uint64
	policies []image.Digest
}

// AddPolicy reports whether segment lacked the policy.
func (l *Ledger) AddPolicy(segment uint64, root image.Digest) bool {
	if segment != l.segment {
		l.segment, l.policies = segment, nil
	}
	if slices.Contains(l.policies, root) {
		return false
	}
	l.policies = append(l.policies, root)
	return true
}

// Encode returns the note.
func (l *Ledger) Encode() []byte {
	roots := l.policies[max(0, len(l.policies)-maxLedgerRoots):]
	out := make([]byte, 0, ledgerFixedBytes+len(roots)*rootBytes)
	for _, n := range [...]uint64{uint64(l.Loose.Files), uint64(l.Loose.Bytes), l.segment} {
		out = binary.LittleEndian.AppendUint64(out, n)
	}
	out = l.Evicted.Append(out)
	for _, root := range roots {
		out = append(out, root[:]...)
	}
	return out
}

// DecodeLedger reads a note, if it is one.
func DecodeLedger(note []byte) (l Ledger, ok bool) {
	if len(note) < ledgerFixedBytes || (len(note)-ledgerFixedBytes)%rootBytes != 0 {
		return Ledger{}, false
	}
	l.Loose = loose.Totals{Files: int64(binary.LittleEndian.Uint64(note)), Bytes: int64(binary.LittleEndian.Uint64(note[8:]))}
	l.segment = binary.LittleEndian.Uint64(note[16:])
	l.Evicted = journal.DecodeMark(note[24:])
	for root := range slices.Chunk(note[ledgerFixedBytes:], rootBytes) {
		l.policies = append(l.policies, image.Digest(root))
	}
	return l, true
}
