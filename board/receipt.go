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
	// CollectedAt is zero until it has.
	CollectedAt time.Time `json:"CollectedAt"`
}

// uncollected keeps questions q to those that have ended with news that no assistant has read.
// A permission prompt's answer goes only to the call that waits for it, so reading its task collects nothing.
const uncollected = `q.collected_at IS NULL AND q.state <> 'withdrawn' AND q.state <> 'open' AND NOT q.permission`

// collect marks the answers on a task as read, if the caller asked for them or holds the task.
// only keeps that to one question, unless it is zero.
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

func (tx *tx) addReceipts(d cardSet) error {
	return d.fill(tx, func(c *Card) bool { return c.Status == Working }, func(r sqldb.Row) error {
		var id store.RowID
		var attempt int
		latest := new(Receipt)
		err := r.Scan(&id, &attempt, store.ScanTime(&latest.AnsweredAt), store.ScanTime(&latest.CollectedAt))
		if err == nil && attempt == d[id].Attempt {
			d[id].Receipt = latest
		}
		return err
	}, `q.attempt, q.ended_at, q.collected_at`, `questions q WHERE q.id = (SELECT id FROM questions WHERE task_id = s.value
		AND owner_id IS NOT NULL AND NOT permission AND state IN ('accepted', 'declined') ORDER BY attempt DESC, ended_at DESC, id DESC LIMIT 1)`)
}

// A command that adds a subtask and exits expects to be run again with its result. Its worker can tell that from one that
// waited for the result only by what the claim's token has read.

func (tx *tx) markUnread(ended *task) error {
	if ended.parentID == 0 {
		return nil
	}
	return tx.Exec(`INSERT INTO unread_subtasks (claim_id, task_id) SELECT id, $2 FROM claims
		WHERE task_id = $1 AND ending = '' AND id <> $3 AND id IN (SELECT claim_id FROM tokens WHERE task_id = $1) ON CONFLICT DO NOTHING`,
		ended.parentID, ended.id, tx.Me.ClaimID)
}

// markRead covers the task, or if it is the claimed one, all its subtasks.
func (tx *tx) markRead(t *task) error {
	if tx.Me.ClaimID == "" {
		return nil
	}
	const rows = ` FROM unread_subtasks WHERE claim_id = $1 AND (task_id = $2 OR $3)`
	claimed := t.claim != nil && t.claim.id == tx.Me.ClaimID
	if unread, err := tx.Exists(`SELECT 1`+rows, tx.Me.ClaimID, t.id, claimed); !unread {
		return err
	}
	if err := tx.MustWrite(); err != nil {
		return err
	}
	return tx.Exec(`DELETE`+rows, tx.Me.ClaimID, t.id, claimed)
}

// awaitsSubtasks includes open ones, so that none can end between this and the worker's finish.
func (tx *tx) awaitsSubtasks(held *task) (bool, error) {
	if open, err := tx.hasOpenSubtasks(held); open || err != nil {
		return open, err
	}
	return tx.Exists(`SELECT 1 FROM unread_subtasks WHERE claim_id = $1`, held.claim.id)
}
