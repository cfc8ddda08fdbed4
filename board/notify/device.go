package notify

import (
	"cmp"
	"context"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// Device is the browser behind a push channel. A browser has at most one such channel, which belongs to one person.
//
// The channel names the browser's session, so that signing out removes it. But it outlives a session that merely expires, since a
// phone that has been quiet for a month must still ring. So the browser also keeps a secret of its own in a lasting cookie, by
// which [Service.ResumeDevice] finds the channel at the next sign-in.
type Device struct {
	// Name is like "Safari on iPhone".
	Name string
	// Current marks the caller's own browser.
	Current bool
	// Fingerprint is a hash of the subscription, by which the browser can tell that it now has another.
	Fingerprint string
}

// NewDevice describes a browser that is to get pushes.
type NewDevice struct {
	Subscription
	Name string
	// Cookie is the browser's lasting secret. See [Device].
	Cookie string
}

// Subscribe makes the caller's browser get their notices as pushes. If it already does, its channel gets the new subscription
// and keeps its unsent notices. If it gets somebody else's, that channel is removed.
func (svc *Service) Subscribe(ctx context.Context, a store.Actor, n NewDevice) (Channel, error) {
	return store.InTxResult(ctx, svc.store, a, store.WriteOwn, func(tx *store.Tx) (Channel, error) {
		err := cmp.Or(
			tx.Me.MustBeSignedIn(),
			n.check(),
			refusal.CheckLine("device's name", &n.Name, refusal.MaxName),
			refusal.CheckPresent("device's cookie", n.Cookie),
		)
		if err != nil {
			return Channel{}, err
		}
		const sameBrowser = `kind = 'push' AND (address = $1 OR cookie_hash = $2 OR session_hash = $3)`
		cookie := textutil.Hash(n.Cookie)
		id, err := tx.QueryID(`SELECT min(id) FROM channels WHERE `+sameBrowser+` AND person_id = $4`, n.Endpoint, cookie, tx.Me.Hash, tx.Me.ID)
		if err != nil {
			return Channel{}, err
		}
		if err := tx.Exec(`DELETE FROM channels WHERE `+sameBrowser+` AND id <> $4`, n.Endpoint, cookie, tx.Me.Hash, int64(id)); err != nil {
			return Channel{}, err
		}
		if id == 0 {
			return addDevice(tx, n)
		}
		err = tx.Exec(`UPDATE channels SET device_name = $2, cookie_hash = $3, session_hash = $4 WHERE id = $1`, id, n.Name, cookie, tx.Me.Hash)
		if err != nil {
			return Channel{}, err
		}
		if err := replaceSubscription(tx, id, n.Subscription); err != nil {
			return Channel{}, err
		}
		return showChannel(tx, id)
	})
}

func addDevice(tx *store.Tx, n NewDevice) (Channel, error) {
	_, others, err := ownerAndChannels(tx, "")
	if err != nil {
		return Channel{}, err
	}
	if err := refusal.CheckCount("channels", len(others)+1, maxChannels); err != nil {
		return Channel{}, err
	}
	id, err := tx.QueryID(`INSERT INTO channels (public_id, kind, person_id, address, secret, device_key, device_name, cookie_hash, session_hash, next_at, held_until)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $10) RETURNING id`,
		textutil.NewID(), PushChannel, tx.Me.ID, n.Endpoint, n.Auth, n.Key, n.Name, textutil.Hash(n.Cookie), tx.Me.Hash, tx.Now)
	if err != nil {
		return Channel{}, err
	}
	me, err := tx.Who(tx.Me.ID)
	if err != nil {
		return Channel{}, err
	}
	if err := noteAdded(tx, PushChannel, me.Email); err != nil {
		return Channel{}, err
	}
	return showChannel(tx, id)
}

// replaceSubscription also ends the backoff that the old subscription's failures caused. It changes nothing if s is not new.
func replaceSubscription(tx *store.Tx, id store.RowID, s Subscription) error {
	return tx.Exec(`UPDATE channels SET address = $2, secret = $3, device_key = $4, failures = 0, next_at = $5
		WHERE id = $1 AND (address <> $2 OR secret <> $3 OR device_key <> $4)`, id, s.Endpoint, s.Auth, s.Key, tx.Now)
}

// RenewDevice stores the subscription with which a browser has replaced its old one. Browsers do that in the background, when
// the session may have expired, so the cookie alone permits it. It never brings back a channel that was removed.
func (svc *Service) RenewDevice(ctx context.Context, cookie string, s Subscription) error {
	return svc.store.InTx(ctx, store.Anonymous(), store.Read, func(tx *store.Tx) error {
		id, err := tx.QueryID(`SELECT id FROM channels WHERE kind = 'push' AND cookie_hash = $1`, textutil.Hash(cookie))
		if err != nil {
			return err
		}
		if id == 0 {
			return refusal.NotFound.Errorf("This browser gets no notifications.")
		}
		if err := s.check(); err != nil {
			return err
		}
		if err := tx.MustWrite(); err != nil {
			return err
		}
		if err := tx.Exec(`DELETE FROM channels WHERE kind = 'push' AND address = $1 AND id <> $2`, s.Endpoint, id); err != nil {
			return err
		}
		return replaceSubscription(tx, id, s)
	})
}

// ResumeDevice follows a sign-in in the browser that has this cookie. If the browser's channel is the caller's, it moves to the
// new session. If it is somebody else's it is removed, so that the caller does not read their notifications.
func (svc *Service) ResumeDevice(ctx context.Context, a store.Actor, cookie string) error {
	return svc.store.InTx(ctx, a, store.WriteOwn, func(tx *store.Tx) error {
		if err := tx.Me.MustBeSignedIn(); err != nil {
			return err
		}
		hash := textutil.Hash(cookie)
		if err := tx.Exec(`DELETE FROM channels WHERE kind = 'push' AND cookie_hash = $1 AND person_id <> $2`, hash, tx.Me.ID); err != nil {
			return err
		}
		return tx.Exec(`UPDATE channels SET session_hash = $2 WHERE kind = 'push' AND cookie_hash = $1`, hash, tx.Me.Hash)
	})
}

// ForgetDevice removes the channel of the browser that has this cookie, if there is one. It is for signing out after the
// session has expired.
func (svc *Service) ForgetDevice(ctx context.Context, cookie string) error {
	return svc.store.InTx(ctx, store.Anonymous(), store.WriteOwn, func(tx *store.Tx) error {
		return tx.Exec(`DELETE FROM channels WHERE kind = 'push' AND cookie_hash = $1`, textutil.Hash(cookie))
	})
}

// RemoveDeviceOfSession removes the push channel of the browser whose session has this hash, if there is one.
func RemoveDeviceOfSession(tx *store.Tx, hash string) error {
	return tx.Exec(`DELETE FROM channels WHERE kind = 'push' AND session_hash = $1`, hash)
}

// RemoveOtherDevices removes the caller's push channels, except that of their present browser.
func RemoveOtherDevices(tx *store.Tx) error {
	return tx.Exec(`DELETE FROM channels WHERE person_id = $1 AND kind = 'push' AND session_hash <> $2`, tx.Me.ID, tx.Me.Hash)
}

// RemoveDevices removes all of a person's push channels.
func RemoveDevices(tx *store.Tx, personID store.RowID) error {
	return tx.Exec(`DELETE FROM channels WHERE person_id = $1 AND kind = 'push'`, personID)
}
