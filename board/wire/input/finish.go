package input

import "docket/board"

// outcome is a final status, or handed_back.
type outcome string

const handedBack = outcome(board.HandedBack)

func (outcome) Values() []string { return board.FinishOutcomes() }

// FinishTask ends a task, or hands it back.
type FinishTask struct {
	Outcome outcome `arg:"outcome,required"`
	Task    string  `arg:"task"`
	ClaimID string  `arg:"claim_id" api:"Needed if the task is claimed"`
	Summary string  `arg:"summary" doc:"For people; at most 1,000 characters"`
	Result  string  `arg:"result,json" doc:"The full output" api:"Any other JSON value is kept as its JSON text."`
}

// Finish is the same in the board's terms.
func (a FinishTask) Finish() board.Finish {
	f := board.Finish{Task: a.Task, ClaimID: a.ClaimID, HandBack: a.Outcome == handedBack, Summary: a.Summary, Result: a.Result}
	if !f.HandBack {
		f.Status = board.Status(a.Outcome)
	}
	return f
}
