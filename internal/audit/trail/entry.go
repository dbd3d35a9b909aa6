// Package trail is the audit trail: what the journal's entries say, the loose
// copies of receipts beside it, and the ways to list, verify and prune both.
// docs/journal-format.md specifies the files.
package trail

import (
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/knolo/evidence"
	"github.com/knolomcp/knolo-mcp/policy"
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
	TypeCall   Type = "call"   // a tool call, answered or refused
	TypeImport Type = "import" // a receipt that was there before the journal
	TypeRepin  Type = "repin"  // a mount's pin moved while it was served
	TypeTorn   Type = "torn"   // an interrupted write was set aside
	TypeLost   Type = "lost"   // entries that had been written were found gone
	TypePrune  Type = "prune"  // the oldest segments are removed
)

// OK is the outcome of a call that was answered.
const OK = "ok"

// Entry is one line of the journal. Which parts it has depends on its Type.
type Entry struct {
	Version int    `json:"v"`
	Type    Type   `json:"type"`
	Time    string `json:"time"`
	Run     string `json:"run"` // the same for all that one process wrote
	// User and Host say where the process ran, by its own word. Imported
	// entries and those of the first release have neither.
	User string `json:"user,omitempty"`
	Host string `json:"host,omitempty"`
	Call
	// ArgumentsCut stands in for arguments that were too large to keep.
	ArgumentsCut *Cut          `json:"argumentsCut,omitempty"`
	Repin        *Repin        `json:"repin,omitempty"`
	Torn         *Torn         `json:"torn,omitempty"`
	LostHead     *journal.Head `json:"lostHead,omitempty"`
	Prune        *Pruned       `json:"prune,omitempty"`
	// Policies holds those of the pins' policies that the segment lacked.
	Policies []json.RawMessage `json:"policies,omitempty"`

	// Line is where a scan found the entry. Its Entry is the stored text.
	Line journal.Record `json:"-"`
}

// Call is what a tool was asked, and what it gave away.
type Call struct {
	Caller receipt.Caller `json:"caller,omitzero"`
	Via    string         `json:"via,omitempty"` // "mcp" or "cli"
	// ClientVersion is what the client says of itself, as is Caller.SessionID.
	ClientVersion string          `json:"clientVersion,omitempty"`
	Tool          string          `json:"tool,omitempty"`
	Arguments     json.RawMessage `json:"arguments,omitempty"`
	Outcome       string          `json:"outcome,omitempty"` // OK, or the refusal's code
	Limits        Limits          `json:"limits,omitzero"`
	Pins          []Pin           `json:"pins,omitempty"`
	Disclosed     []Disclosure    `json:"disclosed,omitempty"`
	// DeniedItems are the positions, from 0, of the reads or quotes that were
	// denied in a batch that was otherwise answered.
	DeniedItems []int  `json:"deniedItems,omitempty"`
	ReadID      string `json:"readId,omitempty"`
	// ReplyVersion chooses the rules that the reply was made by. Absent, it is 1.
	ReplyVersion int `json:"replyVersion,omitempty"`
	// Reply is the SHA-256 of the reply's JSON. A search has none: its
	// receipts say all that it returned.
	Reply image.Digest `json:"reply,omitzero"`
	// Receipts are sealed. They are stored last, as the text they were sealed as.
	Receipts []*receipt.Receipt `json:"-"`
	// Evidence is the receipt of an evidence check, sealed and stored likewise.
	Evidence *evidence.Receipt `json:"-"`
}

// Limits are the config's bounds on a reply, which a replay needs.
type Limits struct {
	MaxHits         int `json:"maxHits"`
	MaxExcerptBytes int `json:"maxExcerptBytes"`
	MaxQueryBytes   int `json:"maxQueryBytes"`
	MaxReplyBytes   int `json:"maxReplyBytes"`
}

// Pin is a mount as a call found it.
type Pin struct {
	ImageID    string       `json:"imageId"`
	ByteSHA256 string       `json:"byteSha256"`
	StateRoot  image.Digest `json:"stateRoot"`
	PolicyRoot image.Digest `json:"policyRoot"`
	Principal  string       `json:"principal"`
	// Policy is stored once a segment. In an entry that was read, it is nil
	// if the segment does not hold it.
	Policy *policy.Policy `json:"-"`
}

// Disclosure is a part of an image that a reply held. If Start equals End,
// only its name or metadata was shown.
type Disclosure struct {
	ImageID  string       `json:"imageId"`
	ObjectID image.Digest `json:"objectId,omitzero"`
	Path     string       `json:"path,omitempty"`
	Start    int          `json:"start"`
	End      int          `json:"end"`
}

// CheckRange requires that an object of that size holds the disclosed bytes.
func (d Disclosure) CheckRange(size int) error {
	if d.Start < 0 || d.Start > d.End || d.End > size {
		return fmt.Errorf("the range of bytes %d to %d lies outside the object %s, which has %d", d.Start, d.End, d.ObjectID, size)
	}
	return nil
}

// Cut is what is kept of arguments that are too large, or are not JSON.
type Cut struct {
	Bytes  int    `json:"bytes"`
	Prefix string `json:"prefix"`
}

// Repin is a mount's move from one image, or principal, to another.
type Repin struct {
	From Pin `json:"from"`
	To   Pin `json:"to"`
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
	// StoppedAt is the entry that kept a plan from taking the next sealed segment.
	StoppedAt *Entry `json:"-"`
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
	// Tree covers all entries up to Last. The first release did not record it.
	Tree *Tree `json:"tree,omitempty"`
}

// NewReadID returns an id for a call that leaves no query receipt.
func NewReadID() string { return "rr_" + randomHex(12) }

func randomHex(size int) string {
	id := make([]byte, size)
	_, _ = rand.Read(id) // never fails
	return hex.EncodeToString(id)
}

// IDs returns the ids that the call's reply carried.
func (c *Call) IDs() []string {
	ids := make([]string, 0, len(c.Receipts)+1)
	if c.ReadID != "" {
		ids = append(ids, c.ReadID)
	}
	for _, r := range c.stored() {
		ids = append(ids, r.id)
	}
	return ids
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

func (e *Entry) encode() ([]byte, error) {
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
		return len(e.stored()) == 1
	case TypeRepin:
		return e.Repin != nil
	case TypeTorn:
		return e.Torn != nil
	case TypeLost:
		return e.LostHead != nil
	case TypePrune:
		return e.Prune != nil && len(e.Prune.Segments) > 0 && !slices.ContainsFunc(e.Prune.Segments, func(s PrunedSegment) bool {
			return s.Tree != nil && !s.Tree.endsAt(s.Last.Seq)
		})
	}
	return e.Type != ""
}
