package board

import (
	"context"
	"slices"
	"strings"
	"time"

	"docket/board/approval"
	"docket/board/form"
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/standing"
)

// QuestionKind says what a question asks for.
type QuestionKind string

// The kinds of question.
const (
	Approval QuestionKind = "approval"
	Review   QuestionKind = "review" // only the board makes these
	Choice   QuestionKind = "choice"
	Text     QuestionKind = "text"
	Form     QuestionKind = "form"
)

var askableKinds = []QuestionKind{Approval, Choice, Text, Form}

// Values lists the kinds that a caller can ask, for schemas.
func (QuestionKind) Values() []string { return textutil.Strings(askableKinds) }

// IsDecision reports whether the question is an approval or a review, which only a signed-in person can settle.
func (k QuestionKind) IsDecision() bool { return k == Approval || k == Review }

// QuestionState says whether, and how, a question has ended.
type QuestionState string

// The states of a question. All but the first are final.
const (
	Unanswered QuestionState = "open"
	Accepted   QuestionState = "accepted"
	Declined   QuestionState = "declined"
	Expired    QuestionState = "expired"
	Withdrawn  QuestionState = "withdrawn"
)

// Question is what a task waits on a person for. Its words never change, and it ends once.
type Question struct {
	ID        string `json:"ID"`
	Task      string `json:"Task"`
	TaskTitle string `json:"TaskTitle"`
	Project   string `json:"Project"`
	// QuestionOnly is set if the task exists just to carry this question.
	QuestionOnly bool         `json:"QuestionOnly"`
	Kind         QuestionKind `json:"Kind"`
	Prompt       string       `json:"Prompt"`
	// Details is Markdown. For a review it is the summary of the work.
	Details string `json:"Details"`
	// ExactAction is what an approval would allow, verbatim. For a review it is the result of the work.
	ExactAction string `json:"ExactAction"`
	Editable    bool   `json:"Editable"`
	// Permission is set for a permission prompt, whose approval covered one call and is no answer for later work.
	Permission bool         `json:"Permission"`
	Options    []string     `json:"Options"`
	Fields     []form.Field `json:"Fields"`
	AskedBy    *Who         `json:"AskedBy"`
	// To names who may answer. If it is empty, any member may.
	To        []Who         `json:"To"`
	AskedAt   time.Time     `json:"AskedAt"`
	ExpiresAt time.Time     `json:"ExpiresAt"`
	State     QuestionState `json:"State"`
	EndedAt   time.Time     `json:"EndedAt"`
	// Answer is set if the question was accepted or declined.
	Answer *Answer `json:"Answer"`
	// Reason says why it was withdrawn.
	Reason string `json:"Reason"`
	// CollectedAt is when the asker or the task's holder first read how it ended.
	CollectedAt time.Time `json:"CollectedAt"`
	// MayAnswer reports whether the actor could answer it now.
	MayAnswer bool `json:"MayAnswer"`
	// Standing is set for a permission prompt that asks about a tool call. It is left out of stored replies.
	Standing *standing.Prompt `json:"-"`
	// Undelivered is set for a permission prompt whose asker had gone before it could be given the answer.
	Undelivered bool `json:"Undelivered,omitzero"`
	// Stranded is set while it is open and nobody in To can answer it any more. An admin can then readdress it.
	Stranded bool `json:"Stranded,omitzero"`
	// Attachments are the files that it shows. A review shows those that its task had when it was submitted.
	Attachments []Attachment `json:"Attachments,omitzero"`
	// ApprovalsNeeded is how many people must agree. It is zero if no policy governs the question.
	ApprovalsNeeded int `json:"ApprovalsNeeded,omitzero"`
	// Approvals are those that count under the policy, oldest first.
	Approvals []approval.Approval `json:"Approvals,omitzero"`
}

// Answer is a person's reply to a question.
type Answer struct {
	By Who `json:"By"`
	// RelayedBy is the assistant that passed it on, if one did.
	RelayedBy *Who      `json:"RelayedBy"`
	At        time.Time `json:"At"`
	Note      string    `json:"Note"`
	// Value answers a choice or a text, and Values a form.
	Value  string                `json:"Value"`
	Values map[string]form.Value `json:"Values"`
	// ExactAction is the text as approved, and Edited says whether the person changed it.
	ExactAction string `json:"ExactAction"`
	Edited      bool   `json:"Edited"`
	// Imported is set if a file says that it was given. Nobody gave it on this board.
	Imported bool `json:"Imported"`
	// Passkey is set if every approval was confirmed with a passkey.
	Passkey bool `json:"Passkey,omitzero"`
	// StandingPermission is the id of the standing permission that was made with this answer to a permission prompt.
	StandingPermission string `json:"StandingPermission,omitzero"`
}

// question is a question's row, with its addressees.
type question struct {
	id          store.RowID
	publicID    string
	taskID      store.RowID
	attempt     int
	kind        QuestionKind
	askedBy     store.RowID
	ownerID     store.RowID
	to          []store.RowID
	fingerprint string
	prompt      string
	details     string
	exactAction string
	editable    bool
	options     []string
	fields      []form.Field
	askedAt     store.Instant
	expiresAt   store.Instant
	permission  bool
	heldUntil   store.Instant
	imported    bool
	toStandIn   bool // it is for an imported person who has no account, so admins answer it

	state       QuestionState
	endedAt     store.Instant
	endedBy     store.RowID
	relayedBy   store.RowID
	collectedAt store.Instant
	note        string
	value       string
	values      map[string]form.Value
	edited      *string
}

// isStandIn is an SQL condition: the addressee d is a stand-in, which is a placeholder for an imported person who has no
// account.
const isStandIn = `(SELECT stand_in_email FROM actors WHERE id = d.person_id) IS NOT NULL`

// Question returns one question. It does not mark the answer as collected.
func (b *Board) Question(ctx context.Context, a Actor, id string) (Question, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (Question, error) {
		q, _, err := tx.findQuestion(id)
		if err != nil {
			return Question{}, err
		}
		return tx.showQuestion(q.id)
	})
}

// Questions lists a task's questions, newest first.
func (b *Board) Questions(ctx context.Context, a Actor, task string, p Paging) (Page[Question], error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (Page[Question], error) {
		return pageOfTaskRows(tx, task, "questions", p, tx.showQuestion)
	})
}

func (tx *tx) question(id store.RowID) (*question, error) {
	q := &question{id: id}
	err := tx.Row(`SELECT public_id, task_id, attempt, kind, asked_by, owner_id, prompt, details, exact_action, editable, options, fields,
			asked_at, expires_at, state, ended_at, ended_by, relayed_by, collected_at, note, value, form_values, edited, permission, held_until,
			imported, imported AND EXISTS (SELECT 1 FROM addressees d WHERE d.question_id = $1 AND `+isStandIn+`)
		FROM questions WHERE id = $1`, id).Scan(
		&q.publicID, &q.taskID, &q.attempt, &q.kind, &q.askedBy, &q.ownerID, &q.prompt, &q.details, &q.exactAction, &q.editable,
		store.JSON(&q.options), store.JSON(&q.fields), &q.askedAt, &q.expiresAt, &q.state, &q.endedAt, &q.endedBy, &q.relayedBy,
		&q.collectedAt, &q.note, &q.value, store.JSON(&q.values), &q.edited, &q.permission, &q.heldUntil, &q.imported, &q.toStandIn)
	if err != nil {
		return nil, err
	}
	q.to, err = tx.QueryIDs(`SELECT person_id FROM addressees WHERE question_id = $1 ORDER BY person_id`, id)
	return q, err
}

// findQuestion finds a question that the caller sees, and its task.
func (tx *tx) findQuestion(publicID string) (*question, *task, error) {
	// A question's link serves for its id.
	if i := strings.LastIndex(publicID, "/q/"); i >= 0 {
		publicID = publicID[i+len("/q/"):]
	}
	id, t, err := tx.findCommentOrQuestion("question", publicID)
	if err != nil {
		return nil, nil, err
	}
	q, err := tx.question(id)
	return q, t, err
}

func (tx *tx) openQuestionCount(t *task) (int, error) {
	return tx.Count(`SELECT count(*) FROM questions WHERE task_id = $1 AND state = 'open'`, t.id)
}

// approvedAction is the exact action with the person's edit, if there was one.
func (q *question) approvedAction() string {
	if q.edited != nil {
		return *q.edited
	}
	return q.exactAction
}

func (tx *tx) showQuestion(id store.RowID) (Question, error) {
	q, err := tx.question(id)
	if err != nil {
		return Question{}, err
	}
	t, err := tx.task(q.taskID)
	if err != nil {
		return Question{}, err
	}
	whos, err := sliceutil.Map(slices.Concat([]store.RowID{q.askedBy, q.endedBy, q.relayedBy}, q.to), tx.Who)
	if err != nil {
		return Question{}, err
	}
	s := Question{
		ID: q.publicID, Task: t.key(), TaskTitle: t.title, Project: t.project.Key, QuestionOnly: t.questionOnly,
		Kind: q.kind, Prompt: q.prompt, Details: q.details, ExactAction: q.exactAction, Editable: q.editable, Permission: q.permission,
		Options: q.options, Fields: q.fields, AskedBy: whos[0], AskedAt: q.askedAt.Time(), ExpiresAt: q.expiresAt.Time(),
		State: q.state, EndedAt: q.endedAt.Time(), CollectedAt: q.collectedAt.Time(),
		MayAnswer: q.state == Unanswered && tx.Me.MustBeAbleToWrite() == nil && q.mayBeAnsweredBy(tx.Me) == nil,
	}
	s.Stranded, err = tx.isStranded(q)
	if err != nil {
		return Question{}, err
	}
	s.Attachments, err = tx.shownFiles(t, id)
	if err != nil {
		return Question{}, err
	}
	for _, who := range whos[3:] {
		s.To = append(s.To, *who)
	}
	switch q.state {
	case Accepted, Declined:
		s.Answer = &Answer{By: *whos[1], RelayedBy: whos[2], At: s.EndedAt, Note: q.note, Value: q.value, Values: q.values, Imported: q.imported}
		s.Undelivered = q.permission && q.collectedAt == 0 && q.heldUntil <= tx.Now
		if q.state == Accepted {
			s.Answer.ExactAction, s.Answer.Edited = q.approvedAction(), q.edited != nil
		}
	case Withdrawn:
		s.Reason = q.note
	}
	err = tx.showStanding(q, &s)
	return s, err
}
