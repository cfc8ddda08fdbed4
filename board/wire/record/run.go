package record

import (
	"time"

	"docket/board/runs"
	"docket/board/usage"
)

// Run is one claim, seen as a record.
type Run struct {
	ClaimID    string      `json:"claim_id"`
	URL        string      `json:"url"`
	Task       string      `json:"task"`
	By         string      `json:"by"`
	Instance   string      `json:"instance,omitempty"`
	StartedAt  time.Time   `json:"started_at"`
	EndedAt    time.Time   `json:"ended_at,omitzero"`
	Ending     runs.Ending `json:"ending,omitempty"`
	Usage      Usage       `json:"usage,omitzero"`
	Commit     string      `json:"commit,omitempty"`
	Session    string      `json:"session,omitempty"`
	Checkpoint string      `json:"checkpoint,omitempty"`
	Abandoned  bool        `json:"abandoned,omitempty"`
}

// AbandonedSession is what a worker needs to stop remote work whose task was deleted or archived.
type AbandonedSession struct {
	Session    string    `json:"session,omitempty"`
	Checkpoint string    `json:"checkpoint"`
	At         time.Time `json:"at"`
}

// AbandonedSessionOf makes the record of an abandoned session.
func AbandonedSessionOf(s runs.AbandonedSession) AbandonedSession {
	return AbandonedSession{s.Session, s.Checkpoint, stamp(s.At)}
}

// Usage is what an assistant says that it has used.
type Usage struct {
	InputTokens  int64   `json:"input_tokens"`
	OutputTokens int64   `json:"output_tokens"`
	CostUSD      float64 `json:"cost_usd"`
}

// UsageOf makes the record of a usage.
func UsageOf(u usage.Usage) Usage { return Usage{u.InputTokens, u.OutputTokens, u.Cost.Dollars()} }

// Run makes a run's record.
func (m *Maker) Run(r runs.Run) Run {
	return Run{
		ClaimID: r.ClaimID, URL: m.site + "/runs/" + r.ClaimID, Task: r.Task, By: r.By.Name, Instance: r.Instance,
		StartedAt: stamp(r.StartedAt), EndedAt: stamp(r.EndedAt), Ending: r.Ending, Usage: UsageOf(r.Usage), Commit: r.Commit, Session: r.Session,
		Checkpoint: r.Checkpoint, Abandoned: r.Abandoned,
	}
}
