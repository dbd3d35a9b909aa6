package report

import (
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/audit/filter"
	"github.com/knolomcp/knolo-mcp/internal/audit/shelf"
	"github.com/knolomcp/knolo-mcp/internal/audit/trail"
	"github.com/knolomcp/knolo-mcp/internal/entry"
)

// Proof is what the check of a bundle established.
type Proof struct {
	File string
	// Signer is the key's name, and Key the verifier key that the checker gave.
	Signer, Key string
	// Size and Root are those of the signed checkpoint.
	Size uint64
	Root string
	// Caveats say, a sentence each, what a bundle does not prove.
	Caveats []string
}

// A Bundle makes the page of a bundle whose check has passed.
type Bundle struct {
	counter
	room int
}

// NewBundle returns a Bundle without calls.
func NewBundle(proven Proof) *Bundle {
	b := &Bundle{room: maxPageTextBytes}
	b.page.Proof = &proven
	return b
}

// Add takes the next proven entry, and the text that it was shown. An entry
// that is no call is only counted.
func (b *Bundle) Add(e *trail.Entry, passages []shelf.Passage) {
	if !isCall(e) {
		b.page.Events++
		return
	}
	ref := b.add("", e, filter.Miss{}, nil, func(d entry.Disclosure) string {
		if d.Path != "" || e.Type != trail.TypeImport {
			return d.Path
		}
		if i := slices.IndexFunc(passages, func(p shelf.Passage) bool { return p.ObjectID == d.ObjectID }); i >= 0 {
			return passages[i].Path
		}
		return ""
	})
	if len(b.page.Calls) < MaxCalls {
		call := callOf(ref, e, passages, nil, &b.room)
		call.NearTerms = label(strings.Join(e.NearTerms(), ", "), maxArgumentsBytes)
		b.page.Calls = append(b.page.Calls, call)
	}
}

// Page returns the page of the entries that were added.
func (b *Bundle) Page() *Page { return b.finish() }
