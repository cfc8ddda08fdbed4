package main

import (
	"fmt"
	"strings"

	"github.com/anishathalye/porcupine"

	"docket/board"
)

// moveKind is what a client tries to do to a task.
type moveKind string

const (
	claiming   moveKind = "claim"
	answering  moveKind = "answer"
	cancelling moveKind = "cancel"
	finishing  moveKind = "finish"
	asking     moveKind = "ask"
	reading    moveKind = "read"
)

type move struct {
	kind moveKind
	by   string
	// mark is unique to the move, and goes in its answer, reason or summary. It tells whose write the task kept.
	mark string
	// next makes a claim ask for the project's next ready task.
	next bool
	// claimID and outcome are a finish's.
	claimID string
	outcome board.ClaimEnding
}

// effect is what a move's reply says. It has only the parts that such a reply has.
type effect struct {
	refusal  board.Code
	claimID  string
	card     cardState
	question questionState
}

type cardState struct {
	status          board.Status
	holder          string
	cancelRequested bool
	summary         string
}

type questionState struct {
	state  board.QuestionState
	answer string
}

// taskState is the model: the rules of docs/reference/concepts.md for one task with at most one question, one move at a time.
type taskState struct {
	card         cardState
	question     questionState
	claimID      string
	cancelReason string
	// endedClaims lists how holders ended their claims. It is text so that states can be compared.
	endedClaims string
}

var taskModel = porcupine.Model{
	Init: func() any { return taskState{card: cardState{status: board.Working}} },
	Step: func(state, input, output any) (bool, any) {
		s, got := state.(taskState), output.(effect)
		want := s.apply(input.(move), got.claimID)
		return got == want, s
	},
}

// apply is given the id of any new claim, which no model could foresee.
func (s *taskState) apply(m move, newClaimID string) effect {
	switch m.kind {
	case claiming:
		return s.claim(m, newClaimID)
	case answering:
		return s.answer(m)
	case cancelling:
		return s.cancel(m)
	case finishing:
		return s.finish(m)
	case asking:
		s.card.status, s.question.state = board.InputRequired, board.Unanswered
	}
	return s.show()
}

func (s *taskState) show() effect { return effect{card: s.card, question: s.question} }

func (s *taskState) claim(m move, id string) effect {
	if s.card.status == board.Working && s.claimID == "" {
		s.claimID, s.card.holder = id, m.by
		return effect{claimID: id, card: s.card, question: s.question}
	} else if m.next {
		return effect{}
	}
	return effect{refusal: board.Conflict}
}

func (s *taskState) answer(m move) effect {
	if s.question.state != board.Unanswered {
		return effect{refusal: board.Conflict}
	}
	s.card.status, s.question = board.Working, questionState{board.Accepted, m.mark}
	return effect{question: s.question}
}

func (s *taskState) cancel(m move) effect {
	switch {
	case s.card.status.Ended(), s.card.cancelRequested:
	case s.claimID == "":
		s.end(board.Cancelled, m.mark)
	default:
		s.withdraw()
		s.card.status, s.card.cancelRequested, s.cancelReason = board.Working, true, m.mark
	}
	return effect{card: s.card}
}

func (s *taskState) finish(m move) effect {
	ending := fmt.Sprintf("(%s %s)", m.claimID, m.outcome)
	switch {
	case m.claimID != "" && strings.Contains(s.endedClaims, ending):
		return s.show()
	case m.claimID != "" && m.claimID != s.claimID:
		return effect{refusal: board.ClaimLost}
	case s.card.status.Ended(), m.claimID != s.claimID, s.card.status == board.InputRequired && board.Status(m.outcome) == board.Completed:
		return effect{refusal: board.Conflict}
	}
	s.claimID, s.card.holder, s.endedClaims = "", "", s.endedClaims+ending
	if m.outcome != board.HandedBack {
		s.end(board.Status(m.outcome), m.mark)
	} else if s.card.cancelRequested {
		s.end(board.Cancelled, s.cancelReason)
	}
	return s.show()
}

func (s *taskState) end(status board.Status, summary string) {
	s.withdraw()
	s.card = cardState{status: status, summary: summary}
}

func (s *taskState) withdraw() {
	if s.question.state == board.Unanswered {
		s.question.state = board.Withdrawn
	}
}
