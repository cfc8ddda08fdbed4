// Package ledger keeps the sums of the usage that runs report, so that no page or claim has to read the runs. It checks no access.
//
//	task_usage       a task with all beneath it
//	project_usage    a project, by day
//	assistant_usage  an assistant in a project, by month
//
// Usage counts on the day on which it is reported, in the project's time zone at that moment. Deleting a task changes only
// task_usage, so it refunds no budget.
package ledger

import (
	"time"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/usage"
)

// monthLayout is the start of [time.DateOnly], so a month sorts just before its days.
const monthLayout = "2006-01"

// Entry is an increase in a run's usage.
type Entry struct {
	Project             *store.ProjectRow
	TaskID, AssistantID store.RowID
	At                  store.Instant
	usage.Usage
}

// Charge adds an entry to every sum, and announces it if that spends the project's budget.
func Charge(tx *store.Tx, e Entry) error {
	before, err := BudgetOf(tx, e.Project)
	if err != nil {
		return err
	}
	if err := Add(tx, e); err != nil {
		return err
	}
	return announceIfSpent(tx, e.Project, before)
}

// Add is [Charge] without the announcement, for an import.
func Add(tx *store.Tx, e Entry) error {
	day := e.Project.TimeZone.Day(e.At.Time())
	err := tx.Exec(`INSERT INTO task_usage AS u (input_tokens, output_tokens, cost, task_id)
		SELECT CAST($1 AS BIGINT), CAST($2 AS BIGINT), CAST($3 AS BIGINT), ancestor_id FROM lineage WHERE task_id = $4
		ON CONFLICT (task_id)`+addToRow, e.InputTokens, e.OutputTokens, e.Cost, e.TaskID)
	if err != nil {
		return err
	}
	err = tx.Exec(`INSERT INTO project_usage AS u (input_tokens, output_tokens, cost, project_id, day) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (project_id, day)`+addToRow, e.InputTokens, e.OutputTokens, e.Cost, e.Project.ID, day.Format(time.DateOnly))
	if err != nil {
		return err
	}
	return tx.Exec(`INSERT INTO assistant_usage AS u (input_tokens, output_tokens, cost, project_id, assistant_id, month) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (project_id, assistant_id, month)`+addToRow, e.InputTokens, e.OutputTokens, e.Cost, e.Project.ID, e.AssistantID, day.Format(monthLayout))
}

const addToRow = ` DO UPDATE SET input_tokens = u.input_tokens + excluded.input_tokens,
	output_tokens = u.output_tokens + excluded.output_tokens, cost = u.cost + excluded.cost`

// RemoveTree takes a task's usage, with its subtasks', out of its ancestors' sums. Call it before the task leaves them.
func RemoveTree(tx *store.Tx, taskID store.RowID) error { return addToAncestors(tx, taskID, -1) }

// AddTree adds a task's usage, with its subtasks', to its ancestors' sums. Call it once the task has new ones.
func AddTree(tx *store.Tx, taskID store.RowID) error { return addToAncestors(tx, taskID, 1) }

func addToAncestors(tx *store.Tx, taskID store.RowID, sign int64) error {
	u, err := sqldb.One(tx.SQL, func(r sqldb.Row) (u usage.Usage, err error) {
		err = r.Scan(&u.InputTokens, &u.OutputTokens, &u.Cost)
		return u, err
	}, `SELECT input_tokens, output_tokens, cost FROM task_usage WHERE task_id = $1`, taskID)
	if sqldb.Missing(err) {
		return nil
	}
	if err != nil {
		return err
	}
	return tx.Exec(`INSERT INTO task_usage AS u (input_tokens, output_tokens, cost, task_id)
		SELECT CAST($1 AS BIGINT), CAST($2 AS BIGINT), CAST($3 AS BIGINT), ancestor_id FROM lineage WHERE task_id = $4 AND ancestor_id <> $4
		ON CONFLICT (task_id)`+addToRow, sign*u.InputTokens, sign*u.OutputTokens, usage.USD(sign)*u.Cost, taskID)
}

// firstOfMonth returns the first day of the project's present month, as [zone.Name.Day] gives days.
func firstOfMonth(tx *store.Tx, p *store.ProjectRow) time.Time {
	today := p.TimeZone.Day(tx.Now.Time())
	return today.AddDate(0, 0, 1-today.Day())
}
