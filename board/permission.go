package board

import (
	"cmp"
	"context"
	"time"

	"docket/board/form"
	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/wake"
	"docket/board/policy"
	"docket/board/standing"
)

const (
	// permissionLease is how long a prompt stays open unless the call that waits for it renews it.
	// So a prompt is withdrawn soon after its server dies.
	permissionLease      = 15 * time.Second
	maxPermissionTimeout = 24 * time.Hour

	askerGone  = "The agent stopped waiting for the answer."
	nowCovered = "No longer needed: a standing permission allows this call."

	// allowedByStanding takes the place of a question's id for a call that standing permissions allowed.
	allowedByStanding = "standing"
)

// NewPermission is a permission prompt: an approval of one action, for the assistant's owner,
// that lasts only while its asker waits.
type NewPermission struct {
	// Task and Project are as in [NewQuestion].
	Task        string `json:"Task"`
	Project     string `json:"Project"`
	Prompt      string `json:"Prompt"`
	Details     string `json:"Details"`
	ExactAction string `json:"ExactAction"`
	// Timeout is at most 24 hours, and counts from the first call.
	Timeout time.Duration `json:"Timeout"`
	// RequestID lets an asker come back to its prompt after a restart. Without one, every call is a new prompt.
	RequestID string `json:"RequestID"`
	// Options make it a choice, and Fields a form, for a question that the agent puts to its user. It then has no ExactAction.
	Options []string     `json:"Options,omitzero"`
	Fields  []form.Field `json:"Fields,omitzero"`
	// Action is what the call would do, read from the same input as the texts above. Without one, no standing permission applies.
	Action *policy.Action `json:"-"`
}

var (
	errStopping     = &Error{Code: Unavailable, Message: "Docket is stopping. Ask again when it is back."}
	errApprovalUsed = &Error{Code: Conflict, Message: "That approval was used, or came while nobody waited for it. Ask again with a new request id."}
)

// AskPermission asks the assistant's owner, waits, and returns the question once it has ended. It returns an approval at
// most once. After an error the prompt is withdrawn, unless the server is stopping or has no free wait slot, and the asker
// can come back with its request id.
//
// If standing permissions cover the call, or come to cover it during the wait, it returns an accepted question with no ID and
// no Answer.
func (b *Board) AskPermission(ctx context.Context, a Actor, n NewPermission) (Question, error) {
	s := b.store.Slot(a, wake.WaitSlot)
	defer s.Release()
	id, err := inTxResult(ctx, b, a, store.Write, func(tx *tx) (string, error) { return tx.askPermission(n, s) })
	if err != nil {
		return Question{}, err
	}
	if id == allowedByStanding {
		return allowedUnasked(), nil
	}
	var q Question
	// The prompt's expiry is what ends the wait, so the deadline here is just later than any expiry.
	deadline := time.Now().Add(2 * maxPermissionTimeout)
	err = b.store.Waits.HoldUntil(ctx, s, deadline, func(watch func(...wake.Topic)) (over bool, within time.Duration, err error) {
		q, err = inTxResult(ctx, b, a, store.Read, func(tx *tx) (Question, error) { return tx.pollPermission(id, watch) })
		return q.State != Unanswered, min(permissionLease/5, q.ExpiresAt.Sub(b.Now())), err
	})
	switch {
	case err == nil && q.State != Unanswered:
		return q, nil
	case err == nil && n.RequestID != "":
		return Question{}, errStopping
	case err != nil && ErrorOf(err).Code == RateLimited: // only an asker that came back gets this far without a slot
		return Question{}, err
	}
	b.abandonPermission(context.WithoutCancel(ctx), id)
	if err != nil {
		return Question{}, err
	}
	return Question{}, errStopping
}

func (n NewPermission) check() error {
	switch {
	case n.Timeout <= 0:
		return Invalid.Errorf("A permission prompt needs a timeout.")
	case n.Timeout > maxPermissionTimeout:
		return TooLarge.Errorf("A permission prompt waits for at most 24 hours.")
	case len(n.ExactAction) > refusal.MaxBody || len(n.Details) > refusal.MaxBody:
		return TooLarge.Errorf("That is too large to show whole; the limit is %d KiB. Do it in smaller steps.", refusal.MaxBody>>10)
	}
	if n.kind() != Approval {
		return nil
	}
	return refusal.CheckPresent("exact action", n.ExactAction)
}

func (n NewPermission) kind() QuestionKind {
	switch {
	case len(n.Fields) > 0:
		return Form
	case len(n.Options) > 0:
		return Choice
	}
	return Approval
}

func (tx *tx) askPermission(n NewPermission, s *wake.Slot) (string, error) {
	if !tx.Me.IsAssistant() {
		return "", Forbidden.Errorf("Only an assistant asks its owner for permission.")
	}
	if n.kind() != Approval {
		n.Action = nil // no permission answers an agent's question
	}
	asked := NewQuestion{
		Task: n.Task, Project: n.Project, Kind: n.kind(), Prompt: n.Prompt, Details: n.Details, ExactAction: n.ExactAction,
		Options: n.Options, Fields: n.Fields,
	}
	if err := cmp.Or(n.check(), asked.check()); err != nil {
		return "", err
	}
	timeout := n.Timeout
	n.Timeout = 0 // an asker that comes back has less time left
	r, err := findRequest(tx, n.RequestID, n)
	if err != nil || r.seen() && r.resultID != allowedByStanding {
		return r.resultID, err
	}
	t, err := tx.taskToAskOn(&asked)
	if err != nil {
		return "", err
	}
	switch allowed, err := tx.useStanding(t, n.Action, r.seen()); {
	case err != nil:
		return "", err
	case allowed && r.seen():
		return allowedByStanding, nil
	case allowed:
		return allowedByStanding, tx.saveRequest(r, t, allowedByStanding)
	case r.seen(): // the permission has ended since
		return "", errApprovalUsed
	}
	// Take the wait slot first, so that nobody is notified of a prompt whose asker cannot wait.
	if err := s.Take(); err != nil {
		return "", err
	}
	if err := tx.prepareTaskForQuestion(t, n.Prompt); err != nil {
		return "", err
	}
	// It has no fingerprint, so it is never treated as a repeat of an identical open prompt.
	q := &question{
		kind: asked.Kind, askedBy: tx.Me.ID, to: []store.RowID{tx.Me.PersonID}, prompt: n.Prompt, details: n.Details, exactAction: n.ExactAction,
		options: asked.Options, fields: asked.Fields, expiresAt: tx.Now.Add(timeout), permission: true, heldUntil: tx.Now.Add(permissionLease),
	}
	if err := tx.insertQuestion(t, q); err != nil {
		return "", err
	}
	if n.Action != nil {
		if err := standing.SavePrompt(tx.Tx, q.id, *n.Action); err != nil {
			return "", err
		}
	}
	return q.publicID, tx.saveRequest(r, t, q.publicID)
}

// pollPermission is one check by the call that waits for a prompt. While the prompt is open, it renews the lease every 3
// seconds. Once it has ended, it marks the answer as collected. An approval that was collected before, or whose lease ran
// out, is refused.
func (tx *tx) pollPermission(id string, watch func(...wake.Topic)) (Question, error) {
	q, t, err := tx.findQuestion(id)
	if err != nil {
		return Question{}, err
	}
	watch(wake.Task(t.id))
	switch left := q.heldUntil.Since(tx.Now); {
	case q.state == Unanswered && left <= permissionLease*4/5:
		err = tx.holdPermission(q, tx.Now.Add(permissionLease))
	case q.state == Accepted && q.kind == Approval && (left <= 0 || q.collectedAt != 0):
		err = errApprovalUsed
	case q.state == Withdrawn:
		return tx.withdrawnPermission(q, t)
	case q.state != Unanswered && q.collectedAt == 0:
		err = tx.markCollected(t, q.id)
	}
	if err != nil {
		return Question{}, err
	}
	return tx.showQuestion(q.id)
}

// holdPermission sets when a prompt's lease runs out.
func (tx *tx) holdPermission(q *question, until store.Instant) error {
	if err := tx.MustWrite(); err != nil {
		return err
	}
	return tx.Exec(`UPDATE questions SET held_until = $2 WHERE id = $1`, q.id, until)
}

// abandonPermission withdraws a prompt whose asker has stopped waiting, or ends its lease if it has ended already. It runs
// with no caller, since the asker's token may no longer be valid. If it fails, the lease runs out by itself.
func (b *Board) abandonPermission(ctx context.Context, publicID string) {
	err := b.transact(ctx, store.Write, func(tx *tx) error {
		id, err := tx.QueryID(`SELECT id FROM questions WHERE public_id = $1`, publicID)
		if err != nil {
			return err
		}
		if id == 0 {
			return nil
		}
		q, err := tx.question(id)
		if err != nil {
			return err
		}
		t, err := tx.task(q.taskID)
		if err != nil {
			return err
		}
		if q.state != Unanswered {
			return tx.holdPermission(q, 0)
		}
		return tx.withdrawPermission(q, t)
	})
	if err != nil {
		b.store.Log.Error("an abandoned permission prompt was not withdrawn", "error", err)
	}
}

func (tx *tx) withdrawPermission(q *question, t *task) error {
	q.state, q.note = Withdrawn, askerGone
	return tx.settle(q, t)
}

// allowedUnasked is what [Board.AskPermission] returns for a call that standing permissions allowed.
func allowedUnasked() Question { return Question{Kind: Approval, Permission: true, State: Accepted} }

// askerOn describes an assistant that asks on t, which may be a prompt's own task.
func askerOn(t *task, assistantID store.RowID) standing.Asker {
	by := standing.Asker{AssistantID: assistantID, Project: t.project.ProjectRow}
	if !t.questionOnly && !t.status.Ended() {
		by.TaskID = t.id
	}
	return by
}

// useStanding reports whether the caller's standing permissions allow an action on t, and records the use unless it is a retry's.
// Work that could not be asked about, such as a cancelled task's, is refused.
func (tx *tx) useStanding(t *task, a *policy.Action, retry bool) (bool, error) {
	if a == nil {
		return false, nil
	}
	if !t.questionOnly {
		if err := tx.mustAcceptAdditions(t); err != nil {
			return false, err
		}
	}
	by := askerOn(t, tx.Me.ID)
	used, err := standing.Covering(tx.Tx, by, *a)
	if err != nil || len(used) == 0 || retry {
		return len(used) > 0, err
	}
	if err := tx.MustWrite(); err != nil {
		return false, err
	}
	if tx.holds(t) {
		if err := tx.renew(t); err != nil {
			return false, err
		}
	}
	return true, standing.RecordUse(tx.Tx, by, *a, used)
}

// makeStanding makes the standing permission that was chosen with the approval of q. It withdraws the assistant's other
// prompts that are now covered, and their askers then use the permission in [tx.withdrawnPermission].
func (tx *tx) makeStanding(q *question, t *task, c standing.Choice) error {
	if c == (standing.Choice{}) || q.state == Declined {
		return nil
	}
	if err := standing.Make(tx.Tx, q.id, q.publicID, askerOn(t, q.askedBy), c); err != nil {
		return err
	}
	waiting, err := tx.QueryIDs(`SELECT id FROM questions WHERE state = 'open' AND project_id = $1 AND approvals_needed = 0 AND addressed = TRUE
		AND owner_id = $2 AND asked_by = $3 AND permission`, t.project.ID, q.ownerID, q.askedBy)
	if err != nil {
		return err
	}
	return tx.forOpenQuestions(waiting, func(other *question, t *task) error {
		prompt, err := standing.PromptOf(tx.Tx, other.id)
		if err != nil || prompt == nil {
			return err
		}
		used, err := standing.Covering(tx.Tx, askerOn(t, other.askedBy), prompt.Action)
		if err != nil || len(used) == 0 {
			return err
		}
		if err := standing.MarkCovered(tx.Tx, other.id); err != nil {
			return err
		}
		other.state, other.note = Withdrawn, nowCovered
		return tx.settle(other, t)
	})
}

// withdrawnPermission gives the asker of a withdrawn prompt its result. If makeStanding withdrew it, that is a use of the
// permission, which is thus recorded only for a call that is still wanted.
func (tx *tx) withdrawnPermission(q *question, t *task) (Question, error) {
	shown, err := tx.showQuestion(q.id)
	if err != nil || shown.Standing == nil || !shown.Standing.Covered {
		return shown, err
	}
	retry := q.collectedAt != 0
	allowed, err := tx.useStanding(t, &shown.Standing.Action, retry)
	switch {
	case err != nil:
		return Question{}, err
	case !allowed:
		return Question{}, errApprovalUsed
	case retry:
		return allowedUnasked(), nil
	}
	return allowedUnasked(), tx.Exec(`UPDATE questions SET collected_at = $2 WHERE id = $1`, q.id, tx.Now)
}

// showStanding adds to a permission prompt what it has to do with standing permissions.
func (tx *tx) showStanding(q *question, s *Question) (err error) {
	if !q.permission {
		return nil
	}
	s.Standing, err = standing.PromptOf(tx.Tx, q.id)
	if s.Standing != nil && s.Standing.Made != nil && s.Answer != nil {
		s.Answer.StandingPermission = s.Standing.Made.ID
	}
	return err
}
