package input

import "docket/board/runs"

// Usage is a run's totals so far.
type Usage struct {
	InputTokens  *int64   `arg:"input_tokens"`
	OutputTokens *int64   `arg:"output_tokens"`
	CostUSD      *float64 `arg:"cost_usd"`
}

// Report converts the arguments for the board.
func (a Usage) Report() runs.UsageReport {
	return runs.UsageReport{InputTokens: a.InputTokens, OutputTokens: a.OutputTokens, Dollars: a.CostUSD}
}

// DescribeRun is what a holder says of its run.
type DescribeRun struct {
	Usage      Usage  `arg:"usage" api:"The run's totals so far, so that a repeat adds nothing"`
	Commit     string `arg:"commit" api:"The hash of the git commit that holds its work"`
	Session    string `arg:"session" api:"The id by which the agent can resume its conversation, or that of a remote A2A task"`
	Checkpoint string `arg:"checkpoint" api:"What else a worker needs to go on, in its own format"`
	Saved      bool   `arg:"saved" api:"Says that a worker which lost its claim has nothing more to record"`
}

// Report converts the arguments for the board.
func (a DescribeRun) Report() runs.Report {
	return runs.Report{Usage: a.Usage.Report(), Commit: a.Commit, Session: a.Session, Checkpoint: a.Checkpoint, Saved: a.Saved}
}
