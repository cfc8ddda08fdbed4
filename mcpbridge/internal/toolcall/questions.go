package toolcall

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"docket/board"
	"docket/board/form"
)

// AskUser is the tool with which Claude Code puts questions to its user. It needs answers, not an approval.
const AskUser = "AskUserQuestion"

// maxLine is the board's limit, in characters, for a prompt, a label or an option.
const maxLine = 1000

// Questions is a call of [AskUser].
type Questions struct {
	input  fields
	folder string
	list   []question
}

type question struct {
	Text    string   `json:"question"`
	Header  string   `json:"header"`
	Multi   bool     `json:"multiSelect"`
	Options []option `json:"options"`
}

type option struct {
	Label       string `json:"label"`
	Description string `json:"description"`
	Preview     string `json:"preview"`
}

var errQuestions = &board.Error{Code: board.Invalid, Message: AskUser + " needs a list of questions, each with a text of its own."}

// ReadQuestions reads a call of [AskUser].
func ReadQuestions(c Call) (Questions, error) {
	qs := Questions{input: fieldsOf(c.Input), folder: c.Folder}
	if json.Unmarshal(qs.input["questions"], &qs.list) != nil || len(qs.list) == 0 {
		return Questions{}, errQuestions
	}
	// Answers go back keyed by their question's text, so no two questions may have the same text.
	seen := map[string]bool{}
	for _, q := range qs.list {
		if oneLine(q.Text) == "" || seen[q.Text] {
			return Questions{}, errQuestions
		}
		seen[q.Text] = true
	}
	return qs, nil
}

// Wording returns the questions as a form. Each has its options, and a text field for an answer that is not among them.
func (qs Questions) Wording() Wording {
	w := Wording{Prompt: qs.list[0].Text}
	if len(qs.list) > 1 {
		w.Prompt = fmt.Sprintf("%d questions: %s", len(qs.list), w.Prompt)
	}
	w.Prompt = fit(w.Prompt)
	if qs.folder != "" {
		w.Details = quoted("The agent’s folder:", encode(qs.folder))
	}
	for i, q := range qs.list {
		w.Details += q.details()
		own := form.Field{Name: q.ownField(i), Label: fit(q.label()), Type: form.TextField}
		if len(q.Options) > 0 {
			choice := form.Field{Name: q.choiceField(i), Label: own.Label, Type: form.ChoiceField, Options: q.choices()}
			if q.Multi {
				choice.Type = form.MultiChoiceField
			}
			w.Fields, own.Label = append(w.Fields, choice), fit("Another answer, or a remark, on “"+cmp.Or(q.Header, q.Text)+"”")
		}
		w.Fields = append(w.Fields, own)
	}
	return w
}

// choiceField names a field after its question, since a decline's note lists what was entered by name.
func (q question) choiceField(i int) string { return oneLine(fmt.Sprintf("%d. %.80s", i+1, q.Text)) }
func (q question) ownField(i int) string    { return q.choiceField(i) + " (typed)" }

func (q question) label() string {
	if q.Header == "" {
		return q.Text
	}
	return q.Header + ": " + q.Text
}

func (o option) text() string {
	if o.Description == "" {
		return o.Label
	}
	return o.Label + " — " + o.Description
}

// choices returns the options as the form shows them. They are numbered only if one would be blank, or read the same as another.
func (q question) choices() []string {
	var plain, numbered []string
	distinct := true
	for i, o := range q.Options {
		text := fit(o.text())
		distinct = distinct && text != "" && !slices.Contains(plain, text)
		plain, numbered = append(plain, text), append(numbered, fit(fmt.Sprintf("%d. %s", i+1, text)))
	}
	if distinct {
		return plain
	}
	return numbered
}

// details returns, as Markdown, what a form field cannot show: previews, and texts that are too long or have several lines.
func (q question) details() string {
	var details strings.Builder
	if label := strings.TrimSpace(q.label()); fit(label) != label {
		details.WriteString(verbatim("A question in full:", label))
	}
	for _, o := range q.Options {
		if text := strings.TrimSpace(o.text()); fit(text) != text {
			details.WriteString(verbatim("An option in full:", text))
		}
		if o.Preview != "" {
			details.WriteString(quoted("The preview of", encode(o.Label)) + verbatim("", o.Preview))
		}
	}
	return details.String()
}

// reply is what a person gave for one question.
type reply struct{ question, answer, note string }

// replies turns the form's values into a reply for each question that was not skipped.
func (qs Questions) replies(values map[string]form.Value) []reply {
	var replies []reply
	for i, q := range qs.list {
		chosen := values[q.choiceField(i)].Texts()
		var labels []string
		for j, choice := range q.choices() {
			if slices.Contains(chosen, choice) {
				labels = append(labels, q.listed(q.Options[j].Label))
			}
		}
		own := strings.Join(values[q.ownField(i)].Texts(), "")
		if len(labels) > 0 {
			replies = append(replies, reply{q.Text, strings.Join(labels, ", "), own})
		} else if own != "" {
			replies = append(replies, reply{q.Text, own, ""})
		}
	}
	return replies
}

// listed quotes a label that could be taken for two in a list.
func (q question) listed(label string) string {
	if q.Multi && strings.Contains(label, ", ") {
		return string(encode(label))
	}
	return label
}

// Answered is the call's input with the person's answers, in place of any that the agent put there itself.
// It is nil if the person gave nothing.
func (qs Questions) Answered(a board.Answer) json.RawMessage {
	replies := qs.replies(a.Values)
	// Claude Code passes on notes only with a question, so the note on the whole form goes with the last.
	if a.Note != "" {
		if len(replies) == 0 {
			replies = []reply{{question: qs.list[0].Text}}
		}
		last := &replies[len(replies)-1]
		last.note = strings.TrimSpace(last.note + "\nOn the whole: " + a.Note)
	}
	if len(replies) == 0 {
		return nil
	}
	answers, annotations := fields{}, fields{}
	for _, r := range replies {
		if r.answer != "" {
			answers[r.question] = encode(r.answer)
		}
		if r.note != "" {
			annotations[r.question] = encode(fields{"notes": encode(r.note)})
		}
	}
	return encode(fields{"questions": qs.input["questions"], "answers": encode(answers), "annotations": encode(annotations)})
}

// Summary gives a form's values as text, for a verdict that can carry only a message.
func (qs Questions) Summary(values map[string]form.Value) string {
	var text strings.Builder
	for _, r := range qs.replies(values) {
		text.WriteString("\n\n" + strings.TrimSpace(r.question+"\n"+r.answer+"\n"+r.note))
	}
	return text.String()
}

func oneLine(text string) string {
	return strings.TrimSpace(strings.Join(strings.FieldsFunc(text, unicode.IsControl), " "))
}

// fit makes text one line of at most maxLine characters. The board stores that unchanged, so an answer can be matched with its option.
func fit(text string) string {
	line := []rune(oneLine(text))
	if len(line) > maxLine {
		line = append(line[:maxLine-1], '…')
	}
	return string(line)
}

// verbatim returns text as a code block, with a fence longer than any run of backticks in it.
func verbatim(label, text string) string {
	longest, run := 2, 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return label + "\n\n" + fence + "\n" + text + "\n" + fence + "\n\n"
}
