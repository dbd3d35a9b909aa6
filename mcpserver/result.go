package mcpserver

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/knolomcp/knolo-mcp/internal/tools"
)

// encodeAnswer writes the reply to a tool call that succeeded, with the tool's
// JSON both as text and as structured content.
//
// The SDK checks and compacts a result again at each of its layers, which for a
// search costs more than the ranking and the sync together. So the handler
// gives the SDK an empty result, to which the SDK adds what the protocol version
// needs, and the JSON goes to the connection to be put in here.
func encodeAnswer(response *jsonrpc.Response, answer []byte) ([]byte, error) {
	var added map[string]json.RawMessage
	if err := json.Unmarshal(response.Result, &added); err != nil {
		return nil, err
	}
	delete(added, "content")

	line := make([]byte, 0, len(answer)*9/4+len(response.Result)+256)
	line = append(append(line, `{"jsonrpc":"2.0","id":`...), tools.Encode(response.ID.Raw())...)
	line = appendQuoted(append(line, `,"result":{"content":[{"type":"text","text":`...), answer)
	line = append(append(line, `}],"structuredContent":`...), answer...)
	for _, key := range slices.Sorted(maps.Keys(added)) {
		line = append(append(appendQuoted(append(line, ','), []byte(key)), ':'), added[key]...)
	}
	return append(line, "}}"...), nil
}

// appendQuoted appends text as a JSON string. Compact JSON, which text is, has
// no control characters to escape.
func appendQuoted(dst, text []byte) []byte {
	dst = append(dst, '"')
	from := 0
	for i, c := range text {
		if c == '"' || c == '\\' {
			dst, from = append(append(dst, text[from:i]...), '\\'), i
		}
	}
	return append(append(dst, text[from:]...), '"')
}
