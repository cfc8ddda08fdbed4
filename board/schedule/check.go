package schedule

import "docket/board/internal/store"

// Broken is an SQL condition for docket check: the project p has a schedule that should have stopped, or that names an assistant,
// or a template or task of another project.
const Broken = `EXISTS (SELECT 1 FROM schedules s JOIN templates m ON m.id = s.template_id JOIN actors o ON o.id = s.owner_id
	LEFT JOIN tasks t ON t.id = s.last_task_id WHERE s.project_id = p.id AND (
		m.project_id <> p.id OR t.project_id <> p.id OR o.owner_id <> o.id
		OR s.state = 'active' AND NOT ` + ownerHasAccess + ` OR s.state = 'stopped' AND s.problem = ''
		OR EXISTS (SELECT 1 FROM firings f JOIN tasks u ON u.id = f.task_id WHERE f.schedule_id = s.id AND u.project_id <> p.id)))`

// Unreadable lists the ids of a project's schedules whose cron lines or inputs would be refused.
func Unreadable(tx *store.Tx, projectID store.RowID) (ids []string, _ error) {
	err := forEach(tx, func(r *row) error {
		if r.fill(r.cron, r.inputs) != nil {
			ids = append(ids, r.publicID)
		}
		return nil
	}, `SELECT id FROM schedules WHERE project_id = $1 ORDER BY id`, projectID)
	return ids, err
}
