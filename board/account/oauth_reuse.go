package account

import (
	"context"
	"net/url"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/notify"
)

// A refresh token that comes back after it was replaced may have been stolen, or may be from a copy of the client that sat idle.
// Docket cannot tell which, so what follows depends on how long ago the token was first used.
const (
	// refreshGrace is how long the token still works, so that copies of a client can refresh together.
	refreshGrace = time.Minute
	// reuseTolerance is how long a reuse only has its request refused. A later reuse disconnects the grant.
	reuseTolerance = 24 * time.Hour
)

var errReplacedToken = refusal.Forbidden.Errorf("That refresh token has been replaced. Use the newest one, or ask the person to connect again.")

// reportReuse tells a grant's owner of a refused refresh, at most once a day, since an idle client may keep trying.
func reportReuse(tx *store.Tx, g grant) error {
	if g.reusedAt != 0 && tx.Now.Since(g.reusedAt) < reuseTolerance {
		return nil
	}
	if err := tx.Exec(`UPDATE grants SET reused_at = $2 WHERE id = $1`, g.id, tx.Now); err != nil {
		return err
	}
	return tellOwner(tx, g, notify.ReasonTokenReused, "was refused a refresh, because it sent a token that it had already used")
}

// disconnect ends every token of a grant. A copy of the grant without any secrets takes its place, so that the assistant
// keeps its claims and questions, and stays listed until its client connects again or its owner revokes it.
func disconnect(tx *store.Tx, g grant) error {
	copyID := newGrantID()
	err := tx.Exec(`INSERT INTO tokens (hash, assistant_id, project_id, task_id, read_only, may_answer, expires_at, created_at, last_call_at)
		SELECT $2, assistant_id, project_id, task_id, read_only, may_answer, expires_at, created_at, last_call_at FROM tokens WHERE hash = $1`, g.id, copyID)
	if err != nil {
		return err
	}
	err = tx.Exec(`INSERT INTO grants (id, client_id, client_name, resource, redirect, challenge, reused_at, disconnected)
		SELECT $2, client_id, client_name, resource, redirect, challenge, $3, TRUE FROM grants WHERE id = $1`, g.id, copyID, tx.Now)
	if err != nil {
		return err
	}
	if err := deleteToken(tx, g.id); err != nil {
		return err
	}
	return tellOwner(tx, g, notify.ReasonDisconnected, "lost its connection, because a secret that it had already used was sent again")
}

// tellOwner notifies the owner of a grant, and notes the same for admins among the account changes.
func tellOwner(tx *store.Tx, g grant, reason notify.Reason, accountChange string) error {
	tx.Me.ID = g.assistantID
	if err := tx.NoteAccountChange(accountChange); err != nil {
		return err
	}
	name, err := tx.NameOf(g.assistantID)
	if err != nil {
		return err
	}
	channels, err := notify.ChannelsTo(tx, nil, notify.Audience{People: []store.RowID{g.ownerID}})
	if err != nil {
		return err
	}
	return notify.Enqueue(tx, channels, notify.Notice{Reason: reason, By: name}, 0, 0)
}

// dropDisconnected removes the disconnected grants that a new one replaces.
func dropDisconnected(tx *store.Tx, g grant) error {
	return tx.Exec(`DELETE FROM tokens WHERE assistant_id = $1 AND hash IN (SELECT id FROM grants WHERE disconnected AND resource = $2)`,
		g.assistantID, g.resource)
}

// ConnectionAlerts lists the actor's own grants that are disconnected, or were refused a refresh in the last day.
func (svc *Service) ConnectionAlerts(ctx context.Context, a store.Actor) ([]Token, error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, listAlerts)
}

func listAlerts(tx *store.Tx) ([]Token, error) {
	var w sqldb.Where
	w.And(`k.hash IN (SELECT id FROM grants WHERE disconnected OR reused_at > ?)`, tx.Now.Add(-reuseTolerance))
	w.And(`o.id = ?`, tx.Me.ID)
	return tokensWhere(tx, &w)
}

// AssistantToReconnect returns the name of the actor's assistant that this client was connected as, if that connection is
// among [Service.ConnectionAlerts], and otherwise "". Many clients register anew each time, so a client also counts as the
// same if it has the same name and redirects to the same host.
func (svc *Service) AssistantToReconnect(ctx context.Context, a store.Actor, c Consent) (string, error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) (name string, _ error) {
		alerts, err := listAlerts(tx)
		if err != nil {
			return "", err
		}
		for _, k := range alerts {
			var clientID, resource, redirect string
			if err := tx.Row(`SELECT client_id, resource, redirect FROM grants WHERE id = $1`, k.hash).Scan(&clientID, &resource, &redirect); err != nil {
				return "", err
			}
			if resource != resourceOf(c.Resource) {
				continue
			}
			if clientID == c.Client.ID && k.Disconnected {
				return k.Assistant.Name, nil
			}
			sameClient := clientID == c.Client.ID || k.Client == c.Client.Name && sameHost(redirect, c.Redirect)
			if sameClient && (name == "" || k.Disconnected) {
				name = k.Assistant.Name
			}
		}
		return name, nil
	})
}

func sameHost(first, second string) bool {
	a, errA := url.Parse(first)
	b, errB := url.Parse(second)
	return errA == nil && errB == nil && a.Scheme == b.Scheme && (a.Hostname() == b.Hostname() || isLoopback(a) && isLoopback(b))
}
