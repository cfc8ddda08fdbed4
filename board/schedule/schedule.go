// Package schedule stores when templates start by themselves, and works out the times. Package board starts them.
package schedule

import (
	"time"

	"docket/board/internal/store"
)

// Schedule starts a template at the times of a cron line, in the project's time zone, acting as its owner.
type Schedule struct {
	ID string
	// Template is the template's name.
	Template string
	Cron     string
	Inputs   map[string]string
	Owner    store.Who
	State    State
	// Reason says why it is not active, unless its owner paused it.
	Reason string
	// Next holds the next three times, in the project's zone. It is empty unless the schedule is active.
	Next []time.Time
	// Firings holds the latest, newest first.
	Firings []Firing
}

// State says whether a schedule fires.
type State string

// The states.
const (
	Active State = "active"
	// Paused is by a person's choice, by somebody else's edit of the template, or by an import.
	Paused State = "paused"
	// Stopped is for a schedule whose owner has lost access.
	Stopped State = "stopped"
)

// Firing is what happened at one of a schedule's times.
type Firing struct {
	// Due is the time that the cron line gave. At is later than that after downtime.
	Due, At time.Time
	Result  Result
	// Task is the key of the task that was started, or of the open one for which the time was skipped. Status is its present one.
	Task, Status string
	// Note says why nothing was started.
	Note string
}

// Result says whether a firing started anything.
type Result string

// The results.
const (
	Started Result = "started"
	// Skipped is for a time at which the last task was still open.
	Skipped Result = "skipped"
	// Refused is for a start that the board refused, as when an assignee has gone.
	Refused Result = "refused"
)
