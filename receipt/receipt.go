// Package receipt makes and checks Knolo's query receipts.
//
// A receipt is one line of JSON that ties a query to the image it ran on, the
// hits it had, the policy's decision on them, and the bytes that were returned.
// Each part has a digest: SHA-256, in a domain of its own, over canonical CBOR.
//
//	planRoot           the plan
//	resultRoot         the state root, planRoot and the hits
//	authorizationRoot  both roots, planRoot, the principal, the action and the decision on each hit
//	recordDigest       every other key of the receipt, unknown ones included
//
// The digests are not signatures. They show that a receipt agrees with itself;
// that it is true is shown by running its plan on its image again.
//
// Knolo's verifier compares JSON text, so the order of each type's fields is
// part of the format.
package receipt

import (
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/segmentio/encoding/json"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
)

const (
	formatVersion = "openclaw-knolo-query-v1"
	idPrefix      = "qr_"
	idBytes       = 12
	timeLayout    = "2006-01-02T15:04:05.000Z"
	maxFileBytes  = 64 << 20
)

// A Receipt records one query of one image.
type Receipt struct {
	Version       string        `json:"version"`
	ReceiptID     string        `json:"receiptId"`
	CreatedAt     string        `json:"createdAt"` // UTC, in milliseconds
	ImageID       string        `json:"imageId"`
	ByteSHA256    string        `json:"byteSha256"` // of the image's file, in bare hex
	StateRoot     image.Digest  `json:"stateRoot"`
	Caller        Caller        `json:"caller"`
	Query         string        `json:"query"`
	QueryResult   QueryResult   `json:"queryResult"`
	Authorization Authorization `json:"authorization"`
	Returned      []Range       `json:"returned"`
	RecordDigest  image.Digest  `json:"recordDigest"`

	text []byte
}

// A Caller is who asked. The agent comes from the server's config; the session
// is what the client called itself, and proves nothing.
type Caller struct {
	AgentID   string `json:"agentId"`
	SessionID string `json:"sessionId,omitempty"`
}

// A Range is the bytes of an object from Start up to End.
type Range struct {
	ObjectID image.Digest `json:"objectId"`
	Start    int          `json:"start"`
	End      int          `json:"end"`
}

// Seal completes a receipt: it sets the version, gives it an id and a time
// unless it has them, and computes RecordDigest and [Receipt.JSON].
func (r *Receipt) Seal() error {
	r.Version = formatVersion
	if r.ReceiptID == "" {
		var id [idBytes]byte
		_, _ = rand.Read(id[:]) // never fails
		r.ReceiptID = idPrefix + hex.EncodeToString(id[:])
	}
	if r.CreatedAt == "" {
		r.CreatedAt = time.Now().UTC().Format(timeLayout)
	}
	if r.Returned == nil {
		r.Returned = []Range{}
	}
	const bytesPerHit = 320 // as a hit, an allowed hit and a range
	text, err := json.Append(make([]byte, 0, 2048+bytesPerHit*len(r.QueryResult.Hits)), r, 0)
	if err != nil {
		return fmt.Errorf("encode receipt: %w", err)
	}
	if err := withCBOR(text, func(record cbor.Value) error { r.RecordDigest = recordDigest(record); return nil }); err != nil {
		return err
	}
	// The digest is the last value and has a fixed size, so it is put in place.
	digest := r.RecordDigest.String()
	copy(text[len(text)-len(digest)-len(`"}`):], digest)
	r.text = text
	return nil
}

// JSON returns the receipt as it was sealed or parsed, unknown keys included,
// on one line and without a line end. It is nil for any other receipt.
// The caller must not change it.
func (r *Receipt) JSON() []byte { return slices.Clip(r.text) }

// Parse reads a receipt and checks that its digests hold and its parts agree.
func Parse(data []byte) (*Receipt, error) {
	r, data := new(Receipt), bytes.TrimSpace(data)
	err := withCBOR(data, func(record cbor.Value) (err error) {
		if version, _ := record.Get("version").Text(); version != formatVersion {
			return fmt.Errorf("not a receipt: its version is %.40q, expected %q", version, formatVersion)
		}
		if _, err = json.Parse(data, r, json.DontMatchCaseInsensitiveStructFields); err == nil {
			r.text, err = oneLine(data)
		}
		if err != nil {
			return fmt.Errorf("not a receipt: %w", err)
		}
		return r.check(record)
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

var scratch = sync.Pool{New: func() any { return new([]byte) }}

// withCBOR lends use the CBOR of a receipt's text, which is what is hashed.
func withCBOR(text []byte, use func(record cbor.Value) error) (err error) {
	buffer := scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	if *buffer, err = cbor.FromJSON((*buffer)[:0], text); err != nil {
		return fmt.Errorf("not a receipt: %w", err)
	}
	return use(*buffer)
}

// ReadFile is [Parse] for a file such as qr_<id>.json, in UTF-8 or UTF-16.
func ReadFile(path string) (*Receipt, error) {
	data, err := textfile.Read(path, maxFileBytes)
	if err != nil {
		return nil, err
	}
	if data, err = textfile.DecodeJSON(data); err != nil {
		return nil, fmt.Errorf("not a receipt: %w", err)
	}
	return Parse(data)
}

// ValidID reports whether id is "qr_" and 24 lowercase hex digits,
// and so is also safe as the name of a file.
func ValidID(id string) bool {
	digits, ok := strings.CutPrefix(id, idPrefix)
	return ok && len(digits) == 2*idBytes && strings.Trim(digits, "0123456789abcdef") == ""
}

// oneLine returns a copy of JSON text that has no line ends.
func oneLine(text []byte) ([]byte, error) {
	if bytes.IndexByte(text, '\n') < 0 && bytes.IndexByte(text, '\r') < 0 {
		return bytes.Clone(text), nil
	}
	var compact bytes.Buffer
	err := json.Compact(&compact, text)
	return compact.Bytes(), err
}
