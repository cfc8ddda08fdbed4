// Package args describes the arguments of a tool or an API route by a struct, and reads them as loosely as models send them.
//
// A field's tags are:
//
//	arg     its name, and the options required and json (text that may be sent as any JSON value)
//	unless  another argument, without which this one is required
//	doc     its description, kept short since models read it in every conversation
//	api     a fuller description for OpenAPI, if doc will not do
//	format  OpenAPI's format
//	max     OpenAPI's maximum
//
// A string type that is an [Enum] takes only its values.
package args

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
)

type kind string

const (
	text    kind = "string"
	integer kind = "integer"
	number  kind = "number"
	boolean kind = "boolean"
	list    kind = "array"
	object  kind = "object"
)

// schema is the JSON Schema of an argument. It keeps to the forms that every client accepts: one type, typed items and string enums.
type schema struct {
	Type        kind               `json:"type"`
	Description string             `json:"description,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Required    []string           `json:"required,omitempty"`

	names   []string // of the properties, in the struct's order
	index   []int    // of this property's field
	anyJSON bool
	goType  reflect.Type
	tag     reflect.StructTag
}

// Enum is a string type with a fixed set of values.
type Enum interface {
	Values() []string
}

// Reader reads arguments into the struct T.
type Reader[T any] struct{ schema *schema }

// For returns the reader for T. It panics on a type that no plain schema describes.
func For[T any]() Reader[T] {
	return Reader[T]{schemaOf(reflect.TypeFor[T]())}
}

// Without returns a reader that does not know some of T's arguments, for a caller that gets them another way.
func (r Reader[T]) Without(names ...string) Reader[T] {
	dropped := func(name string) bool { return slices.Contains(names, name) }
	s := *r.schema
	s.names, s.Required = slices.DeleteFunc(slices.Clone(s.names), dropped), slices.DeleteFunc(slices.Clone(s.Required), dropped)
	s.Properties = maps.Clone(s.Properties)
	maps.DeleteFunc(s.Properties, func(name string, _ *schema) bool { return dropped(name) })
	return Reader[T]{&s}
}

// Has reports whether there is an argument of that name.
func (r Reader[T]) Has(name string) bool { return r.schema.Properties[name] != nil }

// Schema is T's JSON Schema.
func (r Reader[T]) Schema() json.RawMessage {
	raw, _ := json.Marshal(r.schema) // it holds only strings
	return raw
}

func schemaOf(t reflect.Type) *schema {
	s := &schema{goType: t}
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem())
	case reflect.String:
		s.Type = text
		if enum, ok := reflect.TypeAssert[Enum](reflect.Zero(t)); ok {
			s.Enum = enum.Values()
		}
	case reflect.Int, reflect.Int64:
		s.Type = integer
	case reflect.Float64:
		s.Type = number
	case reflect.Bool:
		s.Type = boolean
	case reflect.Slice:
		s.Type, s.Items = list, schemaOf(t.Elem())
	case reflect.Struct:
		return objectOf(t)
	default:
		panic("args: no plain schema for " + t.String())
	}
	return s
}

func objectOf(t reflect.Type) *schema {
	s := &schema{Type: object, goType: t, Properties: map[string]*schema{}}
	for _, f := range reflect.VisibleFields(t) {
		if f.Anonymous || !f.IsExported() {
			continue
		}
		tag := strings.Split(f.Tag.Get("arg"), ",")
		name, options := tag[0], tag[1:]
		p := schemaOf(f.Type)
		p.tag = f.Tag
		p.Description, p.index, p.anyJSON = f.Tag.Get("doc"), f.Index, slices.Contains(options, "json")
		s.Properties[name], s.names = p, append(s.names, name)
		if slices.Contains(options, "required") {
			s.Required = append(s.Required, name)
		}
	}
	return s
}
