package board

import (
	"docket/board/internal/store"
)

// checkScheduledStart is the board's [schedule.StartCheck].
func checkScheduledStart(t *store.Tx, p *store.ProjectRow, name string, _ map[string]string) (id store.RowID, version int, err error) {
	err = t.Row(`SELECT id, version FROM templates WHERE project_id = $1 AND name = $2`, p.ID, name).Scan(&id, &version)
	return id, version, err
}
