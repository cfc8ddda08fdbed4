package input

import "docket/board"

// ClaimTask names a task to claim, or narrows the choice of the next.
type ClaimTask struct {
	Task      string   `arg:"task" doc:"Default: the next ready one"`
	Count     *int     `arg:"count" doc:"1 to 100: take many small tasks at once" api:"Claim up to this many, from 1, and reply with claims" max:"100"`
	Project   string   `arg:"project"`
	Parent    string   `arg:"parent"`
	Label     string   `arg:"label"`
	Skip      []string `arg:"skip" doc:"Tasks not to take as the next"`
	Instance  string   `arg:"instance" doc:"Your name among copies that share a token" api:"A name among copies that share a token"`
	Lease     int      `arg:"lease_seconds" doc:"Default: the project's, usually 1800" api:"Default: the project's"`
	WithToken bool     `arg:"with_token" doc:"Also get a token for just this task, for a sub-agent" api:"Also get a token for just this task."`
	Timeout   int      `arg:"timeout_seconds" doc:"Wait for a ready task; default 0" api:"How long to wait for a ready task; at most 240"`
	RequestID string   `arg:"request_id"`
}

// NewClaim converts the arguments for the board.
func (a ClaimTask) NewClaim() board.NewClaim {
	return board.NewClaim{
		Task: a.Task, Project: a.Project, Parent: a.Parent, Label: a.Label, Skip: a.Skip, Instance: a.Instance,
		Lease: Seconds(a.Lease), WithToken: a.WithToken, Timeout: Seconds(a.Timeout), RequestID: a.RequestID,
	}
}

// outcome is a final status, or handed_back.
type outcome string

const handedBack = outcome(board.HandedBack)

func (outcome) Values() []string { return board.FinishOutcomes() }

// FinishTask ends a task, or hands it back.
type FinishTask struct {
	Outcome outcome `arg:"outcome,required"`
	finishDetails
}

type finishDetails struct {
	Task    string `arg:"task"`
	ClaimID string `arg:"claim_id" api:"Needed if the task is claimed"`
	Summary string `arg:"summary" doc:"For people; at most 1,000 characters"`
	Result  string `arg:"result,json" doc:"The full output" api:"Any other JSON value is kept as its JSON text."`
	Usage   Usage  `arg:"usage" doc:"Run totals, if known; not with items" api:"The run's totals, so that a repeat adds nothing"`
}

// Finish converts the arguments for the board.
func (a FinishTask) Finish() board.Finish {
	f := board.Finish{Task: a.Task, ClaimID: a.ClaimID, HandBack: a.Outcome == handedBack, Summary: a.Summary, Result: a.Result, Usage: a.Usage.Report()}
	if !f.HandBack {
		f.Status = board.Status(a.Outcome)
	}
	return f
}
