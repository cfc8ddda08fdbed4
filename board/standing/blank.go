package standing

import "docket/board/internal/store"

// BlankPrompt erases what was read from a prompt's call. A permission that was made from it holds the same command or path, so that
// is deleted, as it is with the prompt's task. Its uses stay in the history, without their commands.
func BlankPrompt(tx *store.Tx, questionID store.RowID) error {
	err := tx.Exec(`UPDATE events SET note = '' WHERE kind = 'permission.used'
		AND subject_id = (SELECT id FROM standing_permissions WHERE question_id = $1)`, questionID)
	if err != nil {
		return err
	}
	if err := tx.Exec(`DELETE FROM standing_permissions WHERE question_id = $1`, questionID); err != nil {
		return err
	}
	return tx.Exec(`DELETE FROM prompt_actions WHERE question_id = $1`, questionID)
}
