package main

import (
	"math/bits"

	"github.com/anishathalye/porcupine"

	"docket/board"
)

// The moves on an approval that a policy governs, besides reading and cancelling.
const (
	approving     moveKind = "approve"
	editing       moveKind = "edit"
	declining     moveKind = "decline"
	settingPolicy moveKind = "set the policy"
	demoting      moveKind = "make a viewer"
	promoting     moveKind = "make a member"
)

// voterSet has a bit for each of a project's voters.
type voterSet uint

const (
	voterCount          = 4
	allVoters  voterSet = 1<<voterCount - 1
)

func (s voterSet) size() int { return bits.OnesCount(uint(s)) }

// firstText is the action as it is asked. Each edit has a text that no other has.
const firstText = "deploy"

type ballotMove struct {
	kind moveKind
	// who answers, has their role changed, or is named by the policy.
	who    voterSet
	needed int
	// saw is the text that the page showed, and edit the one that was typed.
	saw, edit string
}

// ballotEffect is what a reply says. Only a read says more than whether it was refused.
type ballotEffect struct {
	refused  bool
	state    board.QuestionState
	needed   int
	agreed   voterSet
	approved string
}

// ballotState is the model: the rules for one approval under a policy, one move at a time.
type ballotState struct {
	needed         int
	named, viewers voterSet
	state          board.QuestionState
	text           string
	agreed         voterSet
}

var firstBallot = ballotState{needed: 2, named: allVoters, state: board.Unanswered, text: firstText}

var ballotModel = porcupine.Model{
	Init: func() any { return firstBallot },
	Step: func(state, input, output any) (bool, any) {
		s := state.(ballotState)
		want := s.apply(input.(ballotMove))
		return output.(ballotEffect) == want, s
	},
}

func (s *ballotState) approvers() voterSet { return s.named &^ s.viewers }
func (s *ballotState) counted() voterSet   { return s.agreed & s.approvers() }

func (s *ballotState) apply(m ballotMove) ballotEffect {
	switch m.kind {
	case approving, editing, declining:
		return ballotEffect{refused: !s.answer(m)}
	case settingPolicy:
		isNew := m.who != s.named || m.needed != s.needed
		if isNew && (m.who&s.viewers&^s.named != 0 || (m.who&^s.viewers).size() < m.needed) {
			return ballotEffect{refused: true}
		}
		s.needed, s.named = m.needed, m.who
	case demoting:
		s.viewers |= m.who
	case promoting:
		s.viewers &^= m.who
	case cancelling:
		if s.state == board.Unanswered {
			s.state = board.Withdrawn
		}
	default:
		return s.show()
	}
	return ballotEffect{}
}

func (s *ballotState) show() ballotEffect {
	switch s.state {
	case board.Unanswered:
		return ballotEffect{state: s.state, needed: s.needed, agreed: s.counted()}
	case board.Accepted:
		return ballotEffect{state: s.state, agreed: s.agreed, approved: s.text}
	}
	return ballotEffect{state: s.state}
}

func (s *ballotState) answer(m ballotMove) (taken bool) {
	switch {
	case s.state != board.Unanswered || m.who&s.approvers() == 0:
		return false
	case m.kind == declining:
		s.state = board.Declined
		return true
	case m.saw != s.text:
		return false
	case m.kind == editing:
		s.text, s.agreed = m.edit, 0
	case s.agreed&m.who != 0 && s.counted().size() < s.needed:
		return false
	}
	if s.agreed |= m.who; s.counted().size() >= s.needed {
		s.state, s.agreed = board.Accepted, s.counted()
	}
	return true
}
