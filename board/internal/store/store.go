// Package store is what every operation stands on: the transaction, the caller and their rights, the clock,
// the project lock, the event log and paging. It knows nothing of tasks, accounts or notifications.
//
// An operation calls [Store.InTx] or [InTxResult] with an [Actor] and a [Mode]. That opens a transaction, reads the actor's
// present rights into [Tx.Me], runs the operation, commits, and only then wakes the waits that it named with [Tx.Wake].
// Where a transaction must involve tasks, as when lost access hands back claims, it goes through [Hooks].
package store

import (
	"context"
	"log/slog"

	"docket/board/internal/sqldb"
	"docket/board/internal/wake"
)

// Store is an open database, with the state that one process keeps about it. It is safe for concurrent use.
type Store struct {
	DB     *sqldb.DB
	Clock  *Clock
	Uptime *Uptime
	Waits  *wake.Hub
	Log    *slog.Logger
	// Serving is true in a server, and false in a command that runs beside one.
	Serving bool
	// NewHooks gives each transaction its hooks.
	NewHooks func(*Tx) Hooks
	// SettleDeadlines is called, outside any transaction, when [Hooks.CheckDeadlines] has returned [ErrDeadlineDue].
	SettleDeadlines func(context.Context) error

	broadcaster broadcaster
	jobs        jobs
}

// Hooks are the steps that package board adds to every transaction, and the work on tasks that the packages beneath board ask
// it to do. Each runs inside the transaction, unless it says otherwise.
type Hooks interface {
	// ReadAhead rehearses the queries of CheckDeadlines and BeforeOperation. See [sqldb.Tx.Ahead].
	ReadAhead(context.Context)
	// CheckDeadlines returns [ErrDeadlineDue] if a claim or a question has run out. It comes before [Tx.Me] is set.
	CheckDeadlines() error
	// BeforeOperation can refuse an operation once its caller is known.
	BeforeOperation(context.Context, Mode) error
	// AfterChange runs after an operation has succeeded, unless it was opened as a [Read].
	AfterChange(context.Context) error
	// BeforeCommit comes last in every transaction.
	BeforeCommit() error
	// AfterCommit runs once the transaction has committed.
	AfterCommit(context.Context)

	// FindTask finds a task that the caller sees, by its key, id or address.
	FindTask(ref string) (taskID, projectID RowID, err error)
	// EventAppended queues the notifications for an event.
	EventAppended(p *ProjectRow, taskID RowID, e Event) error
	// LinkChanged records an event about one of a task's links.
	LinkChanged(taskID RowID, e Event) error
	// Merged completes a task that the pull request at address closes, or sends it to review, unless something is in the way.
	// It says which in a sentence.
	Merged(taskID RowID, address string, at Instant) (string, error)
	// AccessChanged takes claims and questions away from whoever can no longer act on them.
	AccessChanged() error
	// TokenRevoked does the same for an assistant that has lost one of its tokens and has others.
	TokenRevoked(assistantID RowID) error
	// QueueReminders queues the reminders, and the notices of stuck tasks, that are due.
	QueueReminders() error
}
