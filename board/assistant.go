package board

import (
	"context"

	"docket/board/account"
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
)

const maxClaimsShown = 5

// Assistant is an assistant that has a token, with what it holds.
type Assistant struct {
	Who
	// OwnerRole and OwnerDisabled limit every one of its tokens.
	OwnerRole     Role
	OwnerDisabled bool
	Tokens        []account.Token
	// Claims holds the first five tasks that it has claimed, and ClaimCount their number.
	Claims     []Card
	ClaimCount int
}

// Assistants lists the caller's own assistants, or for an admin everybody's, oldest first.
func (b *Board) Assistants(ctx context.Context, a Actor) ([]Assistant, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) ([]Assistant, error) {
		tokens, err := account.ListTokens(tx.Tx)
		if err != nil {
			return nil, err
		}
		projectIDs, err := tx.VisibleProjectIDs()
		if err != nil {
			return nil, err
		}
		var groups [][]account.Token
		for i, token := range tokens {
			if i == 0 || token.Assistant.ID != tokens[i-1].Assistant.ID {
				groups = append(groups, nil)
			}
			groups[len(groups)-1] = append(groups[len(groups)-1], token)
		}
		return sliceutil.Map(groups, func(tokens []account.Token) (Assistant, error) { return tx.showAssistant(tokens, projectIDs) })
	})
}

func (tx *tx) showAssistant(tokens []account.Token, projectIDs []store.RowID) (Assistant, error) {
	owner, err := account.FindPerson(tx.Tx, tokens[0].OwnerEmail)
	if err != nil {
		return Assistant{}, err
	}
	s := Assistant{Who: tokens[0].Assistant, OwnerRole: owner.Role, OwnerDisabled: owner.Disabled, Tokens: tokens}
	ids, err := tx.claimedBy(s.ID, projectIDs)
	if err != nil {
		return s, err
	}
	tasks, err := sliceutil.Map(ids[:min(len(ids), maxClaimsShown)], tx.task)
	if err != nil {
		return s, err
	}
	s.ClaimCount = len(ids)
	s.Claims, err = sliceutil.Map(tasks, tx.showCard)
	return s, err
}

// claimedBy lists the tasks in the caller's scope that an assistant holds, oldest claim first.
func (tx *tx) claimedBy(assistantID store.RowID, projectIDs []store.RowID) ([]store.RowID, error) {
	w := tx.ofTasks("c.task_id", projectIDs)
	w.And(`c.assistant_id = ? AND c.ending = ''`, assistantID)
	return tx.QueryIDs(`SELECT c.task_id FROM claims c`+w.String()+`ORDER BY c.created_at, c.task_id`, w.Args...)
}
