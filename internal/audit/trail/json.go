package trail

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	fastjson "github.com/segmentio/encoding/json"

	"github.com/knolomcp/knolo-mcp/internal/audit/loose"
	"github.com/knolomcp/knolo-mcp/internal/base/cbor"
)

const (
	// maxArgumentBytes holds a full batch of the longest quotes that the default config allows.
	maxArgumentBytes = 256 << 10
	cutPrefixBytes   = 1 << 10
	// maxArgumentDepth is so low that no caller can make an entry that
	// another checker or a log collector refuses.
	maxArgumentDepth = 32
	// maxEntryDepth leaves room for the deepest receipt.
	maxEntryDepth = 2 * cbor.MaxDepth
)

// unmarshal matches keys exactly, as another checker would, and is several
// times faster than encoding/json, which alone would miss verify's pace.
// Raw messages are slices of data.
func unmarshal(data []byte, into any) error {
	// That parser recurses without a limit. A short text cannot take it far.
	if len(data) > 64<<10 && !nestsWithin(data, maxEntryDepth) {
		return errors.New("the entry is malformed: it nests too deeply")
	}
	rest, err := fastjson.Parse(data, into, fastjson.DontMatchCaseInsensitiveStructFields|fastjson.DontCopyRawMessage)
	if err == nil && len(rest) > 0 {
		err = errors.New("text follows it")
	}
	if err != nil {
		return fmt.Errorf("the entry is malformed: %w", err)
	}
	return nil
}

func nestsWithin(text []byte, maxDepth int) bool {
	depth, quoted := 0, false
	for i := 0; i < len(text) && depth <= maxDepth; i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == '[' || c == '{'):
			depth++
		case !quoted && (c == ']' || c == '}'):
			depth--
		}
	}
	return depth <= maxDepth
}

// CapArguments keeps arguments whole if they are JSON of a modest size.
func CapArguments(arguments json.RawMessage) (json.RawMessage, *Cut) {
	if len(arguments) == 0 {
		return nil, nil
	}
	if len(arguments) <= maxArgumentBytes && json.Valid(arguments) && nestsWithin(arguments, maxArgumentDepth) {
		return validUTF8(arguments), nil
	}
	return nil, &Cut{len(arguments), string(validUTF8(arguments[:min(len(arguments), cutPrefixBytes)]))}
}

// validUTF8 replaces each bad byte, as the decoding of the arguments did.
func validUTF8(text []byte) []byte {
	if utf8.Valid(text) {
		return text
	}
	return []byte(string(bytes.Runes(text)))
}

// ReceiptsIn returns the receipts in an entry's text, without checking them.
func ReceiptsIn(text []byte) (all []loose.Receipt) {
	var stored struct {
		Receipts []json.RawMessage `json:"receipts"`
		Evidence json.RawMessage   `json:"evidence"`
	}
	if unmarshal(text, &stored) != nil {
		return nil
	}
	if stored.Evidence != nil {
		stored.Receipts = append(stored.Receipts, stored.Evidence)
	}
	for _, text := range stored.Receipts {
		var named struct {
			ID string `json:"receiptId"`
		}
		if unmarshal(text, &named) == nil && loose.IsID(named.ID) {
			all = append(all, loose.Receipt{ID: named.ID, Text: text})
		}
	}
	return all
}
