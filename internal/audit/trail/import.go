package trail

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/knolomcp/knolo-mcp/internal/audit/journal"
	"github.com/knolomcp/knolo-mcp/internal/audit/loose"
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
	"github.com/knolomcp/knolo-mcp/internal/find/eql"
	"github.com/knolomcp/knolo-mcp/internal/find/search"
	"github.com/knolomcp/knolo-mcp/internal/knolo/evidence"
	"github.com/knolomcp/knolo-mcp/receipt"
)

const (
	// maxImportBytes bounds the receipts of one entry, which repeats parts of them and must fit.
	maxImportBytes = journal.MaxEntryBytes / 4
	// searchSpan is ample for a server to seal the receipts of one search.
	searchSpan = time.Second
)

// An ImportPlan says which entries a folder's receipt files make.
type ImportPlan struct {
	// Calls has the ids of each entry's receipts, oldest first by their own dates.
	Calls   [][]string
	Unsound int // the files that are left out
	// AfterLoss says that the receipts are what is left of a journal.
	AfterLoss bool
}

// A found receipt is what planning keeps of one.
type foundReceipt struct {
	id, createdAt, imageID string
	size                   int64
	search                 [sha256.Size]byte // the same for all receipts of one search; zero for another call
	mounts                 int               // how many images were searched, or 0 if the plan does not say
}

// PlanImport gives each receipt an entry of its own, unless they are what is left
// of a journal. A search left one for each image, and is then made one call again,
// so that a loss adds nothing to the totals.
func PlanImport(files loose.Files, ids []string, afterLoss bool) ImportPlan {
	plan := ImportPlan{AfterLoss: afterLoss}
	var receipts []foundReceipt
	for _, id := range ids {
		e, err := parseLoose(files, id)
		if err != nil {
			plan.Unsound++
			continue
		}
		found := foundReceipt{id: id, createdAt: e.ClaimedTime(), size: loose.Of(&e.Call)[0].Size()}
		if len(e.Receipts) > 0 {
			plan.AfterLoss = plan.AfterLoss || wasJournaled(e)
			found.identify(e.Receipts[0], entry.RankedPlan(e.Receipts[0]))
		}
		receipts = append(receipts, found)
	}
	slices.SortFunc(receipts, func(a, b foundReceipt) int {
		return cmp.Or(cmp.Compare(a.createdAt, b.createdAt), cmp.Compare(a.id, b.id))
	})
	open := map[[sha256.Size]byte][]*gathering{}
	for _, r := range receipts {
		if !plan.AfterLoss || r.search == [sha256.Size]byte{} {
			plan.Calls = append(plan.Calls, []string{r.id})
			continue
		}
		searches := slices.DeleteFunc(open[r.search], func(g *gathering) bool { return g.isOver(r) })
		i := slices.IndexFunc(searches, func(g *gathering) bool { return !slices.Contains(g.images, r.imageID) })
		if i < 0 {
			started, _ := time.Parse(time.RFC3339, r.createdAt)
			i, searches = len(searches), append(searches, &gathering{call: len(plan.Calls), started: started})
			plan.Calls = append(plan.Calls, nil)
		}
		g := searches[i]
		g.images, g.size = append(g.images, r.imageID), g.size+r.size
		plan.Calls[g.call], open[r.search] = append(plan.Calls[g.call], r.id), searches
	}
	return plan
}

// identify digests all that the receipts of one search have in common.
func (f *foundReceipt) identify(r *receipt.Receipt, ranked *search.Plan) {
	plan := []byte(r.QueryResult.Plan)
	if ranked == nil {
		if _, err := eql.Parse(r.Query); err == nil {
			return // an EQL query is of one image
		}
	} else {
		shared := *ranked
		f.mounts = len(shared.Mounts)
		if shared.Pool != nil {
			f.mounts, shared.Mounts = shared.Pool.Mounts, nil
		}
		plan, _ = json.Marshal(shared) // it was JSON a moment ago
	}
	f.imageID, f.search = r.ImageID, sha256.Sum256(fmt.Appendf(nil, "%q %q %s", r.Caller, r.Query, plan))
}

// A gathering is a search whose receipts are being collected.
type gathering struct {
	call    int
	started time.Time
	images  []string
	size    int64
}

func (g *gathering) isOver(next foundReceipt) bool {
	at, err := time.Parse(time.RFC3339, next.createdAt)
	tooLate := err != nil || at.Sub(g.started) > searchSpan
	return tooLate || len(g.images) == next.mounts || g.size+next.size > maxImportBytes
}

// ImportEntry returns the entry for one of a plan's calls, without its time.
func ImportEntry(files loose.Files, ids []string) (whole *Entry, _ error) {
	for _, id := range ids {
		e, err := parseLoose(files, id)
		if err != nil {
			return nil, fmt.Errorf("%s changed while it was read: %w", loose.Name(id), err)
		}
		if whole == nil {
			whole = e
			continue
		}
		whole.Pins, whole.Receipts = append(whole.Pins, e.Pins...), append(whole.Receipts, e.Receipts...)
		whole.Disclosed = append(whole.Disclosed, e.Disclosed...)
	}
	return whole, nil
}

// parseLoose reads a loose file on its own word, as the entry that would import it.
func parseLoose(files loose.Files, id string) (*Entry, error) {
	data, err := files.Read(id)
	if err != nil {
		return nil, err
	}
	if data, err = textfile.DecodeJSON(data); err != nil {
		return nil, fmt.Errorf("not a receipt: %w", err)
	}
	var e *Entry
	if evidence.ValidID(id) {
		r, err := evidence.Parse(data)
		if err != nil {
			return nil, err
		}
		pin := entry.Pin{ImageID: r.ImageID, ByteSHA256: r.ByteSHA256, StateRoot: r.StateRoot}
		e = &Entry{Type: TypeImport, Call: entry.Call{Caller: r.Caller, Tool: r.Tool, Outcome: entry.OK, Pins: []entry.Pin{pin}, Evidence: r}}
	} else {
		r, err := receipt.Parse(data)
		if err != nil {
			return nil, err
		}
		e = importEntry(r)
	}
	switch held := loose.Of(&e.Call)[0]; {
	case held.ID != id:
		return nil, fmt.Errorf("it holds receipt %s", held.ID)
	case held.Size() > maxImportBytes:
		return nil, loose.ErrNotAReceiptFile
	}
	return e, nil
}

// importEntry says of a receipt only what the receipt says of itself.
func importEntry(r *receipt.Receipt) *Entry {
	call := entry.Call{Caller: r.Caller, Tool: "knolo_search", Outcome: entry.OK, Pins: []entry.Pin{entry.PinOf(r)}, Receipts: []*receipt.Receipt{r}}
	for _, span := range r.Returned {
		call.Disclosed = append(call.Disclosed, entry.Disclosure{ImageID: r.ImageID, ObjectID: span.ObjectID, Start: span.Start, End: span.End})
	}
	return &Entry{Type: TypeImport, Call: call}
}
