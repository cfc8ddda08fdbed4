package standing

import (
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// usesOfDecision is an SQL condition on events: the uses of the permission that was made with the decision whose public id is $1.
const usesOfDecision = `kind = 'permission.used' AND subject_id IN (SELECT -id FROM decisions WHERE public_id = $1
	UNION ALL SELECT s.id FROM decisions d JOIN standing_permissions s ON s.question_id = d.question_id WHERE d.public_id = $1)`

// LinkUsesToDecisions comes before a tree is deleted, and with it the permissions that its prompts made. Their uses on other tasks
// stay. So that [BlankUses] can still find them, their subject becomes the row of the prompt's decision, negated.
func LinkUsesToDecisions(tx *store.Tx, rootID store.RowID) error {
	type link struct{ permission, decision store.RowID }
	links, err := sqldb.All(tx.SQL, func(r sqldb.Row) (l link, err error) {
		err = r.Scan(&l.permission, &l.decision)
		return l, err
	}, `SELECT s.id, d.id FROM lineage l CROSS JOIN questions q CROSS JOIN standing_permissions s CROSS JOIN decisions d
		WHERE l.ancestor_id = $1 AND q.task_id = l.task_id AND s.question_id = q.id AND d.question_id = q.id`, rootID)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(links, func(l link) error {
		return tx.Exec(`UPDATE events SET subject_id = $2 WHERE kind = 'permission.used' AND subject_id = $1`, l.permission, -l.decision)
	})
}

// BlankUses erases the commands from the uses of the permission that was made with a decision. It returns that permission's id,
// or "" if there are no such uses.
func BlankUses(tx *store.Tx, decisionID string) (string, error) {
	permission, err := sqldb.Value[string](tx.SQL, `SELECT old_value FROM events WHERE `+usesOfDecision+` LIMIT 1`, decisionID)
	if sqldb.Missing(err) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	return permission, tx.Exec(`UPDATE events SET note = '' WHERE `+usesOfDecision, decisionID)
}

// BlankPrompt erases what was read from a prompt's call. A permission that was made from it holds the same command or path, so that
// is deleted, as it is with the prompt's task. Call [BlankUses] first.
func BlankPrompt(tx *store.Tx, questionID store.RowID) error {
	if err := tx.Exec(`DELETE FROM standing_permissions WHERE question_id = $1`, questionID); err != nil {
		return err
	}
	return tx.Exec(`DELETE FROM prompt_actions WHERE question_id = $1`, questionID)
}
