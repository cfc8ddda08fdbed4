package api

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"net/http"
	"path"
	"reflect"
	"slices"
	"strings"

	"docket/board"
	"docket/board/form"
	"docket/board/wire/args"
	"docket/board/wire/input"
)

// outline is the hand-written part of the OpenAPI document: the routes and their replies. What a route takes is added from the struct
// that reads it, so the two cannot differ.
//
//go:embed openapi.json
var outline []byte

var components = args.Components{
	reflect.TypeFor[board.Status]():   "Status",
	reflect.TypeFor[board.Priority](): "Priority",
	reflect.TypeFor[form.FieldType](): "FieldType",
	reflect.TypeFor[form.Value]():     "Value",
	reflect.TypeFor[input.Subtask]():  "NewSubtask",
	reflect.TypeFor[input.Field]():    "NewField",
}

// buildDocument completes the outline with the schemas of what each route takes.
func buildDocument() []byte {
	schemas := object(outline).at("components").at("schemas")
	describe := func(name string, s *args.OpenAPISchema) {
		s.Description = cmp.Or(schemas.at(name).text("description"), s.Description)
		schemas = schemas.with(encode(s), name)
	}
	for t, name := range components {
		if name != "Value" { // it takes several JSON types, which only the outline can say
			describe(name, components.Describe(t))
		}
	}
	doc := object(outline)
	for _, r := range routes {
		method := strings.ToLower(r.method)
		operation := doc.at("paths").at(r.path).at(method)
		if ref := operation.at("requestBody").at("content").at("application/json").at("schema").text("$ref"); ref != "" {
			describe(path.Base(ref), r.body)
		}
		if r.query != nil && len(r.query.Order) > 0 {
			doc = doc.with(encode(withQueryParameters(operation, r.query)), "paths", r.path, method, "parameters")
		}
	}
	return doc.with(json.RawMessage(schemas), "components", "schemas")
}

type parameter struct {
	Name        string              `json:"name"`
	In          string              `json:"in"`
	Required    bool                `json:"required,omitempty"`
	Description string              `json:"description,omitempty"`
	Schema      *args.OpenAPISchema `json:"schema"`
}

// withQueryParameters puts before an operation's parameters those of its query that the outline does not describe.
func withQueryParameters(operation object, query *args.OpenAPISchema) (all []json.RawMessage) {
	var listed []json.RawMessage
	_ = json.Unmarshal(operation.at("parameters"), &listed) // a test validates the document
	for _, name := range query.Order {
		if slices.ContainsFunc(listed, func(p json.RawMessage) bool {
			return object(p).text("name") == name || path.Base(object(p).text("$ref")) == name
		}) {
			continue
		}
		schema := *query.Properties[name]
		p := parameter{name, "query", slices.Contains(query.Required, name), schema.Description, &schema}
		schema.Description = ""
		all = append(all, encode(p))
	}
	return append(all, listed...)
}

// object is a JSON object of the outline. A member that is missing reads as empty.
type object []byte

func (o object) members() map[string]json.RawMessage {
	members := map[string]json.RawMessage{}
	_ = json.Unmarshal(o, &members)
	return members
}

func (o object) at(name string) object { return object(o.members()[name]) }

func (o object) text(name string) (text string) {
	_ = json.Unmarshal(o.at(name), &text)
	return text
}

// with sets the member at a path of names.
func (o object) with(value json.RawMessage, names ...string) object {
	if len(names) == 0 {
		return object(value)
	}
	members := o.members()
	members[names[0]] = json.RawMessage(o.at(names[0]).with(value, names[1:]...))
	return object(encode(members))
}

func getDocument(_ context.Context, c *call) error {
	document := c.document()
	c.send(http.StatusOK, document, etagOf(document))
	return nil
}
