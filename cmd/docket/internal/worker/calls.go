package worker

import (
	"docket/board"
)

// These are the parts of the tools' arguments and replies that a worker uses.
type (
	claimCall struct {
		Label     string   `json:"label,omitempty"`
		Skip      []string `json:"skip,omitempty"`
		Instance  string   `json:"instance"`
		Lease     int      `json:"lease_seconds,omitempty"`
		WithToken bool     `json:"with_token"`
		Timeout   int      `json:"timeout_seconds"`
		RequestID string   `json:"request_id"`
	}
	claimed struct {
		ClaimID string `json:"claim_id"`
		Token   string
		Task    struct {
			ID, Key, Title string
			Questions      []question
			Retries        int
			Attempt        int
			ResultSchema   string `json:"result_schema"`
		}
		PassedOver []passedOver `json:"passed_over"`
	}
	passedOver struct {
		Project, Reason string
	}
	overview struct {
		You struct {
			Name, Scope string
			ReadOnly    bool `json:"read_only"`
			SubmitOnly  bool `json:"submit_only"`
		}
		Claims []struct {
			ClaimID        string `json:"claim_id"`
			Instance       string
			AwaitsSubtasks bool `json:"awaits_subtasks"`
		}
		Questions []question
	}
	question struct {
		Task, URL string
		State     board.QuestionState
	}
	waitCall struct {
		Tasks   []string `json:"tasks"`
		ClaimID string   `json:"claim_id"`
		Timeout int      `json:"timeout_seconds"`
	}
	waited struct {
		Ended           bool
		CancelRequested bool `json:"cancel_requested"`
		ClaimLost       bool `json:"claim_lost"`
		Tasks           []struct {
			Status   board.Status
			Question string
		}
	}
	statusCall struct {
		ClaimID string `json:"claim_id"`
		Message string `json:"status_message"`
	}
	commentCall struct {
		Body      string `json:"body"`
		RequestID string `json:"request_id"`
	}
	ending struct {
		ClaimID string  `json:"claim_id"`
		Outcome outcome `json:"outcome"`
		Summary string  `json:"summary,omitempty"`
		Result  string  `json:"result,omitempty"`
	}
	finished struct {
		Task     struct{ Status board.Status }
		Question *question
		Messages []struct{ By string }
	}
)

// outcome is a final status, or handedBack.
type outcome board.Status

const handedBack outcome = "handed_back"
