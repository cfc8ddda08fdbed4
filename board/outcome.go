package board

import (
	"cmp"
	"strings"
	"time"

	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/standing"
)

// Outcome is how one attempt at a task ended. It never changes.
type Outcome struct {
	Attempt int       `json:"Attempt"`
	Status  Status    `json:"Status"`
	Summary string    `json:"Summary"`
	Result  string    `json:"Result"`
	By      *Who      `json:"By"`
	At      time.Time `json:"At"`
	// Retried is set for a failure that did not end the task, since that had a retry left.
	Retried bool `json:"Retried,omitzero"`
}

// outcomeColumns selects the columns of an outcome o, with its result cut to $2 characters.
const outcomeColumns = `o.attempt, o.status, o.actor_id, o.at, o.retried, o.summary, CASE WHEN $2 > 0 THEN substr(o.result, 1, $2) ELSE '' END`

type outcomeRow struct {
	taskID, by store.RowID
	Outcome
}

// importedAnswerWarning starts the summary of a blocker whose result is an imported answer.
const importedAnswerWarning = "An imported file says so; nobody answered or approved on this board."

// end writes a task's outcome, and does all that follows from it. Every route to a final status comes through here.
func (tx *tx) end(t *task, o Outcome) error {
	if o.Status == Cancelled {
		o.Summary = cmp.Or(o.Summary, t.cancelReason)
	}
	tx.Ahead(func() { _ = standing.EndForTask(tx.Tx, t.id) })
	if err := tx.withdrawAll(t, "The task ended."); err != nil {
		return err
	}
	if err := standing.EndForTask(tx.Tx, t.id); err != nil {
		return err
	}
	if err := tx.endClaim(t, overtaken); err != nil {
		return err
	}
	if err := tx.insertOutcome(t, o); err != nil {
		return err
	}
	if err := tx.record(t, store.Event{Kind: EventEnded, Before: string(t.status), After: string(o.Status), Note: o.Summary}); err != nil {
		return err
	}
	t.status, t.archived = o.Status, t.questionOnly
	t.cancelRequested, t.cancelReason, t.statusMessage, t.progress, t.lapses = false, "", "", nil, 0
	t.rank = -t.project.bottomRank() // the latest to end comes first
	if err := tx.save(t); err != nil {
		return err
	}
	if err := tx.cancelSubtasks(t, parentEnded); err != nil {
		return err
	}
	if o.Status == Completed {
		if err := tx.refreshDependents(t); err != nil {
			return err
		}
	}
	if err := tx.markUnread(t); err != nil {
		return err
	}
	return tx.subtasksChanged(t.parentID)
}

func (tx *tx) insertOutcome(t *task, o Outcome) error {
	countedIn := t.countedIn()
	if o.Retried {
		countedIn = 0 // insights count how tasks end
	}
	err := tx.Exec(`INSERT INTO outcomes (task_id, attempt, status, actor_id, at, summary, result, counted_in, ready_at, retried)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
		t.id, t.attempt, o.Status, tx.Me.ID, tx.Now, o.Summary, o.Result, countedIn, t.readyAt, o.Retried)
	if err != nil || o.Summary == "" && o.Result == "" {
		return err
	}
	return tx.replaceTerms(outcomeTerms, t.id)
}

func scanOutcome(r sqldb.Row) (o outcomeRow, err error) {
	err = r.Scan(&o.taskID, &o.Attempt, &o.Status, &o.by, store.ScanTime(&o.At), &o.Retried, &o.Summary, &o.Result)
	return o, err
}

// fillOutcomes fills in the outcome of each card that has ended.
func (tx *tx) fillOutcomes(d cardSet, resultLength int) error {
	var outcomes []outcomeRow
	err := d.fill(tx, func(c *Card) bool { return c.Status.Ended() }, func(r sqldb.Row) error {
		o, err := scanOutcome(r)
		outcomes = append(outcomes, o)
		return err
	}, outcomeColumns, `tasks t CROSS JOIN outcomes o WHERE t.id = s.value AND o.task_id = t.id AND o.attempt = t.attempt`, resultLength)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(outcomes, func(o outcomeRow) (err error) {
		o.By, err = tx.Who(o.by)
		d[o.taskID].Outcome = &o.Outcome
		return err
	})
}

func (tx *tx) outcome(taskID store.RowID, attempt, resultLength int) (Outcome, error) {
	o, err := scanOutcome(tx.Row(`SELECT o.task_id, `+outcomeColumns+` FROM outcomes o WHERE o.task_id = $1 AND o.attempt = $3`,
		taskID, resultLength, attempt))
	if err != nil {
		return o.Outcome, err
	}
	o.By, err = tx.Who(o.by)
	return o.Outcome, err
}

// latestOutcome gives an ended task's summary and the start of its result.
func (tx *tx) latestOutcome(id store.RowID) (summary, result string, err error) {
	var importedAnswer bool
	err = tx.Row(`SELECT o.summary, substr(o.result, 1, $2), t.question_only AND EXISTS (SELECT 1 FROM questions WHERE task_id = $1 AND imported)
		FROM tasks t JOIN outcomes o ON o.task_id = t.id AND o.attempt = t.attempt WHERE t.id = $1`, id, maxExcerpt).
		Scan(&summary, &result, &importedAnswer)
	if importedAnswer {
		summary = strings.TrimSpace(importedAnswerWarning + " " + summary)
	}
	if sqldb.Missing(err) {
		err = nil
	}
	return summary, result, err
}
