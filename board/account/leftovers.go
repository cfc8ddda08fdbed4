package account

import (
	"context"
	"strconv"
	"strings"

	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/notify"
)

// assistantsWithTokens is the end of a query for those assistants, a, of the person $1 that have a token.
const assistantsWithTokens = `FROM actors a WHERE a.owner_id = $1 AND EXISTS (SELECT 1 FROM tokens k WHERE k.assistant_id = a.id) ORDER BY a.name_key`

// Leftovers are the things of an account that go on working after its password changes: tokens, notification channels and
// one-time links. Somebody who had stolen the account could have made any of them.
type Leftovers struct {
	// Assistants names those that have a token or an OAuth grant.
	Assistants []string
	// Channels counts the person's own notification channels, other than push channels, which a new password ends.
	Channels int
	// Links counts the open invitations and reset links that the person made.
	Links int
}

// Empty reports whether there is nothing to revoke.
func (l Leftovers) Empty() bool { return len(l.Assistants)+l.Channels+l.Links == 0 }

// String lists them for a sentence: "the tokens of claude, codex; 2 notification channels".
func (l Leftovers) String() string {
	var parts []string
	if len(l.Assistants) > 0 {
		parts = append(parts, "the tokens of "+strings.Join(l.Assistants, ", "))
	}
	count := func(n int, one, many string) {
		if n == 1 {
			parts = append(parts, "1 "+one)
		} else if n > 1 {
			parts = append(parts, strconv.Itoa(n)+" "+many)
		}
	}
	count(l.Channels, "notification channel", "notification channels")
	count(l.Links, "invitation or reset link", "invitations or reset links")
	return strings.Join(parts, "; ")
}

// Leftovers returns what would outlast a change of a person's password. Only that person or an admin can ask.
func (svc *Service) Leftovers(ctx context.Context, a store.Actor, email string) (Leftovers, error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) (Leftovers, error) {
		if own := tx.Me.Kind == store.PersonActor && textutil.EmailKey(email) == a.Who().Email; !own {
			if err := tx.Me.MustBeAdmin("change accounts"); err != nil {
				return Leftovers{}, err
			}
		}
		id, err := findPersonID(tx, email)
		if err != nil {
			return Leftovers{}, err
		}
		return findLeftovers(tx, id)
	})
}

func findLeftovers(tx *store.Tx, personID store.RowID) (l Leftovers, err error) {
	l.Assistants, err = sqldb.Values[string](tx.SQL, `SELECT a.name `+assistantsWithTokens, personID)
	if err != nil {
		return l, err
	}
	err = tx.Row(`SELECT (SELECT count(*) FROM channels WHERE person_id = $1 AND kind <> 'push'),
		(SELECT count(*) FROM links WHERE maker_id = $1 AND expires_at > $2)`,
		personID, tx.Now).Scan(&l.Channels, &l.Links)
	return l, err
}

// revokeLeftovers revokes all of a person's [Leftovers]. It makes no access check.
func revokeLeftovers(tx *store.Tx, personID store.RowID) error {
	l, err := findLeftovers(tx, personID)
	if err != nil {
		return err
	}
	assistants, err := tx.QueryIDs(`SELECT a.id `+assistantsWithTokens, personID)
	if err != nil {
		return err
	}
	if err := sliceutil.ForEach(assistants, func(assistantID store.RowID) error { return endAllTokens(tx, assistantID) }); err != nil {
		return err
	}
	if err := notify.RemoveDevices(tx, personID); err != nil {
		return err
	}
	if l.Channels > 0 {
		if err := tx.Exec(`DELETE FROM channels WHERE person_id = $1`, personID); err != nil {
			return err
		}
		if err := tx.RecordAccountChange("removed the notification channels of %s", personID); err != nil {
			return err
		}
	}
	if l.Links == 0 {
		return nil
	}
	if err := voidLinksBy(tx, personID); err != nil {
		return err
	}
	return tx.RecordAccountChange("revoked the invitations and reset links that %s made", personID)
}
