package ledger

import (
	"time"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/wake"
	"docket/board/usage"
)

// propBudget names the budget among a project's settings. Webhooks and exports show the word.
const propBudget store.Property = "budget"

// BudgetOf returns a project's budget as it stands. It reads nothing if the project has none.
func BudgetOf(tx *store.Tx, p *store.ProjectRow) (usage.Budget, error) {
	if p.Budget == 0 {
		return usage.Budget{}, nil
	}
	first := firstOfMonth(tx, p)
	next := first.AddDate(0, 1, 0)
	spent, err := sqldb.Value[usage.USD](tx.SQL, `SELECT CAST(COALESCE(sum(cost), 0) AS BIGINT) FROM project_usage
		WHERE project_id = $1 AND day >= $2 AND day < $3`, p.ID, first.Format(time.DateOnly), next.Format(time.DateOnly))
	return usage.Budget{Project: p.Key, Limit: p.Budget, Spent: spent, ResetsAt: p.TimeZone.StartOf(next)}, err
}

// SetBudget changes a project's monthly budget. Zero removes it.
func SetBudget(tx *store.Tx, p *store.ProjectRow, limit usage.USD) error {
	if limit == p.Budget {
		return nil
	}
	if err := usage.CheckBudget(limit); err != nil {
		return err
	}
	before, err := BudgetOf(tx, p)
	if err != nil {
		return err
	}
	p.Budget = limit
	if err := tx.Exec(`UPDATE projects SET budget = $2 WHERE id = $1`, p.ID, limit); err != nil {
		return err
	}
	if err := tx.RecordSetting(p, propBudget, before.Limit.Decimal(), limit.Decimal()); err != nil {
		return err
	}
	tx.Wake(wake.WorkReady)
	return announceIfSpent(tx, p, before)
}

// announceIfSpent records an event, which notifies the admins, if the budget is spent and was not before. A month's cost never
// falls, so that happens once unless the budget is raised.
func announceIfSpent(tx *store.Tx, p *store.ProjectRow, before usage.Budget) error {
	if before.IsSpent() {
		return nil
	}
	now, err := BudgetOf(tx, p)
	if err != nil || !now.IsSpent() {
		return err
	}
	tx.Wake(wake.WorkReady) // a waiting worker logs it
	return tx.AsBoard(func() error {
		return tx.AppendEvent(p, 0, store.Event{Kind: store.EventBudgetSpent, Before: now.Limit.Decimal(), After: now.Spent.Decimal(), Note: now.Reason()})
	})
}
