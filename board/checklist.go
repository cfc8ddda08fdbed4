package board

import (
	"strconv"

	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// ChecklistItem is one line of a task's checklist.
type ChecklistItem struct {
	Text string `json:"text"`
	Done bool   `json:"done"`

	id store.RowID
}

func (tx *tx) checklist(t *task) ([]ChecklistItem, error) {
	return sqldb.All(tx.SQL, func(r sqldb.Row) (item ChecklistItem, err error) {
		err = r.Scan(&item.id, &item.Text, &item.Done)
		return item, err
	}, `SELECT id, text, done FROM checklist_items WHERE task_id = $1 ORDER BY id`, t.id)
}

// addChecklistItem adds an item unless the task has one with that text, and reports whether it did. Items are ticked by
// their text, so no two may be the same.
func (tx *tx) addChecklistItem(t *task, text string) (bool, error) {
	return tx.Change(`INSERT INTO checklist_items (task_id, text, done) SELECT CAST($1 AS BIGINT), CAST($2 AS TEXT), FALSE
		WHERE NOT EXISTS (SELECT 1 FROM checklist_items WHERE task_id = $1 AND text = $2)`, t.id, text)
}

func (tx *tx) removeChecklistItem(t *task, text string) error {
	if err := tx.noteRemovingItem(t, textutil.OneLine(text)); err != nil {
		return err
	}
	removed, err := tx.Change(`DELETE FROM checklist_items WHERE task_id = $1 AND text = $2`, t.id, textutil.OneLine(text))
	if err != nil {
		return err
	}
	if !removed {
		return nil
	}
	return tx.recordChange(t, PropChecklist, textutil.OneLine(text), "")
}

// setChecked marks checklist items as done or not done. Each name is an item's text or else its number, counting from 1.
func (tx *tx) setChecked(t *task, names []string, done bool) error {
	if len(names) == 0 {
		return nil
	}
	items, err := tx.checklist(t)
	if err != nil {
		return err
	}
	texts := checklistTexts(items)
	find := textutil.Finder(texts)
	return sliceutil.ForEach(names, func(name string) error {
		i := find(name)
		if n, err := strconv.Atoi(name); i < 0 && err == nil {
			i = n - 1
		}
		if i < 0 || i >= len(items) {
			return NotFound.Errorf("The checklist of %s has no item %s. Give an item's text or its number.", t.key(), textutil.Quote(name))
		}
		changed, err := tx.Change(`UPDATE checklist_items SET done = $2 WHERE id = $1 AND done <> $2`, items[i].id, done)
		if err != nil {
			return err
		}
		if !changed {
			return nil
		}
		if done {
			return tx.recordChange(t, PropChecked, "", texts[i])
		}
		return tx.recordChange(t, PropChecked, texts[i], "")
	})
}
