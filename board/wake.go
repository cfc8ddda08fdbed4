package board

import "docket/board/internal/wake"

// wakeAncestors is for questions, which a handle reports from anywhere beneath its task.
func (tx *tx) wakeAncestors(t *task) error {
	if t.parentID == 0 {
		return nil
	}
	ancestors, err := tx.QueryIDs(`SELECT ancestor_id FROM lineage WHERE task_id = $1`, t.id)
	for _, id := range ancestors {
		tx.Wake(wake.Task(id))
	}
	return err
}
