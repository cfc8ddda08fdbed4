// Package results lays out a batch's results as a table. Where results are JSON objects, each top-level property is a column.
// It has no SQL: the board reads the steps, and the page and the CSV file show them.
package results

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxName is the most characters in the name of a property that gets a column.
const maxName = 100

// Value is a JSON value as it was written, so that a number keeps every digit. It is empty for a missing property.
type Value json.RawMessage

// Text is a string without its quotes and escapes, and any other value as JSON on one line.
func (v Value) Text() string {
	var text string
	if bytes.HasPrefix(v, []byte(`"`)) && json.Unmarshal(v, &text) == nil {
		return text
	}
	var line bytes.Buffer
	_ = json.Compact(&line, v) // only an empty Value fails, and that has no text
	return line.String()
}

// IsNumber reports whether v is a JSON number.
func (v Value) IsNumber() bool {
	return len(v) > 0 && (v[0] == '-' || '0' <= v[0] && v[0] <= '9') && json.Valid(v)
}

// Object is the top level of a JSON object.
type Object struct {
	// Names is in the order in which they were written.
	Names  []string
	Values map[string]Value
}

// Parse reads a result. It gives the empty Object for one that is no JSON object. Of two properties with one name, the last
// counts, as it does in the check against a result schema.
func Parse(result string) Object {
	if !strings.HasPrefix(strings.TrimSpace(result), "{") || !json.Valid([]byte(result)) {
		return Object{}
	}
	// The text is valid, so the decoder cannot fail.
	o, d := Object{Values: map[string]Value{}}, json.NewDecoder(strings.NewReader(result))
	_, _ = d.Token()
	for d.More() {
		token, _ := d.Token()
		name, _ := token.(string)
		var value json.RawMessage
		_ = d.Decode(&value)
		if o.Values[name] == nil {
			o.Names = append(o.Names, name)
		}
		o.Values[name] = Value(value)
	}
	return o
}

// Columns chooses the properties that get a column: those of the result schema in its order, and then others as they first appear.
type Columns struct {
	Names []string
	limit int
}

// NewColumns starts at most limit columns from a result schema, which may be empty.
func NewColumns(schema string, limit int) *Columns {
	c := &Columns{limit: limit}
	c.Add(Parse(string(Parse(schema).Values["properties"])))
	return c
}

// Add gives a column to each new property of a result, while there is room.
func (c *Columns) Add(result Object) {
	for _, name := range result.Names {
		if len(c.Names) == c.limit {
			return
		}
		if strings.TrimSpace(name) != "" && utf8.RuneCountInString(name) <= maxName && !slices.Contains(c.Names, name) {
			c.Names = append(c.Names, name)
		}
	}
}

// Rest returns a result's properties that have no column.
func (c *Columns) Rest(result Object) []string {
	return slices.DeleteFunc(slices.Clone(result.Names), func(name string) bool { return slices.Contains(c.Names, name) })
}
