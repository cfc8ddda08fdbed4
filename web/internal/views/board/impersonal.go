package boardview

import (
	"net/url"
	"slices"
	"strings"

	"docket/web/internal/views"
)

// impersonalParams mean the same to everybody who sees the project. A saved view does not, and nor does a task's key, since what
// is said of it depends on the reader's other projects.
var impersonalParams = []string{"label", "priority", "status", "due", "blocked", "ready", "archived", "sort", "after", "group", "fold", "old"}

// IsImpersonal reports whether a board or a list with this query is the same for all readers who have one role and one time zone.
// A parameter counts as personal unless it is known not to be.
func IsImpersonal(query url.Values) bool {
	for name := range query {
		value := query.Get(name)
		isWindow := strings.HasPrefix(name, "show-") || strings.HasPrefix(name, "from-")
		namesAnother := name == "assignee" && (value == views.Nobody || strings.Contains(value, "@"))
		if !isWindow && !namesAnother && !slices.Contains(impersonalParams, name) {
			return false
		}
	}
	return true
}
