package board

import (
	"context"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// Duplicate copies a task and its subtasks as new work in the backlog, with their titles, descriptions, priorities, due dates,
// need for review, labels, blockers and checklists, with every tick cleared.
// It copies no history, question, result or attachment. Only people can.
func (b *Board) Duplicate(ctx context.Context, a Actor, ref string) (Task, error) {
	return inTxResult(ctx, b, a, store.Write, func(tx *tx) (Task, error) {
		t, err := tx.findTask(ref)
		if err != nil {
			return Task{}, err
		}
		if err := tx.Me.MustBePerson("duplicate a task"); err != nil {
			return Task{}, err
		}
		if err := t.mustNotBeQuestionOnly(); err != nil {
			return Task{}, err
		}
		made, err := tx.duplicate(t)
		if err != nil {
			return Task{}, err
		}
		return tx.showTask(made)
	})
}

// duplicate copies root and its descendants. The copy has no parent and nothing waits for it, so it needs no check for cycles.
func (tx *tx) duplicate(root *task) (*task, error) {
	ids, err := tx.QueryIDs(`SELECT task_id FROM lineage WHERE ancestor_id = $1 ORDER BY task_id`, root.id) // parents come first
	if err != nil {
		return nil, err
	}
	if err := refusal.CheckCount("subtasks to copy", len(ids)-1, maxSubtasksAtOnce); err != nil {
		return nil, err
	}
	copies := map[store.RowID]*task{}
	for _, id := range ids {
		t, err := tx.task(id)
		if err != nil {
			return nil, err
		}
		copies[id], err = tx.copyTask(t, copies[t.parentID])
		if err != nil {
			return nil, err
		}
	}
	if err := sliceutil.ForEach(ids, func(id store.RowID) error { return tx.copyBlockers(id, copies) }); err != nil {
		return nil, err
	}
	return copies[root.id], tx.refreshSubtree(copies[root.id])
}

// copyTask stores a copy of one task beneath parent. If parent is nil, the title starts with "Copy of".
func (tx *tx) copyTask(t, parent *task) (c *task, err error) {
	c = &task{project: t.project}
	n, err := tx.asNewTask(t)
	if err != nil {
		return nil, err
	}
	n.Title = textutil.Excerpt("Copy of "+t.title, refusal.MaxLine)
	if parent != nil {
		c.parentID, c.depth, c.ref, n.Title = parent.id, parent.depth+1, t.ref, t.title
	}
	c.home, c.group = t.project.firstColumn(BacklogStage), t.group
	n.Description, err = tx.description(t.id)
	if err != nil {
		return nil, err
	}
	n.Labels, err = tx.labels(t)
	if err != nil {
		return nil, err
	}
	items, err := tx.checklist(t)
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		n.Checklist = append(n.Checklist, item.Text)
	}
	return c, tx.insertTask(c, n)
}

// copyBlockers gives a task's copy the same blockers, using a blocker's copy where there is one.
func (tx *tx) copyBlockers(id store.RowID, copies map[store.RowID]*task) error {
	blockers, err := store.LoadAll(tx.Tx, tx.task, `SELECT blocker_id FROM blockers WHERE task_id = $1`, id)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(blockers, func(blocker *task) error {
		if copied := copies[blocker.id]; copied != nil {
			blocker = copied
		}
		_, err := tx.link(copies[id], blocker)
		return err
	})
}
