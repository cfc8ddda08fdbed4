// Package deferral stores the finishes that wait for a worker.
//
// A worker may have more to do after its command, such as committing the work and attaching the diff. It therefore turns deferral on
// for its claim. If the command then finishes the task itself, that is only stored here, and the worker applies it when it is ready.
// If the claim is lost instead, its row stays until the worker says that it has saved the work, so that later steps know to wait.
// The callers check access.
package deferral

import (
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// DiffName is the attachment in which a worker puts the task's edits. While deferral is on, the command cannot use that name.
const DiffName = "changes.diff"

// Outcome is a final status, or handed_back.
type Outcome string

// Finish is how a command asked to end its task. Its Outcome is empty until it has.
type Finish struct {
	Outcome         Outcome
	Summary, Result string
}

// Begin turns deferral on for a claim. Doing so again changes nothing.
func Begin(tx *store.Tx, claimID string) error {
	return tx.Exec(`INSERT INTO deferred_finishes (claim_id) VALUES ($1) ON CONFLICT DO NOTHING`, claimID)
}

// Find returns a claim's finish, and whether deferral is on for it.
func Find(tx *store.Tx, claimID string) (f Finish, on bool, err error) {
	err = tx.Row(`SELECT outcome, summary, result FROM deferred_finishes WHERE claim_id = $1`, claimID).Scan(&f.Outcome, &f.Summary, &f.Result)
	if sqldb.Missing(err) {
		return f, false, nil
	}
	return f, err == nil, err
}

// Store keeps the finish of a claim for which deferral is on.
func Store(tx *store.Tx, claimID string, f Finish) error {
	return tx.Exec(`UPDATE deferred_finishes SET outcome = $2, summary = $3, result = $4 WHERE claim_id = $1`, claimID, f.Outcome, f.Summary, f.Result)
}

// End returns the finish of a claim that has ended, and forgets it. A claim that was lost stays marked as unsaved.
func End(tx *store.Tx, claimID string, lost bool) (Finish, error) {
	f, on, err := Find(tx, claimID)
	if !on {
		return f, err
	}
	if lost {
		return f, Store(tx, claimID, Finish{})
	}
	return f, Saved(tx, claimID)
}

// Saved notes that the worker of a claim that has ended has nothing more to record.
func Saved(tx *store.Tx, claimID string) error {
	return tx.Exec(`DELETE FROM deferred_finishes WHERE claim_id = $1`, claimID)
}
