package board

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"time"

	"docket/board/internal/sqldb"
)

// ChannelKind says how a channel is reached.
type ChannelKind string

// The kinds of channel. A person has the first two, and a project the others.
const (
	EmailChannel   ChannelKind = "email"
	NtfyChannel    ChannelKind = "ntfy"
	SlackChannel   ChannelKind = "slack"
	WebhookChannel ChannelKind = "webhook"
)

const maxChannels = 10 // of one person or project

// Channel is somewhere that notifications go.
type Channel struct {
	ID    string
	Kind  ChannelKind
	State ChannelState
	// Project is empty for a person's own.
	Project string
	// Address is without the parts that are secret.
	Address string
	// Secret signs a webhook's requests. Only [Board.AddChannel] gives it.
	Secret string
	// Waiting counts what is not sent yet. RetryAt is set while that is because the last try failed.
	Waiting int
	RetryAt time.Time
	// Sendings holds the latest 10 tries, newest first.
	Sendings []Sending
}

// Sending is one try at sending a message.
type Sending struct {
	At time.Time
	// Reason is that of the first of its Notices.
	Reason  Reason
	Notices int
	// Error is empty if it was delivered.
	Error string
}

// NewChannel describes a channel to add.
type NewChannel struct {
	Kind ChannelKind
	// Project is empty for the actor's own channel.
	Project string
	// Address is an email address, or the URL of an ntfy topic or a webhook.
	Address string
}

type channel struct {
	id                  rowID
	publicID            string
	kind                ChannelKind
	state               ChannelState
	personID, projectID rowID
	address, secret     string
	failures            int
	nextAt              instant
}

func (tx *tx) channel(id rowID) (channel, error) {
	c := channel{id: id}
	err := tx.Row(`SELECT public_id, kind, state, person_id, project_id, address, secret, failures, next_at FROM channels WHERE id = $1`, id).
		Scan(&c.publicID, &c.kind, &c.state, &c.personID, &c.projectID, &c.address, &c.secret, &c.failures, &c.nextAt)
	return c, err
}

// channelsOf gives a channel that has only its owner: the project, or without one the caller.
func (tx *tx) channelsOf(project string) (owner channel, ids []rowID, err error) {
	if err := firstError(tx.me.mustBePerson("set up notifications"), tx.me.mustBeNamed("set up notifications")); err != nil {
		return owner, nil, err
	}
	if project == "" {
		owner.personID = tx.me.id
	} else if p, err := tx.administered(project); err != nil {
		return owner, nil, err
	} else {
		owner.projectID = p.id
	}
	ids, err = tx.ids(`SELECT id FROM channels WHERE person_id = $1 OR project_id = $2 ORDER BY id`, owner.personID, owner.projectID)
	return owner, ids, err
}

// Channels lists a project's channels to an admin, or without a project the actor's own.
func (b *Board) Channels(ctx context.Context, a Actor, project string) ([]Channel, error) {
	return read(ctx, b, a, func(tx *tx) ([]Channel, error) {
		_, ids, err := tx.channelsOf(project)
		if err != nil {
			return nil, err
		}
		return each(ids, tx.showChannel)
	})
}

// AddChannel adds a channel, which hears of what happens from now on. Viewers can have their own too.
// An email address that is not the account's own is only sent a link, for [Board.ConfirmChannel].
func (b *Board) AddChannel(ctx context.Context, a Actor, n NewChannel) (Channel, error) {
	return operate(ctx, b, a, true, func(tx *tx) (Channel, error) {
		c, ids, err := tx.channelsOf(n.Project)
		if err != nil {
			return Channel{}, err
		}
		if err := firstError(n.check(), checkCount("channels", len(ids)+1, maxChannels)); err != nil {
			return Channel{}, err
		}
		me, err := tx.who(tx.me.id)
		if err != nil {
			return Channel{}, err
		}
		c.state, c.address = ChannelActive, n.Address
		switch {
		case n.Kind == WebhookChannel:
			c.secret = newSigningSecret()
		case n.Kind == EmailChannel && emailKey(n.Address) == me.Email:
			c.address = me.Email
		case n.Kind == EmailChannel:
			c.state, c.secret = ChannelUnconfirmed, rand.Text()
		}
		if twin, err := tx.exists(`SELECT 1 FROM channels WHERE (person_id = $1 OR project_id = $2) AND address = $3`, c.personID, c.projectID, c.address); twin || err != nil {
			return Channel{}, firstError(err, refuse(Conflict, "That address is already here."))
		}
		c.id, err = tx.id(`INSERT INTO channels (public_id, kind, state, person_id, project_id, address, secret, next_at, held_until)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $8) RETURNING id`, newID(), n.Kind, c.state, c.personID, c.projectID, c.address, c.secret, tx.now)
		if err == nil && c.state == ChannelUnconfirmed {
			err = tx.mailConfirmation(c)
		}
		if err != nil {
			return Channel{}, err
		}
		shown, err := tx.showChannel(c.id)
		if err != nil {
			return Channel{}, err
		}
		if n.Kind == WebhookChannel {
			shown.Secret = c.secret
		}
		// This is also how a restore tells a channel that is new from one that was removed.
		return shown, tx.noteAccountChange(fmt.Sprintf("added a notification channel (%s) for %s", n.Kind, cmp.Or(shown.Project, me.Email)))
	})
}

// newSigningSecret is in the form of Standard Webhooks.
func newSigningSecret() string {
	var key [32]byte
	_, _ = rand.Read(key[:]) // it never fails
	return "whsec_" + base64.StdEncoding.EncodeToString(key[:])
}

// RemoveChannel removes a channel with whatever it has not been sent.
func (b *Board) RemoveChannel(ctx context.Context, a Actor, id string) error {
	return b.changeChannel(ctx, a, id, func(tx *tx, c channel) error { return tx.Exec(`DELETE FROM channels WHERE id = $1`, c.id) })
}

// testGap keeps the button from being a way to flood an address.
const testGap = 3 * time.Second

// TestChannel sends a test the way that every notification goes, and ends any pause after a failure.
func (b *Board) TestChannel(ctx context.Context, a Actor, id string) error {
	return b.changeChannel(ctx, a, id, func(tx *tx, c channel) error {
		switch c.state {
		case ChannelUnconfirmed:
			return errUnconfirmed
		case ChannelOff:
			return refuse(Conflict, "This channel is switched off. Switch it on first.")
		}
		name, err := tx.nameOf(tx.me.id)
		if err != nil {
			return err
		}
		return tx.sendNow(c, Notice{Reason: ReasonTest, By: name})
	})
}

// sendNow queues a notice that a person asked for, in place of an unsent one like it, and ends the channel's pause.
func (tx *tx) sendNow(c channel, n Notice) error {
	err := tx.Exec(`DELETE FROM deliveries WHERE channel_id = $1 AND reason = $2`, c.id, n.Reason)
	if err != nil {
		return err
	}
	err = tx.Exec(`UPDATE channels SET next_at = COALESCE((SELECT max(at) FROM sendings WHERE channel_id = $1), 1) + $2 WHERE id = $1`, c.id, testGap.Milliseconds())
	if err != nil {
		return err
	}
	if err := tx.Exec(`UPDATE deliveries SET not_before = $2 WHERE channel_id = $1 AND not_before > $2`, c.id, tx.now); err != nil {
		return err
	}
	return tx.enqueue([]rowID{c.id}, n, 0, 0)
}

// ownChannel is zero unless the channel is the caller's, or is a project's and the caller an admin.
func (tx *tx) ownChannel(publicID string) (rowID, error) {
	return tx.id(`SELECT id FROM channels WHERE public_id = $1 AND (person_id = $2 OR project_id IS NOT NULL AND $3)`,
		nameKey(publicID), tx.me.id, tx.me.kind == personActor && tx.me.role == Admin)
}

func (b *Board) changeChannel(ctx context.Context, a Actor, publicID string, fn func(*tx, channel) error) error {
	return changeOwn(ctx, b, a, func(tx *tx) error {
		id, err := tx.ownChannel(publicID)
		if id == 0 {
			return firstError(err, refuse(NotFound, "There is no such channel."))
		}
		c, err := tx.channel(id)
		if err != nil {
			return err
		}
		return fn(tx, c)
	})
}

func (tx *tx) showChannel(id rowID) (s Channel, err error) {
	c, err := tx.channel(id)
	if err != nil {
		return s, err
	}
	s = Channel{ID: c.publicID, Kind: c.kind, State: c.state, Address: c.shownAddress()}
	if c.projectID != 0 {
		p, err := tx.project(c.projectID)
		if err != nil {
			return s, err
		}
		s.Project = p.key
	}
	var due instant
	if err := tx.Row(`SELECT count(*), min(not_before) FROM deliveries WHERE channel_id = $1`, id).Scan(&s.Waiting, &due); err != nil {
		return s, err
	}
	if s.Waiting > 0 && c.failures > 0 {
		due = max(due, c.nextAt)
	}
	if due > tx.now {
		s.RetryAt = due.time()
	}
	s.Sendings, err = sqldb.All(tx.Tx, func(r sqldb.Row) (s Sending, err error) {
		var at instant
		err = r.Scan(&at, &s.Reason, &s.Notices, &s.Error)
		s.At = at.time()
		return s, err
	}, `SELECT at, reason, notices, error FROM sendings WHERE channel_id = $1 ORDER BY id DESC`, id)
	return s, err
}
