package template

// This file holds what an import needs to know of a project's own templates.

import (
	"slices"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// Names holds the names that a project's templates have or have had, by their [textutil.NameKey].
type Names struct {
	Present map[string]store.RowID
	// Former holds the names that went when a template was removed or renamed. Some may be in use again.
	Former map[string]bool
}

// NamesIn reads a project's [Names], with no access check.
func NamesIn(tx *store.Tx, projectID store.RowID) (Names, error) {
	n := Names{map[string]store.RowID{}, map[string]bool{}}
	present, err := summaries(tx, `t.project_id = $1`, projectID)
	if err != nil {
		return n, err
	}
	for _, t := range present {
		n.Present[textutil.NameKey(t.Name)] = t.RowID
	}
	former, err := sqldb.Values[string](tx.SQL, `SELECT DISTINCT old_value FROM events
		WHERE project_id = $1 AND kind = $2 AND field = $3 AND old_value <> new_value`, projectID, store.EventConfigured, propTemplate)
	for _, name := range former {
		n.Former[textutil.NameKey(name)] = true
	}
	return n, err
}

// HasSteps reports whether these are the template's steps, whoever they are assigned to.
func (t Template) HasSteps(steps []Step) bool {
	return slices.EqualFunc(t.Steps, steps, func(own, other Step) bool {
		other.Assignee = own.Assignee
		return sameStep(own, other)
	})
}
