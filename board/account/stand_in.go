package account

import (
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// StandIn finds or makes the placeholder row for a person who has no account. Nobody can sign in as one.
func StandIn(tx *store.Tx, name, email string) (store.RowID, error) {
	id, err := sqldb.Value[store.RowID](tx.SQL, `SELECT id FROM actors WHERE name_key = $1 AND name = $2 AND stand_in_email = $3 AND owner_id = id`,
		textutil.NameKey(name), name, email)
	if !sqldb.Missing(err) {
		return id, err
	}
	// A stand-in is its own owner, which it cannot be until it has an id. The schema requires an address and a role
	// of a row without an owner, so the insert gives temporary ones.
	id, err = tx.QueryID(`INSERT INTO actors (name, name_key, stand_in_email, disabled_at, created_at, email, role)
		VALUES ($1, $2, $3, $4, $4, $5, 'viewer') RETURNING id`, name, textutil.NameKey(name), email, tx.Now, textutil.NewID())
	if err != nil {
		return 0, err
	}
	return id, tx.Exec(`UPDATE actors SET owner_id = id, email = NULL, role = NULL WHERE id = $1`, id)
}
