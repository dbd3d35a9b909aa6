// Package evidence writes and checks the receipts of the evidence-check tools.
//
// A receipt names the image and graph of one call and says how it came out. It
// does not hold the arguments. Its recordDigest is the bare hex SHA-256 of the
// canonical JSON of all its other keys, known or not.
package evidence

import (
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/knolo/jcs"
	"github.com/knolomcp/knolo-mcp/receipt"
)

// IDPrefix starts the id of every evidence receipt.
const IDPrefix = "er_"

const (
	formatVersion = "knolo-mcp-evidence-receipt-v1"
	idBytes       = 12
	timeLayout    = "2006-01-02T15:04:05.000Z"
)

// A Receipt is the record of one answered call. One that Knolo wrote may lack
// any key but the version, the id and the digest.
type Receipt struct {
	Version    string         `json:"version"`
	ReceiptID  string         `json:"receiptId"`
	CreatedAt  string         `json:"createdAt"`
	ImageID    string         `json:"imageId"`
	ByteSHA256 string         `json:"byteSha256"`
	StateRoot  image.Digest   `json:"stateRoot"`
	Caller     receipt.Caller `json:"caller"`
	Tool       string         `json:"tool"`
	// GraphSHA256 is nil if the call used no graph.
	GraphSHA256 *string `json:"graphSha256"`
	// Outcome has a shape of its own for each tool.
	Outcome      json.RawMessage `json:"outcome"`
	RecordDigest string          `json:"recordDigest"`

	text []byte
}

// ValidID reports whether id has the form of an evidence receipt's id.
func ValidID(id string) bool {
	digits, found := strings.CutPrefix(id, IDPrefix)
	return found && len(digits) == 2*idBytes && strings.Trim(digits, "0123456789abcdef") == ""
}

// JSON returns the receipt on one line, or nil if it was neither sealed nor parsed.
func (r *Receipt) JSON() []byte { return r.text }

// Seal completes a receipt: it sets the version, gives it an id and a time
// unless it has them, and computes RecordDigest and [Receipt.JSON].
func (r *Receipt) Seal() error {
	r.Version = formatVersion
	if r.ReceiptID == "" {
		var id [idBytes]byte
		_, _ = rand.Read(id[:]) // never fails
		r.ReceiptID = IDPrefix + hex.EncodeToString(id[:])
	}
	if r.CreatedAt == "" {
		r.CreatedAt = time.Now().UTC().Format(timeLayout)
	}
	unsealed, err := json.Marshal(r)
	if err != nil {
		return fmt.Errorf("encode receipt: %w", err)
	}
	record, err := jcs.Parse(unsealed)
	if err != nil {
		return fmt.Errorf("encode receipt: %w", err)
	}
	r.RecordDigest = digestOf(record)
	r.text, err = json.Marshal(r)
	return err
}

func digestOf(record jcs.Raw) string {
	fields := record.Fields()
	delete(fields, "recordDigest")
	return image.Digest(jcs.Sum(fields)).Hex()
}

// Parse reads a receipt and checks its version, its id and its digest.
func Parse(data []byte) (*Receipt, error) {
	record, err := jcs.Parse(data)
	if err != nil {
		return nil, err
	}
	fields := record.Fields()
	text := func(value jcs.Raw) string {
		s, _ := value.Text()
		return jcs.WellFormed(s)
	}
	caller := fields["caller"].Fields()
	r := &Receipt{
		Version: text(fields["version"]), ReceiptID: text(fields["receiptId"]), CreatedAt: text(fields["createdAt"]),
		ImageID: text(fields["imageId"]), ByteSHA256: text(fields["byteSha256"]), Tool: text(fields["tool"]),
		Caller:       receipt.Caller{AgentID: text(caller["agentId"]), SessionID: text(caller["sessionId"])},
		RecordDigest: text(fields["recordDigest"]),
	}
	switch found := digestOf(record); {
	case r.Version != formatVersion:
		return nil, fmt.Errorf("it is no evidence receipt: its version is %.80q, not %q", r.Version, formatVersion)
	case !ValidID(r.ReceiptID):
		return nil, fmt.Errorf("its receiptId %.80q is not %s and %d hex digits", r.ReceiptID, IDPrefix, 2*idBytes)
	case repeatsKey(record):
		return nil, errors.New("it repeats a key, and the digest covers only the last value")
	case r.RecordDigest != found:
		return nil, fmt.Errorf("its recordDigest is %.80q, but its content has the digest %s", r.RecordDigest, found)
	}
	if root, err := image.ParseDigest(text(fields["stateRoot"])); err == nil {
		r.StateRoot = root
	}
	if fields["graphSha256"].IsText() {
		r.GraphSHA256 = new(text(fields["graphSha256"]))
	}
	r.Outcome, _ = fields["outcome"].MarshalJSON() // never fails
	var line bytes.Buffer
	err = json.Compact(&line, data)
	r.text = line.Bytes()
	return r, err
}

// repeatsKey finds text that a reader could take for part of the record
// although the digest does not cover it.
func repeatsKey(value jcs.Raw) bool {
	seen := map[string]bool{}
	for key, member := range value.Pairs() {
		if seen[key] || repeatsKey(member) {
			return true
		}
		seen[key] = true
	}
	for item := range value.Items() {
		if repeatsKey(item) {
			return true
		}
	}
	return false
}
