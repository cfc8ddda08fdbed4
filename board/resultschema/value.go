package resultschema

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// value is a place in a JSON text.
type value struct {
	json any // as encoding/json reads it, and as the library takes it
	// name is its key or index in what holds it.
	name string
	// size is roughly its length in bytes.
	size int
	// children are an array's items, or an object's members in the order of their keys.
	children []value
}

var errTooDeep = fmt.Errorf("it is nested more than %d levels deep", maxNesting)

func parse(text string) (value, error) {
	if strings.TrimSpace(text) == "" {
		return value{}, errors.New("it is empty")
	}
	var parsed any
	err := json.Unmarshal([]byte(text), &parsed)
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		return value{}, fmt.Errorf("it is not JSON (%w, at byte %d)", e, e.Offset)
	}
	if err != nil {
		return value{}, errors.New("it has a number that is too large") // nothing else fails to fit an any
	}
	return valueOf(parsed, "", 0)
}

func valueOf(parsed any, name string, depth int) (v value, err error) {
	v = value{json: parsed, name: name, size: 2}
	switch parsed := parsed.(type) {
	case string:
		v.size += len(parsed)
	case []any:
		v.children = make([]value, len(parsed))
		for i, item := range parsed {
			v.children[i] = value{json: item, name: strconv.Itoa(i)}
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(parsed)) {
			v.children = append(v.children, value{json: parsed[key], name: key})
			v.size += len(key)
		}
	}
	if len(v.children) > 0 && depth == maxNesting {
		return v, errTooDeep
	}
	for i, child := range v.children {
		if v.children[i], err = valueOf(child.json, child.name, depth+1); err != nil {
			return v, err
		}
		v.size += v.children[i].size
	}
	return v, nil
}

// kind is the value's type, as a schema names it.
func (v value) kind() string {
	switch parsed := v.json.(type) {
	case map[string]any:
		return "object"
	case []any:
		return "array"
	case string:
		return "string"
	case bool:
		return "boolean"
	case float64:
		if parsed == math.Trunc(parsed) {
			return "integer"
		}
		return "number"
	}
	return "null"
}

// pointerEscapes makes a key fit for a JSON Pointer (RFC 6901).
var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")
