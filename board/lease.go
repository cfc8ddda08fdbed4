package board

import "docket/board/internal/store"

// renew gives a running clock a full period, unless cancelling was requested.
func (tx *tx) renew(t *task) error {
	if t.claim.expiresAt == 0 || t.cancelRequested {
		return nil
	}
	return tx.setExpiry(t.claim, tx.Now.Add(t.claim.lease))
}

// setClock starts or stops a claim's clock. One that starts has a full period. c may be nil.
func (tx *tx) setClock(c *claim, running bool) error {
	switch {
	case c == nil || running == (c.expiresAt != 0):
		return nil
	case running:
		return tx.setExpiry(c, tx.Now.Add(c.lease))
	default:
		return tx.setExpiry(c, 0)
	}
}

func (tx *tx) setExpiry(c *claim, at store.Instant) error {
	if err := tx.MustWrite(); err != nil {
		return err
	}
	c.expiresAt = at
	return tx.Exec(`UPDATE claims SET expires_at = $2 WHERE id = $1`, c.id, at)
}
