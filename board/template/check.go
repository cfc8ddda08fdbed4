package template

import (
	"encoding/json"
	"slices"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// Damaged names a project's templates whose stored steps make no tree, or disagree with the stored title and inputs.
func Damaged(tx *store.Tx, projectID store.RowID) (names []string, _ error) {
	ids, err := tx.QueryIDs(`SELECT id FROM templates WHERE project_id = $1 ORDER BY name_key`, projectID)
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		var name, title, inputs string
		if err := tx.Row(`SELECT name, title, inputs FROM templates WHERE id = $1`, id).Scan(&name, &title, &inputs); err != nil {
			return nil, err
		}
		steps, err := sqldb.Values[string](tx.SQL, `SELECT step FROM template_steps WHERE template_id = $1 ORDER BY position`, id)
		if err != nil {
			return nil, err
		}
		if !isSound(title, inputs, steps) {
			names = append(names, name)
		}
	}
	return names, nil
}

func isSound(title, storedInputs string, storedSteps []string) bool {
	steps := make([]Step, len(storedSteps))
	for i, text := range storedSteps {
		if json.Unmarshal([]byte(text), &steps[i]) != nil {
			return false
		}
	}
	var inputs []string
	if json.Unmarshal([]byte(storedInputs), &inputs) != nil || checkShape(steps) != nil {
		return false
	}
	used, err := inputsOf(steps)
	return err == nil && slices.Equal(used, inputs) && title == steps[0].Title
}
