package runs

import (
	"math"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
)

// The most that one run can report. They are far above any real run, and keep sums within 64 bits.
const (
	maxTokens  = 1_000_000_000_000
	maxDollars = 1_000_000
)

// Cost is an amount in millionths of a US dollar, so that sums are exact.
type Cost int64

// Dollar is one US dollar.
const Dollar Cost = 1_000_000

// Dollars returns c in US dollars.
func (c Cost) Dollars() float64 { return float64(c) / float64(Dollar) }

// Usage is what an assistant says that it has used.
type Usage struct {
	InputTokens  int64
	OutputTokens int64
	Cost         Cost
}

// UsageReport holds a run's totals so far, so that a repeat adds nothing. A total that is nil stays as it was.
type UsageReport struct {
	InputTokens  *int64
	OutputTokens *int64
	Dollars      *float64
}

// applyTo returns u with the reported totals in place of its own.
func (r UsageReport) applyTo(u Usage) (Usage, error) {
	if r.InputTokens != nil {
		u.InputTokens = *r.InputTokens
	}
	if r.OutputTokens != nil {
		u.OutputTokens = *r.OutputTokens
	}
	if min(u.InputTokens, u.OutputTokens) < 0 || max(u.InputTokens, u.OutputTokens) > maxTokens {
		return u, refusal.Invalid.Errorf("A run's input_tokens and output_tokens must each be from 0 to %d.", int64(maxTokens))
	}
	if r.Dollars != nil {
		if math.IsNaN(*r.Dollars) || *r.Dollars < 0 || *r.Dollars > maxDollars {
			return u, refusal.Invalid.Errorf("A run's cost_usd must be from 0 to %d.", maxDollars)
		}
		u.Cost = Cost(math.Round(*r.Dollars * float64(Dollar)))
	}
	return u, nil
}

// SetUsage checks and stores the totals of a claim's run. Every change of usage comes through here. It makes no access check.
func SetUsage(tx *store.Tx, claimID string, report UsageReport) error {
	var before Usage
	err := tx.Row(`SELECT input_tokens, output_tokens, cost_micros FROM runs WHERE claim_id = $1`, claimID).
		Scan(&before.InputTokens, &before.OutputTokens, &before.Cost)
	if err != nil {
		return err
	}
	after, err := report.applyTo(before)
	if err != nil || after == before {
		return err
	}
	return tx.Exec(`UPDATE runs SET input_tokens = $2, output_tokens = $3, cost_micros = $4 WHERE claim_id = $1`,
		claimID, after.InputTokens, after.OutputTokens, after.Cost)
}
