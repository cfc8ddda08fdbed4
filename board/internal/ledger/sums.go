package ledger

import (
	"time"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/usage"
)

// Day is a project's usage on one day.
type Day struct {
	// Date is midnight UTC of that day, as [zone.Name.Day] gives it.
	Date time.Time
	usage.Usage
}

// Days lists a project's days with usage, from the date of since on.
func Days(tx *store.Tx, p *store.ProjectRow, since time.Time) ([]Day, error) {
	return sqldb.All(tx.SQL, func(r sqldb.Row) (d Day, err error) {
		var date string
		if err := r.Scan(&date, &d.InputTokens, &d.OutputTokens, &d.Cost); err != nil {
			return d, err
		}
		d.Date, err = time.Parse(time.DateOnly, date)
		return d, err
	}, `SELECT day, input_tokens, output_tokens, cost FROM project_usage WHERE project_id = $1 AND day >= $2`, p.ID, since.Format(time.DateOnly))
}

// ByAssistant returns each assistant's totals over some projects.
func ByAssistant(tx *store.Tx, projectIDs ...store.RowID) (map[store.RowID]usage.Totals, error) {
	totals := map[store.RowID]usage.Totals{}
	for _, id := range projectIDs {
		p, err := tx.Project(id)
		if err != nil {
			return nil, err
		}
		first := firstOfMonth(tx, p)
		thisMonth, lastMonth := first.Format(monthLayout), first.AddDate(0, -1, 0).Format(monthLayout)
		err = tx.Rows(func(r sqldb.Row) error {
			var assistantID store.RowID
			var month string
			var u usage.Usage
			if err := r.Scan(&assistantID, &month, &u.InputTokens, &u.OutputTokens, &u.Cost); err != nil {
				return err
			}
			t := totals[assistantID]
			t.AllTime = t.AllTime.Plus(u)
			switch month {
			case thisMonth:
				t.ThisMonth = t.ThisMonth.Plus(u)
			case lastMonth:
				t.LastMonth = t.LastMonth.Plus(u)
			}
			totals[assistantID] = t
			return nil
		}, `SELECT assistant_id, month, input_tokens, output_tokens, cost FROM assistant_usage WHERE project_id = $1`, id)
		if err != nil {
			return nil, err
		}
	}
	return totals, nil
}
