package board

import (
	"cmp"
	"strings"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/savedview"
)

// viewRules holds a saved view to the same rules as the filters that it stands for.
var viewRules = savedview.Rules{
	Check: func(s savedview.Settings) error {
		_, badOrder := TaskFilter{Sort: Sort(strings.TrimPrefix(s.Sort, "-"))}.order()
		return cmp.Or(
			badOrder,
			Priority(s.Priority).check(),
			refusal.CheckOneOf("status", cmp.Or(Status(s.Status), Working), statuses...),
			refusal.CheckOneOf("filter by due date", cmp.Or(DueFilter(s.Due), NotDue), Overdue, DueInWeek, NotDue),
			cmp.Or(Grouping(s.Group), ByAssignee).check(),
		)
	},
	FindWho: func(t *store.Tx, p *store.ProjectRow, name string) (Who, error) {
		return txOf(t).findWho(name, inProjects(p.ID))
	},
}
