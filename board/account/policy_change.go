package account

import (
	"docket/board/approval"
	"docket/board/internal/store"
)

// ChangePolicy replaces a project's policy, records that in its history and in the log of account changes, and applies it to the
// open questions. The caller has checked the policy and the right to set it.
func ChangePolicy(tx *store.Tx, p *store.ProjectRow, old, wanted approval.Policy) error {
	if wanted.Passkey {
		if err := StartGuarding(tx); err != nil {
			return err
		}
	}
	if err := approval.Store(tx, p, wanted); err != nil {
		return err
	}
	if err := tx.RecordSetting(p, approval.PropPolicy, old.String(), wanted.String()); err != nil {
		return err
	}
	what := "set the policy of " + p.Key + " to " + wanted.String()
	if !wanted.IsSet() {
		what = "removed the policy of " + p.Key + ", which was " + old.String()
	}
	if err := tx.NoteAccountChange(what); err != nil {
		return err
	}
	return tx.Hooks.AccessChanged()
}
