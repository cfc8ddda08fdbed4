package board

import (
	"context"
	"slices"
	"strings"
	"time"

	"docket/board/account"
	"docket/board/approval"
	"docket/board/decision"
	"docket/board/form"
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/policy"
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

// Question is what a task waits on a person for. The words that it was asked in never change, and it ends once.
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
	// ProjectArchived is set for an open question that nobody can answer until its project is brought back.
	ProjectArchived bool `json:"ProjectArchived,omitzero"`
	// Standing is set for a permission prompt that asks about a tool call. It is left out of stored replies.
	Standing *standing.Prompt `json:"-"`
	// Undelivered is set for a permission prompt whose asker had gone before it could be given the answer.
	Undelivered bool `json:"Undelivered,omitzero"`
	// Blanked is set once an admin has erased its text. An approval then approves nothing, since nobody can tell what it was for.
	Blanked bool `json:"Blanked,omitzero"`
	// Spent is set for an approval that was given before a failure that was retried. What it allowed may have been done already.
	Spent bool `json:"Spent,omitzero"`
	// Stranded is set while it is open and nobody in To can answer it any more, or too few may approve it under the policy.
	Stranded bool `json:"Stranded,omitzero"`
	// Attachments are the files that it shows. A review shows those that its task had when it was submitted.
	Attachments []Attachment `json:"Attachments,omitzero"`
	// ApprovalsNeeded is how many people must agree. It is zero if no policy governs the question.
	ApprovalsNeeded int `json:"ApprovalsNeeded,omitzero"`
	// Approvals are those that count under the policy, oldest first.
	Approvals []approval.Approval `json:"Approvals,omitzero"`

	// The rest are set only while it is open.

	// Awaited are those who may approve under the policy and have not, by name.
	Awaited []Who `json:"Awaited,omitzero"`
	// NeedsPasskey is set if each approval must be confirmed with a passkey.
	NeedsPasskey bool `json:"NeedsPasskey,omitzero"`
	// Excluded says why the policy keeps the actor from approving. With [policy.NoPasskey] they may still decline.
	Excluded policy.Exclusion `json:"Excluded,omitzero"`
	// Agreed is set if the actor's approval is among Approvals. They may still decline, or edit.
	Agreed bool `json:"Agreed,omitzero"`
	// MayConfirm is set if the actor has agreed, and approving again would end the question because the policy has been loosened.
	MayConfirm bool `json:"MayConfirm,omitzero"`
	// PolicyUnmeetable is set if too few may approve it whoever is asked, so that readdressing cannot help.
	PolicyUnmeetable bool `json:"PolicyUnmeetable,omitzero"`
	// Edit is set if an approver has changed the text, even back to how it was asked, since a reader may have had the text between
	// before them. ExactAction stays as it was asked. See [Question.PresentText].
	Edit *approval.Edit `json:"Edit,omitzero"`
	// TextID identifies an edited text, for [NewAnswer.Shown]. It is empty while the text is as it was asked.
	TextID string `json:"TextID,omitzero"`
}

// PresentText is the text that an approval would now allow: the latest edit, or else the exact action as it was asked.
func (q Question) PresentText() string {
	if q.Edit != nil {
		return q.Edit.Text
	}
	return q.ExactAction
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
	// approvalsNeeded is as stored. While the question is open, its tally decides.
	approvalsNeeded int
	editedBy        store.RowID // set only while it is open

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
	return inTxResult(ctx, b, a, store.Read|store.OpenToSubmitters, func(tx *tx) (Question, error) {
		q, _, err := tx.findQuestion(id)
		if err != nil {
			return Question{}, err
		}
		return tx.showQuestion(q.id)
	})
}

// Questions lists a task's questions, newest first.
func (b *Board) Questions(ctx context.Context, a Actor, task string, p Paging) (Page[Question], error) {
	return inTxResult(ctx, b, a, store.Read|store.OpenToSubmitters, func(tx *tx) (Page[Question], error) {
		return pageOfTaskRows(tx, task, "questions", p, tx.showQuestion)
	})
}

func (tx *tx) question(id store.RowID) (*question, error) {
	q := &question{id: id}
	err := tx.Row(`SELECT public_id, task_id, attempt, kind, asked_by, owner_id, prompt, details, exact_action, editable, options, fields,
			asked_at, expires_at, state, ended_at, ended_by, relayed_by, collected_at, note, value, form_values, edited, permission, held_until,
			approvals_needed, edited_by,
			imported, imported AND EXISTS (SELECT 1 FROM addressees d WHERE d.question_id = $1 AND `+isStandIn+`)
		FROM questions WHERE id = $1`, id).Scan(
		&q.publicID, &q.taskID, &q.attempt, &q.kind, &q.askedBy, &q.ownerID, &q.prompt, &q.details, &q.exactAction, &q.editable,
		store.JSON(&q.options), store.JSON(&q.fields), &q.askedAt, &q.expiresAt, &q.state, &q.endedAt, &q.endedBy, &q.relayedBy,
		&q.collectedAt, &q.note, &q.value, store.JSON(&q.values), &q.edited, &q.permission, &q.heldUntil,
		&q.approvalsNeeded, &q.editedBy, &q.imported, &q.toStandIn)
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

// textID identifies a text of the question. It is empty for the text as it was asked.
func (q *question) textID(text string) string {
	text = textutil.LineEnds.Replace(text)
	if text == textutil.LineEnds.Replace(q.exactAction) {
		return ""
	}
	return textutil.Hash(text)
}

// mayBeGoverned reports whether a policy governs the question, if its project has one.
func (q *question) mayBeGoverned() bool { return q.kind.IsDecision() && !q.permission }

// tally works out how a question stands under its project's present policy. It is nil if none governs the question.
func (tx *tx) tally(q *question, t *task) (*approval.Tally, error) {
	if !t.project.Policy.IsSet() || !q.mayBeGoverned() {
		return nil, nil
	}
	asked := approval.Question{ID: q.id, TaskID: t.id, Review: q.kind == Review, AskedBy: q.askedBy, Owner: q.ownerID, To: q.to}
	return approval.TallyOf(tx.Tx, t.project.ProjectRow, asked)
}

// exclusion says why a policy keeps the calling person from approving.
func (tx *tx) exclusion(tally *approval.Tally) (policy.Exclusion, error) {
	if excluded := tally.Excludes(tx.Me.ID); excluded != "" || !tally.Passkey {
		return excluded, nil
	}
	has, err := account.HasPasskey(tx.Tx, tx.Me.ID)
	if has {
		return "", nil
	}
	return policy.NoPasskey, err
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
	if tx.Me.SubmitOnly {
		return tx.submittersQuestion(q, t), nil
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
	}
	if q.kind.IsDecision() && q.state != Unanswered {
		s.Blanked, err = decision.IsBlanked(tx.Tx, id)
		if err != nil {
			return Question{}, err
		}
	}
	s.Spent, err = tx.isSpent(q, t)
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
	if err := tx.showStanding(q, &s); err != nil {
		return Question{}, err
	}
	if q.state == Unanswered {
		err = tx.showOpen(&s, q, t)
	} else {
		err = tx.showFinalApprovals(&s, q)
	}
	if q.kind == Review && s.ApprovalsNeeded > 0 {
		s.To = nil // the policy says who reviews
	}
	return s, err
}

// showOpen fills in who can answer an open question, and how it stands under a policy.
func (tx *tx) showOpen(s *Question, q *question, t *task) error {
	tally, err := tx.tally(q, t)
	if err != nil {
		return err
	}
	s.ProjectArchived = !t.project.IsActive()
	s.MayAnswer = !s.ProjectArchived && tx.Me.MustBeAbleToWrite() == nil && q.mayBeAnsweredBy(tx.Me, tally) == nil
	s.Stranded, err = tx.isStranded(q, tally)
	if err != nil {
		return err
	}
	if q.editedBy != 0 {
		editor, err := tx.Who(q.editedBy)
		if err != nil {
			return err
		}
		s.Edit, s.TextID = &approval.Edit{By: *editor, Text: q.approvedAction()}, q.textID(q.approvedAction())
	}
	if tally == nil {
		return nil
	}
	s.ApprovalsNeeded, s.Approvals, s.NeedsPasskey = tally.Needed, tally.Approvals(), tally.Passkey
	s.PolicyUnmeetable = s.Stranded && !q.readdressingCouldMeet(tally)
	s.Awaited, err = approval.People(tx.Tx, tally.Awaited())
	if err != nil || tx.Me.Kind != store.PersonActor {
		return err
	}
	s.Agreed = tally.Agreed(tx.Me.ID)
	s.MayConfirm = s.Agreed && tally.Met()
	s.Excluded, err = tx.exclusion(tally)
	return err
}

// showFinalApprovals fills in the approvals that an ended question had at its end, and adds their notes to its answer.
func (tx *tx) showFinalApprovals(s *Question, q *question) error {
	if !q.mayBeGoverned() {
		return nil
	}
	rows, err := approval.Of(tx.Tx, q.id)
	if err != nil {
		return err
	}
	s.ApprovalsNeeded, s.Approvals = q.approvalsNeeded, rows.Valid()
	if s.Answer != nil {
		s.Answer.Note = rows.Notes(s.Answer.By, q.note)
		s.Answer.Passkey = q.state == Accepted && len(s.Approvals) > 0 &&
			!slices.ContainsFunc(s.Approvals, func(a approval.Approval) bool { return !a.Passkey })
	}
	return nil
}
