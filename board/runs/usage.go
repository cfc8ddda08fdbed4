package runs

import (
	"cmp"
	"math"

	"docket/board/internal/ledger"
	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/usage"
)

// The most that one run can report. They are far above any real run, and keep sums within 64 bits.
const (
	maxTokens  = 1_000_000_000_000
	maxDollars = 1_000_000
)

// UsageReport holds a run's totals so far, so that a repeat adds nothing. A total that is nil stays as it was.
// The JSON is that of a request's fingerprint.
type UsageReport struct {
	InputTokens  *int64   `json:"InputTokens,omitzero"`
	OutputTokens *int64   `json:"OutputTokens,omitzero"`
	Dollars      *float64 `json:"Dollars,omitzero"`
}

// totals checks the report, and returns it with zero for what it leaves out.
func (r UsageReport) totals() (usage.Usage, error) {
	input, output, dollars := *cmp.Or(r.InputTokens, new(int64)), *cmp.Or(r.OutputTokens, new(int64)), *cmp.Or(r.Dollars, new(float64))
	if min(input, output) < 0 || max(input, output) > maxTokens {
		return usage.Usage{}, refusal.Invalid.Errorf("A run's input_tokens and output_tokens must each be from 0 to %d.", int64(maxTokens))
	}
	if math.IsNaN(dollars) || dollars < 0 || dollars > maxDollars {
		return usage.Usage{}, refusal.Invalid.Errorf("A run's cost_usd must be from 0 to %d.", maxDollars)
	}
	return usage.Usage{InputTokens: input, OutputTokens: output, Cost: usage.FromDollars(dollars)}, nil
}

// SetUsage checks and stores the totals of a claim's run, and charges the increase to its task, project and assistant. It makes no
// access check.
func SetUsage(tx *store.Tx, claimID string, report UsageReport) error {
	entry, err := raiseUsage(tx, claimID, report)
	if err != nil || entry.IsZero() {
		return err
	}
	return ledger.Charge(tx, entry)
}

// raiseUsage stores a run's totals, and returns the increase for the ledger. A total never falls, so a report that arrives late
// undoes nothing and no report refunds a budget.
func raiseUsage(tx *store.Tx, claimID string, report UsageReport) (entry ledger.Entry, _ error) {
	reported, err := report.totals()
	if err != nil || reported.IsZero() {
		return entry, err
	}
	var before usage.Usage
	var projectID store.RowID
	err = tx.Row(`SELECT t.project_id, r.task_id, r.assistant_id, r.input_tokens, r.output_tokens, r.cost_micros
		FROM runs r JOIN tasks t ON t.id = r.task_id WHERE r.claim_id = $1`, claimID).
		Scan(&projectID, &entry.TaskID, &entry.AssistantID, &before.InputTokens, &before.OutputTokens, &before.Cost)
	after := before.Max(reported)
	if err != nil || after == before {
		return entry, err
	}
	entry.Usage, entry.At = after.Minus(before), tx.Now
	entry.Project, err = tx.Project(projectID)
	if err != nil {
		return entry, err
	}
	return entry, tx.Exec(`UPDATE runs SET input_tokens = $2, output_tokens = $3, cost_micros = $4 WHERE claim_id = $1`,
		claimID, after.InputTokens, after.OutputTokens, after.Cost)
}

// RecordUnclaimed stores the usage of a task that the caller finishes without a claim, as a run that starts and ends now.
func RecordUnclaimed(tx *store.Tx, taskID store.RowID, how Ending, report UsageReport) error {
	id := textutil.NewID()
	err := tx.Exec(`INSERT INTO runs (claim_id, task_id, assistant_id, instance, started_at, ended_at, ending) VALUES ($1, $2, $3, '', $4, $4, $5)`,
		id, taskID, tx.Me.ID, tx.Now, how)
	if err != nil {
		return err
	}
	return SetUsage(tx, id, report)
}
