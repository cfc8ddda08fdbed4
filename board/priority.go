package board

import (
	"database/sql/driver"
	"fmt"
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

// storedPriority is a priority as its column holds it: a number, so that an index can sort by it.
type storedPriority Priority

func (p storedPriority) Value() (driver.Value, error) { return int64(Priority(p).order()), nil }

func (p *storedPriority) Scan(src any) error {
	n, ok := src.(int64)
	if !ok || n < 0 || n >= int64(len(priorities)) {
		return fmt.Errorf("%v is not a stored priority", src)
	}
	*p = storedPriority(priorities[n])
	return nil
}
