package board

import (
	"context"
	"regexp"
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
	if err := tx.eraseRepliesShowing(p, keys); err != nil {
		return err
	}
	if err := tx.blankNoticesOf(p, keys); err != nil {
		return err
	}
	return tx.PurgeSearch()
}

// shownKey finds the tasks in a stored reply. The quotes of a text that only looks like this are escaped.
var shownKey = regexp.MustCompile(`"Key":"([^"]+)"`)

// eraseRepliesShowing deletes the ended handles of other tasks whose replies show a deleted one, as a subtask or a blocker.
// What they told can still be read from their tasks.
func (tx *tx) eraseRepliesShowing(p *project, keys map[string]bool) error {
	var handles []rowID
	err := tx.Rows(func(r sqldb.Row) error {
		var id rowID
		var reply string
		err := r.Scan(&id, &reply)
		if slices.ContainsFunc(shownKey.FindAllStringSubmatch(reply, -1), func(found []string) bool { return keys[found[1]] }) {
			handles = append(handles, id)
		}
		return err
	}, `SELECT h.id, h.reply FROM handles h WHERE h.status = 'completed' AND EXISTS (
		SELECT 1 FROM handle_tasks w JOIN tasks t ON t.id = w.task_id WHERE w.handle_id = h.id AND t.project_id = $1)`, p.id)
	if err != nil {
		return err
	}
	return forEach(handles, func(id rowID) error { return tx.Exec(`DELETE FROM handles WHERE id = $1`, id) })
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
