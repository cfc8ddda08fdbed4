package board

import (
	"context"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// maxListedResult is how many characters of each result [Board.StepResults] reads.
const maxListedResult = 32_000

// troubleFirst is a sort key that puts the tasks t that need input or have failed before the rest.
const troubleFirst = `CASE WHEN t.status IN ('input_required', 'failed') THEN 0 ELSE 1 END`

// StepResult is a subtask as a row in its parent's table of results.
type StepResult struct {
	Subtask
	// Who ended it, or else holds it, or else is assigned to it.
	Who     *Who
	EndedAt time.Time

	whoID store.RowID
}

// StepResults returns a page of a task's subtasks, with the start of each result. Those that need input or have failed come first,
// and otherwise they are in their order. A status, if given, keeps only those that have it.
func (b *Board) StepResults(ctx context.Context, a Actor, ref string, status Status, p Paging) (Page[StepResult], error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (none Page[StepResult], _ error) {
		t, err := tx.findTask(ref)
		if err != nil {
			return none, err
		}
		w := stepsOf(t)
		if status != "" {
			if err := refusal.CheckOneOf("status", status, statuses...); err != nil {
				return none, err
			}
			w.And(`t.status = ?`, status)
		}
		return tx.pageOfStepResults(t, w, []string{troubleFirst, "t.step_rank", "t.id"}, p, maxListedResult)
	})
}

// AllResults is all of a task's subtasks at one moment.
type AllResults struct {
	// Schema is the result schema that the subtasks inherit, or "".
	Schema string
	// Walk visits each subtask with its whole result, in their order. It holds one page at a time, and can be called again.
	Walk func(visit func(StepResult) error) error
}

// ExportResults calls use, during which the results can be walked.
func (b *Board) ExportResults(ctx context.Context, a Actor, ref string, use func(AllResults) error) error {
	return b.inTx(ctx, a, store.LongRead, func(tx *tx) error {
		t, err := tx.findTask(ref)
		if err != nil {
			return err
		}
		schema, err := tx.resultSchemaOf(t)
		if err != nil {
			return err
		}
		if !t.group {
			schema = ""
		}
		return use(AllResults{Schema: schema, Walk: func(visit func(StepResult) error) error {
			for p := (Paging{}); ; {
				page, err := tx.pageOfStepResults(t, stepsOf(t), []string{"t.step_rank", "t.id"}, p, refusal.MaxResult)
				if err != nil {
					return err
				}
				if err := sliceutil.ForEach(page.Items, visit); err != nil || page.Next == "" {
					return err
				}
				p.Cursor = page.Next
			}
		}})
	})
}

func stepsOf(parent *task) *sqldb.Where {
	w := new(sqldb.Where)
	w.And(`t.parent_id = ?`, parent.id)
	return w
}

func (tx *tx) pageOfStepResults(parent *task, w *sqldb.Where, order []string, p Paging, resultLength int) (Page[StepResult], error) {
	return store.PageOfAll(tx.Tx, store.Listing{From: "tasks t", Order: order}, w, p, func(ids []store.RowID) ([]StepResult, error) {
		byID, err := tx.loadStepResults(parent, ids, resultLength)
		if err != nil {
			return nil, err
		}
		return sliceutil.Map(ids, func(id store.RowID) (s StepResult, err error) {
			s = byID[id]
			s.Who, err = tx.Who(s.whoID)
			return s, err
		})
	})
}

func (tx *tx) loadStepResults(parent *task, ids []store.RowID, resultLength int) (map[store.RowID]StepResult, error) {
	var w sqldb.Where
	result := w.Bind(`COALESCE(substr(o.result, 1, ?), '')`, resultLength)
	sqldb.In(&w, "t.id", ids)
	byID := map[store.RowID]StepResult{}
	return byID, tx.Rows(func(r sqldb.Row) error {
		var s StepResult
		var id, column, home store.RowID
		var number int64
		err := r.Scan(&id, &number, &s.Title, &s.Status, &column, &home, &s.Ready, &s.Blocked, &s.attempt, &s.questionOnly,
			&s.Summary, &s.Result, store.ScanTime(&s.EndedAt), &s.whoID)
		if err != nil {
			return err
		}
		s.Key = store.TaskKey(parent.project.Key, number)
		s.Column, s.Stage = parent.project.columnByID(column).Name, parent.project.columnByID(home).Stage
		byID[id] = s
		return nil
	}, `SELECT t.id, t.number, t.title, t.status, t.column_id, t.home_column_id, t.ready, t.blocked, t.attempt, t.question_only,
			COALESCE(o.summary, ''), `+result+`, o.at, CASE WHEN o.task_id IS NULL THEN COALESCE(c.assistant_id, t.assignee_id) ELSE o.actor_id END
		FROM tasks t LEFT JOIN outcomes o ON o.task_id = t.id AND o.attempt = t.attempt
		LEFT JOIN claims c ON c.task_id = t.id AND c.ending = ''`+w.String(), w.Args...)
}
