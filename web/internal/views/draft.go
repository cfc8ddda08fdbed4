package views

import (
	"net/url"
	"strings"

	"docket/board"
)

// Draft is a form that was refused: what was typed, and why it would not do. The zero Draft is a fresh form.
type Draft struct {
	Values  url.Values
	Refusal *board.Error
}

// or is what was typed in a field, or in a fresh form its initial value.
func (d Draft) or(name, initial string) string {
	if d.Values.Has(name) {
		return d.Values.Get(name)
	}
	return initial
}

// control is one labelled input of a form.
type control struct {
	// id is needed only where a page has several forms with the same names.
	id          string
	name        string
	label       string
	hint        string
	placeholder string
	problem     string
	value       string
	required    bool
}

// control starts an input with what was typed in it.
func (d Draft) control(name, label string) control {
	return control{id: "field-" + name, name: name, label: label, value: d.Values.Get(name)}
}

func (c control) needed() control {
	c.required = true
	return c
}

func (c control) hinting(hint string) control {
	c.hint = hint
	return c
}

func (c control) suggesting(placeholder string) control {
	c.placeholder = placeholder
	return c
}

func (c control) holding(value string) control {
	c.value = value
	return c
}

// within keeps the control's id apart from its namesakes in other forms.
func (c control) within(form string) control {
	c.id = form + "-" + c.name
	return c
}

type option struct {
	value, label, hint string
}

func optionsOf(texts []string) []option {
	options := make([]option, len(texts))
	for i, text := range texts {
		options[i] = option{value: text, label: text}
	}
	return options
}

// lineEnds makes all line endings alike, for comparing texts: they do not survive a form.
var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
