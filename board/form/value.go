package form

import "encoding/json"

// Value is the value of a form's field, as JSON: a string, a number, a boolean or a list of strings.
// The zero Value is no value.
type Value string

// TextValue is a value as somebody typed or ticked it. Answering gives it its field's type.
func TextValue(texts ...string) Value {
	if len(texts) == 1 {
		return ValueOf(texts[0])
	}
	return ValueOf(texts)
}

// ValueOf is for values that always have a JSON form.
func ValueOf[T any](v T) Value {
	text, _ := json.Marshal(v)
	return Value(text)
}

// Texts is the value as text, with one for each item of a list.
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
