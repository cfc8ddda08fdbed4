package hook

import (
	"encoding/json"
	"io"
	"strings"
)

type behavior string

const (
	allow behavior = "allow"
	deny  behavior = "deny"
)

// Decision is what the agent is told. The zero Decision is none, which leaves the agent to ask in its own way.
type Decision struct {
	Behavior behavior `json:"behavior"`
	Message  string   `json:"message,omitempty"`
	// UpdatedInput is only for those tools of Claude Code's that need it, since Codex takes it for a failure.
	UpdatedInput json.RawMessage `json:"updatedInput,omitempty"`
}

// Deny is the decision when an error keeps the hook from getting a person's answer.
func Deny(why error) Decision {
	return Decision{Behavior: deny, Message: "docket hook got no approval: " + strings.TrimSuffix(why.Error(), ".") + "."}
}

// Allows reports whether a person approved.
func (d Decision) Allows() bool { return d.Behavior == allow }

// Declined reports whether a person said no, which makes the message "Declined by NAME: NOTE".
func (d Decision) Declined() bool { return strings.HasPrefix(d.Message, "Declined by ") }

// forRequest keeps or drops the input that comes with the server's verdict.
func (d Decision) forRequest(r Request) Decision {
	switch {
	case d.Behavior == allow && r.Tool == "AskUserQuestion": // the input has the answers
	case d.Behavior == allow && r.Tool == "ExitPlanMode":
		d.UpdatedInput = r.Input // Claude Code ignores a plan's approval without it, and the server leaves out a long one
	default:
		d.UpdatedInput = nil
	}
	return d
}

// Print writes the line that Claude Code and Codex both read, or nothing for no decision.
func (d Decision) Print(w io.Writer) error {
	if d.Behavior == "" {
		return nil
	}
	type output struct {
		Event    string   `json:"hookEventName"`
		Decision Decision `json:"decision"`
	}
	return json.NewEncoder(w).Encode(map[string]output{"hookSpecificOutput": {event, d}})
}
