package board

// A project is deleted in steps (see steps.go). The first hides it, frees its key, and ends what could still act in it. It also adds an empty
// project in the state deleted, which takes over the decisions. Each later step works out from the rows that are left what comes
// next, so any server can go on after a crash. The last deletes the project's row. Its id is never used again, since the empty
// project has a higher one.

import (
	"context"
	"fmt"
	"strings"
	"time"

	"docket/board/account"
	"docket/board/decision"
	"docket/board/internal/erase"
	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/stepwise"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/internal/wake"
	"docket/board/notify"
)

// deletedAtOnce is the most tasks that one step deletes.
const deletedAtOnce = 200

// DeleteProject deletes an archived project for good. confirmation must repeat its key. Nobody sees the project once this returns, and
// a server's sweeps or [Board.FinishDeleting] erase its rows. Admins can still read its decisions. Tokens that were limited to it are
// revoked. Only admins can, with a passkey if any policy needs those: deleting the last such project would lift that guard.
func (b *Board) DeleteProject(ctx context.Context, a Actor, key, confirmation string) error {
	return b.inTx(ctx, a, store.Write, func(tx *tx) error {
		tx.AllowArchived()
		p, err := tx.findProjectToClose(key, "delete a project")
		switch {
		case err != nil:
			return err
		case p.IsActive():
			return Conflict.Errorf("%s is not archived. Archive it first, and then delete it.", p.Key)
		case !strings.EqualFold(strings.TrimSpace(confirmation), p.Key):
			return Invalid.Errorf("%s is not the project's key, so nothing was deleted. Type %s to delete it.", textutil.Quote(confirmation), p.Key)
		}
		if err := account.GuardApprovers(tx.Tx, account.Purpose{Act: "delete the project " + p.Key, Detail: fmt.Sprint(p.ID)}); err != nil {
			return err
		}
		return tx.hideProject(p)
	})
}

// deletingKey is the stored key of a project that is being deleted, and keeperKey that of the row which keeps its decisions.
func (p *project) deletingKey() string { return fmt.Sprint(p.Key, store.DeletedKeyMark, p.ID) }
func (p *project) keeperKey() string   { return p.deletingKey() + store.DeletedKeyMark + "kept" }

// lastDeletedNumber returns the highest task number of the deleted projects that had a key. A new project counts on from there, so
// that an old comment, branch or pull request never names one of its tasks.
func (tx *tx) lastDeletedNumber(key string) (int64, error) {
	return sqldb.Value[int64](tx.SQL, `SELECT COALESCE(max(last_number), 0) FROM projects WHERE key LIKE $1`, key+store.DeletedKeyMark+"%")
}

func (tx *tx) hideProject(p *project) error {
	p.State = store.ProjectDeleting
	tx.erased.content = true
	tx.Wake(wake.AccessChanged)
	return sliceutil.InOrder(
		func() error {
			return tx.Exec(`UPDATE projects SET key = $2, state = $3, name = '', instructions = '', private = TRUE WHERE id = $1`,
				p.ID, p.deletingKey(), p.State)
		},
		func() error {
			return tx.Exec(`INSERT INTO projects (key, state, name, instructions, private, needs_review, lease_ms, created_at, last_number)
				SELECT $2, $3, '', '', TRUE, FALSE, lease_ms, created_at, last_number FROM projects WHERE id = $1`,
				p.ID, p.keeperKey(), store.ProjectDeleted)
		},
		func() error { return erase.Stop(tx.Tx, p.ID) },
		func() error { return notify.DropSchedulesOf(tx.Tx, p.ProjectRow) },
		func() error { return account.RevokeTokensFor(tx.Tx, p.ID) },
		func() error { return tx.NoteAccountChange("deleted the project " + p.Key) },
	)
}

// FinishDeleting erases all that is left of deleted projects, for a program that has no sweeps. It rests between steps, so that a
// server beside it gets its turn to write.
func (b *Board) FinishDeleting(ctx context.Context) error {
	for {
		done, err := b.ContinueChanges(ctx)
		if done {
			done, err = b.store.DB.ContinuePurge(ctx)
		}
		if err != nil {
			return refusal.Wrap(err)
		}
		if done {
			b.hasDeletedData.Store(true)
			return refusal.Wrap(b.overwriteDeleted(ctx))
		}
		if err := b.restBetweenSteps(ctx); err != nil {
			return refusal.Wrap(err)
		}
	}
}

// eraseSome takes the next step. Questions go first, so that nothing can expire and change a task once tasks are half gone.
func (tx *tx) eraseSome(p *project) error {
	start := time.Now()
	step := erase.Step{Tx: tx.Tx, TimeIsUp: func() bool { return time.Since(start) >= stepwise.StepTime }}
	if done, err := step.Repeat(func() (bool, error) { return tx.withdrawNext(p) }); !done {
		return err
	}
	keeperID, err := tx.QueryID(`SELECT id FROM projects WHERE key = $1`, p.keeperKey())
	if err != nil {
		return err
	}
	if done, err := step.Repeat(func() (bool, error) { return decision.MoveNext(tx.Tx, p.ID, keeperID) }); !done {
		return err
	}
	ids, err := tx.QueryIDs(`SELECT id FROM tasks WHERE project_id = $1 ORDER BY id DESC LIMIT $2`, p.ID, deletedAtOnce)
	if err != nil {
		return err
	}
	if len(ids) > 0 {
		return tx.eraseTasks(ids, step)
	}
	if done, err := step.Project(p.ID); !done {
		return err
	}
	tx.erased.content = true
	return tx.PurgeSearch()
}

// withdrawNext withdraws the open questions of one task, so that they leave a decision, and reports whether any task had some.
func (tx *tx) withdrawNext(p *project) (bool, error) {
	id, err := tx.QueryID(`SELECT task_id FROM questions WHERE project_id = $1 AND state = 'open' LIMIT 1`, p.ID)
	if err != nil || id == 0 {
		return false, err
	}
	t, err := tx.task(id)
	if err != nil {
		return false, err
	}
	err = tx.withdrawAll(t, "The project was deleted.")
	// Its handles and its sender are told nothing, since they no longer see it.
	clear(tx.waitsMayEnd)
	clear(tx.changed)
	return true, err
}

func (tx *tx) eraseTasks(ids []store.RowID, step erase.Step) error {
	if done, err := step.Comments(ids); !done {
		return err
	}
	for i, id := range ids {
		if err := tx.unindex(&task{id: id}); err != nil {
			return err
		}
		if step.TimeIsUp() {
			ids = ids[:i+1]
			break
		}
	}
	_, err := step.Tasks(ids)
	return err
}
