package views

import (
	"slices"
	"strings"

	"github.com/a-h/templ"

	"docket/board"
	"docket/board/colour"
)

// Option is one choice in a menu, or in a group of radio buttons or checkboxes.
type Option struct {
	Value, Label, Hint string
	look               look
}

// look is what a picker needs beyond an option's words: the classes of its avatar or dot, and the name that a namesake would share.
type look struct{ mark, initials, name string }

func (l look) attributes() (set templ.OrderedAttributes) {
	for _, a := range [][2]string{{"data-mark", l.mark}, {"data-initials", l.initials}, {"data-name", l.name}} {
		if a[1] != "" {
			set = append(set, templ.KeyValue[string, any]{Key: a[0], Value: a[1]})
		}
	}
	return set
}

// withAvatar has a picker show somebody's avatar beside the option.
func (o Option) withAvatar(w board.Who) Option {
	o.look = look{"avatar " + colourClasses(w) + If(w.IsAssistant(), " assistant", ""), initials(w.Name), If(w.Name == o.Label, "", w.Name)}
	return o
}

// OptionsOf makes options that are labelled with their own values.
func OptionsOf(texts []string) []Option {
	options := make([]Option, len(texts))
	for i, text := range texts {
		options[i] = Option{Value: text, Label: text}
	}
	return options
}

// Nobody stands for no assignee where an empty value means something else. No name or address can be spelt like it.
const Nobody = "@"

// Choices is what a project's forms and filters offer.
type Choices struct {
	People  []board.Who
	Labels  []string
	Colours colour.Chosen
}

// LabelOptions lists the labels, with their colours.
func (c Choices) LabelOptions() []Option {
	options := OptionsOf(c.Labels)
	for i, label := range c.Labels {
		options[i].look.mark = "dot " + ColourClass(c.Colours.Of(label))
	}
	return options
}

// PeopleOptions lists the people and assistants, after any options that are given. People who share a name get their addresses.
func (c Choices) PeopleOptions(first ...Option) []Option {
	named := map[string]int{}
	for _, w := range c.People {
		named[strings.ToLower(NameWithOwner(w))]++
	}
	for _, w := range c.People {
		label := NameWithOwner(w)
		if named[strings.ToLower(label)] > 1 && w.Email != "" {
			label = Isolate(label) + " (" + w.Email + ")"
		}
		first = append(first, Option{Value: w.Address(), Label: label}.withAvatar(w))
	}
	return first
}

// EnsureOption adds a value that is no longer on offer, such as a disabled assignee, so that a menu can still show it as chosen.
func EnsureOption(options []Option, value, label string) []Option {
	if slices.ContainsFunc(options, func(o Option) bool { return o.Value == value }) {
		return options
	}
	return append(options, Option{Value: value, Label: label})
}

// WordOptions makes an option for each of values, in order, with its label from words.
func WordOptions[T ~string](words map[T]string, values ...T) (options []Option) {
	for _, v := range values {
		options = append(options, Option{Value: string(v), Label: words[v]})
	}
	return options
}

// PriorityOptions lists the priorities, highest first.
func PriorityOptions() []Option {
	return WordOptions(PriorityWords, board.Urgent, board.High, board.Normal, board.Low)
}
