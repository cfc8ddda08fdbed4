package notify

import (
	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// dropUnwatched deletes a person's queued notices about tasks that they no longer watch.
func dropUnwatched(tx *store.Tx, c channel) error {
	return tx.Exec(`DELETE FROM deliveries WHERE channel_id = $1 AND reason IN ($3, $4)
		AND NOT EXISTS (SELECT 1 FROM watches w WHERE w.task_id = deliveries.task_id AND w.person_id = $2)`,
		c.id, c.personID, ReasonCommented, ReasonEnded)
}

// withComments fills in the text of each comment on a watched task, as it is now. The queue holds only the comment's id.
// It drops the notice of a comment that has been deleted.
func withComments(tx *store.Tx, queued []queuedNotice) (kept []queuedNotice, err error) {
	for _, n := range queued {
		if n.Reason == ReasonCommented {
			n.Text, err = sqldb.Value[string](tx.SQL, `SELECT substr(body, 1, $2) FROM comments WHERE public_id = $1`, n.Comment, refusal.MaxLine)
		}
		if sqldb.Missing(err) {
			err = tx.Exec(`DELETE FROM deliveries WHERE id = $1`, n.id)
		} else {
			kept = append(kept, n)
		}
		if err != nil {
			return nil, err
		}
	}
	return kept, nil
}
