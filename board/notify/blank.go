package notify

import (
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// EditNoticesOf lets edit change each queued notice about a task, to people and to the project's webhooks. It is for erasing a text.
func EditNoticesOf(tx *store.Tx, p *store.ProjectRow, taskID store.RowID, key string, edit func(*Notice)) error {
	var edited []queuedNotice
	err := tx.Rows(func(r sqldb.Row) error {
		n, err := scanNotice(r)
		if n.Task == key {
			edit(&n.Notice)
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
