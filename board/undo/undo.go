// Package undo stores what a person's change replaced, for the few minutes in which they can take it back.
//
// A page names an offer with [Offering] before it makes a change. If that change can be taken back exactly, its own transaction
// saves a [Change] under the name. Package board fills the change in, and is what undoes it.
package undo

import (
	"context"
	"crypto/rand"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// Life is how long a change can be undone.
const Life = 10 * time.Minute

// ID names an offer. It is of use only to the person who made the change.
type ID string

// Change is what one operation replaced. It names tasks by their public ids, which are never used again.
type Change struct {
	// Task is the task that the person acted on, or the first of them.
	Task string `json:"task"`
	// LastEvent is the number of the project's latest event just after the change. Any later one is somebody's later change.
	LastEvent int64 `json:"last_event"`

	Move     *Move      `json:"move,omitzero"`
	Archived []Archived `json:"archived,omitzero"`
	Labels   []string   `json:"labels,omitzero"`
	Items    []Item     `json:"items,omitzero"`
}

// Move is where a card was, with the steps that went along.
type Move struct {
	From  Place   `json:"from"`
	Steps []Place `json:"steps,omitzero"`
	// To names the column that it went to, and is empty if it stayed in its own.
	To string `json:"to,omitzero"`
	// Below is the card that was beneath it, if any, and Gap how far their ranks were apart.
	Below store.RowID `json:"below,omitzero"`
	Gap   int64       `json:"gap,omitzero"`
	// StatusMessage is the card's note, if the move cleared it.
	StatusMessage string `json:"status_message,omitzero"`
}

// Place is where a task stood on the board.
type Place struct {
	Task    string        `json:"task"`
	Column  store.RowID   `json:"column"`
	Rank    int64         `json:"rank"`
	ReadyAt store.Instant `json:"ready_at"`
}

// Archived is a task that the change archived.
type Archived struct {
	Task string `json:"task"`
	// These two are of a failure that was listed as stuck, which archiving forgets.
	StuckSince store.Instant `json:"stuck_since,omitzero"`
	Dismissed  bool          `json:"dismissed,omitzero"`
}

// Item is a checklist item that the change removed.
type Item struct {
	Text string `json:"text"`
	Done bool   `json:"done"`
	// Index counts from 0. Previous and Next are the texts of the items that were around it, or empty at either end.
	Index    int    `json:"index"`
	Previous string `json:"previous,omitzero"`
	Next     string `json:"next,omitzero"`
}

// IsEmpty reports whether there is nothing to undo.
func (c Change) IsEmpty() bool {
	return c.Move == nil && len(c.Archived)+len(c.Labels)+len(c.Items) == 0
}

type offerKey struct{}

// Offering returns a context whose write saves what it replaces under the new id, if that can be restored. Use it for one write.
func Offering(ctx context.Context) (context.Context, ID) {
	id := ID(rand.Text())
	return context.WithValue(ctx, offerKey{}, id), id
}

// IDIn returns the id that [Offering] put in ctx, or "".
func IDIn(ctx context.Context) ID {
	id, _ := ctx.Value(offerKey{}).(ID)
	return id
}

// Save stores the caller's change. It is deleted with the task, whose text it can hold.
func Save(tx *store.Tx, id ID, taskID store.RowID, c Change) error {
	return tx.Exec(`INSERT INTO undos (id, person_id, task_id, at, replaced) VALUES ($1, $2, $3, $4, $5)`, id, tx.Me.ID, taskID, tx.Now, store.JSON(&c))
}

// Find returns a change of the caller's that can still be undone.
func Find(tx *store.Tx, id ID) (c Change, err error) {
	missing := refusal.NotFound.Errorf("That can no longer be undone. A change can be undone once, within %d minutes.", Life/time.Minute)
	if !id.isWellFormed() {
		return c, missing
	}
	err = tx.Row(`SELECT replaced FROM undos WHERE id = $1 AND person_id = $2 AND at > $3`, id, tx.Me.ID, tx.Now.Add(-Life)).Scan(store.JSON(&c))
	if sqldb.Missing(err) {
		return c, missing
	}
	return c, err
}

// isWellFormed keeps from the database what it could not take as text.
func (id ID) isWellFormed() bool {
	for _, r := range id {
		if r < '2' || r > 'Z' {
			return false
		}
	}
	return true
}

// Remove ends an offer that has been taken up.
func Remove(tx *store.Tx, id ID) error { return tx.Exec(`DELETE FROM undos WHERE id = $1`, id) }

// Tidy deletes the offers that have run out.
func Tidy(tx *store.Tx) error {
	return tx.ExecLoose(`DELETE FROM undos WHERE at <= $1`, tx.Now.Add(-Life))
}
