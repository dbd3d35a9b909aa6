package trail

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
)

// looseCheck compares the loose files with the journal's receipts. Its memory
// grows with the files, which the config caps, and not with the journal.
type looseCheck struct {
	files     looseFiles
	report    *Report
	unmatched map[string]bool
	evicted   uint64 // entries up to this one need have no files
	// missing holds the newest receipts without files. They are reported only
	// at the end, when it is known how far a server has evicted meanwhile.
	missing []journal.Place
}

func listLoose(fsys fs.FS, note []byte, report *Report) (*looseCheck, error) {
	c := &looseCheck{files: looseFiles{fsys}, report: report, unmatched: map[string]bool{}, evicted: evictedThrough(note)}
	return c, c.files.each(func(id string, _ fs.DirEntry) error { c.unmatched[id] = true; return nil })
}

func evictedThrough(note []byte) uint64 {
	l, _ := decodeLedger(note)
	return l.evicted.Seq
}

func (c *looseCheck) entry(e *Entry) {
	for _, r := range e.stored() {
		if !c.unmatched[r.id] && e.Line.Mark.Seq <= c.evicted {
			continue
		}
		delete(c.unmatched, r.id)
		at := journal.Place{Seq: e.Line.Mark.Seq, File: looseName(r.id)}
		state, _, err := c.files.compare(r.id, r.text)
		switch {
		case err != nil:
			c.report.Problems.add(at, "the loose file cannot be read: %v", err)
		case state == copyMissing:
			c.missing = append(c.missing[max(0, len(c.missing)-maxFindings+1):], at)
			continue
		case state == copyCut:
			c.report.Warnings.add(at, "the loose file is empty or cut short; the journal holds the receipt")
		case state == copyDiffers:
			c.report.Problems.add(at, "the loose file differs from the journal's receipt")
		}
		c.report.LooseFiles++
	}
}

func (c *looseCheck) finish() {
	for _, id := range slices.Sorted(maps.Keys(c.unmatched)) {
		c.stray(id)
	}
	_, note := journal.LastWritten(c.files.fsys)
	evicted := max(c.evicted, evictedThrough(note))
	c.missing = slices.DeleteFunc(c.missing, func(at journal.Place) bool { return at.Seq <= evicted })
	for i, at := range c.missing {
		more := ""
		if i == 0 && len(c.missing) == maxFindings {
			more = ", and earlier ones may be"
		}
		c.report.Warnings.add(at, "the loose file is missing%s; the journal holds the receipt", more)
	}
}

// stray reports a file that no entry holds.
func (c *looseCheck) stray(id string) {
	at := journal.Place{File: looseName(id)}
	_, unsound := c.files.parse(id)
	if errors.Is(unsound, fs.ErrNotExist) {
		return // pruned meanwhile, with its entry
	}
	c.report.LooseFiles++
	if unsound == nil {
		c.report.Warnings.add(at, "a stray receipt, which the journal does not hold: it was put there, or its entry is gone")
	} else if data, err := c.files.read(id); err == nil && cutShort(data) {
		c.report.Warnings.add(at, "a stray receipt, which the journal does not hold, and it is empty or cut short")
	} else {
		c.report.Problems.add(at, "a stray receipt, which the journal does not hold, and it does not verify: %v", unsound)
	}
}

func cutShort(data []byte) bool {
	err := json.NewDecoder(bytes.NewReader(bytes.TrimRight(data, "\x00\n"))).Decode(new(json.RawMessage))
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}
