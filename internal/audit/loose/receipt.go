package loose

import (
	"github.com/knolomcp/knolo-mcp/internal/entry"
	"github.com/knolomcp/knolo-mcp/internal/knolo/evidence"
	"github.com/knolomcp/knolo-mcp/receipt"
)

// Receipt is a query or evidence receipt, as far as its loose file needs it.
type Receipt struct {
	ID   string
	Text []byte
}

// Size is that of the receipt's file.
func (r Receipt) Size() int64 { return int64(len(r.Text)) + 1 }

// IsID also shows that id is safe as the name of a file.
func IsID(id string) bool { return receipt.ValidID(id) || evidence.ValidID(id) }

// Of returns a call's receipts of both kinds.
func Of(c *entry.Call) (all []Receipt) {
	for _, r := range c.Receipts {
		all = append(all, Receipt{r.ReceiptID, r.JSON()})
	}
	if c.Evidence != nil {
		all = append(all, Receipt{c.Evidence.ReceiptID, c.Evidence.JSON()})
	}
	return all
}
