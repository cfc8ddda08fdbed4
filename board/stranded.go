package board

// releaseStrandedClaims hands back whatever a person's assistants hold and may no longer work on.
func (tx *tx) releaseStrandedClaims(personID rowID) error {
	tasks, err := loadAll(tx, tx.task, `SELECT t.id FROM claims c JOIN tasks t ON t.id = c.task_id JOIN projects p ON p.id = t.project_id
		JOIN actors a ON a.id = c.assistant_id JOIN actors o ON o.id = a.owner_id
		WHERE c.ending = '' AND o.id = $1 AND NOT (`+isActive+` AND o.role <> 'viewer' AND `+admits+`)
		ORDER BY t.project_id, t.id`, personID)
	if err != nil {
		return err
	}
	return forEach(tasks, func(t *task) error { return tx.release(t, Revoked, "") })
}
