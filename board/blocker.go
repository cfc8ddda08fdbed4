package board

import (
	"cmp"
	"context"
	"slices"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/runs"
)

// Blocker is a task that another waits for.
type Blocker struct {
	Key    string `json:"Key"`
	Title  string `json:"Title"`
	Status Status `json:"Status"`
	// Inherited is set if it blocks an ancestor, and so this task too.
	Inherited bool `json:"Inherited"`
	// Summary, the start of Result and Attachments are set once it has ended, in a [Task] and not on a [Card].
	Summary     string       `json:"Summary"`
	Result      string       `json:"Result"`
	Attachments []Attachment `json:"Attachments"`
	// Column, Ready and Blocked describe a blocker that is still open.
	Column  string `json:"Column,omitzero"`
	Ready   bool   `json:"Ready,omitzero"`
	Blocked bool   `json:"Blocked,omitzero"`

	id store.RowID
}

// blockers lists a task's own blockers, then the unmet ones that it inherits. It leaves out those that the caller may not see.
func (tx *tx) blockers(t *task) ([]Blocker, error) {
	all, err := sqldb.All(tx.SQL, func(r sqldb.Row) (b Blocker, err error) {
		var number int64
		err = r.Scan(&b.id, &number, &b.Title, &b.Status, &b.Column, &b.Ready, &b.Blocked, &b.Inherited)
		b.Key = store.TaskKey(t.project.Key, number)
		return b, err
	}, `SELECT t.id, t.number, t.title, t.status, (SELECT name FROM columns WHERE id = t.column_id), t.ready, t.blocked, b.task_id <> $1
		FROM lineage l JOIN blockers b ON b.task_id = l.ancestor_id JOIN tasks t ON t.id = b.blocker_id
		WHERE l.task_id = $1 AND (b.task_id = $1 OR t.status <> 'completed')`, t.id)
	if err != nil {
		return nil, err
	}
	// Sorted here, since SQLite takes longer to set up a sort than to run this query.
	slices.SortFunc(all, func(a, b Blocker) int {
		switch {
		case a.Inherited == b.Inherited:
			return cmp.Compare(a.id, b.id)
		case a.Inherited:
			return 1
		}
		return -1
	})
	seen := map[store.RowID]bool{}
	var shown []Blocker
	for _, b := range all {
		if seen[b.id] {
			continue
		}
		seen[b.id] = true
		ok, err := tx.seesBlocker(t, b)
		if err != nil {
			return nil, err
		}
		if ok {
			shown = append(shown, b)
		}
	}
	return shown, nil
}

// changeBlockers removes and adds blockers, refuses a cycle, and refreshes the task and its descendants.
func (tx *tx) changeBlockers(t *task, add, remove []string) error {
	if len(add)+len(remove) == 0 {
		return nil
	}
	if err := sliceutil.ForEach(remove, func(ref string) error { return tx.removeBlocker(t, ref) }); err != nil {
		return err
	}
	if err := sliceutil.ForEach(add, func(ref string) error { return tx.addBlocker(t, ref) }); err != nil {
		return err
	}
	if err := tx.checkRowLimit("blockers", "blockers", t, maxBlockers); err != nil {
		return err
	}
	if len(add) > 0 {
		if err := tx.refuseCycles([]*task{t}); err != nil {
			return err
		}
	}
	return tx.refreshSubtree(t)
}

func (tx *tx) addBlocker(t *task, ref string) error {
	blocker, err := tx.findBlocker(t, ref)
	if err != nil {
		return err
	}
	added, err := tx.link(t, blocker)
	if err != nil {
		return err
	}
	if !added {
		return nil
	}
	return tx.record(t, store.Event{Kind: EventChanged, Field: PropBlockedBy, Subject: blocker.id, After: blocker.key()})
}

func (tx *tx) removeBlocker(t *task, ref string) error {
	blocker, err := tx.findBlocker(t, ref)
	if err != nil {
		return err
	}
	byPerson, err := sqldb.Value[bool](tx.SQL, `DELETE FROM blockers WHERE task_id = $1 AND blocker_id = $2 RETURNING by_person`, t.id, blocker.id)
	switch {
	case sqldb.Missing(err):
		return nil
	case err != nil:
		return err
	case byPerson && tx.Me.IsAssistant():
		return Forbidden.Errorf("A person made %s wait for %s, so only a person can undo that. Ask one.", t.key(), blocker.key())
	}
	return tx.record(t, store.Event{Kind: EventChanged, Field: PropBlockedBy, Subject: blocker.id, Before: blocker.key()})
}

// linkBlockers links a new task to its blockers. Each is looked up first in siblings, which holds the subtasks of the
// same plan by their refs, and then among the existing tasks.
func (tx *tx) linkBlockers(t *task, refs []string, siblings map[string]*task) error {
	return sliceutil.ForEach(refs, func(ref string) (err error) {
		blocker := siblings[textutil.NameKey(ref)]
		if blocker == nil {
			blocker, err = tx.findBlocker(t, ref)
			if err != nil {
				return err
			}
		}
		_, err = tx.link(t, blocker)
		return err
	})
}

// findBlocker finds an existing task to block t, which must be in t's project.
func (tx *tx) findBlocker(t *task, ref string) (*task, error) {
	if err := refusal.CheckPresent("blocker's key", ref); err != nil {
		return nil, err
	}
	blocker, err := tx.findTask(ref)
	switch {
	case err != nil:
		return nil, err
	case blocker.isNew:
		// This very call made that task, so the caller can only have guessed its key. It may even be t itself.
		return nil, NotFound.Errorf("There is no task %s yet. To wait for a subtask of the same plan, give its ref.", textutil.Quote(ref))
	case blocker.project != t.project:
		return nil, Invalid.Errorf("%s is in another project. Blockers stay inside one project.", blocker.key())
	}
	return blocker, tx.mayWaitFor(blocker)
}

// link makes t wait for blocker, and reports whether that changed anything. If a person repeats an assistant's link, it
// becomes the person's, which assistants cannot remove.
func (tx *tx) link(t, blocker *task) (bool, error) {
	if !blocker.isNew {
		if err := tx.mustNotBeDeleting(blocker); err != nil {
			return false, err
		}
	}
	return tx.storeLink(t, blocker, !tx.Me.IsAssistant())
}

func (tx *tx) storeLink(t, blocker *task, byPerson bool) (bool, error) {
	return tx.Change(`INSERT INTO blockers (task_id, blocker_id, by_person) VALUES ($1, $2, $3)
		ON CONFLICT (task_id, blocker_id) DO UPDATE SET by_person = TRUE WHERE excluded.by_person AND NOT blockers.by_person`,
		t.id, blocker.id, byPerson)
}

// checkRowLimit refuses a task that has more than limit rows in a table. what names those rows in the message.
func (tx *tx) checkRowLimit(what, table string, t *task, limit int) error {
	n, err := tx.Count(`SELECT count(*) FROM `+table+` WHERE task_id = $1`, t.id)
	if err != nil {
		return err
	}
	return refusal.CheckCount(what+" on one task", n, limit)
}

// BaseCommit is a git commit that a task builds on.
type BaseCommit struct {
	// Task made the commit. If the caller may not see that task, this names the blocker through which the commit comes.
	Task   string
	Commit string
}

// MissingCommit is work that a task builds on, and that has no commit on the board yet. Task is named as in [BaseCommit].
type MissingCommit struct {
	Task  string
	State runs.Absence
}

// Base is all that a task builds on.
type Base struct {
	Commits []BaseCommit
	Missing []MissingCommit
}

// parentExitTime is how long a new subtask waits for the run of its parent, which is told to exit once it has added subtasks. It cannot
// wait for good, since that run may be waiting for the subtask.
const parentExitTime = time.Minute

// BaseCommits lists the commits of a task's ancestors, of its completed blockers, its own and inherited ones, and of its completed
// subtasks. Each task gives the commit of its latest run that reported one. A blocker or subtask also gives those of its own subtasks,
// and if it has no commit, as a group or a person's step, it passes on those of its blockers.
func (b *Board) BaseCommits(ctx context.Context, a Actor, ref string) (Base, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (Base, error) {
		t, err := tx.findTask(ref)
		if err != nil {
			return Base{}, err
		}
		walk := commitWalk{tx: tx, start: t, seen: map[store.RowID]bool{t.id: true}}
		if err := walk.addAncestors(); err != nil {
			return Base{}, err
		}
		if err := walk.addBlockersOf(t); err != nil {
			return Base{}, err
		}
		err = walk.addSubtasksOf(t, t.key())
		return walk.found, err
	})
}

// commitWalk gathers [BaseCommit]s, and visits each task once.
type commitWalk struct {
	tx    *tx
	start *task
	seen  map[store.RowID]bool
	found Base
}

// addAncestors adds the work so far of the ancestors that the caller may see, nearest first.
func (w *commitWalk) addAncestors() error {
	ancestors, err := w.tx.tasksFrom(`SELECT l.ancestor_id FROM lineage l WHERE l.task_id = $1 AND l.ancestor_id <> $1
		ORDER BY (SELECT count(*) FROM lineage WHERE task_id = l.ancestor_id) DESC`, w.start.id)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(ancestors, func(t *task) error {
		visible, err := w.tx.inTaskScope(t.id)
		if err != nil || !visible {
			return err
		}
		_, err = w.addCommitOf(t, t.key())
		return err
	})
}

// addBlockersOf follows the blockers of t and of its ancestors, as far as the caller may see those.
func (w *commitWalk) addBlockersOf(t *task) error {
	lineage, err := w.tx.tasksFrom(`SELECT ancestor_id FROM lineage WHERE task_id = $1 ORDER BY ancestor_id`, t.id)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(lineage, func(blocked *task) error {
		blockers, err := w.tx.tasksFrom(`SELECT blocker_id FROM blockers WHERE task_id = $1 ORDER BY blocker_id`, blocked.id)
		if err != nil {
			return err
		}
		return sliceutil.ForEach(blockers, func(blocker *task) error {
			visible, err := w.tx.seesBlocker(blocked, Blocker{id: blocker.id})
			if err != nil || !visible {
				return err
			}
			return w.add(blocker, blocker.key())
		})
	})
}

func (w *commitWalk) addSubtasksOf(t *task, name string) error {
	subtasks, err := w.tx.tasksFrom(`SELECT id FROM tasks WHERE parent_id = $1 AND status = 'completed' ORDER BY id`, t.id)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(subtasks, func(s *task) error {
		visible, err := w.tx.inTaskScope(s.id)
		if err != nil {
			return err
		}
		if visible {
			return w.add(s, s.key())
		}
		return w.add(s, name)
	})
}

func (w *commitWalk) add(t *task, name string) error {
	if t.status != Completed || w.seen[t.id] {
		return nil
	}
	w.seen[t.id] = true
	hasCommit, err := w.addCommitOf(t, name)
	if err == nil && !hasCommit {
		err = w.addBlockersOf(t)
	}
	if err != nil {
		return err
	}
	return w.addSubtasksOf(t, name)
}

// addCommitOf adds t's latest commit, and reports whether it has one. It also notes if a later one is missing.
func (w *commitWalk) addCommitOf(t *task, name string) (bool, error) {
	state, err := runs.MissingCommit(w.tx.Tx, t.id, w.start.id)
	if err != nil {
		return false, err
	}
	if state == runs.Running && w.tx.Now.Since(w.start.createdAt) < parentExitTime {
		state = runs.Expected
	}
	if state != "" {
		w.found.Missing = append(w.found.Missing, MissingCommit{name, state})
	}
	commit, err := sqldb.Value[string](w.tx.SQL, `SELECT commit_hash FROM runs WHERE task_id = $1 AND commit_hash <> '' ORDER BY id DESC LIMIT 1`, t.id)
	if sqldb.Missing(err) {
		return false, nil
	}
	w.found.Commits = append(w.found.Commits, BaseCommit{name, commit})
	return true, err
}
