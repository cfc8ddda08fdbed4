package board

// A change to very many tasks goes in steps, so that other writes get their turn. Each step is a transaction that leaves the board
// valid. The first is the operation's own, and most need no other. What it leaves is a row: a [stepwise.Change], or a project
// in the state deleting. The caller takes the remaining steps before it gets its reply, and if it is gone, any server's sweep does.

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/stepwise"
	"docket/board/internal/store"
)

const (
	// stepsSweepTime is how long one sweep takes steps.
	stepsSweepTime = 500 * time.Millisecond
	// stepsRest is the pause between the steps of a program that is no server. SQLite does not queue other programs' writes.
	stepsRest = 100 * time.Millisecond
)

// queued stands for a project's unfinished changes from a place in their queue on. An earlier one that keeps failing is not among them.
type queued struct{ projectID, from store.RowID }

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
	place, err := stepwise.Save(tx.Tx, c)
	tx.unfinished = append(tx.unfinished, queued{p.ID, place})
	return err
}

func (tx *tx) advance(c *stepwise.Change) (done bool, _ error) {
	switch c.Kind {
	case stepwise.Delete:
		return tx.deleteSome(c)
	case stepwise.Cancel:
		return tx.cancelSome(c)
	case stepwise.Force:
		return tx.forceSome(c)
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

// changesIn returns all the unfinished changes of some projects.
func (tx *tx) changesIn(projects []*project) (changes []queued, _ error) {
	changing, err := tx.QueryIDs(`SELECT DISTINCT project_id FROM unfinished_changes`)
	for _, p := range projects {
		if slices.Contains(changing, p.ID) {
			changes = append(changes, queued{projectID: p.ID})
		}
	}
	return changes, err
}

// finishChanges takes steps until some changes are done.
func (b *Board) finishChanges(ctx context.Context, changes []queued) error {
	changes = slices.SortedFunc(slices.Values(changes), func(a, b queued) int {
		return cmp.Or(cmp.Compare(a.projectID, b.projectID), cmp.Compare(a.from, b.from))
	})
	for _, q := range slices.CompactFunc(changes, func(a, b queued) bool { return a.projectID == b.projectID }) {
		for done := false; !done; {
			err := b.restBetweenSteps(ctx)
			if err == nil {
				done, err = b.takeStep(ctx, q)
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
// there was none to take. It passes over a change whose step fails, and returns that failure only if nothing else can go on.
func (b *Board) ContinueChanges(ctx context.Context) (done bool, _ error) {
	var failure error
	for from := store.RowID(0); ; {
		var next queued
		err := b.transact(ctx, store.Read, func(tx *tx) error {
			err := tx.Row(`SELECT project_id, id FROM unfinished_changes WHERE id >= $1 ORDER BY id LIMIT 1`, int64(from)).Scan(&next.projectID, &next.from)
			if sqldb.Missing(err) {
				next.projectID, err = tx.QueryID(`SELECT min(id) FROM projects WHERE state = 'deleting'`)
			}
			return err
		})
		if err != nil || next.projectID == 0 {
			err = cmp.Or(err, failure)
			return err == nil, refusal.Wrap(err)
		}
		if _, err = b.takeStep(ctx, next); err == nil || next.from == 0 || sqldb.Down(err) {
			return false, refusal.Wrap(err)
		}
		failure, from = cmp.Or(failure, err), next.from+1
	}
}

// takeStep takes a project's next step. It reports true if there was none, as when another node has taken the last.
func (b *Board) takeStep(ctx context.Context, q queued) (done bool, err error) {
	err = b.transact(ctx, store.Write, func(tx *tx) error {
		done = true
		if err := tx.Lock(int64(q.projectID)); err != nil {
			return err
		}
		if left, err := tx.Exists(`SELECT 1 FROM projects WHERE id = $1`, q.projectID); !left {
			return err
		}
		p, err := tx.project(q.projectID)
		if err != nil {
			return err
		}
		if p.IsDeleted() {
			done = false
			return tx.eraseSome(p)
		}
		c, found, err := stepwise.Next(tx.Tx, q.projectID, q.from)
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
	tx.resumed = true
	done, err := tx.advance(&c)
	switch {
	case err != nil:
		return err
	case done:
		return stepwise.Remove(tx.Tx, c)
	}
	_, err = stepwise.Save(tx.Tx, c)
	return err
}

// mustNotBeGoingAway refuses what the remaining steps would undo, or would take along though nobody meant them to.
func (tx *tx) mustNotBeGoingAway(t *task) error {
	if going, err := stepwise.Covers(tx.Tx, t.id, stepwise.Cancel, stepwise.Force, stepwise.Delete); !going {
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
