// Package schedule stores when templates start by themselves, and works out the times. Package board starts them.
package schedule

import (
	"time"

	"docket/board/internal/store"
	"docket/board/zone"
)

const (
	// MaxInProject is the most schedules that one project can have.
	MaxInProject = 50
	keptFirings  = 20
	maxInputs    = 16 << 10 // bytes in all of one schedule's
)

// Service lists and changes schedules. Any member of a project may change any of its schedules, and no token may.
type Service struct {
	store      *store.Store
	checkStart StartCheck
}

// StartCheck finds a project's template by its name, and refuses if the caller could not start it now with these inputs, or
// if seenVersion is set and is not its present one. It returns the template's row.
type StartCheck func(tx *store.Tx, p *store.ProjectRow, template string, seenVersion int, inputs map[string]string) (store.RowID, error)

// New returns the service for a store.
func New(s *store.Store, check StartCheck) *Service { return &Service{s, check} }

// Schedule starts a template at the times of a cron line, in the project's time zone, acting as its owner.
type Schedule struct {
	ID string
	// Project is the project's key, and Template the template's name.
	Project, Template string
	// Version counts changes to it and to its template, so that nobody takes over what they have not seen.
	Version int
	Cron    string
	Inputs  map[string]string
	Owner   store.Who
	State   State
	// Problem is set while it needs a person. It says why the schedule was stopped, why it was paused if nobody chose that,
	// or why its last start was refused.
	Problem string
	// TimeZone is the project's.
	TimeZone zone.Name
	// Next holds the next three times, in the project's zone. It is empty unless the schedule is active.
	Next []time.Time
	// Firings holds the latest 20, newest first.
	Firings []Firing
}

// State says whether a schedule fires.
type State string

// The states.
const (
	Active State = "active"
	// Paused is by a person's choice, by somebody else's edit of the template, or by an import or a restore.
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
	// Both are empty once that task has been deleted.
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
