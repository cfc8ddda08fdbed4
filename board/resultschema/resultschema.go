// Package resultschema reads the JSON Schemas that results must match, and checks results against them.
//
// github.com/google/jsonschema-go decides whether a result matches. It cannot be interrupted, follows a loop of references until the
// stack overflows, and names a fault's place in the schema and not in the result. So this package refuses the schemas that it could
// not finish (parts.go), works out the cost of a check beforehand (cost.go), and finds the place (fault.go).
package resultschema

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"docket/board/internal/refusal"
	"docket/board/internal/textutil"
)

const (
	// MaxSize is the size of the largest schema, in bytes.
	MaxSize = 16 << 10
	// maxNesting is how many levels of objects and arrays a schema or a result may have.
	maxNesting = 64
	// maxQuoted is how many characters of a schema, a result or the library's words a refusal repeats.
	maxQuoted = 200
)

// The drafts that the library knows, as it spells them.
const (
	draft2020 = "https://json-schema.org/draft/2020-12/schema"
	draft7    = "http://json-schema.org/draft-07/schema#"
)

// Schema is a schema that is ready to check results.
type Schema struct {
	text     string
	root     *part
	resolved *jsonschema.Resolved
}

// Compile reads a schema, or refuses it with the cause. It never fetches anything.
func Compile(text string) (*Schema, error) {
	if err := refusal.CheckSize("result schema", text, MaxSize); err != nil {
		return nil, err
	}
	s, err := compile(text)
	if err != nil {
		return nil, refusal.Invalid.Errorf("The result schema cannot be used: %s.", textutil.Excerpt(textutil.OneLine(err.Error()), 2*maxQuoted))
	}
	return s, nil
}

func compile(text string) (*Schema, error) {
	v, err := parse(text)
	if err != nil {
		return nil, err
	}
	if v.kind() != "object" {
		return nil, errors.New(`it must be a JSON object, such as {"type": "object"}`)
	}
	root := new(jsonschema.Schema)
	if err := json.Unmarshal([]byte(text), root); err != nil {
		if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && e.Field != "" {
			return nil, fmt.Errorf("%q cannot be a JSON %s", e.Field[strings.LastIndex(e.Field, ".")+1:], e.Value)
		}
		return nil, err
	}
	_, draft, _ := strings.Cut(strings.TrimSuffix(root.Schema, "#"), "://")
	switch {
	case root.Schema == "", draft == "json-schema.org/draft/2020-12/schema":
		root.Schema = draft2020
	case draft == "json-schema.org/draft-07/schema":
		root.Schema = draft7
	default:
		return nil, fmt.Errorf("its $schema is %s, and only the drafts 2020-12 and 07 are known", textutil.Quote(root.Schema))
	}
	root.ID = "" // no reference can use it, and the library's errors would name it in place of a path
	s := &Schema{text: text}
	if s.root, err = partsOf(root); err != nil {
		return nil, err
	}
	s.resolved, err = root.Resolve(nil)
	return s, err
}

// Check refuses a result that does not match, and says where and why. It charges its cost to the budget.
func (s *Schema) Check(result string, budget *Budget) error {
	if budget.spent >= maxCost {
		return refusal.TooLarge.Errorf("The results before this one took all the time that one call has for checking them. Send this one again.")
	}
	v, err := parse(result)
	if err != nil {
		return refusal.Invalid.Errorf("The result must be only JSON that matches the task's result schema, but %v.", err)
	}
	limit := costLimit(len(result))
	cost := s.root.cost(v, 0, limit)
	budget.spent += min(cost, limit)
	if cost > limit {
		return refusal.Invalid.Errorf("Checking this result against the task's result schema would take too long. " +
			"Make the result smaller or less nested, or have a person simplify the schema.")
	}
	if err := s.resolved.Validate(v.json); err != nil {
		fault, searches := s.explain(v, err, 2*limit/cost)
		budget.spent += searches * cost
		return refusal.Invalid.Errorf("The result does not match the task's result schema: %s.", fault)
	}
	return nil
}
