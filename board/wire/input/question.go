package input

import (
	"fmt"

	"docket/board"
	"docket/board/form"
	"docket/board/wire/record"
)

// Field is a [form.Field] as an argument.
type Field struct {
	Name     string         `arg:"name,required"`
	Label    string         `arg:"label"`
	Type     form.FieldType `arg:"type"`
	Options  []string       `arg:"options"`
	Required bool           `arg:"required"`
	Default  form.Value     `arg:"default"`
}

// Ask describes a question.
type Ask struct {
	Kind        board.QuestionKind `arg:"kind,required"`
	Prompt      string             `arg:"prompt,required" doc:"One clear question"`
	Task        string             `arg:"task" doc:"The task it pauses, if any" api:"The task that it pauses. Without one it gets its own."`
	Project     string             `arg:"project" api:"Default: the only one in scope"`
	ClaimID     string             `arg:"claim_id" api:"Renews this claim."`
	Details     string             `arg:"details" doc:"Markdown"`
	ExactAction string             `arg:"exact_action,json" doc:"The command, diff, JSON or draft to approve, verbatim"`
	Editable    bool               `arg:"editable" doc:"The person may edit exact_action"`
	Options     []string           `arg:"options" doc:"For a choice"`
	Fields      []Field            `arg:"fields" doc:"For a form"`
	Attachments []string           `arg:"attachments" doc:"The task's files to show, by id or name"`
	To          []string           `arg:"to" doc:"Who may answer; default any member"`
	ExpiresIn   int                `arg:"expires_in_seconds" doc:"Default never"`
	RequestID   string             `arg:"request_id"`
}

// NewQuestion converts the arguments for the board.
func (a Ask) NewQuestion() board.NewQuestion {
	return board.NewQuestion{
		Task: a.Task, Project: a.Project, ClaimID: a.ClaimID, Kind: a.Kind, Prompt: a.Prompt, Details: a.Details,
		ExactAction: a.ExactAction, Editable: a.Editable, Options: a.Options, To: a.To, Attachments: a.Attachments,
		Fields:    record.Each(a.Fields, func(f Field) form.Field { return form.Field(f) }),
		ExpiresIn: Seconds(a.ExpiresIn), RequestID: a.RequestID,
	}
}

// WithdrawQuestion takes back a question.
type WithdrawQuestion struct {
	Question string `arg:"question,required"`
	Reason   string `arg:"reason"`
}

type decision string

const (
	accept  decision = "accept"
	decline decision = "decline"
)

func (decision) Values() []string { return []string{string(accept), string(decline)} }

type namedValue struct {
	Name  string     `arg:"name,required"`
	Value form.Value `arg:"value"`
}

// AnswerQuestion relays an owner's answer.
type AnswerQuestion struct {
	Question string       `arg:"question,required"`
	Decision decision     `arg:"decision" api:"Default accept"`
	Value    string       `arg:"value,json" doc:"For a choice or a text"`
	Values   []namedValue `arg:"values" doc:"For a form"`
	Note     string       `arg:"note"`
}

// NewAnswer converts the arguments for the board. It refuses a form field that is given twice.
func (a AnswerQuestion) NewAnswer() (board.NewAnswer, error) {
	n := board.NewAnswer{Question: a.Question, Decline: a.Decision == decline, Note: a.Note, Value: a.Value, Values: map[string]form.Value{}}
	for _, v := range a.Values {
		if _, twice := n.Values[v.Name]; twice {
			return n, &board.Error{Code: board.Invalid, Message: fmt.Sprintf("values has %.60q twice. Give several choices as one list.", v.Name)}
		}
		n.Values[v.Name] = v.Value
	}
	return n, nil
}
