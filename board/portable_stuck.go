package board

import (
	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

func (ex *exporter) dismissed(id store.RowID) (reasons []StuckReason, _ error) {
	rows, err := sqldb.All(ex.SQL, scanStuck, selectStuck+` WHERE k.task_id = $1 AND k.dismissed ORDER BY k.reason`, id)
	for _, row := range rows {
		reasons = append(reasons, row.reason)
	}
	return reasons, err
}

// writeStuck adds the stuck rows of the imported tasks that were not refreshed, and restores their dismissals. Nobody is
// notified of what was stuck on arrival, nor of an assistant that has yet to connect.
func (im *importer) writeStuck() error {
	return sliceutil.ForEach(im.newTasks, func(n *importedTask) error {
		t := n.row
		mayBeStuck := t.status == Failed || !t.status.Ended() && (t.status == InputRequired || t.blocked || t.due != "" || t.lapses > 0 || t.ready && t.assigneeID != 0)
		if !mayBeStuck {
			return nil
		}
		if err := im.updateStuckRows(t); err != nil {
			return err
		}
		err := im.Exec(`UPDATE stuck SET notify_at = NULL WHERE task_id = $1 AND (since <= $2 OR reason = $3)`, t.id, im.Now, StuckAssigneeAbsent.stored())
		if err != nil {
			return err
		}
		return sliceutil.ForEach(n.Dismissed, func(reason StuckReason) error {
			if err := refusal.CheckOneOf("dismissed reason", reason, stuckReasons...); err != nil {
				return damaged(im.where(n), err)
			}
			return im.Exec(`UPDATE stuck SET dismissed = TRUE, notify_at = NULL WHERE task_id = $1 AND reason = $2`, t.id, reason.stored())
		})
	})
}
