package schedule

import (
	"maps"
	"strings"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// Portable is a schedule in an export, apart from its owner.
type Portable struct {
	// Template is the template's name.
	Template string            `json:"template"`
	Cron     string            `json:"cron"`
	Inputs   map[string]string `json:"inputs,omitempty"`
}

// Equal reports whether two schedules have the same template, cron line and inputs. Case matters only in the inputs' values.
func (s Portable) Equal(other Portable) bool {
	return textutil.NameKey(s.Template) == textutil.NameKey(other.Template) && strings.EqualFold(s.Cron, other.Cron) &&
		maps.Equal(byNameKey(s.Inputs), byNameKey(other.Inputs))
}

func byNameKey(inputs map[string]string) map[string]string {
	keyed := map[string]string{}
	for name, value := range inputs {
		keyed[textutil.NameKey(name)] = value
	}
	return keyed
}

// Owned is a schedule to export or import, with its owner's row.
type Owned struct {
	Portable
	OwnerID store.RowID
}

// Export lists a project's schedules, oldest first.
func Export(tx *store.Tx, projectID store.RowID) ([]Owned, error) {
	return sqldb.All(tx.SQL, func(r sqldb.Row) (s Owned, err error) {
		err = r.Scan(&s.Template, &s.Cron, store.JSON(&s.Inputs), &s.OwnerID)
		return s, err
	}, `SELECT t.name, s.cron, s.inputs, s.owner_id FROM schedules s JOIN templates t ON t.id = s.template_id
		WHERE s.project_id = $1 ORDER BY s.id`, projectID)
}

// Check refuses a cron line or inputs that could not be stored. Whether the inputs suit the template is checked on resuming.
func (s Portable) Check() error { return new(row).fill(s.Cron, s.Inputs) }

// Import adds a paused schedule, since a file cannot speak for its owner.
func Import(tx *store.Tx, p *store.ProjectRow, templateID store.RowID, s Owned) error {
	r := &row{project: p, templateID: templateID, ownerID: s.OwnerID, state: Paused, problem: "It was imported. Check it, and then resume it."}
	if err := r.fill(s.Cron, s.Inputs); err != nil {
		return err
	}
	return r.insert(tx)
}

// PauseRestored pauses the active schedules of a restored backup, and returns their number. Since the backup, one may have been
// removed, or may have started work that should not be done twice.
func PauseRestored(tx *store.Tx) (paused int, _ error) {
	const problem = "The board was restored from a backup. Check what has run since, and then resume the schedule."
	err := forEach(tx, func(r *row) error {
		paused++
		if err := r.halt(tx, Paused, problem); err != nil {
			return err
		}
		return r.tellOwner(tx, "paused", problem)
	}, `SELECT id FROM schedules WHERE next_at IS NOT NULL ORDER BY next_at, id`)
	return paused, err
}
