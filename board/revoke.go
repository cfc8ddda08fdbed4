package board

import (
	"context"
	"slices"

	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/internal/wake"
)

// Revoke ends every token of an assistant and hands back its claims. Its owner or an admin can.
func (b *Board) Revoke(ctx context.Context, a Actor, assistant string) error {
	return b.inTx(ctx, a, store.WriteOwn, func(tx *tx) error { return tx.revoke(assistant) })
}

func (tx *tx) revoke(name string) error {
	if err := tx.Me.MustBePerson("revoke a token"); err != nil {
		return err
	}
	who, err := store.ScanWho(tx.Row(store.WhoQuery+` WHERE a.name_key = $1 AND a.owner_id IS NOT NULL AND a.stand_in_email IS NULL`, textutil.NameKey(name)))
	if err != nil && !sqldb.Missing(err) {
		return err
	}
	if err != nil || who.PersonID != tx.Me.ID && tx.Me.Role != Admin {
		return NotFound.Errorf("You have no assistant called %s.", textutil.Quote(name))
	}
	return tx.endAllTokens(who.ID)
}

// endAllTokens revokes an assistant, with no access check.
func (tx *tx) endAllTokens(assistantID store.RowID) error {
	if err := tx.Exec(`DELETE FROM tokens WHERE assistant_id = $1`, assistantID); err != nil {
		return err
	}
	if err := tx.retire(assistantID); err != nil {
		return err
	}
	tx.Wake(wake.AccessChanged)
	return tx.RecordAccountChange("revoked %s", assistantID)
}

// RevokeToken ends one token of an assistant, by its [Token.ID], with the claims' tokens that were made from it.
// If the assistant has no other token that works, this is [Board.Revoke].
func (b *Board) RevokeToken(ctx context.Context, a Actor, assistant, id string) error {
	return b.inTx(ctx, a, store.WriteOwn, func(tx *tx) error {
		tokens, err := tx.tokens()
		if err != nil {
			return err
		}
		i := slices.IndexFunc(tokens, func(k Token) bool {
			return k.ID == textutil.NameKey(id) && textutil.NameKey(k.Assistant.Name) == textutil.NameKey(assistant)
		})
		if i < 0 {
			return NotFound.Errorf("You have no token %s for %s. It may have been revoked.", textutil.Quote(id), textutil.Quote(assistant))
		}
		k := tokens[i]
		if k.IsLastOf(tokens, tx.Now.Time()) {
			return tx.revoke(assistant)
		}
		if err := tx.deleteToken(k.hash); err != nil {
			return err
		}
		if err := tx.giveUpUnreachableWork(k.Assistant.ID); err != nil {
			return err
		}
		return tx.RecordAccountChange("revoked one token of %s (%s)", k.Assistant.ID, k.ID)
	})
}

// deleteToken ends waits in progress too. The schema deletes the token's grant and the claims' tokens that were made from it.
func (tx *tx) deleteToken(hash string) error {
	tx.Wake(wake.AccessChanged)
	return tx.Exec(`DELETE FROM tokens WHERE hash = $1`, hash)
}

// canWorkOnTask says that assistant $1 has a token that can change the task t at the time $2.
const canWorkOnTask = `EXISTS (SELECT 1 FROM tokens k WHERE k.assistant_id = $1 AND NOT k.read_only AND (k.expires_at IS NULL OR k.expires_at > $2)
	AND COALESCE(k.project_id, t.project_id) = t.project_id
	AND (k.task_id IS NULL OR k.task_id IN (SELECT ancestor_id FROM lineage WHERE task_id = t.id)))`

// giveUpUnreachableWork ends the claims and questions of an assistant that none of its remaining tokens could act on.
func (tx *tx) giveUpUnreachableWork(assistant store.RowID) error {
	asked, err := tx.QueryIDs(`SELECT q.id FROM questions q JOIN tasks t ON t.id = q.task_id
		WHERE q.asked_by = $1 AND q.state = 'open' AND q.kind <> 'review' AND NOT `+canWorkOnTask, assistant, tx.Now)
	if err != nil {
		return err
	}
	err = tx.forOpenQuestions(asked, func(q *question, t *task) error {
		q.state, q.note = Withdrawn, "The assistant that asked no longer has a token for this task."
		return tx.settle(q, t)
	})
	if err != nil {
		return err
	}
	held, err := tx.tasksFrom(`SELECT t.id FROM claims c JOIN tasks t ON t.id = c.task_id
		WHERE c.assistant_id = $1 AND c.ending = '' AND NOT `+canWorkOnTask+` ORDER BY t.project_id, t.id`, assistant, tx.Now)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(held, func(t *task) error {
		if t.claim == nil { // releasing its parent has just cancelled it
			return nil
		}
		return tx.release(t, Revoked, "")
	})
}

// retire is for an assistant that has no token left.
func (tx *tx) retire(assistant store.RowID) error {
	if err := tx.Exec(`UPDATE actors SET disabled_at = $2 WHERE id = $1`, assistant, tx.Now); err != nil {
		return err
	}
	return tx.followAccess()
}
