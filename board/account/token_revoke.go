package account

import (
	"context"
	"slices"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// Revoke ends every token of an assistant and hands back its claims. Its owner or an admin can.
func (svc *Service) Revoke(ctx context.Context, a store.Actor, assistant string) error {
	return svc.store.InTx(ctx, a, store.WriteOwn, func(tx *store.Tx) error { return revoke(tx, assistant) })
}

// RevokeToken ends one token of an assistant, by its [Token.ID], with the claims' tokens that were made from it.
// If the assistant has no other token that works, this is [Service.Revoke].
func (svc *Service) RevokeToken(ctx context.Context, a store.Actor, assistant, id string) error {
	return svc.store.InTx(ctx, a, store.WriteOwn, func(tx *store.Tx) error {
		tokens, err := ListTokens(tx)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(tokens, func(k Token) bool {
			return k.ID == textutil.NameKey(id) && textutil.NameKey(k.Assistant.Name) == textutil.NameKey(assistant)
		})
		if i < 0 {
			return refusal.NotFound.Errorf("You have no token %s for %s. It may have been revoked.", textutil.Quote(id), textutil.Quote(assistant))
		}
		k := tokens[i]
		if k.IsLastOf(tokens, tx.Now.Time()) {
			return revoke(tx, assistant)
		}
		if err := deleteToken(tx, k.hash); err != nil {
			return err
		}
		if err := tx.Hooks.TokenRevoked(k.Assistant.ID); err != nil {
			return err
		}
		return tx.RecordAccountChange("revoked one token of %s (%s)", k.Assistant.ID, k.ID)
	})
}

func revoke(tx *store.Tx, name string) error {
	if err := tx.Me.MustBePerson("revoke a token"); err != nil {
		return err
	}
	who, err := store.ScanWho(tx.Row(store.WhoQuery+` WHERE a.name_key = $1 AND a.owner_id IS NOT NULL AND a.stand_in_email IS NULL`,
		textutil.NameKey(name)))
	if err != nil && !sqldb.Missing(err) {
		return err
	}
	if err != nil || who.PersonID != tx.Me.ID && tx.Me.Role != store.Admin {
		return refusal.NotFound.Errorf("You have no assistant called %s.", textutil.Quote(name))
	}
	return endAllTokens(tx, who.ID)
}

// endAllTokens revokes an assistant, with no access check.
func endAllTokens(tx *store.Tx, assistantID store.RowID) error {
	if err := tx.DeleteTokens(`assistant_id = $1`, assistantID); err != nil {
		return err
	}
	if err := disableAssistant(tx, assistantID); err != nil {
		return err
	}
	return tx.RecordAccountChange("revoked %s", assistantID)
}

// RevokeTokensFor ends the tokens that are limited to a project, or to one of its tasks, and revokes the assistants that have
// no other. It makes no access check.
func RevokeTokensFor(tx *store.Tx, projectID store.RowID) error {
	assistants, err := tx.QueryIDs(`SELECT DISTINCT assistant_id FROM tokens WHERE project_id = $1 ORDER BY 1`, projectID)
	if err != nil {
		return err
	}
	if err := tx.Exec(`DELETE FROM tokens WHERE project_id = $1`, projectID); err != nil {
		return err
	}
	err = sliceutil.ForEach(assistants, func(id store.RowID) error {
		last, err := tx.Change(`UPDATE actors SET disabled_at = $2 WHERE id = $1 AND NOT EXISTS (SELECT 1 FROM tokens WHERE assistant_id = $1)`, id, tx.Now)
		if err != nil || !last {
			return err
		}
		return tx.RecordAccountChange("revoked %s", id)
	})
	if err != nil {
		return err
	}
	return applyAccessChange(tx)
}

// deleteToken deletes one token and ends its waits.
func deleteToken(tx *store.Tx, hash string) error {
	return tx.DeleteTokens(`hash = $1`, hash)
}

// disableAssistant disables an assistant that has no token left, and hands back its claims.
func disableAssistant(tx *store.Tx, assistant store.RowID) error {
	if err := tx.Exec(`UPDATE actors SET disabled_at = $2 WHERE id = $1`, assistant, tx.Now); err != nil {
		return err
	}
	return tx.Hooks.AccessChanged()
}
