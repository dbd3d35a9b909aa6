package tools

import (
	"encoding"
	"reflect"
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

// Arguments that several tools take.
var (
	imageIDArgument  = stringOf("The image, as a hit or knolo_status names it.")
	imageIDsArgument = array(stringOf(""), "Only these images. By default, all that you may use.")
	prefixArgument   = stringOf("Only this document, or the documents in this folder.")
	cursorArgument   = stringOf("To go on after a truncated reply: its nextCursor, with the other arguments unchanged.")
)

func object(members properties, required ...string) *Schema {
	return &Schema{Type: "object", Properties: members, Required: required}
}

func anyObject(description string) *Schema {
	return &Schema{Type: "object", Properties: properties{}, Description: description}
}

func stringOf(description string) *Schema { return &Schema{Type: "string", Description: description} }

func boolean(description string) *Schema { return &Schema{Type: "boolean", Description: description} }

func integer(least int, description string) *Schema {
	return &Schema{Type: "integer", Minimum: &least, Description: description}
}

func array(items *Schema, description string) *Schema {
	return &Schema{Type: "array", Items: items, Description: description}
}

// schemaOf describes a result type as encoding/json writes it, so that the two cannot drift apart.
func schemaOf(t reflect.Type) *Schema {
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Pointer:
		return schemaOf(t.Elem())
	case t.Kind() == reflect.String, t.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return stringOf("")
	case t.Kind() == reflect.Bool:
		return boolean("")
	case zero.CanInt(), zero.CanUint():
		return &Schema{Type: "integer"}
	case zero.CanFloat():
		return &Schema{Type: "number"}
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		return array(schemaOf(t.Elem()), "")
	case t.Kind() == reflect.Map:
		return object(properties{})
	}
	s := object(properties{})
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		// What may be null has no one type, and passes as a further key.
		if name == "" || name == "-" || field.Type.Kind() == reflect.Pointer && options == "" {
			continue
		}
		s.Properties[name] = schemaOf(field.Type)
		if options == "" {
			s.Required = append(s.Required, name)
		}
	}
	return s
}
