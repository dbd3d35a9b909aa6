package jsondoc

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/knolomcp/knolo-mcp/internal/base/text"
)

// A Schema is one of the program's own JSON Schemas, compiled on first use.
type Schema struct{ compiled func() *jsonschema.Schema }

// NewSchema returns the schema with the given source, which must be valid.
func NewSchema(source string) Schema {
	return Schema{sync.OnceValue(func() *jsonschema.Schema {
		return jsonschema.MustCompileString("urn:knolo-mcp:schema", source)
	})}
}

// A Violation is where and how a value breaks its schema.
type Violation struct {
	// Place is a path such as mounts[0].sha256, or empty for the whole value.
	Place string
	// Key is the last key of Place, or the key that is not allowed there.
	Key string
	// Keyword is the rule that was broken, such as "pattern".
	Keyword string
	// Value is what stands at Place.
	Value   any
	Problem string
}

func (v *Violation) Error() string {
	if v.Place == "" {
		return v.Problem
	}
	return v.Place + ": " + v.Problem
}

// Check validates a value from Parse. It reports one violation, always the same
// for the same value, and an unknown key before any other: a misspelt key is
// also a missing one.
func (s Schema) Check(value any) error {
	root := s.compiled()
	err := root.Validate(value)
	failure, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err
	}
	first := slices.MinFunc(leaves(failure), func(a, b *jsonschema.ValidationError) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)),
			strings.Compare(a.InstanceLocation, b.InstanceLocation), strings.Compare(a.KeywordLocation, b.KeywordLocation))
	})
	return explain(root, value, first)
}

// Decode checks value, then stores it in the struct that into points to. The
// value must hold no key that differs from a field's only in case.
func (s Schema) Decode(value, into any) error {
	if err := s.Check(value); err != nil {
		return err
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, into)
}

func leaves(e *jsonschema.ValidationError) (found []*jsonschema.ValidationError) {
	if len(e.Causes) == 0 {
		return append(found, e)
	}
	for _, cause := range e.Causes {
		found = append(found, leaves(cause)...)
	}
	return found
}

func keyword(e *jsonschema.ValidationError) string {
	return e.KeywordLocation[strings.LastIndexByte(e.KeywordLocation, '/')+1:]
}

func rank(e *jsonschema.ValidationError) int {
	if keyword(e) == "additionalProperties" {
		return 0
	}
	return 1
}

func explain(schema *jsonschema.Schema, value any, e *jsonschema.ValidationError) *Violation {
	v := &Violation{Keyword: keyword(e), Problem: e.Message}
	for _, step := range strings.Split(e.InstanceLocation, "/")[1:] {
		switch parent := value.(type) {
		case []any:
			i, _ := strconv.Atoi(step)
			v.Place, value = v.Place+"["+step+"]", parent[i]
			schema = schema.Items2020
		case map[string]any:
			v.Place, v.Key, value = strings.TrimPrefix(v.Place+"."+step, "."), step, parent[step]
			schema = schema.Properties[step]
		}
	}
	v.Value = value
	switch {
	case v.Keyword == "const": // the library quotes a number as it does a string
		want, _ := json.Marshal(schema.Constant[0])
		found, _ := json.Marshal(value)
		v.Problem = fmt.Sprintf("must be %s, not %.80s", want, found)
	case v.Keyword == "minimum":
		v.Problem = "must be at least " + schema.Minimum.RatString()
	case v.Keyword == "maximum":
		v.Problem = "must be at most " + schema.Maximum.RatString()
	case v.Keyword == "additionalProperties":
		members, _ := value.(map[string]any)
		v.Key, v.Problem = unknownKey(members, slices.Sorted(maps.Keys(schema.Properties)))
	case v.Keyword == "minLength" && schema.MinLength == 1, v.Keyword == "minItems" && schema.MinItems == 1:
		v.Problem = "must not be empty"
	}
	return v
}

func unknownKey(members map[string]any, known []string) (key, problem string) {
	keys := slices.Sorted(maps.Keys(members))
	key = text.Clip(keys[slices.IndexFunc(keys, func(k string) bool { return !slices.Contains(known, k) })], 80)
	nearest := slices.MinFunc(known, func(a, b string) int { return text.Distance(key, a) - text.Distance(key, b) })
	return key, fmt.Sprintf("unknown key %q; the nearest valid key is %q", key, nearest)
}
