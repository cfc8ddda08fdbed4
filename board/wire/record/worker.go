package record

import (
	"docket/board/deferral"
	"docket/board/runs"
)

// DeferredFinish is the finish that waits for a claim's worker. It is empty while there is none.
type DeferredFinish struct {
	Outcome deferral.Outcome `json:"outcome,omitempty"`
	Summary string           `json:"summary,omitempty"`
	Result  string           `json:"result,omitempty"`
}

// NextForDeferred tells a command that its finish was stored for its worker.
const NextForDeferred = "Accepted. It takes effect once you exit and the worker has saved your work, so do not wait for it: exit now."

// BaseCommits lists the commits that a task builds on.
type BaseCommits struct {
	Commits []BaseCommit    `json:"commits"`
	Missing []MissingCommit `json:"missing,omitempty"`
}

// MissingCommit is a task whose latest run has not been saved.
type MissingCommit struct {
	Task  string       `json:"task"`
	State runs.Absence `json:"state"`
}

// BaseCommit is the commit of an ancestor, a blocker or a subtask.
type BaseCommit struct {
	Task   string `json:"task"`
	Commit string `json:"commit"`
}
