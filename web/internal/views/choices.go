package views

import (
	"slices"
	"strings"
	"time"

	"docket/board"
)

// Nobody stands for no assignee where an empty value means something else. No name or address can be spelt like it.
const Nobody = "@"

// Choices is what a project's forms and filters offer.
type Choices struct {
	People []board.Who
	Labels []string
}

func (c Choices) people(first ...option) []option {
	for _, w := range c.People {
		first = append(first, option{value: w.Address(), label: nameWithOwner(w)})
	}
	return first
}

// mentions offers an address where a name would not say who is meant. A mention can be a first name, in any letter case.
func (c Choices) mentions() (options []option) {
	called := map[string]int{}
	for _, w := range c.People {
		name := strings.ToLower(w.Name)
		called[name]++
		if first, _, more := strings.Cut(name, " "); more {
			called[first]++
		}
	}
	for _, w := range c.People {
		options = append(options, option{value: pick(called[strings.ToLower(w.Name)] > 1, w.Address(), w.Name), label: nameWithOwner(w)})
	}
	return options
}

// including keeps a menu truthful about a value that is no longer on offer.
func including(options []option, value, label string) []option {
	if slices.ContainsFunc(options, func(o option) bool { return o.value == value }) {
		return options
	}
	return append(options, option{value: value, label: label})
}

func wordOptions[T ~string](words map[T]string, values ...T) (options []option) {
	for _, v := range values {
		options = append(options, option{value: string(v), label: words[v]})
	}
	return options
}

func priorities() []option {
	return wordOptions(priorityWords, board.Urgent, board.High, board.Normal, board.Low)
}

func statuses() []option {
	return wordOptions(statusWords, board.Working, board.InputRequired, board.Completed, board.Failed, board.Cancelled)
}

var dueWords = map[board.DueFilter]string{board.Overdue: "Overdue", board.DueInWeek: "Due in a week", board.NotDue: "No due date"}

func dueFilters() []option {
	return wordOptions(dueWords, board.Overdue, board.DueInWeek, board.NotDue)
}

// spanOptions includes the project's own, which the board lets be any other.
func spanOptions(words func(time.Duration) string, usual []time.Duration, own time.Duration) (options []option) {
	spans := append(slices.Clone(usual), own)
	slices.Sort(spans)
	for _, span := range slices.Compact(spans) {
		options = append(options, option{value: span.String(), label: words(span)})
	}
	return options
}

func accountOption(w board.Who) option {
	return option{value: w.Email, label: w.Name + " (" + w.Email + ")"}
}
