// Package entry holds the types in which a call is recorded. The tools fill them
// in, and the audit stores and reads them. docs/storage.md specifies them.
package entry

import (
	"crypto/rand"
	"encoding/hex"
	"encoding/json"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/knolo/evidence"
	"github.com/knolomcp/knolo-mcp/policy"
	"github.com/knolomcp/knolo-mcp/receipt"
)

// OK is the outcome of a call that was answered.
const OK = "ok"

// Call is what a tool was asked, and what it gave away.
type Call struct {
	Caller receipt.Caller `json:"caller,omitzero"`
	Via    string         `json:"via,omitempty"` // "mcp" or "cli"
	// ClientVersion is what the client says of itself, as is Caller.SessionID.
	ClientVersion string `json:"clientVersion,omitempty"`
	// ClientIDs are the ids that the client sent with the call, by their keys. They are as untrusted.
	ClientIDs map[string]string `json:"clientIds,omitempty"`
	Tool      string            `json:"tool,omitempty"`
	Arguments json.RawMessage   `json:"arguments,omitempty"`
	Outcome   string            `json:"outcome,omitempty"` // OK, or the refusal's code
	Limits    Limits            `json:"limits,omitzero"`
	Pins      []Pin             `json:"pins,omitempty"`
	Disclosed []Disclosure      `json:"disclosed,omitempty"`
	// DeniedItems are the positions, from 0, of the reads or quotes that were
	// denied in a batch that was otherwise answered.
	DeniedItems []int `json:"deniedItems,omitempty"`
	// FailedItems are all the items that failed, for any reason.
	FailedItems []FailedItem `json:"failedItems,omitempty"`
	// Match is set for a search or a grep that was answered, from reply version 3.
	Match  Match  `json:"match,omitempty"`
	SQL    *SQL   `json:"sql,omitempty"`
	ReadID string `json:"readId,omitempty"`
	// ReplyVersion and Unicode name the rules and the character tables that the
	// reply was made by. An absent version is 1.
	ReplyVersion int    `json:"replyVersion,omitempty"`
	Unicode      string `json:"unicode,omitempty"`
	// Reply is the SHA-256 of the reply's JSON.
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

// NewReadID returns an id for a call that leaves no query receipt.
func NewReadID() string {
	id := make([]byte, 12)
	_, _ = rand.Read(id) // never fails
	return "rr_" + hex.EncodeToString(id)
}

// IDs returns the ids that the call's reply carried.
func (c *Call) IDs() []string {
	ids := make([]string, 0, len(c.Receipts)+1)
	if c.ReadID != "" {
		ids = append(ids, c.ReadID)
	}
	for _, r := range c.Receipts {
		ids = append(ids, r.ReceiptID)
	}
	if c.Evidence != nil {
		ids = append(ids, c.Evidence.ReceiptID)
	}
	return ids
}

// Pin returns the call's pin for a mount, or the zero Pin.
func (c *Call) Pin(imageID string) Pin {
	for _, pin := range c.Pins {
		if pin.ImageID == imageID {
			return pin
		}
	}
	return Pin{}
}

// PinOf returns the pin that a receipt names.
func PinOf(r *receipt.Receipt) Pin {
	return Pin{
		ImageID: r.ImageID, ByteSHA256: r.ByteSHA256, StateRoot: r.StateRoot,
		PolicyRoot: r.Authorization.PolicyRoot, Principal: r.Authorization.Principal,
	}
}
