package notify

import (
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// EditNotices is for erasing a text. It gives edit each notice that is queued about a task, or for the project's own channels, and
// stores those that it reports as changed.
func EditNotices(tx *store.Tx, p *store.ProjectRow, taskID store.RowID, edit func(*Notice) bool) error {
	var edited []queuedNotice
	err := tx.Rows(func(r sqldb.Row) error {
		n, err := scanNotice(r)
		if edit(&n.Notice) {
			edited = append(edited, n)
		}
		return err
	}, `SELECT id, notice FROM deliveries WHERE task_id = $1
		UNION ALL SELECT d.id, d.notice FROM channels c JOIN deliveries d ON d.channel_id = c.id WHERE c.project_id = $2 AND d.task_id IS NULL`, taskID, p.ID)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(edited, func(n queuedNotice) error {
		return tx.Exec(`UPDATE deliveries SET notice = $2 WHERE id = $1`, n.id, store.JSON(&n.Notice))
	})
}

// ReplaceComment puts a comment's new text in the notices that are queued about it. For a deleted one, give an empty text: notices
// to people are then dropped, but a webhook's are still sent, so that its events' numbers have no gaps.
func ReplaceComment(tx *store.Tx, p *store.ProjectRow, taskID store.RowID, comment, text string) error {
	err := EditNotices(tx, p, taskID, func(n *Notice) bool {
		if n.Comment != comment {
			return false
		}
		n.Text = text
		return true
	})
	if err != nil || text != "" {
		return err
	}
	toPeople, err := sqldb.All(tx.SQL, scanNotice, `SELECT id, notice FROM deliveries WHERE task_id = $1`, taskID)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(toPeople, func(n queuedNotice) error {
		if n.Comment != comment {
			return nil
		}
		return tx.Exec(`DELETE FROM deliveries WHERE id = $1`, n.id)
	})
}
