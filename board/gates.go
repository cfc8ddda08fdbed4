package board

import (
	"fmt"
	"slices"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// Open questions, open subtasks and unmet blockers each keep a task from completing. An assistant is refused, a group waits,
// and a person must confirm. Each refusal names what is in the way.

// maxNamed is how many questions or tasks one refusal names.
const maxNamed = 10

func (tx *tx) mustHaveNoOpenQuestions(t *task) error {
	if t.status != InputRequired {
		return nil
	}
	open, err := sqldb.All(tx.SQL, func(r sqldb.Row) (string, error) {
		var id, prompt string
		err := r.Scan(&id, &prompt)
		return fmt.Sprintf("%s (%s)", id, textutil.Quote(prompt)), err
	}, `SELECT public_id, prompt FROM questions WHERE task_id = $1 AND state = 'open' ORDER BY id LIMIT $2`, t.id, maxNamed)
	if err != nil {
		return err
	}
	return Conflict.Errorf("%s has an open question: %s. Wait for the answer first, or withdraw a question that is yours.", t.key(), textutil.Join(open))
}

func (tx *tx) mustHaveNoOpenSubtasks(t *task) error {
	numbers, err := sqldb.Values[int64](tx.SQL, `SELECT number FROM tasks WHERE parent_id = $1 AND status`+isOpen+` LIMIT $2`, t.id, maxNamed)
	if err != nil {
		return err
	}
	if len(numbers) == 0 {
		return nil
	}
	slices.Sort(numbers)
	var keys []string
	for _, number := range numbers {
		keys = append(keys, store.TaskKey(t.project.Key, number))
	}
	return Conflict.Errorf("%s has open subtasks, such as %s. Finish or cancel those first.", t.key(), textutil.Join(keys)).
		WithToolAdvice("those first", "those first; list_tasks with parent "+t.key()+" shows them")
}

// unmetBlockersOf lists the blockers of t that are not completed, leaving out those that the caller may not see.
func (tx *tx) unmetBlockersOf(t *task) ([]Blocker, error) {
	if !t.blocked {
		return nil, nil
	}
	blockers, err := tx.blockers(t)
	return slices.DeleteFunc(blockers, func(b Blocker) bool { return b.Status == Completed }), err
}

// nameBlockers lists blockers for a refusal. An empty list means that the caller may see none of them.
func nameBlockers(blockers []Blocker) string {
	if len(blockers) == 0 {
		return outOfScope
	}
	var names []string
	for _, b := range blockers[:min(len(blockers), maxNamed)] {
		names = append(names, fmt.Sprintf("%s (%s)", b.Key, b.Status))
	}
	return textutil.Join(names)
}

func (tx *tx) mustBeUnblocked(t *task) error {
	unmet, err := tx.unmetBlockersOf(t)
	if err != nil || !t.blocked {
		return err
	}
	return Conflict.Errorf("%s is blocked by %s, which must be completed first.", t.key(), nameBlockers(unmet))
}

// mustHaveConfirmedBlockers refuses to accept a review unless the person has confirmed every unmet blocker. A blocker
// can be added or reopened while the review is open.
func (tx *tx) mustHaveConfirmedBlockers(t *task, confirmed []string) error {
	unmet, err := tx.unmetBlockersOf(t)
	if err != nil {
		return err
	}
	unmet = slices.DeleteFunc(unmet, func(b Blocker) bool { return slices.Contains(confirmed, b.Key) })
	if len(unmet) == 0 {
		return nil
	}
	return Conflict.Errorf("%s is now blocked by %s, so it was not completed. Confirm that it may be, or decline.", t.key(), nameBlockers(unmet))
}
