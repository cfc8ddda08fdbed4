package inboxview

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"docket/board"
	"docket/board/form"
	"docket/board/runs"
	"docket/web/internal/views"
)

// Decision is the value of the button that sent an answer.
type Decision string

// The decisions.
const (
	Accept  Decision = "accept"
	Decline Decision = "decline"
)

const fieldPrefix = "field-"

// FieldName is the input's name for a form's field. It goes by position, since the asker's names could be anything.
func FieldName(i int) string {
	return fieldPrefix + strconv.Itoa(i)
}

// Question is one question's page.
type Question struct {
	Item  board.InboxItem
	Texts Texts
	Diff  views.Diff
	// Back is where answering leads.
	Back  string
	Draft views.Draft
}

// questionCard is a question with its controls, the same wherever it is shown.
type questionCard struct {
	item  board.InboxItem
	texts Texts
	diff  views.Diff
	back  string
	draft views.Draft
	// ownPage is set on the question's own page, and onTask on its task's. Neither is in the inbox.
	ownPage, onTask bool
}

// QuestionOnTask is a question's card for the page of its task. Answering leads to back.
// unseen is as in [board.InboxItem].
func QuestionOnTask(q board.Question, unseen []board.Comment, run *runs.Run, back string) templ.Component {
	return questionCard{item: board.InboxItem{Question: q, Unseen: unseen, Run: run}, back: back, onTask: true}.view()
}

// maxInlineText is how many bytes of details, action and messages a question shows in the inbox or on a task's page.
const maxInlineText = 32 << 10

// tooLong reports whether the card shows only a link to the question's own page. The text is never cut short,
// since nobody should approve what they could not read.
func (c questionCard) tooLong() bool {
	size := len(c.item.Details) + max(len(c.item.ExactAction), len(c.item.PresentText()))
	for _, m := range c.item.Unseen {
		size += len(m.Body)
	}
	return !c.ownPage && size > maxInlineText
}

func (c questionCard) id() string {
	return "question-" + c.item.ID
}

func (c questionCard) control(name, label string) views.Control {
	return c.draft.Control(name, label).InForm(c.id())
}

func (c questionCard) action() string {
	return c.draft.ValueOr("exact_action", c.item.PresentText())
}

func (c questionCard) edited() bool {
	return lineEndings.Replace(c.action()) != lineEndings.Replace(c.item.PresentText())
}

func (c questionCard) blockerKeys(separator string) string {
	var keys []string
	for _, b := range c.item.BlockedBy {
		keys = append(keys, b.Key)
	}
	return strings.Join(keys, separator)
}

// lacksNote reports whether a decline was refused that came without a note.
func (c questionCard) lacksNote() bool {
	sent := c.draft.Values
	return c.draft.Refusal != nil && c.draft.Refusal.Code == board.Invalid && c.item.Kind.IsDecision() &&
		Decision(sent.Get("decision")) == Decline && strings.TrimSpace(sent.Get("note")) == ""
}

func (c questionCard) noteAlertID() string { return c.id() + "-note-alert" }

// noteAttributes gives a missing note the focus, so that the next key types and does not press Decline again.
func (c questionCard) noteAttributes() templ.Attributes {
	attributes := templ.Attributes{"rows": "3", "class": "note"}
	if c.lacksNote() {
		maps.Copy(attributes, templ.Attributes{"aria-invalid": "true", "aria-describedby": c.noteAlertID(), "autofocus": true})
	}
	return attributes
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

// AnswererOptions lists the people to whom a question can be readdressed.
func AnswererOptions(people []board.Who) (options []views.Option) {
	for _, who := range people {
		options = append(options, views.Option{Value: who.Email, Label: who.Name})
	}
	return options
}

// unsent is what was typed into a form that is no longer on offer.
func (c questionCard) unsent() []string {
	var texts []string
	for _, name := range slices.Sorted(maps.Keys(c.draft.Values)) {
		if name == "note" || name == "line_note" || name == "value" || strings.HasPrefix(name, fieldPrefix) || name == "exact_action" && c.edited() {
			texts = append(texts, c.draft.Values[name]...)
		}
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// field gives the input for a form's field, and its values: those that were sent, or else its default.
func (c questionCard) field(i int) (views.Control, []string) {
	f := c.item.Fields[i]
	input := c.control(FieldName(i), fieldLabel(f)+views.If(f.Required, "", " (optional)"))
	input.Required = f.Required
	values := f.Default.Texts()
	if refusal := c.draft.Refusal; refusal != nil {
		input.Problem, values = refusal.Fields[f.Name], c.draft.Values[input.Name]
	}
	return input.WithValue(strings.Join(values, "\n")), values
}

func fieldLabel(f form.Field) string {
	return cmp.Or(f.Label, f.Name)
}

var fieldInputs = map[form.FieldType]struct {
	kind views.InputType
	more templ.Attributes
}{
	form.NumberField:  {views.NumberInput, templ.Attributes{"step": "any"}},
	form.IntegerField: {kind: views.NumberInput},
	form.DateField:    {views.DateInput, templ.Attributes{"min": "1000-01-01", "max": "9999-12-31"}},
	form.EmailField:   {kind: views.EmailInput},
	form.URLField:     {kind: views.URLInput},
}

var yesOrNo = []views.Option{{Value: "true", Label: "Yes"}, {Value: "false", Label: "No"}}

// skippable adds "No answer" to an optional field's radio buttons, since a browser cannot clear a choice once it is made.
func skippable(options []views.Option, f form.Field) []views.Option {
	return views.If(f.Required, options, slices.Concat(options, []views.Option{{Label: "No answer"}}))
}

func valueWords(f form.Field, v form.Value) string {
	if f.Type == form.BooleanField {
		return views.If(v == "true", "Yes", "No")
	}
	return strings.Join(v.Texts(), ", ")
}

// Verdict says in a word or so how a question ended.
func Verdict(q board.Question) string {
	switch {
	case q.State == board.Expired:
		return "Expired"
	case q.State == board.Withdrawn:
		return "Withdrawn"
	case q.State == board.Declined:
		return "Declined"
	case !q.Kind.IsDecision():
		return "Answered"
	default:
		return views.If(q.Answer.Edited, "Approved with edits", "Approved")
	}
}

// lineEndings makes all line endings alike before texts are compared, since a browser changes them when it sends a form.
var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// AnswerText is all that [AnswerGiven] shows, as one text.
func AnswerText(q board.Question) string {
	if q.Answer == nil {
		return q.Reason
	}
	parts := []string{q.Answer.Value}
	for _, f := range q.Fields {
		if v, ok := q.Answer.Values[f.Name]; ok {
			parts = append(parts, valueWords(f, v))
		}
	}
	return strings.Join(append(parts, q.Answer.Note), " ")
}
