// Package form describes the fields of a question that is a form, and checks answers against them. It has no SQL.
//
// An asker's fields pass [CheckFields] once. An answer arrives as loose [Value]s, such as the text "12" from a browser,
// and [Read] gives each its field's type or says what is wrong with it.
package form

import (
	"cmp"
	"slices"

	"docket/board/internal/refusal"
	"docket/board/internal/textutil"
)

// FieldType says what a form's field takes.
type FieldType string

// The types of field. They are those that a form in MCP's elicitation can show.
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
func (FieldType) Values() []string { return textutil.Strings(fieldTypes) }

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

// CheckFields refuses fields that are invalid or share a name. It sets *fields to a copy with the default types filled in.
func CheckFields(fields *[]Field) error {
	if err := refusal.CheckCount("fields", len(*fields), refusal.MaxFields); err != nil {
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
			return refusal.Invalid.Errorf("Two fields are named %s. Give each its own name.", textutil.Quote(f.Name))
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
		refusal.CheckLine("field's name", &f.Name, refusal.MaxName),
		refusal.CheckLength("field's label", f.Label, refusal.MaxLine),
		refusal.CheckOneOf("field's type", f.Type, fieldTypes...),
		refusal.CheckLines("option", &f.Options, refusal.MaxLine, refusal.MaxFields),
	)
	if err != nil {
		return err
	}
	if chooses := f.Type == ChoiceField || f.Type == MultiChoiceField; chooses != (len(f.Options) > 0) {
		return refusal.Invalid.Errorf("The field %s must have options if its type is choice or multi_choice, and none otherwise.",
			textutil.Quote(f.Name))
	}
	f.Default, err = f.read(f.Default)
	if err != nil {
		return refusal.Invalid.Errorf("The default of the field %s will not do: %s.", textutil.Quote(f.Name), err)
	}
	return nil
}
