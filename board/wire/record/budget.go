package record

import (
	"time"

	"docket/board/usage"
)

// Budget is a project's monthly budget.
type Budget struct {
	Limit    usage.USD `json:"limit_usd"`
	Spent    usage.USD `json:"spent_usd"`
	ResetsAt time.Time `json:"resets_at"`
}

func budgetOf(b usage.Budget) *Budget {
	if b.Limit == 0 {
		return nil
	}
	return &Budget{b.Limit, b.Spent, stamp(b.ResetsAt)}
}

// PassedOver is a project from which no task is claimed, since its budget is spent.
type PassedOver struct {
	Project string `json:"project"`
	Reason  string `json:"reason"`
}

// maxPassedOver keeps a reply short.
const maxPassedOver = 10

// PassedOverFor makes the records of up to ten projects whose budgets are spent.
func PassedOverFor(spent []usage.Budget) []PassedOver {
	return Each(spent[:min(len(spent), maxPassedOver)], func(b usage.Budget) PassedOver { return PassedOver{b.Project, b.Reason()} })
}
