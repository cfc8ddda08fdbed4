package board

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// FieldType says what a form's field takes.
type FieldType string

// The types of field: what an MCP elicitation form can express.
const (
	TextField        FieldType = "text"
	NumberField      FieldType = "number"
	IntegerField     FieldType = "integer"
	BooleanField     FieldType = "boolean"
	DateField        FieldType = "date"
	EmailField       FieldType = "email"
	URLField         FieldType = "url"
	ChoiceField      FieldType = "choice"
	MultiChoiceField FieldType = "multi_choice"
)

var fieldTypes = []FieldType{TextField, NumberField, IntegerField, BooleanField, DateField, EmailField, URLField, ChoiceField, MultiChoiceField}

// Values lists every type of field, for schemas.
func (FieldType) Values() []string { return stringsOf(fieldTypes) }

// Field is one input of a form. Its JSON form is also how it is stored.
type Field struct {
	Name  string `json:"name"`
	Label string `json:"label,omitempty"`
	// Type is by default a choice if there are Options, and otherwise text.
	Type     FieldType `json:"type"`
	Options  []string  `json:"options,omitempty"`
	Required bool      `json:"required,omitempty"`
	Default  Value     `json:"default,omitempty"`
}

func checkFields(fields *[]Field) error {
	if err := checkCount("fields", len(*fields), maxFields); err != nil {
		return err
	}
	*fields = slices.Clone(*fields)
	names := map[string]bool{}
	for i := range *fields {
		f := &(*fields)[i]
		if err := f.check(); err != nil {
			return err
		}
		if names[f.Name] {
			return refuse(Invalid, "Two fields are named %s. Give each its own name.", quote(f.Name))
		}
		names[f.Name] = true
	}
	return nil
}

func (f *Field) check() error {
	if len(f.Options) > 0 {
		f.Type = cmp.Or(f.Type, ChoiceField)
	}
	f.Type = cmp.Or(f.Type, TextField)
	err := cmp.Or(
		checkLine("field's name", &f.Name, maxName),
		checkLength("field's label", f.Label, maxLine),
		checkOneOf("field's type", f.Type, fieldTypes...),
		checkLines("option", &f.Options, maxLine, maxFields),
	)
	if err != nil {
		return err
	}
	if chooses := f.Type == ChoiceField || f.Type == MultiChoiceField; chooses != (len(f.Options) > 0) {
		return refuse(Invalid, "The field %s must have options if its type is choice or multi_choice, and none otherwise.", quote(f.Name))
	}
	f.Default, err = f.read(f.Default)
	if err != nil {
		return refuse(Invalid, "The default of the field %s will not do: %s.", quote(f.Name), err)
	}
	return nil
}

// readForm checks answers against their fields, and gives them their types. Its error has every field's problem.
func readForm(fields []Field, given map[string]Value) (map[string]Value, error) {
	values, problems := map[string]Value{}, map[string]string{}
	var names, messages []string
	size := 0
	for _, f := range fields {
		names = append(names, f.Name)
		v, ok := given[f.Name]
		if !ok {
			v = f.Default
		}
		v, err := f.read(v)
		if err == nil && v == "" && f.Required {
			err = errors.New("this is required")
		}
		if err != nil {
			problems[f.Name] = strings.ToUpper(err.Error()[:1]) + err.Error()[1:] + "."
			messages = append(messages, fmt.Sprintf("%s: %s", f.Name, err))
		} else if v != "" {
			values[f.Name], size = v, size+len(v)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) {
			return nil, refuse(Invalid, "The form has no field %s. Its fields are: %s.", quote(name), join(names))
		}
	}
	if len(problems) > 0 {
		e := refuse(Invalid, "Some answers need correcting. %s.", excerpt(strings.Join(messages, "; "), 2*maxLine))
		e.Fields = problems
		return nil, e
	}
	if size > maxBody {
		return nil, refuse(TooLarge, "The answers have %d bytes together; the limit is %d KiB. Shorten them.", size, maxBody>>10)
	}
	return values, nil
}

// read gives v the field's type. An empty answer is the zero Value.
func (f *Field) read(v Value) (Value, error) {
	texts := slices.DeleteFunc(v.Texts(), func(text string) bool { return strings.TrimSpace(text) == "" })
	if len(texts) == 0 {
		return "", nil
	}
	if f.Type == MultiChoiceField {
		return f.readChoices(texts)
	}
	if len(texts) > 1 {
		return "", errors.New("give one value, not a list")
	}
	if f.Type == TextField {
		if checkSize("answer", texts[0], maxBody) != nil {
			return "", fmt.Errorf("give plain text of at most %d KiB", maxBody>>10)
		}
		return valueOf(lineEnds.Replace(texts[0])), nil
	}
	return f.readWord(strings.TrimSpace(texts[0]))
}

// maxInteger is the largest that every JSON reader keeps exactly.
const maxInteger = 1<<53 - 1

func (f *Field) readWord(text string) (Value, error) {
	switch f.Type {
	case NumberField:
		n, exact := exactNumber(text)
		return typed(n, exact, "give a number of up to 15 digits, like 12.5")
	case IntegerField:
		n, exact := exactNumber(text)
		return typed(int64(n), exact && n == math.Trunc(n) && math.Abs(n) <= maxInteger, "give a whole number of up to 15 digits")
	case BooleanField:
		yes, known := map[string]bool{"true": true, "yes": true, "false": false, "no": false}[strings.ToLower(text)]
		return typed(yes, known, "give yes or no")
	case DateField:
		// A browser sends a year that was typed as 27 as the year 0027.
		day, err := time.Parse(time.DateOnly, text)
		return typed(text, err == nil && day.Year() >= 1000, "give a day, like 2026-12-31")
	case EmailField:
		return typed(text, isEmail(text), "give an email address")
	case URLField:
		u, err := url.Parse(text)
		return typed(text, err == nil && u.Scheme != "" && u.Host != "", "give a whole address, like https://example.com")
	default:
		option, err := f.option(text)
		return valueOf(option), err
	}
}

// exactNumber reads a number, and reports whether it is still the same after a trip through a JSON reader's float.
func exactNumber(text string) (float64, bool) {
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || len(text) > maxName {
		return 0, false
	}
	given, ok := new(big.Rat).SetString(text)
	kept, finite := new(big.Rat).SetString(strconv.FormatFloat(n, 'g', -1, 64))
	return n, ok && finite && given.Cmp(kept) == 0
}

func typed[T any](v T, ok bool, otherwise string) (Value, error) {
	if !ok {
		return "", errors.New(otherwise)
	}
	return valueOf(v), nil
}

func (f *Field) option(text string) (string, error) {
	i := finder(f.Options)(text)
	if i < 0 {
		return "", errors.New("choose from " + listOptions(f.Options))
	}
	return f.Options[i], nil
}

func (f *Field) readChoices(texts []string) (Value, error) {
	// Callers whose arguments are all text send the list as JSON.
	if _, err := f.option(texts[0]); err != nil && len(texts) == 1 && json.Valid([]byte(texts[0])) {
		texts = Value(texts[0]).Texts()
		if len(texts) == 0 {
			return "", nil
		}
	}
	chosen, err := each(unique(texts), f.option)
	return valueOf(unique(chosen)), err
}

func listOptions(options []string) string {
	quoted := make([]string, len(options))
	for i, option := range options {
		quoted[i] = quote(option)
	}
	return join(quoted)
}
