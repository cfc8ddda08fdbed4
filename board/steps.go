package board

// A change to very many tasks goes in steps, so that other writes get their turn. Each step is a transaction that leaves the board
// valid. The first is the operation's own, and most need no other. What it leaves is a row: a [stepwise.Change], or a project
// in the state deleting. The caller takes the remaining steps before it gets its reply, and if it is gone, any server's sweep does.

import (
	"context"
	"fmt"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/stepwise"
	"docket/board/internal/store"
)

const (
	// stepsSweepTime is how long one sweep takes steps.
	stepsSweepTime = 500 * time.Millisecond
	// stepsRest is the pause between the steps of a program that is no server. SQLite does not queue other programs' writes.
	stepsRest = 100 * time.Millisecond
)

// begin does the part of a change that fits in this transaction, and saves the rest.
func (tx *tx) begin(p *project, c stepwise.Change) error {
	c.ProjectID, c.ActorID = p.ID, tx.Me.ID
	done, err := tx.advance(&c)
	if done || err != nil {
		return err
	}
	if tx.undo != nil {
		tx.undo.inexact = true
	}
	tx.unfinished = append(tx.unfinished, p.ID)
	return stepwise.Save(tx.Tx, c)
}

func (tx *tx) advance(c *stepwise.Change) (done bool, _ error) {
	switch c.Kind {
	case stepwise.Delete:
		return tx.deleteSome(c)
	case stepwise.Cancel:
		return tx.cancelSome(c)
	case stepwise.Archive:
		return tx.archiveSome(c)
	case stepwise.Move:
		return tx.moveSome(c)
	case stepwise.Retry:
		return tx.retrySome(c)
	case stepwise.Rename:
		return tx.renameSome(c)
	case stepwise.Merge:
		return tx.mergeSome(c)
	}
	return false, fmt.Errorf("an unfinished change is of the unknown kind %q", c.Kind)
}

// forSome runs change on as many of the tasks that a query finds as the step has room for, and reports whether that was all of
// them. The query gets a LIMIT. It must leave out the tasks that earlier steps have dealt with.
func (tx *tx) forSome(change func(*task) error, query string, args ...any) (done bool, _ error) {
	// One more than there is room for, which shows that some are left.
	tasks, err := tx.tasksFrom(fmt.Sprintf(`%s LIMIT $%d`, query, len(args)+1), append(args, tx.step.Room()+1)...)
	if err != nil {
		return false, err
	}
	for _, t := range tasks {
		if !tx.step.Take() {
			return false, nil
		}
		if err := change(t); err != nil {
			return false, err
		}
	}
	return true, nil
}

// finishChanges takes steps until some projects have no unfinished change.
func (b *Board) finishChanges(ctx context.Context, projectIDs []store.RowID) error {
	for _, id := range projectIDs {
		for done := false; !done; {
			err := b.restBetweenSteps(ctx)
			if err == nil {
				done, err = b.takeStep(ctx, id)
			}
			if err != nil {
				e := *refusal.Of(err)
				e.Code, e.Message = Unavailable, "This large change has begun, but is not complete yet. The server will finish it by itself."
				return &e
			}
		}
	}
	return nil
}

func (b *Board) restBetweenSteps(ctx context.Context) error {
	if !b.store.Serving {
		select {
		case <-ctx.Done():
		case <-time.After(stepsRest):
		}
	}
	return ctx.Err()
}

// sweepChanges is one sweep's share of the unfinished changes.
func (b *Board) sweepChanges(ctx context.Context) error {
	for start := time.Now(); time.Since(start) < stepsSweepTime; {
		if done, err := b.ContinueChanges(ctx); done || err != nil {
			return err
		}
	}
	return nil
}

// ContinueChanges takes one step of an unfinished change, or else of erasing a deleted project. It reports true, and only reads, if
// there was none to take.
func (b *Board) ContinueChanges(ctx context.Context) (done bool, err error) {
	var id store.RowID
	err = b.transact(ctx, store.Read, func(tx *tx) (err error) {
		id, err = tx.QueryID(`SELECT COALESCE((SELECT project_id FROM unfinished_changes ORDER BY id LIMIT 1),
			(SELECT min(id) FROM projects WHERE state = 'deleting'))`)
		return err
	})
	if err != nil || id == 0 {
		return err == nil, refusal.Wrap(err)
	}
	_, err = b.takeStep(ctx, id)
	return false, refusal.Wrap(err)
}

// takeStep takes a project's next step. It reports true if there was none, as when another node has taken the last.
func (b *Board) takeStep(ctx context.Context, projectID store.RowID) (done bool, err error) {
	err = b.transact(ctx, store.Write, func(tx *tx) error {
		done = true
		if err := tx.Lock(int64(projectID)); err != nil {
			return err
		}
		if left, err := tx.Exists(`SELECT 1 FROM projects WHERE id = $1`, projectID); !left {
			return err
		}
		p, err := tx.project(projectID)
		if err != nil {
			return err
		}
		if p.IsDeleted() {
			done = false
			return tx.eraseSome(p)
		}
		c, found, err := stepwise.Next(tx.Tx, projectID)
		if !found {
			return err
		}
		done = false
		return tx.resume(c)
	})
	return done, err
}

// resume takes a stored change's next step, in the name of whoever began it.
func (tx *tx) resume(c stepwise.Change) error {
	who, err := tx.Who(c.ActorID)
	if err != nil {
		return err
	}
	if who != nil {
		tx.Me, tx.Cause = store.Caller{ID: who.ID, PersonID: who.PersonID, Kind: store.PersonActor}, who.ID
		if who.IsAssistant() {
			tx.Me.Kind = store.AssistantActor
		}
	}
	done, err := tx.advance(&c)
	switch {
	case err != nil:
		return err
	case done:
		return stepwise.Remove(tx.Tx, c)
	}
	return stepwise.Save(tx.Tx, c)
}

// mustNotBeGoingAway refuses what the remaining steps would undo, or would take along though nobody meant them to.
func (tx *tx) mustNotBeGoingAway(t *task) error {
	if going, err := stepwise.Covers(tx.Tx, t.id, stepwise.Cancel, stepwise.Delete); !going {
		return err
	}
	return Conflict.Errorf("%s is in a large tree that is being cancelled or deleted. Try again when that is done.", t.key())
}

// showAgain reads the tasks in an operation's result afresh, since its first step showed them with the change half made.
func (b *Board) showAgain(ctx context.Context, a Actor, mode store.Mode, result any) error {
	var whole *Task
	var cards []Card
	switch r := result.(type) {
	case *Task:
		whole = r
	case *Finished:
		whole = &r.Task
	case *[]Card:
		cards = *r
	default:
		return nil
	}
	err := b.inTx(ctx, a, store.Read|mode&store.OpenToSubmitters, func(tx *tx) error {
		if whole != nil {
			t, err := tx.findTask(whole.Key)
			if err == nil {
				*whole, err = tx.showTask(t)
			}
			return err
		}
		for i := range cards {
			t, err := tx.findTask(cards[i].Key)
			if err == nil {
				cards[i], err = tx.showCard(t)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil && ErrorOf(err).Code != Unavailable {
		return nil // the change stands, though it may have ended the caller's own token
	}
	return err
}
