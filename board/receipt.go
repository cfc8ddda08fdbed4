package board

import (
	"time"

	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// Receipt shows whether an answer has reached an assistant.
type Receipt struct {
	AnsweredAt time.Time `json:"AnsweredAt"`
	// CollectedAt is when an assistant first read the answer, or zero if none has.
	CollectedAt time.Time `json:"CollectedAt"`
}

// uncollected is an SQL condition: the question q was answered or has expired, and no assistant has read that yet.
// Permission prompts are left out, since their answers go only to the call that waits for them.
const uncollected = `q.collected_at IS NULL AND q.state <> 'withdrawn' AND q.state <> 'open' AND NOT q.permission`

// collect marks the answers on a task as read, if the caller is the assistant that asked for them or holds the task. If only
// is not zero, just that question is marked.
func (tx *tx) collect(t *task, only store.RowID) error {
	if !tx.Me.IsAssistant() {
		return nil
	}
	var w sqldb.Where
	w.And(`q.task_id = ? AND `+uncollected, t.id)
	if t.claim == nil || t.claim.assistantID != tx.Me.ID {
		w.And(`q.asked_by = ?`, tx.Me.ID)
	}
	if only != 0 {
		w.And(`q.id = ?`, only)
	}
	ids, err := tx.QueryIDs(`SELECT q.id FROM questions q`+w.String()+`ORDER BY q.id`, w.Args...)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(ids, func(id store.RowID) error { return tx.markCollected(t, id) })
}

func (tx *tx) markCollected(t *task, questionID store.RowID) error {
	if err := tx.MustWrite(); err != nil {
		return err
	}
	if err := tx.Exec(`UPDATE questions SET collected_at = $2 WHERE id = $1`, questionID, tx.Now); err != nil {
		return err
	}
	return tx.record(t, store.Event{Kind: EventCollected, Subject: questionID})
}

// fillReceipts fills in, for each working card, the receipt of the latest answer to an assistant in its current attempt.
func (tx *tx) fillReceipts(d cardSet) error {
	return d.fill(tx, func(c *Card) bool { return c.Status == Working }, func(r sqldb.Row) error {
		var id store.RowID
		var attempt int
		latest := new(Receipt)
		err := r.Scan(&id, &attempt, store.ScanTime(&latest.AnsweredAt), store.ScanTime(&latest.CollectedAt))
		if err != nil {
			return err
		}
		if attempt == d[id].Attempt {
			d[id].Receipt = latest
		}
		return nil
	}, `q.attempt, q.ended_at, q.collected_at`, `questions q WHERE q.id = (SELECT id FROM questions WHERE task_id = s.value
		AND owner_id IS NOT NULL AND NOT permission AND state IN ('accepted', 'declined') ORDER BY attempt DESC, ended_at DESC, id DESC LIMIT 1)`)
}

// A worker's command may add a subtask and exit, expecting to be run again with the result. Or it may wait for the result
// and finish. To tell the two apart, the table unread_subtasks holds the ended subtasks that a claim's token has not read.

// markUnread notes that a subtask has ended unseen by the token of its parent's claim, unless that token ended it.
func (tx *tx) markUnread(ended *task) error {
	if ended.parentID == 0 {
		return nil
	}
	return tx.Exec(`INSERT INTO unread_subtasks (claim_id, task_id) SELECT id, $2 FROM claims
		WHERE task_id = $1 AND ending = '' AND id <> $3 AND id IN (SELECT claim_id FROM tokens WHERE task_id = $1) ON CONFLICT DO NOTHING`,
		ended.parentID, ended.id, tx.Me.ClaimID)
}

// markRead notes that the caller's claim token has read a subtask. Reading the claimed task itself counts for all its
// subtasks.
func (tx *tx) markRead(t *task) error {
	if tx.Me.ClaimID == "" {
		return nil
	}
	const rows = ` FROM unread_subtasks WHERE claim_id = $1 AND (task_id = $2 OR $3)`
	claimed := t.claim != nil && t.claim.id == tx.Me.ClaimID
	unread, err := tx.Exists(`SELECT 1`+rows, tx.Me.ClaimID, t.id, claimed)
	if err != nil {
		return err
	}
	if !unread {
		return nil
	}
	if err := tx.MustWrite(); err != nil {
		return err
	}
	return tx.Exec(`DELETE`+rows, tx.Me.ClaimID, t.id, claimed)
}

// awaitsSubtasks reports whether a claimed task has a subtask that is open, or has ended unread. Open ones count because one
// could end between this check and the worker's finish.
func (tx *tx) awaitsSubtasks(held *task) (bool, error) {
	open, err := tx.hasOpenSubtasks(held)
	if err != nil {
		return false, err
	}
	if open {
		return true, nil
	}
	return tx.Exists(`SELECT 1 FROM unread_subtasks WHERE claim_id = $1`, held.claim.id)
}
