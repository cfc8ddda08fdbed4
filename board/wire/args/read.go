package args

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"docket/board"
)

// ignored is an argument that Gemini CLI adds to every call.
const ignored = "wait_for_previous"

// maxItems is above every list's own limit. It keeps a huge list from being read only to be refused.
const maxItems = 1000

// Read reads a call's arguments. null and "" mean absent. Numbers, booleans, lists and objects may come as
// strings, a list as its only item, and an enum's word in any case. Its error is a [*board.Error].
func (r Reader[T]) Read(raw json.RawMessage) (arguments T, err error) {
	if !utf8.Valid(raw) {
		return arguments, invalid("The arguments hold bytes that are not UTF-8.")
	}
	if absent(raw) {
		raw = json.RawMessage("{}")
	}
	return arguments, r.schema.read("", raw, reflect.ValueOf(&arguments).Elem())
}

func invalid(format string, a ...any) error {
	return &board.Error{Code: board.Invalid, Message: fmt.Sprintf(format, a...)}
}

func absent(raw []byte) bool {
	return len(raw) == 0 || string(raw) == "null" || string(raw) == `""`
}

// unquoted returns the text of a JSON string, or any other value as it was written.
func unquoted(raw []byte) string {
	var s string
	if raw[0] != '"' || json.Unmarshal(raw, &s) != nil {
		return string(raw)
	}
	return s
}

func (s *schema) read(path string, raw []byte, into reflect.Value) error {
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	if u, ok := reflect.TypeAssert[json.Unmarshaler](into.Addr()); ok {
		return u.UnmarshalJSON(raw)
	}
	switch s.Type {
	case integer:
		return readInteger(path, unquoted(raw), into)
	case number:
		return readNumber(path, unquoted(raw), into)
	case boolean:
		b, err := strconv.ParseBool(strings.ToLower(strings.TrimSpace(unquoted(raw))))
		if err != nil {
			return invalid("%s must be true or false, not %.40q.", path, unquoted(raw))
		}
		into.SetBool(b)
		return nil
	case list:
		return s.readList(path, raw, into)
	case object:
		return s.readObject(path, raw, into)
	default:
		return s.readText(path, raw, into)
	}
}

var wordGaps = strings.NewReplacer(" ", "_", "-", "_")

func (s *schema) readText(path string, raw []byte, into reflect.Value) error {
	if !s.anyJSON && bytes.ContainsAny(raw[:1], "[{") {
		return invalid("%s must be text, not a list or an object.", path)
	}
	value := unquoted(raw)
	if len(s.Enum) > 0 {
		word := wordGaps.Replace(strings.ToLower(strings.TrimSpace(value)))
		if !slices.Contains(s.Enum, word) {
			return invalid("%s cannot be %.40q. Use one of: %s.", path, value, strings.Join(s.Enum, ", "))
		}
		value = word
	}
	into.SetString(value)
	return nil
}

func readInteger(path, value string, into reflect.Value) error {
	n, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	if errors.Is(err, strconv.ErrSyntax) || n < 0 || n != math.Trunc(n) {
		return invalid("%s must be a whole number, 0 or more, not %.40q.", path, value)
	}
	// A huge number is capped, so that the argument's own limit refuses it with a better message. As seconds, the cap still fits a Duration.
	limit := float64(math.MaxInt32)
	if into.Kind() == reflect.Int64 {
		limit = 1 << 53
	}
	into.SetInt(int64(min(n, limit)))
	return nil
}

func readNumber(path, value string, into reflect.Value) error {
	n, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	if err != nil || n < 0 || math.IsNaN(n) || math.IsInf(n, 0) {
		return invalid("%s must be a number, 0 or more, not %.40q.", path, value)
	}
	into.SetFloat(n)
	return nil
}

func (s *schema) readList(path string, raw []byte, into reflect.Value) error {
	var items []json.RawMessage
	if json.Unmarshal([]byte(unquoted(raw)), &items) != nil {
		items = []json.RawMessage{raw}
	}
	if len(items) > maxItems {
		return &board.Error{Code: board.TooLarge, Message: fmt.Sprintf(
			"%s has %d items. The limit is 500 for subtasks, blockers and checklists, 100 for tasks and 50 for the rest.", path, len(items))}
	}
	for i, item := range items {
		if absent(item) {
			continue
		}
		value := reflect.New(into.Type().Elem()).Elem()
		if err := s.Items.read(fmt.Sprintf("%s[%d]", path, i), item, value); err != nil {
			return err
		}
		into.Set(reflect.Append(into, value))
	}
	return nil
}

func (s *schema) listNames() string { return cmp.Or(strings.Join(s.names, ", "), "none") }

func (s *schema) readObject(path string, raw []byte, into reflect.Value) error {
	var given map[string]json.RawMessage
	if json.Unmarshal([]byte(unquoted(raw)), &given) != nil {
		return invalid("%s must be an object, with any of: %s.", cmp.Or(path, "The arguments"), s.listNames())
	}
	if path != "" {
		path += "."
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if s.Properties[name] == nil && path+name != ignored {
			return invalid("There is no argument %.60q. The arguments there are: %s.", path+name, s.listNames())
		}
	}
	for _, name := range s.names {
		p := s.Properties[name]
		if !absent(given[name]) {
			if err := p.read(path+name, given[name], into.FieldByIndex(p.index)); err != nil {
				return err
			}
		} else if slices.Contains(s.Required, name) {
			return invalid("%s is required, and is missing or empty.", path+name)
		} else if other := p.tag.Get("unless"); other != "" && absent(given[other]) {
			return invalid("%s is required, and is missing or empty. Only with %s can it be left out.", path+name, path+other)
		}
	}
	return nil
}
