package board

import (
	"docket/board/internal/sqldb"
	"docket/board/internal/stepwise"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/internal/wake"
	"docket/board/savedview"
)

// findLabelToChange allows one change of labels at a time, since a second could remove the label that the first is merging into.
func (tx *tx) findLabelToChange(p *project, name string) (storedLabel, error) {
	busy, err := stepwise.ChangesLabels(tx.Tx, p.ID)
	if err != nil {
		return storedLabel{}, err
	}
	if busy {
		return storedLabel{}, Unavailable.Errorf("A label of %s is still being changed on its many tasks. Try again when that is done.", p.Key)
	}
	return tx.findLabel(p, name)
}

// renameLabel gives a label its new name at once. Its tasks' histories and entries in the search index follow in steps.
func (tx *tx) renameLabel(p *project, l storedLabel, name string) error {
	// A default colour is stored now, or it would change with the name.
	err := tx.Exec(`UPDATE labels SET name = $2, name_key = $3, colour = $4 WHERE id = $1`, l.id, name, textutil.NameKey(name), l.shownColour())
	if err != nil {
		return err
	}
	if err := tx.begin(p, stepwise.Change{Kind: stepwise.Rename, LabelID: l.id, Text: l.name}); err != nil {
		return err
	}
	return tx.labelReplaced(p, l.name, name)
}

// renameSome is a step of [stepwise.Rename].
func (tx *tx) renameSome(c *stepwise.Change) (done bool, _ error) {
	name, err := tx.labelName(c.LabelID)
	if err != nil {
		return false, err
	}
	return tx.forSome(func(t *task) error {
		c.DoneID = t.id
		return tx.relabelled(t, c.Text, name)
	}, `SELECT task_id FROM task_labels WHERE label_id = $1 AND task_id > $2 ORDER BY task_id`, c.LabelID, int64(c.DoneID))
}

// mergeSome is a step of [stepwise.Merge]. The label goes with its last task.
func (tx *tx) mergeSome(c *stepwise.Change) (done bool, _ error) {
	from, err := tx.labelName(c.LabelID)
	if err != nil {
		return false, err
	}
	into, err := tx.labelName(c.TargetID)
	if err != nil {
		return false, err
	}
	tx.Wake(wake.WorkReady) // an assistant may be waiting for a task with the other label
	done, err = tx.forSome(func(t *task) error {
		if err := tx.Exec(`DELETE FROM task_labels WHERE task_id = $1 AND label_id = $2`, t.id, c.LabelID); err != nil {
			return err
		}
		if into != "" {
			if _, err := tx.addLabel(t, into); err != nil {
				return err
			}
		}
		return tx.relabelled(t, from, into)
	}, `SELECT task_id FROM task_labels WHERE label_id = $1 ORDER BY task_id`, c.LabelID)
	if !done {
		return false, err
	}
	if err := tx.Exec(`DELETE FROM labels WHERE id = $1`, c.LabelID); err != nil {
		return false, err
	}
	p, err := tx.project(c.ProjectID)
	if err != nil {
		return false, err
	}
	return true, tx.labelReplaced(p, from, into)
}

// labelName is empty if id is zero.
func (tx *tx) labelName(id store.RowID) (string, error) {
	if id == 0 {
		return "", nil
	}
	return sqldb.Value[string](tx.SQL, `SELECT name FROM labels WHERE id = $1`, id)
}

// relabelled records on a task that one of its labels was replaced, and updates the search index.
func (tx *tx) relabelled(t *task, old, replacement string) error {
	if err := tx.recordChange(t, PropLabels, old, ""); err != nil {
		return err
	}
	if err := tx.recordChange(t, PropLabels, "", replacement); err != nil {
		return err
	}
	return tx.indexTask(t)
}

// labelReplaced is [tx.relabelled] for the project.
func (tx *tx) labelReplaced(p *project, old, replacement string) error {
	if err := savedview.FollowLabel(tx.Tx, p.ID, old, replacement); err != nil {
		return err
	}
	tx.Wake(wake.WorkReady) // an assistant may be waiting for a task with the new label
	return tx.RecordSetting(p.ProjectRow, PropLabels, old, replacement)
}
