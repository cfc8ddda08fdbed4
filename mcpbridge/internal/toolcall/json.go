package toolcall

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// fields is an object whose values are kept as they were written.
type fields map[string]json.RawMessage

// fieldsOf parses a JSON object. It returns nil if a name comes twice, since a map would hide one of its values.
func fieldsOf(object json.RawMessage) fields {
	f, d := fields{}, json.NewDecoder(bytes.NewReader(object))
	if _, err := d.Token(); err != nil {
		return nil
	}
	for d.More() {
		token, err := d.Token()
		name, _ := token.(string)
		var value json.RawMessage
		if err != nil || d.Decode(&value) != nil || f[name] != nil {
			return nil
		}
		f[name] = value
	}
	return f
}

// take removes and returns a string field, if plain text can show it exactly. It leaves one with
// NUL or U+FFFD, since half a surrogate pair also decodes to U+FFFD.
func (f fields) take(name string) (string, bool) {
	var text *string
	if json.Unmarshal(f[name], &text) != nil || text == nil || strings.ContainsAny(*text, "\x00\uFFFD") {
		return "", false
	}
	delete(f, name)
	return *text, true
}

func encode[T string | fields](value T) json.RawMessage {
	var text bytes.Buffer
	e := json.NewEncoder(&text)
	e.SetEscapeHTML(false)
	_ = e.Encode(value) // it was read from JSON
	return bytes.TrimSpace(text.Bytes())
}

// maxIndented is the deepest nesting that is indented. Indenting deeper JSON could multiply its size.
const maxIndented = 12

func indent(value json.RawMessage) string {
	var text bytes.Buffer
	// Both fail only on what is not JSON.
	if deeperThan(maxIndented, value) {
		_ = json.Compact(&text, value)
	} else {
		_ = json.Indent(&text, value, "", "  ")
	}
	return text.String()
}

func deeperThan(limit int, value json.RawMessage) bool {
	d := json.NewDecoder(bytes.NewReader(value))
	d.UseNumber()
	for depth := 0; depth <= limit; {
		switch token, err := d.Token(); {
		case err != nil:
			return false
		case token == json.Delim('{'), token == json.Delim('['):
			depth++
		case token == json.Delim('}'), token == json.Delim(']'):
			depth--
		}
	}
	return true
}

// escapeHidden writes invisible characters as \uXXXX. The details need that, since pages point such characters out only in an exact action.
func escapeHidden(text string) string {
	const brailleBlank = '\u2800'
	var b strings.Builder
	for _, r := range text {
		if r == '\n' || unicode.IsPrint(r) && r != brailleBlank && !unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector) {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}
