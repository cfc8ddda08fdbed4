package board

import "docket/board/internal/store"

func (tx *tx) reviewers(p *project) ([]store.RowID, error) {
	return tx.QueryIDs(`SELECT o.id FROM members m JOIN actors o ON o.id = m.person_id
		WHERE m.project_id = $1 AND m.reviewer AND o.role <> 'viewer' AND o.disabled_at IS NULL`, p.ID)
}

// isAboutPerson recognises the events of recordAboutPerson, which are the only changes of settings with a note.
func isAboutPerson(e store.Event) bool { return e.Kind == store.EventConfigured && e.Note != "" }
