package history

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/entry"
)

// Traces are what an audit trail keeps of a withdrawn document. A trail is
// never edited, since that would break its chain.
type Traces struct {
	Dir string `json:"dir"`
	// Shown counts the calls that were shown the document, or its name.
	Shown int `json:"shown"`
	// Entries hold some of its text.
	Entries []Trace `json:"entries"`
	// Unchecked says why the trail could not be searched, or not all of it.
	Unchecked string `json:"unchecked,omitempty"`
}

// A Trace is one entry that holds some of a document's text.
type Trace struct {
	Seq   uint64    `json:"seq"`
	Holds TraceKind `json:"holds"`
}

// A TraceKind is the form in which an entry holds text.
type TraceKind string

// The kinds of trace.
const (
	Quotes TraceKind = "quotes" // that an agent asked to have checked
	Rows   TraceKind = "rows"   // that SQL returned
	Words  TraceKind = "words"  // in a query, a pattern, or the words that a search tried in its place
)

func (t *target) traces(ctx context.Context, auditDir, id string) Traces {
	found := Traces{Dir: auditDir, Entries: []Trace{}}
	if auditDir == "" { // a folder of old images alone
		return found
	}
	if _, err := os.Stat(auditDir); errors.Is(err, fs.ErrNotExist) {
		found.Unchecked = "it does not exist on this machine"
		return found
	}
	verdict := trail.Read(ctx, journal.Dir(auditDir), func(e *trail.Entry) error {
		shown := t.wasShown(e, id)
		if shown {
			found.Shown++
		}
		if kind := t.traceIn(e, id, shown); kind != "" {
			found.Entries = append(found.Entries, Trace{e.Line.Mark.Seq, kind})
		}
		return nil
	})
	if err := verdict.Err(); err != nil {
		found.Unchecked = err.Error()
	}
	return found
}

func (t *target) wasShown(e *trail.Entry, id string) bool {
	for _, d := range e.Disclosed {
		if t.objects[d.ObjectID] || d.ImageID == id && t.matches(d.Path) {
			return true
		}
	}
	return false
}

func (t *target) traceIn(e *trail.Entry, id string, shown bool) TraceKind {
	inArguments := t.isIn(e.Arguments) || e.ArgumentsCut != nil && t.passages.in([]byte(e.ArgumentsCut.Prefix)).some()
	for _, r := range e.Receipts { // an imported one has no arguments
		inArguments = inArguments || t.passages.in([]byte(r.Query)).some()
	}
	switch {
	case e.SQL != nil && (shown || t.isInCatalogRows(e.SQL, id)):
		return Rows
	case e.Tool == "knolo_cite" && (shown || inArguments || t.isNamedIn(e.Arguments)):
		return Quotes
	case inArguments, shown && slices.ContainsFunc(e.NearTerms(), t.hasTerm):
		return Words
	}
	return ""
}

// isInCatalogRows finds a title, a heading or a column's name in an answer from
// the tables that list a mount's contents. Such a row need not have the path.
func (t *target) isInCatalogRows(answer *entry.SQL, id string) bool {
	if !slices.ContainsFunc(answer.Tables, func(table entry.Table) bool { return table.ImageID == id && table.Path == "" }) {
		return false
	}
	isOurs := func(value string) bool { return t.labels[value] || value != "" && t.hasTerm(strings.ToLower(value)) }
	return slices.ContainsFunc(slices.Concat(answer.Rows...), func(value json.RawMessage) bool { return anyString(value, isOurs) })
}

// hasTerm takes a word of the image that a search tried in place of the caller's.
func (t *target) hasTerm(term string) bool {
	return slices.ContainsFunc(t.texts, func(text []byte) bool { return bytes.Contains(bytes.ToLower(text), []byte(term)) })
}

func (t *target) isIn(arguments []byte) bool {
	return anyString(arguments, func(s string) bool { return t.passages.in([]byte(s)).some() })
}

// isNamedIn finds a quote that was refused, and so was shown nothing.
func (t *target) isNamedIn(arguments []byte) bool {
	return anyString(arguments, func(s string) bool {
		id, err := image.ParseDigest(s)
		return err == nil && t.objects[id]
	})
}

func anyString(text []byte, wanted func(string) bool) bool {
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
		token, err := decoder.Token()
		if err != nil {
			return false
		}
		if s, isString := token.(string); isString && wanted(s) {
			return true
		}
	}
}
