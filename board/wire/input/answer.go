package input

import (
	"fmt"

	"docket/board"
)

type decision string

const (
	accept  decision = "accept"
	decline decision = "decline"
)

func (decision) Values() []string { return []string{string(accept), string(decline)} }

type namedValue struct {
	Name  string      `arg:"name,required"`
	Value board.Value `arg:"value"`
}

// AnswerQuestion relays an owner's answer.
type AnswerQuestion struct {
	Question string       `arg:"question,required"`
	Decision decision     `arg:"decision" api:"Default accept"`
	Value    string       `arg:"value,json" doc:"For a choice or a text"`
	Values   []namedValue `arg:"values" doc:"For a form"`
	Note     string       `arg:"note"`
}

// NewAnswer is the same in the board's terms.
func (a AnswerQuestion) NewAnswer() (board.NewAnswer, error) {
	n := board.NewAnswer{Question: a.Question, Decline: a.Decision == decline, Note: a.Note, Value: a.Value, Values: map[string]board.Value{}}
	for _, v := range a.Values {
		if _, twice := n.Values[v.Name]; twice {
			return n, &board.Error{Code: board.Invalid, Message: fmt.Sprintf("values has %.60q twice. Give several choices as one list.", v.Name)}
		}
		n.Values[v.Name] = v.Value
	}
	return n, nil
}
