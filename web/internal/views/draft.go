package views

import (
	"net/url"

	"docket/board"
)

// Draft is a form that was refused: what was typed, and why it would not do. The zero Draft is a fresh form.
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

// Control is one labelled input of a form.
type Control struct {
	// ID is needed only where a page has several forms with the same names.
	ID          string
	Name        string
	label       string
	hint        string
	placeholder string
	Problem     string
	Value       string
	Required    bool
}

// Control starts an input with what was typed in it.
func (d Draft) Control(name, label string) Control {
	return Control{ID: "field-" + name, Name: name, label: label, Value: d.Values.Get(name)}
}

func (c Control) Require() Control {
	c.Required = true
	return c
}

func (c Control) WithHint(hint string) Control {
	c.hint = hint
	return c
}

func (c Control) WithPlaceholder(placeholder string) Control {
	c.placeholder = placeholder
	return c
}

func (c Control) WithValue(value string) Control {
	c.Value = value
	return c
}

// InForm keeps the control's id apart from its namesakes in other forms.
func (c Control) InForm(form string) Control {
	c.ID = form + "-" + c.Name
	return c
}
