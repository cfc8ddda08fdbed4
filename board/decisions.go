package board

import (
	"context"
	"time"

	"docket/board/approval"
	"docket/board/decision"
	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

var questionStates = []QuestionState{Unanswered, Accepted, Declined, Expired, Withdrawn}

// Values lists the states, for schemas.
func (QuestionState) Values() []string { return textutil.Strings(questionStates) }

// QuestionFilter says which questions [Board.AllQuestions] lists. Its zero fields match all.
type QuestionFilter struct {
	Project string
	Kind    QuestionKind
	State   QuestionState
	// Since is a time, a day, or a span such as 24h. It keeps the questions whose ChangedAt is no earlier.
	Since string
	Paging
}

// ChangedQuestion is an item of [Board.AllQuestions].
type ChangedQuestion struct {
	Question
	// ChangedAt is when it was last asked, ended, blanked or imported. A change never gets a time at or before one that could
	// already be read, so a poller that asks for the last time that it saw misses nothing.
	ChangedAt time.Time
	// Decision is set for an approval or a review that has ended.
	Decision *decision.Decision
}

// AllQuestions lists questions of every kind and state, and the decisions of deleted tasks, by ChangedAt. It collects no answers.
func (b *Board) AllQuestions(ctx context.Context, a Actor, f QuestionFilter) (Page[ChangedQuestion], error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (none Page[ChangedQuestion], _ error) {
		filter, err := tx.changeFilter(f)
		if err != nil {
			return none, err
		}
		return decision.Changes(tx.Tx, filter, func(c decision.Change) (ChangedQuestion, error) {
			if c.QuestionID == 0 {
				return ChangedQuestion{keptQuestion(*c.Decision), c.At, c.Decision}, nil
			}
			q, err := tx.showQuestion(c.QuestionID)
			return ChangedQuestion{q, c.At, c.Decision}, err
		})
	})
}

func (tx *tx) changeFilter(f QuestionFilter) (decision.ChangeFilter, error) {
	filter := decision.ChangeFilter{Project: f.Project, Kind: decision.Kind(f.Kind), State: decision.State(f.State), Paging: f.Paging}
	if f.Kind != "" {
		if err := refusal.CheckOneOf("kind", f.Kind, Approval, Review, Choice, Text, Form); err != nil {
			return filter, err
		}
	}
	if f.State != "" {
		if err := refusal.CheckOneOf("state", f.State, questionStates...); err != nil {
			return filter, err
		}
	}
	if f.Since == "" {
		return filter, nil
	}
	projects, err := tx.findProjectsWithArchived(f.Project)
	if err != nil {
		return filter, err
	}
	filter.Since, err = tx.earliestSince(f.Since, projects)
	return filter, err
}

// keptQuestion shows the decision of a deleted task as the question that it was.
func keptQuestion(d decision.Decision) Question {
	q := Question{
		ID: d.ID, Task: d.Task, TaskTitle: d.TaskTitle, Project: d.Project, Kind: QuestionKind(d.Kind), State: QuestionState(d.State),
		Prompt: d.Prompt, Details: d.Details, ExactAction: d.Proposed, Permission: d.Permission, Blanked: d.IsBlanked(),
		AskedBy: d.AskedBy, AskedAt: d.AskedAt, EndedAt: d.EndedAt, ApprovalsNeeded: d.ApprovalsNeeded,
	}
	if !d.Imported {
		q.Approvals = d.Approvals
	}
	if q.Blanked {
		q.Prompt = blankedPrompt
	}
	if d.DecidedBy == nil {
		q.Reason = d.Note
		return q
	}
	q.Answer = &Answer{
		By: *d.DecidedBy, At: d.EndedAt, Note: d.Note, ExactAction: d.Approved(), Edited: d.Edited != nil, Imported: d.Imported, Passkey: d.Passkey,
	}
	return q
}

// noteQuestion records that a question was asked or has ended, also for search, and keeps the decision of an approval or a review
// that has ended.
func (tx *tx) noteQuestion(id store.RowID, event EventKind) error {
	tx.questionsChanged = true
	if err := tx.replaceTerms(questionTerms, id); err != nil {
		return err
	}
	if err := decision.NoteChange(tx.Tx, id); err != nil || event != EventSettled {
		return err
	}
	q, err := tx.showQuestion(id)
	if err != nil || !q.Kind.IsDecision() {
		return err
	}
	var note string
	agreed := decision.Agreement{ApprovalsNeeded: q.ApprovalsNeeded, Approvals: q.Approvals}
	if q.Answer != nil {
		note, agreed.Passkey = q.Answer.Note, q.Answer.Passkey
	} else if note, err = tx.notesOfUnanswered(id, q.Reason); err != nil {
		return err
	}
	return decision.Record(tx.Tx, id, decision.State(q.State), note, agreed)
}

// notesOfUnanswered follows the reason why a question ended with the notes of those who had approved it by then.
func (tx *tx) notesOfUnanswered(id store.RowID, reason string) (string, error) {
	approvals, err := approval.Of(tx.Tx, id)
	notes := approvals.Notes(Who{}, "")
	if reason == "" || notes == "" {
		return reason + notes, err
	}
	return reason + "\n\n" + notes, err
}
