package trail

import (
	"io/fs"
	"math"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/loose"
)

// copyCheck compares the loose files with the journal's receipts. Its memory
// grows with the files, which the config caps, and not with the journal.
type copyCheck struct {
	files     loose.Files
	verdict   *Verdict
	unmatched map[string]bool
	evicted   uint64 // entries up to this one need have no files
	// missing holds the newest receipts without files. They are reported only
	// at the end, when it is known how far a server has evicted meanwhile.
	missing []journal.Place
}

func listCopies(fsys fs.FS, note []byte, verdict *Verdict) (*copyCheck, error) {
	c := &copyCheck{files: loose.Files{FS: fsys}, verdict: verdict, unmatched: map[string]bool{}, evicted: evictedThrough(note)}
	err := c.files.Each(func(id string, _ fs.DirEntry) error { c.unmatched[id] = true; return nil })
	if len(c.unmatched) == 0 { // as in a copy of the journal alone
		c.evicted = math.MaxUint64
	}
	return c, err
}

// evictedThrough takes any missing file for evicted if there is no ledger to tell.
func evictedThrough(note []byte) uint64 {
	if l, known := DecodeLedger(note); known {
		return l.Evicted.Seq
	}
	return math.MaxUint64
}

func (c *copyCheck) entry(e *Entry) {
	for _, r := range loose.Of(&e.Call) {
		if !c.unmatched[r.ID] && e.Line.Mark.Seq <= c.evicted {
			continue
		}
		delete(c.unmatched, r.ID)
		at := journal.Place{Seq: e.Line.Mark.Seq, File: loose.Name(r.ID)}
		state, _, err := c.files.Compare(r.ID, r.Text)
		switch {
		case err != nil:
			c.verdict.problem(Unchecked, at, "the loose file cannot be read: %v", err)
		case state == loose.Missing:
			c.missing = append(c.missing[max(0, len(c.missing)-maxFindings+1):], at)
			continue
		case state == loose.Cut:
			c.verdict.warn(at, "the loose file is empty or cut short; the journal holds the receipt")
		case state == loose.Differs:
			c.verdict.problem(Damaged, at, "the loose file differs from the journal's receipt")
		}
		c.verdict.LooseFiles++
	}
}

func (c *copyCheck) warnOfMissing() {
	_, note := journal.LastWritten(c.files.FS)
	evicted := max(c.evicted, evictedThrough(note))
	c.missing = slices.DeleteFunc(c.missing, func(at journal.Place) bool { return at.Seq <= evicted })
	for i, at := range c.missing {
		more := ""
		if i == 0 && len(c.missing) == maxFindings {
			more = ", and earlier ones may be"
		}
		c.verdict.warn(at, "the loose file is missing%s; the journal holds the receipt", more)
	}
}
