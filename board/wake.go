package board

import "docket/board/internal/wake"

// wakeAncestors is for questions, which a handle reports from anywhere beneath its task.
func (tx *tx) wakeAncestors(t *task) error {
	if t.parentID == 0 {
		return nil
	}
	ancestors, err := tx.ids(`SELECT ancestor_id FROM lineage WHERE task_id = $1`, t.id)
	for _, id := range ancestors {
		tx.topics[wake.Task(id)] = true
	}
	return err
}
