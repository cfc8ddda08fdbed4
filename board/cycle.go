package board

import (
	"cmp"
	"slices"
	"strings"

	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// step is a node of the graph of who waits for whom. A task's end waits for its start and its subtasks' ends.
// Its start waits for its blockers' ends and its parent's start, which is how blockers are inherited.
// Ended tasks count too, since a person can reopen them.
type step struct {
	task  store.RowID
	start bool
}

// refuseCycles checks tasks that have just been given blockers. Any new cycle passes through one of their starts.
func (tx *tx) refuseCycles(tasks []*task) error {
	var path []step
	onPath, cleared := map[step]bool{}, map[step]bool{}
	var visit func(step) error
	visit = func(s step) error {
		if cleared[s] {
			return nil
		}
		if onPath[s] {
			return tx.cycleError(path[slices.Index(path, s):])
		}
		next, err := tx.waitsFor(s)
		if err != nil {
			return err
		}
		path, onPath[s] = append(path, s), true
		if err := sliceutil.ForEach(next, visit); err != nil {
			return err
		}
		path, cleared[s] = path[:len(path)-1], true
		return nil
	}
	return sliceutil.ForEach(tasks, func(t *task) error { return visit(step{t.id, true}) })
}

func (tx *tx) waitsFor(s step) ([]step, error) {
	ends, start := `SELECT id FROM tasks WHERE parent_id = $1 ORDER BY id`, s.task
	if s.start {
		parent, err := tx.QueryID(`SELECT parent_id FROM tasks WHERE id = $1`, s.task)
		if err != nil {
			return nil, err
		}
		ends, start = `SELECT blocker_id FROM blockers WHERE task_id = $1 ORDER BY blocker_id`, parent
	}
	next, err := store.LoadAll(tx.Tx, func(id store.RowID) (step, error) { return step{task: id}, nil }, ends, s.task)
	if start != 0 {
		next = append(next, step{start, true})
	}
	return next, err
}

func (tx *tx) cycleError(cycle []step) error {
	const shown = 20
	cycle = slices.CompactFunc(cycle, func(a, b step) bool { return a.task == b.task })
	if len(cycle) == 1 || cycle[len(cycle)-1].task != cycle[0].task {
		cycle = append(cycle, cycle[0])
	}
	names, err := sliceutil.Map(cycle[:min(len(cycle), shown)], func(s step) (string, error) { return tx.nameInCycle(s.task) })
	if err != nil {
		return err
	}
	if len(cycle) > shown {
		names = append(names, "…")
	}
	return Invalid.Errorf("These tasks would wait for each other for ever: %s. "+
		"A task waits for its blockers, its ancestors' blockers and its subtasks. Leave out one of the links.", strings.Join(names, " → "))
}

func (tx *tx) nameInCycle(id store.RowID) (string, error) {
	if ok, err := tx.inTaskScope(id); !ok {
		return outOfScope, err
	}
	t, err := tx.task(id)
	if err != nil {
		return "", err
	}
	// A new task's key goes away with the refusal.
	if t.isNew {
		return textutil.Quote(cmp.Or(t.ref, t.title)), nil
	}
	return t.key(), nil
}
