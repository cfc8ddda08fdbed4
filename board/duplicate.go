package board

import (
	"context"
	"math"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// Duplicate copies a task and its subtasks as new work in the backlog, with their titles, descriptions, priorities, due dates,
// need for review, retries, result schemas, labels, blockers and checklists,
// with every tick cleared. It copies no assignee, history, question, result or attachment. Only people can.
func (b *Board) Duplicate(ctx context.Context, a Actor, ref string) (Task, error) {
	return inTxResult(ctx, b, a, store.Write, func(tx *tx) (Task, error) {
		t, err := tx.findTask(ref)
		if err != nil {
			return Task{}, err
		}
		if err := tx.Me.MustBePerson("duplicate a task"); err != nil {
			return Task{}, err
		}
		made, err := tx.duplicate(t)
		if err != nil {
			return Task{}, err
		}
		return tx.showTask(made)
	})
}

// duplicate copies top and its descendants. The copy has no parent and nothing waits for it, so it needs no check for cycles.
func (tx *tx) duplicate(top *task) (*task, error) {
	tree, err := tx.readTree(top, math.MaxInt)
	if err != nil {
		return nil, err
	}
	tree.steps[0].Title = textutil.Excerpt("Copy of "+top.title, refusal.MaxLine)
	for i := range tree.steps {
		tree.steps[i].Assignee = nil
	}
	backlog := top.project.firstColumn(BacklogStage)
	made, err := tx.makeTree(&task{project: top.project, home: backlog}, backlog, tree.steps, tree.day)
	if err != nil {
		return nil, err
	}
	for i, blockers := range tree.outside {
		if _, err := sliceutil.Map(blockers, func(blocker *task) (bool, error) { return tx.link(made[i], blocker) }); err != nil {
			return nil, err
		}
	}
	return made[0], sliceutil.ForEach(made, tx.refresh)
}
