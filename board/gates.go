package board

import (
	"fmt"
	"slices"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/tasklink"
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

// finishByMerge treats a merged pull request that closes t as an assistant's completed work, and says what came of it.
func (tx *tx) finishByMerge(t *task, address string, mergedAt store.Instant) (string, error) {
	if t.status.Ended() {
		return fmt.Sprintf("%s has already ended as %s.", t.key(), t.status), nil
	}
	obstacle, err := tx.obstacleToMerge(t, mergedAt)
	if err != nil {
		return "", err
	}
	o := Outcome{Status: Completed, Summary: textutil.Excerpt("Merged "+address, refusal.MaxLine)}
	switch {
	case obstacle != "":
		err = tx.record(t, store.Event{Kind: EventChanged, Field: tasklink.PropMerge, After: address, Note: "It " + obstacle + "."})
		return fmt.Sprintf("%s was not completed, since it %s.", t.key(), obstacle), err
	case t.reviewed():
		_, err = tx.submit(t, o)
		return t.key() + " went to review.", err
	}
	return t.key() + " was completed.", tx.end(t, o)
}

// obstacleToMerge says what keeps a merge from completing an open task, or is empty. Unlike a refusal it names no other task or
// question, since it goes to GitHub and into the history.
func (tx *tx) obstacleToMerge(t *task, mergedAt store.Instant) (string, error) {
	var inReview, hasSubtasks, hasMessage, reopened bool
	err := tx.Row(`SELECT `+taskIsInReview+`, `+taskHasSubtasks+`, EXISTS (SELECT 1 FROM messages WHERE task_id = t.id AND seen_at IS NULL),
		EXISTS (SELECT 1 FROM events WHERE task_id = t.id AND kind = 'reopened' AND at >= $2) FROM tasks t WHERE t.id = $1`, t.id, mergedAt).
		Scan(&inReview, &hasSubtasks, &hasMessage, &reopened)
	switch {
	case err != nil:
		return "", err
	case t.claim != nil:
		return "is claimed", nil
	case reopened:
		return "was reopened after the merge", nil
	case inReview:
		return "is under review", nil
	case t.status == InputRequired:
		return "has an open question", nil
	case t.group:
		return "is a group, which completes with its subtasks", nil
	case hasSubtasks:
		return "has open subtasks", nil
	case t.blocked:
		return "is blocked", nil
	case hasMessage:
		return "has a message that its assistant has not seen", nil
	}
	schema, err := tx.resultSchemaOf(t)
	if schema != "" {
		return "needs a result that matches its schema", nil
	}
	return "", err
}
