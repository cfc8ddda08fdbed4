package board

import (
	"fmt"
	"strconv"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/standing"
)

// MaxRetries is how often at most a failed task is tried again by itself.
const MaxRetries = 5

func checkRetries(retries *int) error {
	if retries != nil && (*retries < 0 || *retries > MaxRetries) {
		return Invalid.Errorf("Retries is a number from 0 to %d.", MaxRetries)
	}
	return nil
}

// retriesOf returns t's own retries, or else its group's.
func (tx *tx) retriesOf(t *task) (int, error) {
	source, err := tx.inheritFrom(t, func(t *task) bool { return t.retries != nil })
	if source == nil {
		return 0, err
	}
	return *source.retries, nil
}

// RetriesUsed is how often the task has been tried again by itself since a person last reopened it.
func (t Task) RetriesUsed() (n int) {
	for n < len(t.Earlier) && t.Earlier[len(t.Earlier)-1-n].Retried {
		n++
	}
	return n
}

// retriesUsed is [Task.RetriesUsed]. It is counted from the outcomes, so that no change of the task's retries gives any back.
func (tx *tx) retriesUsed(t *task) (int, error) {
	if t.attempt == 1 {
		return 0, nil
	}
	ended, err := tx.Count(`SELECT COALESCE(max(attempt), 0) FROM outcomes WHERE task_id = $1 AND attempt < $2 AND NOT retried`, t.id, t.attempt)
	return t.attempt - 1 - ended, err
}

// mustNotRepeatFailure refuses an unclaimed failure that is word for word the caller's last, which was retried. With neither a claim
// nor a request id to tell them apart, a call that is sent twice would use up an attempt that nobody made.
func (tx *tx) mustNotRepeatFailure(t *task, f Finish) error {
	if f.ending() != ClaimEnding(Failed) || f.RequestID != "" {
		return nil
	}
	repeat, err := tx.Exists(`SELECT 1 FROM outcomes WHERE task_id = $1 AND attempt = $2 AND retried AND actor_id = $3 AND summary = $4 AND result = $5`,
		t.id, t.attempt-1, tx.Me.ID, f.Summary, f.Result)
	if err != nil || !repeat {
		return err
	}
	return Conflict.Errorf("That failure is already recorded, and %s is to be tried again. To fail the new attempt in the same words, claim it first.", t.key())
}

// failOrRetry takes an assistant's failure, once its claim has ended. It ends the task unless that has a retry left.
func (tx *tx) failOrRetry(t *task, o Outcome) error {
	if t.group || t.cancelRequested {
		return tx.end(t, o)
	}
	allowed, err := tx.retriesOf(t)
	if err != nil {
		return err
	}
	used, err := tx.retriesUsed(t)
	if err != nil {
		return err
	}
	if used >= allowed {
		return tx.end(t, o)
	}
	return tx.retry(t, o, fmt.Sprintf("%d of %d", used+1, allowed))
}

// retry records a failed attempt and starts the next. The task never ends, so its subtasks go on, and what waits for it waits on.
func (tx *tx) retry(t *task, o Outcome, which string) error {
	if err := tx.leaveQuestionsToNextAttempt(t); err != nil {
		return err
	}
	if err := standing.EndForTask(tx.Tx, t.id); err != nil {
		return err
	}
	o.Retried = true
	if err := tx.insertOutcome(t, o); err != nil {
		return err
	}
	if err := tx.record(t, store.Event{Kind: EventRetried, After: which, Note: o.Summary}); err != nil {
		return err
	}
	if t.home.Stage != BacklogStage {
		queue, err := tx.queueFor(t)
		if err != nil {
			return err
		}
		t.home = queue
	}
	t.attempt++
	t.progress, t.lapses = nil, 0
	t.statusMessage = textutil.Excerpt(textutil.OneLine("Retry "+which+" after a failure. "+o.Summary), refusal.MaxLine)
	// It goes to the top. A broken worker would otherwise use up the retries of a whole batch before its first task failed.
	t.rank = -t.project.bottomRank()
	return tx.save(t)
}

// leaveQuestionsToNextAttempt withdraws the caller's open questions, and keeps those of others. Failing would otherwise be a way
// round a question that a person or the board has put in the task's way.
func (tx *tx) leaveQuestionsToNextAttempt(t *task) error {
	open, err := tx.openQuestions(t)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(open, func(q *question) error {
		if q.askedBy != tx.Me.ID {
			return tx.Exec(`UPDATE questions SET attempt = $2 WHERE id = $1`, q.id, t.attempt+1)
		}
		q.state, q.note = Withdrawn, "The attempt failed, and the task is tried again."
		return tx.closeQuestion(q, t)
	})
}

// isSpent works out [Question.Spent].
func (tx *tx) isSpent(q *question, t *task) (bool, error) {
	if q.attempt == t.attempt || q.kind != Approval || q.state != Accepted || q.permission || q.askedBy == 0 {
		return false, nil
	}
	return tx.Exists(`SELECT 1 FROM outcomes WHERE task_id = $1 AND attempt >= $2 AND retried`, t.id, q.attempt)
}

// editRetries changes a task's own retries. A token cannot give more to the task that it was made for.
func (tx *tx) editRetries(t *task, c *TaskChange) error {
	if c.Retries == nil && !c.clears(PropRetries) {
		return nil
	}
	before, err := tx.retriesOf(t)
	if err != nil {
		return err
	}
	own := t.retries
	t.retries = c.Retries
	after, err := tx.retriesOf(t)
	if err != nil {
		return err
	}
	if after > before && t.id == tx.Me.TaskID {
		return Forbidden.Errorf("A task's own token can lower its retries, but not raise them. %s has %d.", t.key(), before)
	}
	return tx.recordChange(t, PropRetries, retriesText(own), retriesText(t.retries))
}

func retriesText(retries *int) string {
	if retries == nil {
		return ""
	}
	return strconv.Itoa(*retries)
}
