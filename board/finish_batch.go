package board

import (
	"context"
	"errors"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/textutil"
)

// FinishItem is one item of [Board.FinishBatch]. Its fields are those of a [Finish].
type FinishItem struct {
	ClaimID         string
	Ending          ClaimEnding
	Summary, Result string
	Worker          bool
	// Refusal, if it is set, refuses the item untried, as when it could not be read.
	Refusal *Error
}

// FinishedItem is what came of a [FinishItem].
type FinishedItem struct {
	// ClaimID is as it was given. Key is empty if the caller has no such claim.
	ClaimID, Key string
	// Status is the task's own, so it is [InputRequired] for work that went to review, and [Working] for a task that was handed
	// back or is to be tried again. It is empty if the item was refused.
	Status   Status
	Deferred bool
	Refusal  *Error
	// Unseen holds the messages for which it was refused.
	Unseen []Message
}

// FinishBatch finishes up to 100 claims in one transaction, in order. An item that is refused changes nothing, and does not stop the
// others. As with a single finish, a repeat does nothing. The claims that were made together with these, and are still held, are renewed.
func (b *Board) FinishBatch(ctx context.Context, a Actor, items []FinishItem) ([]FinishedItem, error) {
	return withSchemaChecks(ctx, b, a, func(tx *tx) ([]FinishedItem, error) { return tx.finishBatch(items) })
}

func (tx *tx) finishBatch(items []FinishItem) (done []FinishedItem, _ error) {
	if len(items) == 0 {
		return nil, Invalid.Errorf("items is empty. Give one for each claim to finish.")
	}
	if err := refusal.CheckCount("items in one call", len(items), maxTasksAtOnce); err != nil {
		return nil, err
	}
	held, err := tx.claimedTogetherWith(items)
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		before := tx.Writes()
		finished, err := tx.finishItem(item)
		finished.Refusal, _ = errors.AsType[*Error](err)
		// A finish makes all its checks before its first write, so a refused item needs no undoing. Anything else that
		// goes wrong rolls the whole batch back.
		if err != nil && (finished.Refusal == nil || finished.Refusal.Code == Unavailable || tx.Writes() != before) {
			return nil, err
		}
		finished.Unseen = messagesIn(err)
		done = append(done, finished)
	}
	return done, sliceutil.ForEach(held, func(t *task) error {
		if t.claim == nil {
			return nil
		}
		return tx.renew(t)
	})
}

func (tx *tx) finishItem(item FinishItem) (FinishedItem, error) {
	done := FinishedItem{ClaimID: item.ClaimID}
	var t *task
	err := refusal.CheckText("claim_id", item.ClaimID)
	if err == nil {
		_, t, err = tx.findClaim(item.ClaimID)
	}
	if t != nil {
		done.Key = t.key()
	}
	if item.Refusal != nil {
		return done, item.Refusal
	}
	if err != nil {
		return done, err
	}
	f := Finish{ClaimID: item.ClaimID, Status: Status(item.Ending), Summary: item.Summary, Result: item.Result, Worker: item.Worker}
	if _, _, err := tx.finish(f); err != nil {
		return done, err
	}
	done.Status, done.Deferred = t.status, t.claim != nil && t.claim.id == textutil.NameKey(item.ClaimID)
	return done, nil
}

// claimedTogetherWith loads the visible tasks that the caller holds by the items' claims, or by claims that the same instance made at
// the same moment, which is how a batch is known.
func (tx *tx) claimedTogetherWith(items []FinishItem) ([]*task, error) {
	var ids []string
	for _, item := range items {
		if refusal.CheckText("claim_id", item.ClaimID) == nil {
			ids = append(ids, textutil.NameKey(item.ClaimID))
		}
	}
	var given sqldb.Where
	sqldb.In(&given, "id", ids)
	given.And(tx.Unindexed("assistant_id")+` = ?`, tx.Me.ID)
	all, err := tx.tasksFrom(`SELECT c.task_id FROM (SELECT DISTINCT assistant_id, created_at, instance FROM claims`+given.String()+`) s CROSS JOIN claims c
		WHERE c.assistant_id = s.assistant_id AND c.created_at = s.created_at AND c.ending = '' AND c.instance = s.instance`, given.Args...)
	if err != nil {
		return nil, err
	}
	var visible []*task
	for _, t := range all {
		seen, err := tx.sees(t)
		if err != nil {
			return nil, err
		}
		if seen {
			visible = append(visible, t)
		}
	}
	return visible, nil
}
