package views

import (
	"slices"

	"docket/board"
)

// Option is one choice in a menu, or in a group of radio buttons or checkboxes.
type Option struct {
	Value, Label, Hint string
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
	People []board.Who
	Labels []string
}

// PeopleOptions lists the people and assistants, after any options that are given.
func (c Choices) PeopleOptions(first ...Option) []Option {
	for _, w := range c.People {
		first = append(first, Option{Value: w.Address(), Label: NameWithOwner(w)})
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
