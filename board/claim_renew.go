package board

import (
	"errors"

	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// Standing tells an assistant whether to stop work on a task. It comes with replies that do not show the task, such as
// that to a comment, so that a holder does not miss a request to cancel or a message.
type Standing struct {
	Task string
	// MustStop is set if the actor holds the task, and cancelling it was requested.
	MustStop bool
	Messages []Message
}

// findTaskAndRenew finds the task that a call is about, and renews the claim if the call gives one.
// holding reports whether that claim is on this very task.
func (tx *tx) findTaskAndRenew(ref, claimID string) (t *task, holding bool, err error) {
	// The task comes first, so that one out of scope is not found whatever the claim.
	if ref != "" || claimID == "" {
		t, err = tx.findTask(ref)
		if claimID == "" || err != nil && !errors.Is(err, store.ErrArchived) { // a holder is told that its claim has ended
			return t, false, err
		}
	}
	c, held, err := tx.findClaim(claimID)
	if err != nil {
		return nil, false, err
	}
	if c.ending != "" {
		return nil, false, lostError(c, held)
	}
	if t == nil {
		t = held
	}
	if err := tx.GuardArchived(t.project.ProjectRow); err != nil {
		return nil, false, err
	}
	return t, t == held, tx.renew(held)
}

// findClaim finds one of the caller's claims, held or ended, with its task.
func (tx *tx) findClaim(id string) (*claim, *task, error) {
	unknown := ClaimLost.Errorf("You have no claim with that id. Look up your claims, or make one.").
		WithToolAdvice("Look up your claims, or make one", "get_board lists your claims, and claim_task makes one")
	id = textutil.NameKey(id)
	taskID, err := tx.QueryID(`SELECT task_id FROM claims WHERE id = $1 AND assistant_id = $2`, id, tx.Me.ID)
	if err != nil {
		return nil, nil, err
	}
	t, err := tx.visibleTask(taskID, unknown)
	if err != nil {
		return nil, nil, err
	}
	c, err := tx.claimOn(t, id)
	c.given = true
	return c, t, err
}

// claimOn loads a task's claim, held or ended, with no access check.
func (tx *tx) claimOn(t *task, id string) (*claim, error) {
	if t.claim != nil && t.claim.id == id {
		return t.claim, nil
	}
	c := &claim{id: id}
	return c, tx.Row(`SELECT assistant_id, ending, review_id FROM claims WHERE id = $1`, id).Scan(&c.assistantID, &c.ending, &c.reviewID)
}

// lostError is the refusal for a call that gives a claim which has ended. It says how it ended.
func lostError(c *claim, t *task) *Error {
	if !c.lost() {
		return ClaimLost.Errorf("You already ended your claim on %s as %s. Leave out claim_id, or claim again.", t.key(), c.ending)
	}
	if !t.project.IsActive() {
		return ClaimLost.Errorf("Your claim on %s has ended, and its project is archived. Stop work on it.", t.key())
	}
	return ClaimLost.Errorf("Your claim on %s %s. Stop work on it; claiming it again gives it back if it is still free.", t.key(), lossReasons[c.ending]).
		WithToolAdvice("claiming it again", "claim_task")
}

func (tx *tx) standingOn(t *task) (Standing, error) {
	messages, err := tx.unseenMessages(t)
	return Standing{Task: t.key(), MustStop: t.cancelRequested && tx.holds(t), Messages: messages}, err
}

// renew gives a task's claim a full lease from now. It does nothing while the lease is paused, or once cancelling was requested.
func (tx *tx) renew(t *task) error {
	if t.claim.expiresAt == 0 || t.cancelRequested {
		return nil
	}
	return tx.setExpiry(t.claim, tx.Now.Add(t.claim.lease))
}

// setLeaseRunning pauses or resumes a claim's lease. A resumed lease starts again in full. c may be nil.
func (tx *tx) setLeaseRunning(c *claim, running bool) error {
	switch {
	case c == nil || running == (c.expiresAt != 0):
		return nil
	case running:
		return tx.setExpiry(c, tx.Now.Add(c.lease))
	default:
		return tx.setExpiry(c, 0)
	}
}

func (tx *tx) setExpiry(c *claim, at store.Instant) error {
	if err := tx.MustWrite(); err != nil {
		return err
	}
	c.expiresAt = at
	return tx.Exec(`UPDATE claims SET expires_at = $2 WHERE id = $1`, c.id, at)
}
