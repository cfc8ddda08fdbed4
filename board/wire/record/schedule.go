package record

import (
	"maps"
	"slices"
	"time"

	"docket/board/schedule"
	"docket/board/zone"
)

// Schedule says when a template starts by itself.
type Schedule struct {
	ID       string          `json:"id"`
	Template string          `json:"template"`
	Cron     string          `json:"cron"`
	TimeZone zone.Name       `json:"time_zone"`
	Inputs   []ScheduleInput `json:"inputs"`
	Owner    string          `json:"owner"`
	State    schedule.State  `json:"state"`
	Problem  string          `json:"problem,omitempty"`
	Next     []time.Time     `json:"next"`
	Firings  []Firing        `json:"firings"`
}

// ScheduleInput is a schedule's value for one input, in the form that create_task takes.
type ScheduleInput struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Firing is what happened at one of a schedule's times.
type Firing struct {
	Due    time.Time       `json:"due"`
	At     time.Time       `json:"at"`
	Result schedule.Result `json:"result"`
	Task   string          `json:"task,omitempty"`
	Status string          `json:"status,omitempty"`
	Note   string          `json:"note,omitempty"`
}

// ScheduleOf makes a schedule's record.
func ScheduleOf(s schedule.Schedule) Schedule {
	return Schedule{
		ID: s.ID, Template: s.Template, Cron: s.Cron, TimeZone: s.TimeZone, Owner: s.Owner.Name, State: s.State, Problem: s.Problem,
		Inputs: Each(slices.Sorted(maps.Keys(s.Inputs)), func(name string) ScheduleInput { return ScheduleInput{name, s.Inputs[name]} }),
		Next:   Each(s.Next, stamp),
		Firings: Each(s.Firings, func(f schedule.Firing) Firing {
			return Firing{stamp(f.Due), stamp(f.At), f.Result, f.Task, f.Status, f.Note}
		}),
	}
}
