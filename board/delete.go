package board

import (
	"context"
	"errors"
	"slices"
	"strings"

	"docket/board/decision"
	"docket/board/internal/ledger"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/stepwise"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/internal/wake"
	"docket/board/notify"
	"docket/board/runs"
)

// erased is what a transaction has deleted that must leave no copy behind.
type erased struct {
	tasks   []*task // of one project
	content bool    // of an attachment, or anything else that has no copies in other rows
	// moreToCome is set in all but the last step of a deletion. Only that one purges the search index and the log.
	moreToCome bool
}

// DeleteTask removes a task with its subtasks and their history, for good. Their keys are never used again, and imports leave them out.
// Their decisions are kept, and their open questions are withdrawn first, so that those leave a decision too.
// Only admins can, and not while an open task depends on one of them. Ended tasks lose their links to them.
// A large tree goes in steps: see delete_steps.go.
func (b *Board) DeleteTask(ctx context.Context, a Actor, ref string) error {
	return b.inTx(ctx, a, store.Write, func(tx *tx) error {
		t, err := tx.findTask(ref)
		if err != nil {
			return err
		}
		if err := tx.Me.MustBeAdmin("delete a task"); err != nil {
			return err
		}
		if err := tx.mustHaveNoOpenDependents(t); err != nil {
			return err
		}
		return tx.begin(t.project, stepwise.Change{Kind: stepwise.Delete, TaskID: t.id})
	})
}

// deleteRest deletes a small tree, or the last of a large one, and does all that follows from that.
func (tx *tx) deleteRest(t *task) error {
	subtree, err := store.LoadAll(tx.Tx, tx.task, parentsFirst, t.id)
	if err != nil {
		return err
	}
	if err := tx.removeTree(t, subtree); err != nil {
		return err
	}
	if err := tx.AppendEvent(t.project.ProjectRow, t.parentID, store.Event{Kind: EventDeleted, Before: t.key()}); err != nil {
		return err
	}
	if err := tx.applyPolicyToReviewsAround(t.parentID); err != nil {
		return err
	}
	tx.Wake(wake.WorkReady) // a wait for work may have named one of them as its parent
	if t.status.Ended() {
		return nil // its parent was not waiting for it
	}
	return tx.subtasksChanged(t.parentID)
}

// removeTree removes a tree, given with parents first, on which no other task depends.
func (tx *tx) removeTree(root *task, subtree []*task) error {
	if err := tx.keepDecisions(root, subtree); err != nil {
		return err
	}
	if err := tx.Exec(`DELETE FROM blockers WHERE task_id IN (SELECT task_id FROM lineage WHERE ancestor_id = $1)`, root.id); err != nil {
		return err
	}
	if err := tx.rememberDeleted(root, subtree); err != nil {
		return err
	}
	if err := runs.AbandonTree(tx.Tx, root.id); err != nil {
		return err
	}
	if err := ledger.RemoveTree(tx.Tx, root.id); err != nil {
		return err
	}
	slices.Reverse(subtree) // subtasks before their parents
	return sliceutil.ForEach(subtree, tx.erase)
}

func (tx *tx) keepDecisions(root *task, subtree []*task) error {
	err := sliceutil.ForEach(subtree, func(t *task) error {
		if t.status != InputRequired {
			return nil
		}
		return tx.withdrawAll(t, "The task was deleted.")
	})
	if err != nil {
		return err
	}
	return decision.KeepOfTree(tx.Tx, root.id)
}

// applyPolicyToReviewsAround follows the deletion of a subtask, which can change whose work its ancestors are.
func (tx *tx) applyPolicyToReviewsAround(parentID store.RowID) error {
	ids, err := tx.QueryIDs(`SELECT q.id FROM lineage l CROSS JOIN questions q
		WHERE l.task_id = $1 AND q.task_id = l.ancestor_id AND q.state = 'open' AND q.kind = 'review' AND q.approvals_needed > 0`, parentID)
	if err != nil {
		return err
	}
	return tx.forOpenQuestions(ids, tx.applyPolicy)
}

// deletedHashLength is the number of hexadecimal digits in a [deletedHash].
const deletedHashLength = 32

// deletedHash is what is kept of a deleted task's origin. An origin can hold some of the task's text, and this does not.
func deletedHash(origin string) string { return textutil.Hash(origin)[:deletedHashLength] }

// rememberDeleted records how an import would have recognised each task of root's subtree, so that none comes back.
func (tx *tx) rememberDeleted(root *task, subtree []*task) error {
	origins, err := sqldb.Values[string](tx.SQL, `SELECT o.origin FROM lineage l JOIN origins o ON o.task_id = l.task_id WHERE l.ancestor_id = $1`, root.id)
	if err != nil {
		return err
	}
	for _, t := range subtree {
		origins = append(origins, docketOrigin+t.publicID, rowOrigin(t.key(), t.title))
	}
	var hashes []string
	for _, origin := range origins {
		if !strings.HasPrefix(origin, keyOrigin) {
			hashes = append(hashes, deletedHash(origin))
		}
	}
	return tx.addDeletedHashes(root.project, hashes)
}

func (tx *tx) addDeletedHashes(p *project, hashes []string) error {
	const rowsAtOnce = 100
	for some := range slices.Chunk(hashes, rowsAtOnce) {
		var values []any
		for _, hash := range some {
			values = append(values, p.ID, hash)
		}
		if err := tx.Exec(sqldb.InsertOf(`deleted_origins (project_id, hash)`, len(some))+` ON CONFLICT DO NOTHING`, values...); err != nil {
			return err
		}
	}
	return nil
}

// deletedHashes lists, in order, the hashes that a project's deleted tasks have left.
func (tx *tx) deletedHashes(p *project) ([]string, error) {
	hashes, err := sqldb.Values[string](tx.SQL, `SELECT hash FROM deleted_origins WHERE project_id = $1`, p.ID)
	slices.Sort(hashes)
	return hashes, err
}

// erase deletes one task, with its handles and its entries in the search index.
func (tx *tx) erase(t *task) error {
	tx.erased.tasks = append(tx.erased.tasks, t)
	if err := tx.eraseHandles(t); err != nil {
		return err
	}
	if err := tx.unindex(t); err != nil {
		return err
	}
	if err := tx.addToColumnCounts(t.counted, -1); err != nil {
		return err
	}
	delete(tx.tasks, t.id)
	tx.Wake(wake.Task(t.id))
	return tx.Exec(`DELETE FROM tasks WHERE id = $1`, t.id)
}

func (e erased) any() bool { return e.content || len(e.tasks) > 0 && !e.moreToCome }

// eraseCopies removes the text of deleted tasks from stored replies, notices and the search index. It runs just before
// the commit, so that it runs once for a whole tree.
func (tx *tx) eraseCopies() error {
	if len(tx.erased.tasks) == 0 {
		return nil
	}
	keys := map[string]bool{}
	for _, t := range tx.erased.tasks {
		keys[t.key()] = true
	}
	p := tx.erased.tasks[0].project
	// The replies of other tasks' handles show them as subtasks or blockers.
	if err := tx.editReplies(p, func(r *HandleReply) bool { return r.leaveOut(keys) }); err != nil {
		return err
	}
	if err := notify.BlankNoticesOf(tx.Tx, p.ProjectRow, keys); err != nil || tx.erased.moreToCome {
		return err
	}
	return tx.PurgeSearch()
}

// editReplies gives edit each stored reply of a project's handles, and stores those that it reports as changed.
func (tx *tx) editReplies(p *project, edit func(*HandleReply) bool) error {
	changed := map[store.RowID]*HandleReply{}
	err := tx.Rows(func(r sqldb.Row) error {
		var id store.RowID
		reply := new(HandleReply)
		err := r.Scan(&id, store.JSON(reply))
		if edit(reply) {
			changed[id] = reply
		}
		return err
	}, `SELECT h.id, h.reply FROM handles h WHERE h.status = 'completed' AND EXISTS (
		SELECT 1 FROM handle_tasks w JOIN tasks t ON t.id = w.task_id WHERE w.handle_id = h.id AND t.project_id = $1)`, p.ID)
	if err != nil {
		return err
	}
	for id, reply := range changed {
		if err := tx.Exec(`UPDATE handles SET reply = $2 WHERE id = $1`, id, store.JSON(reply)); err != nil {
			return err
		}
	}
	return nil
}

// leaveOut removes the subtasks and blockers that have these keys, and reports whether there were any.
func (r *HandleReply) leaveOut(keys map[string]bool) (found bool) {
	gone := func(key string) bool {
		found = found || keys[key]
		return keys[key]
	}
	dropBlockers := func(c *Card) {
		c.BlockedBy = slices.DeleteFunc(c.BlockedBy, func(b Blocker) bool { return gone(b.Key) })
	}
	for i := range r.Waited.Tasks {
		dropBlockers(&r.Waited.Tasks[i])
	}
	if r.Task != nil {
		dropBlockers(&r.Task.Card)
		r.Task.Subtasks = slices.DeleteFunc(r.Task.Subtasks, func(s Subtask) bool { return gone(s.Key) })
	}
	return found
}

// overwriteDeleted erases what a deletion has left in SQLite's files. It takes one step of the search index's purge, and empties
// the write-ahead log, whose old pages still hold the data. If the purge needs more steps, or a long read needs the log,
// hasDeletedData stays set so that the next sweep goes on.
func (b *Board) overwriteDeleted(ctx context.Context) error {
	if !b.hasDeletedData.Swap(false) {
		return nil
	}
	purged, purgeErr := b.store.DB.ContinuePurge(ctx)
	emptied, logErr := b.store.DB.EmptyLog(ctx)
	if purgeErr != nil || !purged || !emptied {
		b.hasDeletedData.Store(true)
	}
	return errors.Join(purgeErr, logErr)
}
