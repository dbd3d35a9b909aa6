package tools

import (
	"cmp"
	"encoding"
	"reflect"
	"strconv"
	"strings"
)

// A Schema is the plain part of JSON Schema that every client takes: one type a
// value, no references, and objects that allow further keys.
type Schema struct {
	Type        string     `json:"type"`
	Description string     `json:"description,omitempty"`
	Properties  properties `json:"properties,omitzero"`
	Required    []string   `json:"required,omitempty"`
	Items       *Schema    `json:"items,omitempty"`
	Minimum     *int       `json:"minimum,omitempty"`
}

type properties map[string]*Schema

// sharedHelp describes the arguments that several tools take, where a field has no help tag.
var sharedHelp = map[string]string{
	"imageId":  "The image, as a hit or knolo_status names it. Not needed if there is only one.",
	"imageIds": "Only these images. By default, all that you may use.",
	"path":     "Only this document, or the documents in this folder.",
	"cursor":   "To go on after a truncated reply: its nextCursor, with the other arguments unchanged.",
}

func object(members properties, required ...string) *Schema {
	return &Schema{Type: "object", Properties: members, Required: required}
}

func anyObject(description string) *Schema {
	return &Schema{Type: "object", Properties: properties{}, Description: description}
}

func stringOf(description string) *Schema { return &Schema{Type: "string", Description: description} }

// inputOf describes a request type, with the help and min tags of its fields.
func inputOf[R any]() *Schema { return schemaOf(reflect.TypeFor[R](), sharedHelp) }

// schemaOf describes a type as encoding/json writes it, so that the two cannot drift apart.
func schemaOf(t reflect.Type, help map[string]string) *Schema {
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Pointer:
		return schemaOf(t.Elem(), help)
	case t.Kind() == reflect.String, t.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return stringOf("")
	case t.Kind() == reflect.Bool:
		return &Schema{Type: "boolean"}
	case zero.CanInt(), zero.CanUint():
		return &Schema{Type: "integer"}
	case zero.CanFloat():
		return &Schema{Type: "number"}
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		return &Schema{Type: "array", Items: schemaOf(t.Elem(), help)}
	case t.Kind() == reflect.Map:
		return object(properties{})
	}
	s := object(properties{})
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		// What may be null has no one type, and passes as a further key.
		hasNoOneType := field.Type.Kind() == reflect.Pointer && options == "" || field.Tag.Get("schema") == "-"
		if name == "" || name == "-" || hasNoOneType {
			continue
		}
		property := schemaOf(field.Type, help)
		property.Description = cmp.Or(field.Tag.Get("help"), help[name])
		if least, err := strconv.Atoi(field.Tag.Get("min")); err == nil {
			property.Minimum = &least
		}
		s.Properties[name] = property
		if options == "" {
			s.Required = append(s.Required, name)
		}
	}
	return s
}
