package board

import (
	"cmp"
	"strings"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/tasklink"
)

// editLists changes the labels, the links and the checklist.
func (tx *tx) editLists(t *task, c *TaskChange) error {
	if len(c.AddLabels)+len(c.RemoveLabels) > 0 {
		if err := tx.changeLabels(t, c.AddLabels, c.RemoveLabels); err != nil {
			return err
		}
		if err := tx.indexTask(t); err != nil {
			return err
		}
	}
	if err := tx.changeLinks(t, c.AddLinks, c.RemoveLinks); err != nil {
		return err
	}
	if err := sliceutil.ForEach(c.RemoveChecklist, func(text string) error { return tx.removeChecklistItem(t, text) }); err != nil {
		return err
	}
	if err := tx.addItems(t, PropChecklist, "checklist_items", maxChecklist, c.AddChecklist, tx.addChecklistItem); err != nil {
		return err
	}
	if err := tx.setChecked(t, c.Check, true); err != nil {
		return err
	}
	return tx.setChecked(t, c.Uncheck, false)
}

// changeLinks removes links and then adds others. Removing one that the task lacks changes nothing.
func (tx *tx) changeLinks(t *task, add, remove []string) error {
	err := cmp.Or(refusal.CheckCount("links", len(add), tasklink.Max), refusal.CheckCount("links", len(remove), tasklink.Max+tasklink.MaxOutsiders))
	if err != nil {
		return err
	}
	err = sliceutil.ForEach(remove, func(address string) error {
		address = strings.TrimSpace(address)
		if removed, err := tasklink.Remove(tx.Tx, t.id, address); !removed || err != nil {
			return err
		}
		return tx.recordChange(t, tasklink.PropLinks, address, "")
	})
	if err != nil {
		return err
	}
	return sliceutil.ForEach(add, func(address string) error {
		address = strings.TrimSpace(address)
		if added, err := tasklink.Add(tx.Tx, t.project.ID, t.id, address); !added || err != nil {
			return err
		}
		return tx.recordChange(t, tasklink.PropLinks, "", address)
	})
}

// editPlan changes the task's blockers and adds subtasks.
func (tx *tx) editPlan(t *task, c *TaskChange) error {
	if err := tx.changeBlockers(t, c.AddBlockedBy, c.RemoveBlockedBy); err != nil {
		return err
	}
	if len(c.AddSubtasks) == 0 {
		return nil
	}
	home, err := tx.queueFor(t)
	if err != nil {
		return err
	}
	if !tx.Me.IsAssistant() && t.home.Stage == BacklogStage {
		home = t.home
	}
	subtasks, err := tx.addSubtasks(t, c.AddSubtasks, home)
	if err != nil {
		return err
	}
	if err := tx.refuseCycles(subtasks); err != nil {
		return err
	}
	return sliceutil.ForEach(subtasks, func(s *task) error {
		if err := tx.refresh(s); err != nil {
			return err
		}
		return tx.recordChange(t, PropSubtasks, "", s.key())
	})
}

// addItems adds to one of a task's lists, with an event for each item that was not there.
func (tx *tx) addItems(t *task, list Property, table string, limit int, items []string, add func(*task, string) (bool, error)) error {
	if len(items) == 0 {
		return nil
	}
	for _, item := range items {
		added, err := add(t, item)
		if err != nil {
			return err
		}
		if added {
			if err := tx.recordChange(t, list, "", item); err != nil {
				return err
			}
		}
	}
	return tx.checkRowLimit("items in the "+string(list), table, t, limit)
}
