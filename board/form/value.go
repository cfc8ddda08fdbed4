package form

import "encoding/json"

// Value is the value of a form's field, as JSON: a string, a number, a boolean or a list of strings.
// The zero Value is no value.
type Value string

// TextValue makes a Value from what somebody typed or ticked. [Read] later converts it to its field's type.
func TextValue(texts ...string) Value {
	if len(texts) == 1 {
		return ValueOf(texts[0])
	}
	return ValueOf(texts)
}

// ValueOf encodes v as a Value. v must be something that [json.Marshal] cannot fail on.
func ValueOf[T any](v T) Value {
	text, _ := json.Marshal(v)
	return Value(text)
}

// Texts returns the value as text: one string for a single value, one for each item of a list, and none for no value.
func (v Value) Texts() []string {
	var items []Value
	if json.Unmarshal([]byte(v), &items) != nil {
		items = []Value{v}
	}
	var texts []string
	for _, item := range items {
		text := string(item)
		_ = json.Unmarshal([]byte(item), &text) // what is not a string stays as written
		if item != "" && item != "null" {
			texts = append(texts, text)
		}
	}
	return texts
}

// MarshalJSON gives the value itself.
func (v Value) MarshalJSON() ([]byte, error) {
	if v == "" {
		return []byte("null"), nil
	}
	return []byte(v), nil
}

// UnmarshalJSON keeps any JSON value as it was written.
func (v *Value) UnmarshalJSON(text []byte) error {
	*v = Value(text)
	return nil
}
