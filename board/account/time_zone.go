package account

import (
	"context"
	"time"

	"docket/board/internal/store"
	"docket/board/zone"
)

// adoptZoneTimeout is how long a page waits for a browser's zone to be stored, so that an import does not hold it up.
const adoptZoneTimeout = time.Second

// ChangeTimeZone sets the zone in which the person who is signed in reads days and times.
func (svc *Service) ChangeTimeZone(ctx context.Context, a store.Actor, name string) error {
	return svc.changeOwnAccount(ctx, a, func(tx *store.Tx) error {
		z, err := zone.Parse(name)
		if err != nil {
			return err
		}
		return tx.Exec(`UPDATE actors SET time_zone = $2 WHERE id = $1`, tx.Me.ID, z)
	})
}

// ActorForBrowser is [Service.ActorForSession], and gives the browser's zone to a person who has none yet.
// It passes over UTC, which is what a browser reports when it hides its zone.
func (svc *Service) ActorForBrowser(ctx context.Context, session string, browser zone.Name) (store.Actor, error) {
	a, err := svc.ActorForSession(ctx, session)
	if err != nil || a.TimeZone() != "" || browser.Location() == time.UTC {
		return a, err
	}
	_, err = svc.store.SingleFlight(ctx, "time zone "+store.CredentialOf(a), adoptZoneTimeout, func(ctx context.Context) error {
		return svc.changeOwnAccount(ctx, a, func(tx *store.Tx) error {
			return tx.Exec(`UPDATE actors SET time_zone = $2 WHERE id = $1 AND time_zone = ''`, tx.Me.ID, browser)
		})
	})
	if err != nil && ctx.Err() == nil {
		svc.store.Log.Warn("could not store a browser's time zone", "error", err) // the next request tries again
	}
	return svc.ActorForSession(ctx, session)
}
