package args

import (
	"cmp"
	"encoding/json"
	"reflect"
)

// OpenAPISchema is a Schema Object of OpenAPI 3.1.
type OpenAPISchema struct {
	Ref         string                    `json:"$ref,omitempty"`
	Type        string                    `json:"type,omitempty"`
	Description string                    `json:"description,omitempty"`
	Format      string                    `json:"format,omitempty"`
	Minimum     json.Number               `json:"minimum,omitempty"`
	Maximum     json.Number               `json:"maximum,omitempty"`
	Enum        []string                  `json:"enum,omitempty"`
	Items       *OpenAPISchema            `json:"items,omitempty"`
	Required    []string                  `json:"required,omitempty"`
	Properties  map[string]*OpenAPISchema `json:"properties,omitempty"`

	// Order holds the names of Properties in the order of their struct.
	Order []string `json:"-"`
}

// Components names the types that an OpenAPI document describes once and refers to.
type Components map[reflect.Type]string

// OpenAPI describes what the reader takes. A field whose type is among named becomes a reference.
func (r Reader[T]) OpenAPI(named Components) *OpenAPISchema { return r.schema.openAPI(named) }

// Describe is [Reader.OpenAPI] for one of the named types.
func (named Components) Describe(t reflect.Type) *OpenAPISchema { return schemaOf(t).openAPI(named) }

func (s *schema) openAPI(named Components) *OpenAPISchema {
	o := &OpenAPISchema{
		Type: string(s.Type), Description: cmp.Or(s.tag.Get("api"), s.Description), Format: s.tag.Get("format"),
		Maximum: json.Number(s.tag.Get("max")), Enum: s.Enum, Required: s.Required, Order: s.names, Properties: map[string]*OpenAPISchema{},
	}
	if s.Type == integer || s.Type == number {
		o.Minimum = "0"
	}
	if s.Items != nil {
		o.Items = s.Items.referenceOrOpenAPI(named)
	}
	for name, p := range s.Properties {
		o.Properties[name] = p.referenceOrOpenAPI(named)
	}
	return o
}

func (s *schema) referenceOrOpenAPI(named Components) *OpenAPISchema {
	if name, ok := named[s.goType]; ok {
		return &OpenAPISchema{Ref: "#/components/schemas/" + name}
	}
	return s.openAPI(named)
}
