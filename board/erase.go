package board

import (
	"context"
	"slices"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/notify"
)

// erased is what a transaction has deleted that must leave no copy behind.
type erased struct {
	tasks   []*task // of one project
	content bool    // of an attachment, or anything else that has no copies in other rows
}

func (e erased) any() bool { return e.content || len(e.tasks) > 0 }

// eraseCopies removes what other rows repeat of deleted tasks. It comes last, so that it runs once for a whole tree.
func (tx *tx) eraseCopies() error {
	if len(tx.erased.tasks) == 0 {
		return nil
	}
	keys := map[string]bool{}
	for _, t := range tx.erased.tasks {
		keys[t.key()] = true
	}
	p := tx.erased.tasks[0].project
	if err := tx.eraseFromReplies(p, keys); err != nil {
		return err
	}
	if err := notify.BlankNoticesOf(tx.Tx, p.ProjectRow, keys); err != nil {
		return err
	}
	return tx.PurgeSearch()
}

// eraseFromReplies takes deleted tasks out of the stored replies of other tasks' handles, which show them as subtasks or blockers.
func (tx *tx) eraseFromReplies(p *project, keys map[string]bool) error {
	changed := map[store.RowID]*HandleReply{}
	err := tx.Rows(func(r sqldb.Row) error {
		var id store.RowID
		reply := new(HandleReply)
		err := r.Scan(&id, store.JSON(reply))
		if reply.leaveOut(keys) {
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

// emptyLog drops the earlier versions of pages that SQLite's log keeps, if a deletion has left any. A long read can put that off.
func (b *Board) emptyLog(ctx context.Context) error {
	if !b.staleLog.Swap(false) {
		return nil
	}
	emptied, err := b.store.DB.EmptyLog(ctx)
	if !emptied {
		b.staleLog.Store(true)
	}
	return err
}
