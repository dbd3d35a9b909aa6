package configedit

import (
	"encoding/json"
	"sync"

	"github.com/knolomcp/knolo-mcp/pin"
)

// serverDefaults are what the server takes for the keys that a config leaves out.
type serverDefaults struct {
	AgentID       struct{ Default string }
	MaxImageBytes struct{ Default int64 }
}

// defaults reads them from the schema, as a draft may not be a valid config yet.
var defaults = sync.OnceValue(func() serverDefaults {
	var schema struct{ Properties serverDefaults }
	if err := json.Unmarshal([]byte(pin.Schema()), &schema); err != nil {
		panic(err) // it is embedded
	}
	return schema.Properties
})

// DefaultAgent returns the agent of a config that names none.
func DefaultAgent() string { return defaults().AgentID.Default }
