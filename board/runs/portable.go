package runs

import (
	"cmp"
	"time"

	"docket/board/internal/ledger"
	"docket/board/internal/refusal"
	"docket/board/internal/store"
)

// Portable is a run as an export holds it, but for who ran it. It has neither the claim's id nor the log.
type Portable struct {
	Instance     string    `json:"instance,omitempty"`
	StartedAt    time.Time `json:"started_at"`
	EndedAt      time.Time `json:"ended_at,omitzero"`
	Ending       Ending    `json:"ending,omitempty"`
	InputTokens  int64     `json:"input_tokens,omitempty"`
	OutputTokens int64     `json:"output_tokens,omitempty"`
	CostUSD      float64   `json:"cost_usd,omitempty"`
	Commit       string    `json:"commit,omitempty"`
	Session      string    `json:"session,omitempty"`
	Checkpoint   string    `json:"checkpoint,omitempty"`
}

// OfTask returns all of a task's runs, oldest first. It makes no access check.
func OfTask(tx *store.Tx, taskID store.RowID) ([]Run, error) {
	return store.LoadAll(tx, func(id store.RowID) (Run, error) { return load(tx, id) }, `SELECT id FROM runs WHERE task_id = $1 ORDER BY id`, taskID)
}

// Portable returns r for an export.
func (r Run) Portable() Portable {
	return Portable{r.Instance, r.StartedAt, r.EndedAt, r.Ending, r.Usage.InputTokens, r.Usage.OutputTokens, r.Usage.Cost.Dollars(), r.Commit, r.Session, r.Checkpoint}
}

func (p Portable) usage() UsageReport {
	return UsageReport{&p.InputTokens, &p.OutputTokens, &p.CostUSD}
}

// Check applies to a run from a file the limits that its holder's reports would have met.
func (p Portable) Check() error {
	if store.InstantOf(p.StartedAt) <= 0 || p.EndedAt.IsZero() != (p.Ending == "") || p.Ending != "" && store.InstantOf(p.EndedAt) <= 0 {
		return refusal.Invalid.Errorf("A run has a start, and has an end just if it has an ending.")
	}
	_, err := p.usage().totals()
	return cmp.Or(
		err,
		refusal.CheckOneOf("run's ending", cmp.Or(p.Ending, Completed), endings...),
		refusal.CheckLength("instance", p.Instance, refusal.MaxName),
		checkSession(p.Session, p.Checkpoint),
		checkCommit(p.Commit),
	)
}

// Import stores a run from a file under a claim's id. If [Start] has made that claim's run, it fills it in.
func Import(tx *store.Tx, claimID string, taskID, by store.RowID, p Portable) error {
	var endedAt store.Instant
	if p.Ending != "" {
		endedAt = store.InstantOf(p.EndedAt)
	}
	err := tx.Exec(`INSERT INTO runs (claim_id, task_id, assistant_id, instance, started_at, ended_at, ending, commit_hash, session, checkpoint)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT (claim_id) DO UPDATE SET started_at = $5, commit_hash = $8, session = $9, checkpoint = $10`,
		claimID, taskID, by, p.Instance, store.InstantOf(p.StartedAt), endedAt, p.Ending, p.Commit, p.Session, p.Checkpoint)
	if err != nil {
		return err
	}
	entry, err := raiseUsage(tx, claimID, p.usage())
	if err != nil || entry.IsZero() {
		return err
	}
	// It counts when it was used, so that old work does not spend this month's budget.
	entry.At = min(cmp.Or(endedAt, store.InstantOf(p.StartedAt)), tx.Now)
	return ledger.Add(tx, entry)
}
