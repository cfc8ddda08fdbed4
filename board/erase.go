package board

import (
	"context"
	"slices"

	"docket/board/internal/sqldb"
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
	if err := tx.blankNoticesOf(p, keys); err != nil {
		return err
	}
	return tx.PurgeSearch()
}

// eraseFromReplies takes deleted tasks out of the stored replies of other tasks' handles, which show them as subtasks or blockers.
func (tx *tx) eraseFromReplies(p *project, keys map[string]bool) error {
	changed := map[rowID]*HandleReply{}
	err := tx.Rows(func(r sqldb.Row) error {
		var id rowID
		reply := new(HandleReply)
		err := r.Scan(&id, stored(reply))
		if reply.leaveOut(keys) {
			changed[id] = reply
		}
		return err
	}, `SELECT h.id, h.reply FROM handles h WHERE h.status = 'completed' AND EXISTS (
		SELECT 1 FROM handle_tasks w JOIN tasks t ON t.id = w.task_id WHERE w.handle_id = h.id AND t.project_id = $1)`, p.id)
	if err != nil {
		return err
	}
	for id, reply := range changed {
		if err := tx.Exec(`UPDATE handles SET reply = $2 WHERE id = $1`, id, stored(reply)); err != nil {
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

// blankNoticesOf takes the texts out of deleted tasks' events that webhooks have yet to get. The events are still sent,
// so that their numbers have no gaps. Notices to people are deleted with their task.
func (tx *tx) blankNoticesOf(p *project, keys map[string]bool) error {
	var blanked []queuedNotice
	err := tx.Rows(func(r sqldb.Row) error {
		n, err := scanNotice(r)
		if keys[n.Task] && n.Event != EventDeleted {
			n.Title, n.Text, n.Note, n.Before, n.After = "", "", "", "", ""
			blanked = append(blanked, n)
		}
		return err
	}, `SELECT d.id, d.notice FROM channels c JOIN deliveries d ON d.channel_id = c.id WHERE c.project_id = $1`, p.id)
	if err != nil {
		return err
	}
	return forEach(blanked, func(n queuedNotice) error {
		return tx.Exec(`UPDATE deliveries SET notice = $2 WHERE id = $1`, n.id, stored(&n.Notice))
	})
}

// emptyLog drops the earlier versions of pages that SQLite's log keeps, if a deletion has left any. A long read can put that off.
func (b *Board) emptyLog(ctx context.Context) error {
	if !b.staleLog.Swap(false) {
		return nil
	}
	emptied, err := b.db.EmptyLog(ctx)
	if !emptied {
		b.staleLog.Store(true)
	}
	return err
}
