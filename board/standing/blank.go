package standing

import (
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// IDFor gives the id of the permission that is made from a prompt. It follows from the prompt's own id, so that the prompt's decision
// still leads to the uses once the permission has been deleted with its task, and in an imported copy.
func IDFor(prompt string) string {
	const length = 32 // as of other ids
	return textutil.Hash("standing permission of " + prompt)[:length]
}

// BlankPrompt erases what was read from a prompt's call. A permission that was made from it holds the same command or path, so that
// is deleted, as it is with the prompt's task.
func BlankPrompt(tx *store.Tx, questionID store.RowID) error {
	if err := tx.Exec(`DELETE FROM standing_permissions WHERE question_id = $1`, questionID); err != nil {
		return err
	}
	return tx.Exec(`DELETE FROM prompt_actions WHERE question_id = $1`, questionID)
}

// BlankUses erases the commands and paths from a permission's uses, which stay in the project's history.
func BlankUses(tx *store.Tx, projectID store.RowID, id string) error {
	return tx.Exec(`UPDATE events SET note = '' WHERE kind = 'permission.used' AND project_id = $1 AND old_value = $2`, projectID, id)
}
