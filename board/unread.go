package board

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
