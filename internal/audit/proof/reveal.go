package proof

import (
	"cmp"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
	"github.com/knolomcp/knolo-mcp/internal/tools"
)

// Revealed counts what a bundle tells its reader.
type Revealed struct {
	Entries int `json:"entries"`
	Queries int `json:"queries"` // calls, each with its arguments
	// Documents have some of their text in the bundle, in so many Objects.
	Documents int `json:"documents"`
	Objects   int `json:"objects"`
	// NamedDocuments are the other documents, of which it has only the names.
	NamedDocuments int `json:"namedDocuments"`
	// NearTerms are the different words of [entry.Call.NearTerms], which may be from any document.
	NearTerms int `json:"nearTerms"`
	// EvidenceChecks are the calls whose arguments may hold chunks in a saved result or trace.
	EvidenceChecks int `json:"evidenceChecks"`
	// Results counts the SQL results, which an entry holds as they were sent.
	Results int `json:"sqlResults"`
	// Refusals counts the SQL queries that got an error, which may quote names and values.
	Refusals int `json:"sqlErrors"`
	// LossEntries record lost entries. They are among the Entries, chosen or not.
	LossEntries int `json:"lossEntries"`
}

// A census counts what the entries of a bundle reveal.
type census struct {
	Revealed
	hasText   map[documentKey]bool
	nearTerms map[string]bool
}

// A documentKey is the same for a document's versions in several images of a mount.
type documentKey struct{ imageID, path string }

func newCensus() *census {
	return &census{hasText: map[documentKey]bool{}, nearTerms: map[string]bool{}}
}

func (c *census) addEntry(e *trail.Entry) {
	c.Entries++
	if e.SQL != nil && e.SQL.Error != "" {
		c.Refusals++
	} else if e.SQL != nil {
		c.Results++
	}
	if recordsLoss(e) {
		c.LossEntries++
	}
	if e.Tool != "" {
		c.Queries++
	}
	if tool, known := tools.Named(e.Tool); known && tool.Record == tools.ByEvidence && e.Type == trail.TypeCall {
		c.EvidenceChecks++
	}
	for _, term := range e.NearTerms() {
		c.nearTerms[term] = true
	}
	for _, d := range e.Disclosed {
		if key := (documentKey{d.ImageID, d.Path}); d.Path != "" && !c.hasText[key] {
			c.hasText[key] = false
		}
	}
}

func (c *census) addText(d entry.Disclosure, o image.Object) {
	c.hasText[documentKey{d.ImageID, cmp.Or(d.Path, document.Describe(o).Path, o.ID.String())}] = true
}

func (c *census) total() *Revealed {
	total := c.Revealed
	total.NearTerms = len(c.nearTerms)
	for _, hasText := range c.hasText {
		if hasText {
			total.Documents++
		} else {
			total.NamedDocuments++
		}
	}
	return &total
}
