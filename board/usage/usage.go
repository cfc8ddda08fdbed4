// Package usage has the amounts that assistants report for their work, tokens and dollars, and a project's monthly budget.
// Docket cannot verify them. Package ledger stores their sums.
package usage

// Usage is what some work took, as its assistants reported it.
type Usage struct {
	InputTokens  int64 `json:"input_tokens"`
	OutputTokens int64 `json:"output_tokens"`
	Cost         USD   `json:"cost_usd"`
}

// IsZero reports whether nothing was reported.
func (u Usage) IsZero() bool { return u == Usage{} }

// Plus returns the sum of two amounts.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.InputTokens + v.InputTokens, u.OutputTokens + v.OutputTokens, u.Cost + v.Cost}
}

// Minus returns u less v.
func (u Usage) Minus(v Usage) Usage {
	return Usage{u.InputTokens - v.InputTokens, u.OutputTokens - v.OutputTokens, u.Cost - v.Cost}
}

// Max returns the higher of each figure.
func (u Usage) Max(v Usage) Usage {
	return Usage{max(u.InputTokens, v.InputTokens), max(u.OutputTokens, v.OutputTokens), max(u.Cost, v.Cost)}
}

// Totals is usage by period. Each project counts months in its own time zone.
type Totals struct {
	ThisMonth, LastMonth, AllTime Usage
}

// Plus returns the sums for each period.
func (t Totals) Plus(v Totals) Totals {
	return Totals{t.ThisMonth.Plus(v.ThisMonth), t.LastMonth.Plus(v.LastMonth), t.AllTime.Plus(v.AllTime)}
}
