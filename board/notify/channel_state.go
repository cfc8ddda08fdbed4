package notify

import (
	"context"
	"strings"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/internal/wake"
)

// Anybody with an account can have a confirmation mailed to any address, so these limit how many go out in a day.
const (
	confirmationsPerMailbox = 3
	confirmationsPerPerson  = 10
	confirmationWindow      = 24 * time.Hour
)

var errUnconfirmed = refusal.Conflict.Errorf("That address is not confirmed. Open the link that was mailed to it.")

// SwitchOnChannel makes a channel that was switched off active again. It is not sent what happened meanwhile.
func (svc *Service) SwitchOnChannel(ctx context.Context, a store.Actor, id string) error {
	return svc.changeChannel(ctx, a, id, func(tx *store.Tx, c channel) error {
		if c.state == ChannelUnconfirmed {
			return errUnconfirmed
		}
		return activate(tx, c)
	})
}

// ResendConfirmation mails an unconfirmed address its link again.
func (svc *Service) ResendConfirmation(ctx context.Context, a store.Actor, id string) error {
	return svc.changeChannel(ctx, a, id, func(tx *store.Tx, c channel) error {
		if c.state != ChannelUnconfirmed {
			return refusal.Conflict.Errorf("This channel needs no confirming.")
		}
		return mailConfirmation(tx, c)
	})
}

// ConfirmChannel starts sending to an email address, given the secret that was mailed to it. Only the person who added the address can,
// so a stranger who gets the mail by mistake cannot sign up for their notices. Confirming again is no error.
func (svc *Service) ConfirmChannel(ctx context.Context, a store.Actor, id, secret string) error {
	return svc.changeChannel(ctx, a, id, func(tx *store.Tx, c channel) error {
		if c.kind != EmailChannel || c.secret == "" || textutil.Hash(secret) != textutil.Hash(c.secret) {
			return refusal.NotFound.Errorf("This is not the link that was mailed to that address. Copy the whole of it, or have it sent again.")
		}
		if err := tx.Exec(`DELETE FROM deliveries WHERE channel_id = $1 AND reason = $2`, c.id, ReasonConfirm); err != nil {
			return err
		}
		return activate(tx, c)
	})
}

func activate(tx *store.Tx, c channel) error {
	return tx.Exec(`UPDATE channels SET state = $2, failures = 0, next_at = $3 WHERE id = $1 AND state <> $2`, c.id, ChannelActive, tx.Now)
}

// switchOff deactivates a channel and drops its unsent notices.
func switchOff(tx *store.Tx, c channel) error {
	if err := tx.Exec(`DELETE FROM deliveries WHERE channel_id = $1`, c.id); err != nil {
		return err
	}
	tx.Wake(wake.DeliveryDue) // for whoever awaits a test
	if err := tx.Exec(`UPDATE channels SET state = $2, failures = 0, held_until = $3 WHERE id = $1`, c.id, ChannelOff, tx.Now); err != nil {
		return err
	}
	return restIfIdle(tx, c)
}

// mailConfirmation queues the mail with the confirmation link, within the daily limits. An unconfirmed address is sent nothing
// else.
func mailConfirmation(tx *store.Tx, c channel) error {
	if err := tx.Exec(`DELETE FROM confirmation_mails WHERE at <= $1`, tx.Now.Add(-confirmationWindow)); err != nil {
		return err
	}
	var toMailbox, byPerson int
	mailbox := mailboxHash(c.address)
	err := tx.Row(`SELECT count(*) FILTER (WHERE mailbox_hash = $1), count(*) FILTER (WHERE person_id = $2) FROM confirmation_mails`,
		mailbox, c.personID).
		Scan(&toMailbox, &byPerson)
	switch {
	case err != nil:
		return err
	case toMailbox >= confirmationsPerMailbox:
		return refusal.RateLimited.Errorf("An address gets at most %d confirmation mails a day. Look for an earlier one, or try tomorrow.",
			confirmationsPerMailbox)
	case byPerson >= confirmationsPerPerson:
		return refusal.RateLimited.Errorf("You can have at most %d confirmation mails sent a day. Try tomorrow.", confirmationsPerPerson)
	}
	if err := tx.Exec(`INSERT INTO confirmation_mails (person_id, mailbox_hash, at) VALUES ($1, $2, $3)`, c.personID, mailbox, tx.Now); err != nil {
		return err
	}
	owner, err := tx.Who(c.personID)
	if err != nil {
		return err
	}
	// The mail names the person by their account's address. Their name could be any text, such as spam.
	return sendNow(tx, c, Notice{Reason: ReasonConfirm, By: owner.Email})
}

// mailboxHash identifies the mailbox behind an address. It ignores case, dots and a +suffix, as big providers do, so
// Ana.Lee+x@ and analee@ share a limit.
func mailboxHash(address string) string {
	name, domain, _ := strings.Cut(textutil.EmailKey(address), "@")
	name, _, _ = strings.Cut(name, "+")
	return textutil.Hash(strings.ReplaceAll(name, ".", "") + "@" + domain)
}
