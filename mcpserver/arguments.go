package mcpserver

import (
	"encoding/json"
	"regexp"
	"slices"

	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/files/jsondoc"
	"github.com/knolomcp/knolo-mcp/internal/tools"
)

const maxArgumentValues = 10_000

// newDecoder returns the function that turns a tool's arguments into its request.
func newDecoder(tool *tools.Tool) func(json.RawMessage) (tools.Request, error) {
	validator := jsondoc.NewSchema(string(tools.Encode(tool.Input)))
	decode := func(arguments []byte, request tools.Request) error {
		if tool.Verbatim {
			return json.Unmarshal(arguments, request)
		}
		value, err := jsondoc.Parse(arguments, jsondoc.Options{MaxValues: maxArgumentValues})
		if err != nil {
			return err
		}
		return validator.Decode(loosen(tool.Input, value), request)
	}
	return func(arguments json.RawMessage) (tools.Request, error) {
		if len(arguments) == 0 || string(arguments) == "null" {
			arguments = json.RawMessage("{}")
		}
		request := tool.New()
		if err := decode(arguments, request); err != nil {
			return nil, fault.New(fault.QueryInvalid, "the arguments of %s are not valid: %v", tool.Name, err)
		}
		return request, nil
	}
}

var decimal = regexp.MustCompile(`^-?[0-9]+(\.[0-9]+)?$`)

// loosen forgives the habits of models: keys of their own, null, "" or [] for
// an option that they do not use, and numbers and booleans in quotes. What it
// cannot mend, it leaves for the validator to name.
func loosen(s *tools.Schema, value any) any {
	switch value := value.(type) {
	case string:
		if s.Type == "integer" && decimal.MatchString(value) {
			return jsondoc.Number(value)
		}
		if s.Type == "boolean" && (value == "true" || value == "false") {
			return value == "true"
		}
	case []any:
		for i := 0; s.Items != nil && i < len(value); i++ {
			value[i] = loosen(s.Items, value[i])
		}
	case map[string]any:
		for key, member := range value {
			if want := s.Properties[key]; want == nil || isBlank(member) && !slices.Contains(s.Required, key) {
				delete(value, key)
			} else {
				value[key] = loosen(want, member)
			}
		}
	}
	return value
}

func isBlank(value any) bool {
	list, isList := value.([]any)
	return value == nil || value == "" || isList && len(list) == 0
}
