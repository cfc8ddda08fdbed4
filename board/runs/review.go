package runs

import (
	"context"

	"docket/board/internal/store"
)

// ReviewState is the state of the review that a run's work went to, as its question has it. It is empty if there was none.
type ReviewState string

// The states of a review.
const (
	InReview        ReviewState = "open"
	Approved        ReviewState = "accepted"
	Declined        ReviewState = "declined"
	ReviewExpired   ReviewState = "expired"
	ReviewWithdrawn ReviewState = "withdrawn"
)

// OfReview returns the run that submitted a review's work, or nil if that was done without a claim. It makes no access check.
func OfReview(tx *store.Tx, taskID, reviewID store.RowID) (*Run, error) {
	id, err := tx.QueryID(`SELECT r.id FROM claims c JOIN runs r ON r.claim_id = c.id WHERE c.task_id = $1 AND c.review_id = $2`, taskID, reviewID)
	if err != nil || id == 0 {
		return nil, err
	}
	r, err := load(tx, id)
	return &r, err
}

// LatestWithCommit returns the last of a task's runs that recorded a commit, or nil.
func (svc *Service) LatestWithCommit(ctx context.Context, a store.Actor, task string) (*Run, error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) (*Run, error) {
		taskID, _, err := tx.Hooks.FindTask(task)
		if err != nil {
			return nil, err
		}
		id, err := tx.QueryID(`SELECT id FROM runs WHERE task_id = $1 AND commit_hash <> '' ORDER BY id DESC LIMIT 1`, taskID)
		if err != nil || id == 0 {
			return nil, err
		}
		r, err := load(tx, id)
		return &r, err
	})
}
