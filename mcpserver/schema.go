package mcpserver

import (
	"reflect"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
)

// A schema is the plain part of JSON Schema that every client takes: one type a
// value, no references, and objects that allow further keys.
type schema struct {
	Type        string     `json:"type"`
	Description string     `json:"description,omitempty"`
	Properties  properties `json:"properties,omitzero"`
	Required    []string   `json:"required,omitempty"`
	Items       *schema    `json:"items,omitempty"`
	Minimum     *int       `json:"minimum,omitempty"`
}

type properties map[string]*schema

func object(members properties, required ...string) *schema {
	return &schema{Type: "object", Properties: members, Required: required}
}

func stringOf(description string) *schema { return &schema{Type: "string", Description: description} }

func boolean(description string) *schema { return &schema{Type: "boolean", Description: description} }

func integer(least int, description string) *schema {
	return &schema{Type: "integer", Minimum: &least, Description: description}
}

func array(items *schema, description string) *schema {
	return &schema{Type: "array", Items: items, Description: description}
}

// schemaOf describes a result type as encoding/json writes it, so that the two cannot drift apart.
func schemaOf(t reflect.Type) *schema {
	switch {
	case t.Kind() == reflect.Pointer:
		return schemaOf(t.Elem())
	case t.Kind() == reflect.String, t == reflect.TypeFor[image.Digest]():
		return stringOf("")
	case t.Kind() == reflect.Bool:
		return boolean("")
	case t.Kind() == reflect.Int:
		return &schema{Type: "integer"}
	case t.Kind() == reflect.Slice:
		return array(schemaOf(t.Elem()), "")
	}
	s := object(properties{})
	for _, field := range reflect.VisibleFields(t) {
		if name, options, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			if s.Properties[name] = schemaOf(field.Type); options == "" {
				s.Required = append(s.Required, name)
			}
		}
	}
	return s
}
