package board

import (
	"context"

	"docket/board/internal/sqldb"
)

// Revoke ends every token of an assistant and hands back its claims. Its owner or an admin can.
func (b *Board) Revoke(ctx context.Context, a Actor, assistant string) error {
	return changeOwn(ctx, b, a, func(tx *tx) error { return tx.revoke(assistant) })
}

func (tx *tx) revoke(name string) error {
	if err := tx.me.mustBePerson("revoke a token"); err != nil {
		return err
	}
	who, err := scanWho(tx.Row(whoQuery+` WHERE a.name_key = $1 AND a.owner_id IS NOT NULL AND a.stand_in_email IS NULL`, nameKey(name)))
	if sqldb.Missing(err) || err == nil && who.personID != tx.me.id && tx.me.role != Admin {
		return refuse(NotFound, "You have no assistant called %s.", quote(name))
	} else if err != nil {
		return err
	}
	if err := tx.Exec(`DELETE FROM tokens WHERE assistant_id = $1`, who.id); err != nil {
		return err
	}
	if err := tx.retire(who.id, who.personID); err != nil {
		return err
	}
	tx.topics[accessChanged] = true
	return tx.recordAccountChange("revoked %s", who.id)
}

// retire is for an assistant that has no token left.
func (tx *tx) retire(assistant, owner rowID) error {
	if err := tx.Exec(`UPDATE actors SET disabled_at = $2 WHERE id = $1`, assistant, tx.now); err != nil {
		return err
	}
	return tx.releaseStrandedClaims(owner)
}
