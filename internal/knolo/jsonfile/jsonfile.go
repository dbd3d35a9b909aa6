// Package jsonfile reads a JSON file whose content is to be hashed, so that no
// value in it may change.
package jsonfile

import (
	"cmp"
	"encoding/json"

	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/files/jsondoc"
	"github.com/knolomcp/knolo-mcp/internal/files/textfile"
	"github.com/knolomcp/knolo-mcp/internal/knolo/jcs"
)

// maxBytes is several times what an agent can send, as a file may be indented or in UTF-16.
const maxBytes = 32 << 20

// Read returns the value in a file in UTF-8 or UTF-16. Its errors are [fault.QueryInvalid].
func Read(path string) (jcs.Raw, error) {
	data, err := textfile.Read(path, maxBytes)
	if err != nil {
		return jcs.Raw{}, fault.New(fault.QueryInvalid, "%v", err)
	}
	value, err := parse(data)
	if err != nil {
		return jcs.Raw{}, fault.New(fault.QueryInvalid, "%s: %v", path, err)
	}
	return value, nil
}

func parse(data []byte) (jcs.Raw, error) {
	text, err := textfile.DecodeJSON(data)
	if err != nil {
		return jcs.Raw{}, err
	}
	value, err := jcs.Parse(text)
	if err != nil && !json.Valid(text) {
		_, explained := jsondoc.Parse(data, jsondoc.Options{}) // with the line, and the usual slips by name
		err = cmp.Or(explained, err)
	}
	return value, err
}
