package board

import (
	"slices"

	"docket/board/internal/refusal"
	"docket/board/internal/textutil"
)

// Priority orders ready tasks.
type Priority string

// The priorities, highest first.
const (
	Urgent Priority = "urgent"
	High   Priority = "high"
	Normal Priority = "normal"
	Low    Priority = "low"
)

// priorities is indexed by the number that is stored.
var priorities = []Priority{Urgent, High, Normal, Low}

// Values lists every priority, highest first.
func (Priority) Values() []string { return textutil.Strings(priorities) }

func (p Priority) order() int { return slices.Index(priorities, p) }

func (p Priority) check() error {
	if p == "" {
		return nil
	}
	return refusal.CheckOneOf("priority", p, priorities...)
}
