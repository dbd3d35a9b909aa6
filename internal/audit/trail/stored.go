package trail

import (
	"encoding/json"

	"github.com/knolomcp/knolo-mcp/internal/knolo/evidence"
	"github.com/knolomcp/knolo-mcp/receipt"
)

// storedReceipt is a query or evidence receipt, as far as its loose file needs it.
type storedReceipt struct {
	id   string
	text []byte
}

func (r storedReceipt) looseSize() int64 { return int64(len(r.text)) + 1 }

// isReceiptID also shows that id is safe as the name of a file.
func isReceiptID(id string) bool { return receipt.ValidID(id) || evidence.ValidID(id) }

// stored returns the call's receipts of both kinds.
func (c *Call) stored() (all []storedReceipt) {
	for _, r := range c.Receipts {
		all = append(all, storedReceipt{r.ReceiptID, r.JSON()})
	}
	if c.Evidence != nil {
		all = append(all, storedReceipt{c.Evidence.ReceiptID, c.Evidence.JSON()})
	}
	return all
}

// receiptsOf returns the receipts in an entry's text, without checking them.
func receiptsOf(entry []byte) (all []storedReceipt) {
	var stored struct {
		Receipts []json.RawMessage `json:"receipts"`
		Evidence json.RawMessage   `json:"evidence"`
	}
	if unmarshal(entry, &stored) != nil {
		return nil
	}
	if stored.Evidence != nil {
		stored.Receipts = append(stored.Receipts, stored.Evidence)
	}
	for _, text := range stored.Receipts {
		var named struct {
			ID string `json:"receiptId"`
		}
		if unmarshal(text, &named) == nil && isReceiptID(named.ID) {
			all = append(all, storedReceipt{named.ID, text})
		}
	}
	return all
}
