package board

import (
	"cmp"
	"context"
	"time"

	"docket/board/form"
	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/wake"
)

const (
	// permissionLease is how long a prompt stays open unless the call that waits for it renews it.
	// So a prompt is withdrawn soon after its server dies.
	permissionLease      = 15 * time.Second
	maxPermissionTimeout = 24 * time.Hour

	askerGone = "The agent stopped waiting for the answer."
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
}

var (
	errStopping     = &Error{Code: Unavailable, Message: "Docket is stopping. Ask again when it is back."}
	errApprovalUsed = &Error{Code: Conflict, Message: "That approval was used, or came while nobody waited for it. Ask again with a new request id."}
)

// AskPermission asks the assistant's owner, waits, and returns the question once it has ended. It returns an approval at
// most once. After an error the prompt is withdrawn, unless the server is stopping or has no free wait slot, and the asker
// can come back with its request id.
func (b *Board) AskPermission(ctx context.Context, a Actor, n NewPermission) (Question, error) {
	s := b.store.Slot(a, wake.WaitSlot)
	defer s.Release()
	id, err := inTxResult(ctx, b, a, store.Write, func(tx *tx) (string, error) { return tx.askPermission(n, s) })
	if err != nil {
		return Question{}, err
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
	if err != nil || r.seen() {
		return r.resultID, err
	}
	// Take the wait slot first, so that nobody is notified of a prompt whose asker cannot wait.
	if err := s.Take(); err != nil {
		return "", err
	}
	t, err := tx.taskToAskOn(&asked)
	if err != nil {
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
	case q.state != Unanswered && q.state != Withdrawn && q.collectedAt == 0:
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
