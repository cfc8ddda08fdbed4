package views

import (
	"net/url"

	"docket/board"
)

// Draft is a form that was refused: what was typed, and why the board refused it. The zero Draft is a fresh form.
type Draft struct {
	Values  url.Values
	Refusal *board.Error
}

// ValueOr is what was typed in a field, or in a fresh form its initial value.
func (d Draft) ValueOr(name, initial string) string {
	if d.Values.Has(name) {
		return d.Values.Get(name)
	}
	return initial
}

// Control is one labelled input of a form. Start with [Draft.Control], chain what else it needs, and end with
// the method that draws it, as in d.Control("name", "Name").Require().Input(TextInput, nil).
type Control struct {
	// ID must be set with [Control.InForm] where a page has several forms with the same field names.
	ID          string
	Name        string
	label       string
	hint        string
	placeholder string
	Problem     string
	Value       string
	Required    bool
	restorable  bool
	picker      PickerKind
}

// PickerKind is a value of data-picker, by which picker.js gives a control a list that filters as you type.
type PickerKind string

// The kinds of picker.
const (
	PersonPicker PickerKind = "person"
	LabelPicker  PickerKind = "label"
	TaskPicker   PickerKind = "task"
)

// Picks makes the control a picker.
func (c Control) Picks(kind PickerKind) Control {
	c.picker = kind
	return c
}

// Restorable lets the browser put a choice back after Back. It suits a form that makes something new, and so shows nothing stored.
func (c Control) Restorable() Control {
	c.restorable = true
	return c
}

// Control starts an input with what was typed in it.
func (d Draft) Control(name, label string) Control {
	return Control{ID: "field-" + name, Name: name, label: label, Value: d.Values.Get(name)}
}

// Require marks the control as one that must be filled in.
func (c Control) Require() Control {
	c.Required = true
	return c
}

// WithHint adds a line of help beneath the control.
func (c Control) WithHint(hint string) Control {
	c.hint = hint
	return c
}

// WithPlaceholder sets what the control shows while it is empty.
func (c Control) WithPlaceholder(placeholder string) Control {
	c.placeholder = placeholder
	return c
}

// WithValue sets the control's value, in place of what was typed.
func (c Control) WithValue(value string) Control {
	c.Value = value
	return c
}

// InForm puts a form's name in the control's id, so that the id is unique on a page with several such forms.
func (c Control) InForm(form string) Control {
	c.ID = form + "-" + c.Name
	return c
}
