// Package trail reads an audit folder, and never writes to it. [Read] yields the
// entries and ends in the [Verdict], on which every command rests.
// docs/storage.md specifies the files.
package trail

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/knolo/evidence"
	"github.com/knolomcp/knolo-mcp/receipt"
)

// formatVersion changes only if an older release would misread an entry.
// New keys do not change it.
const formatVersion = 1

// timeLayout is how entries give their time: UTC, in milliseconds.
const timeLayout = "2006-01-02T15:04:05.000Z"

// Type says what an entry records.
type Type string

// The types of entry.
const (
	TypeCall        Type = "call"        // a tool call, answered or refused
	TypeImport      Type = "import"      // a receipt that was there before the journal
	TypeRepin       Type = "repin"       // a mount's pin moved while it was served
	TypeTorn        Type = "torn"        // an interrupted write was set aside
	TypeLost        Type = "lost"        // entries that had been written were found gone
	TypePrune       Type = "prune"       // the oldest segments are removed
	TypeAcknowledge Type = "acknowledge" // someone accepted the losses so far
)

// Entry is one line of the journal. Which parts it has depends on its Type.
type Entry struct {
	Version int    `json:"v"`
	Type    Type   `json:"type"`
	Time    string `json:"time"`
	Run     string `json:"run"` // the same for all that one process wrote
	// User and Host say where the process ran, by its own word. Imported
	// entries and those of release 0.1 have neither.
	User string `json:"user,omitempty"`
	Host string `json:"host,omitempty"`
	entry.Call
	// ArgumentsCut stands in for arguments that were too large to keep.
	ArgumentsCut *Cut          `json:"argumentsCut,omitempty"`
	Repin        *Repin        `json:"repin,omitempty"`
	Torn         *Torn         `json:"torn,omitempty"`
	LostHead     *journal.Head `json:"lostHead,omitempty"`
	// LostTime is when the writer had written LostHead, if only it remembered that.
	LostTime string  `json:"lostTime,omitempty"`
	Prune    *Pruned `json:"prune,omitempty"`
	// Reason is why an acknowledgement accepts its Losses.
	Reason string `json:"reason,omitempty"`
	// Losses are those that an acknowledgement accepts, or that a prune carries on.
	Losses []Loss `json:"losses,omitempty"`
	// Policies holds those of the pins' policies that the segment lacked.
	Policies []json.RawMessage `json:"policies,omitempty"`

	// Line is where a scan found the entry. Its Entry is the stored text. For a
	// receipt that is yet to be imported, it has only a number and a file.
	Line journal.Record `json:"-"`
}

// Cut is what is kept of arguments that are too large, or are not JSON.
type Cut struct {
	Bytes  int    `json:"bytes"`
	Prefix string `json:"prefix"`
}

// Repin is a mount's move from one image, or principal, to another.
type Repin struct {
	From entry.Pin `json:"from"`
	To   entry.Pin `json:"to"`
}

// Torn names the file, in the journal's folder, that holds an interrupted write.
type Torn struct {
	File  string `json:"file"`
	Bytes int64  `json:"bytes"`
}

// Pruned lists the segments that a prune removes.
type Pruned struct {
	Before    string          `json:"before,omitempty"`
	BeforeSeq uint64          `json:"beforeSeq,omitempty"`
	Segments  []PrunedSegment `json:"segments"`
}

// Limit names the time or the entry from which all is kept.
func (p *Pruned) Limit() string {
	if p.BeforeSeq > 0 {
		return fmt.Sprintf("entry %d", p.BeforeSeq)
	}
	return p.Before
}

// PrunedSegment is all that remains of a segment. Last vouches for the start
// of the chain that is left.
type PrunedSegment struct {
	First  uint64       `json:"first"`
	Last   journal.Head `json:"last"`
	Newest string       `json:"newest"` // the latest time of any entry in it
	// Tree covers all entries up to Last. Release 0.1 did not record it.
	Tree *Tree `json:"tree,omitempty"`
}

// ClaimedTime returns the date that an imported receipt gives itself.
func (e *Entry) ClaimedTime() string {
	switch {
	case len(e.Receipts) > 0:
		return e.Receipts[0].CreatedAt
	case e.Evidence != nil:
		return e.Evidence.CreatedAt
	}
	return ""
}

// At returns the entry's time.
func (e *Entry) At() time.Time {
	at, _ := time.Parse(timeLayout, e.Time) // checked when it was decoded
	return at
}

// FormatTime writes a time as entries have it.
func FormatTime(t time.Time) string { return t.UTC().Format(timeLayout) }

// InJournal is false for a receipt that is read from its file.
func (e *Entry) InJournal() bool { return e.Line.Text != nil }

// before returns the head that the entry follows.
func (e *Entry) before() journal.Head {
	return journal.Head{Seq: e.Line.Mark.Seq - 1, Hash: e.Line.Prev}
}

// Encode returns the text that a journal stores.
func (e *Entry) Encode() ([]byte, error) {
	e.Version = formatVersion
	size := 1024 + len(e.Arguments) + 200*len(e.Disclosed)
	for _, r := range e.Receipts {
		size += len(r.JSON())
	}
	buffer := bytes.NewBuffer(make([]byte, 0, size))
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(e); err != nil {
		return nil, err
	}
	out := bytes.TrimSuffix(buffer.Bytes(), []byte("}\n"))
	if e.Evidence != nil {
		out = append(append(out, `,"evidence":`...), e.Evidence.JSON()...)
	}
	separator := `,"receipts":[`
	for _, r := range e.Receipts {
		out = append(append(out, separator...), r.JSON()...)
		separator = ","
	}
	if len(e.Receipts) > 0 {
		out = append(out, ']')
	}
	return append(out, '}'), nil
}

// decodeEntry reads an entry and checks its receipts. The entry keeps parts of data.
func decodeEntry(data []byte) (*Entry, error) {
	var stored struct {
		Entry
		Receipts []json.RawMessage `json:"receipts"`
		Evidence json.RawMessage   `json:"evidence"`
	}
	if err := unmarshal(data, &stored); err != nil {
		return nil, err
	}
	e := &stored.Entry
	if e.Version != formatVersion {
		return nil, fmt.Errorf("the entry has format %d, and this release reads format %d", e.Version, formatVersion)
	}
	if _, err := time.Parse(timeLayout, e.Time); err != nil || len(e.Time) != len(timeLayout) {
		return nil, fmt.Errorf("the entry's time %.40q is malformed", e.Time)
	}
	for i, text := range stored.Receipts {
		r, err := receipt.Parse(text)
		if err != nil {
			return nil, fmt.Errorf("receipt %d of %d: %w", i+1, len(stored.Receipts), err)
		}
		e.Receipts = append(e.Receipts, r)
	}
	if stored.Evidence != nil {
		var err error
		if e.Evidence, err = evidence.Parse(stored.Evidence); err != nil {
			return nil, fmt.Errorf("the evidence receipt: %w", err)
		}
	}
	if !e.complete() {
		return nil, fmt.Errorf("the entry lacks what one of type %.20q must have", e.Type)
	}
	return e, nil
}

// complete lets a type from a later release pass: it is still in the chain.
func (e *Entry) complete() bool {
	switch e.Type {
	case TypeCall:
		return e.Tool != "" && e.Outcome != ""
	case TypeImport:
		return len(e.Receipts) > 0 || e.Evidence != nil
	case TypeRepin:
		return e.Repin != nil
	case TypeTorn:
		return e.Torn != nil
	case TypeLost:
		return e.LostHead != nil
	case TypeAcknowledge:
		return e.Reason != "" && len(e.Losses) > 0
	case TypePrune:
		return e.Prune != nil && len(e.Prune.Segments) > 0 && !slices.ContainsFunc(e.Prune.Segments, func(s PrunedSegment) bool {
			return s.Tree != nil && !s.Tree.endsAt(s.Last.Seq)
		})
	}
	return e.Type != ""
}
