package views

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"docket/board"
)

// Decision is the value of the button that sent an answer, or a consent.
type Decision string

// The decisions.
const (
	Accept  Decision = "accept"
	Decline Decision = "decline"
	Allow   Decision = "allow"
	Deny    Decision = "deny"
)

const fieldPrefix = "field-"

// FieldName is the input's name for a form's field. It goes by position, since the asker's names could be anything.
func FieldName(i int) string {
	return fieldPrefix + strconv.Itoa(i)
}

// Question is one question's page.
type Question struct {
	Item board.InboxItem
	// Back is where answering leads.
	Back  string
	Draft Draft
}

// questionCard is a question with its controls, the same wherever it is shown.
type questionCard struct {
	item  board.InboxItem
	back  string
	draft Draft
	// alone is set on its own page, and onTask on its task's.
	alone, onTask bool
	focused       bool
}

// longestListed is the most text that a question brings to a page which it shares.
const longestListed = 32 << 10

// tooLong sends the person to the question's own page. Nobody should approve what was cut short.
func (c questionCard) tooLong() bool {
	return !c.alone && len(c.item.Details)+len(c.item.ExactAction) > longestListed
}

func (c questionCard) id() string {
	return "question-" + c.item.ID
}

func (c questionCard) control(name, label string) control {
	return c.draft.control(name, label).within(c.id())
}

func (c questionCard) action() string {
	return c.draft.or("exact_action", c.item.ExactAction)
}

func (c questionCard) edited() bool {
	return lineEnds.Replace(c.action()) != lineEnds.Replace(c.item.ExactAction)
}

func (c questionCard) blockerKeys(separator string) string {
	var keys []string
	for _, b := range c.item.BlockedBy {
		keys = append(keys, b.Key)
	}
	return strings.Join(keys, separator)
}

func noteHint(q board.Question) string {
	switch {
	case q.Permission && q.Kind == board.Approval:
		return "Why you decline. The agent gets no note with an approval."
	case q.Kind.IsDecision():
		return "Optional, unless you decline"
	}
	return "Optional"
}

func answererOptions(people []board.Who) (options []option) {
	for _, who := range people {
		options = append(options, option{value: who.Email, label: who.Name})
	}
	return options
}

// unsent is what was typed into a form that is no longer on offer.
func (c questionCard) unsent() []string {
	var texts []string
	for _, name := range slices.Sorted(maps.Keys(c.draft.Values)) {
		if name == "note" || name == "value" || strings.HasPrefix(name, fieldPrefix) || name == "exact_action" && c.edited() {
			texts = append(texts, c.draft.Values[name]...)
		}
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// field gives the input for a form's field, and its values: those that were sent, or else its default.
func (c questionCard) field(i int) (control, []string) {
	f := c.item.Fields[i]
	input := c.control(FieldName(i), fieldLabel(f)+pick(f.Required, "", " (optional)"))
	input.required = f.Required
	values := f.Default.Texts()
	if refusal := c.draft.Refusal; refusal != nil {
		input.problem, values = refusal.Fields[f.Name], c.draft.Values[input.name]
	}
	return input.holding(strings.Join(values, "\n")), values
}

func fieldLabel(f board.Field) string {
	return cmp.Or(f.Label, f.Name)
}

var fieldInputs = map[board.FieldType]struct {
	kind inputType
	more templ.Attributes
}{
	board.NumberField:  {numberInput, templ.Attributes{"step": "any"}},
	board.IntegerField: {kind: numberInput},
	board.DateField:    {dateInput, templ.Attributes{"min": "1000-01-01", "max": "9999-12-31"}},
	board.EmailField:   {kind: emailInput},
	board.URLField:     {kind: urlInput},
}

var yesOrNo = []option{{value: "true", label: "Yes"}, {value: "false", label: "No"}}

// skippable lets a radio button be unchosen.
func skippable(options []option, f board.Field) []option {
	return pick(f.Required, options, slices.Concat(options, []option{{label: "No answer"}}))
}

func valueWords(f board.Field, v board.Value) string {
	if f.Type == board.BooleanField {
		return pick(v == "true", "Yes", "No")
	}
	return strings.Join(v.Texts(), ", ")
}
