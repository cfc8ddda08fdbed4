// Package resultschema reads the JSON Schemas that results must match, and checks results against them.
package resultschema

import (
	"encoding/json"

	"github.com/google/jsonschema-go/jsonschema"

	"docket/board/internal/refusal"
)

// MaxSize is the size of the largest schema, in bytes.
const MaxSize = 16 << 10

// Schema is a schema that is ready to check results.
type Schema struct{ resolved *jsonschema.Resolved }

// Compile reads a schema, or refuses it with the cause.
func Compile(text string) (*Schema, error) {
	if err := refusal.CheckSize("result schema", text, MaxSize); err != nil {
		return nil, err
	}
	var root jsonschema.Schema
	if err := json.Unmarshal([]byte(text), &root); err != nil {
		return nil, refusal.Invalid.Errorf("The result schema is not JSON: %v.", err)
	}
	resolved, err := root.Resolve(nil)
	if err != nil {
		return nil, refusal.Invalid.Errorf("The result schema cannot be used: %v.", err)
	}
	return &Schema{resolved}, nil
}

// Check refuses a result that does not match.
func (s *Schema) Check(result string) error {
	var value any
	if err := json.Unmarshal([]byte(result), &value); err != nil {
		return refusal.Invalid.Errorf("The result is not JSON: %v.", err)
	}
	if err := s.resolved.Validate(value); err != nil {
		return refusal.Invalid.Errorf("The result does not match the task's result schema: %v.", err)
	}
	return nil
}
