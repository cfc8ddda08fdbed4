package notify

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/mail"
	"net/url"
	"path"
	"regexp"
	"strings"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

const maxChannels = 10 // of one person or project

var ntfyTopic = regexp.MustCompile(`^[-_A-Za-z0-9]{1,64}$`)

// ChannelKind says how a channel is reached.
type ChannelKind string

// The kinds of channel. A person has the first three, a project the next two, and a token the last.
const (
	PushChannel     ChannelKind = "push"
	EmailChannel    ChannelKind = "email"
	NtfyChannel     ChannelKind = "ntfy"
	SlackChannel    ChannelKind = "slack"
	WebhookChannel  ChannelKind = "webhook"
	CallbackChannel ChannelKind = "a2a"
)

// ChannelState says whether notices are sent to a channel.
type ChannelState string

// The states of a channel. Notices are not queued for one that is not active.
const (
	ChannelActive ChannelState = "active"
	// ChannelUnconfirmed is an email address that is not the account's own, until [Service.ConfirmChannel].
	ChannelUnconfirmed ChannelState = "unconfirmed"
	// ChannelOff is a receiver that answered 410 Gone, until [Service.SwitchOnChannel].
	ChannelOff ChannelState = "off"
)

// Channel is somewhere that notifications go.
type Channel struct {
	ID    string
	Kind  ChannelKind
	State ChannelState
	// Project is empty for a person's own.
	Project string
	// Address is for display. Most of a URL's path is left out, since it is a secret.
	Address string
	// Device is set for a push channel.
	Device Device
	// Secret signs a webhook's requests. Only [Service.AddChannel] gives it.
	Secret string
	// Waiting counts what is not sent yet. RetryAt is set while that is because the last attempt failed.
	Waiting int
	RetryAt time.Time
	// Sendings holds the latest 10 attempts, newest first.
	Sendings []Sending
}

// Sending is one attempt at sending a message, as the channel's log shows it.
type Sending struct {
	At time.Time
	// Reason is that of the message's first notice, and Notices is how many it held.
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
	id                  store.RowID
	publicID            string
	kind                ChannelKind
	state               ChannelState
	personID, projectID store.RowID
	address, secret     string
	failures            int
	nextAt              store.Instant
	// These are set for a push channel.
	deviceName, deviceKey, sessionHash string
	// These are set for a [Callback].
	taskID                               store.RowID
	tokenHash, scheme, credentials, told string
}

// Channels lists a project's channels to an admin, or without a project the actor's own.
func (svc *Service) Channels(ctx context.Context, a store.Actor, project string) ([]Channel, error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) ([]Channel, error) {
		_, ids, err := ownerAndChannels(tx, project)
		if err != nil {
			return nil, err
		}
		return sliceutil.Map(ids, func(id store.RowID) (Channel, error) { return showChannel(tx, id) })
	})
}

// AddChannel adds a channel, which hears of what happens from now on. Viewers can have their own too.
// An email address that is not the account's own is only sent a link, for [Service.ConfirmChannel].
func (svc *Service) AddChannel(ctx context.Context, a store.Actor, n NewChannel) (Channel, error) {
	return store.InTxResult(ctx, svc.store, a, store.WriteOwn, func(tx *store.Tx) (Channel, error) {
		c, ids, err := ownerAndChannels(tx, n.Project)
		if err != nil {
			return Channel{}, err
		}
		if err := cmp.Or(n.check(), refusal.CheckCount("channels", len(ids)+1, maxChannels)); err != nil {
			return Channel{}, err
		}
		me, err := tx.Who(tx.Me.ID)
		if err != nil {
			return Channel{}, err
		}
		c.state, c.address = ChannelActive, n.Address
		switch {
		case n.Kind == WebhookChannel:
			c.secret = newSigningSecret()
		case n.Kind == EmailChannel && textutil.EmailKey(n.Address) == me.Email:
			c.address = me.Email
		case n.Kind == EmailChannel:
			c.state, c.secret = ChannelUnconfirmed, rand.Text()
		}
		duplicate, err := tx.Exists(`SELECT 1 FROM channels WHERE (person_id = $1 OR project_id = $2) AND address = $3`,
			c.personID, c.projectID, c.address)
		if err != nil {
			return Channel{}, err
		}
		if duplicate {
			return Channel{}, refusal.Conflict.Errorf("That address is already here.")
		}
		c.id, err = tx.QueryID(`INSERT INTO channels (public_id, kind, state, person_id, project_id, address, secret, next_at, held_until)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $8) RETURNING id`,
			textutil.NewID(), n.Kind, c.state, c.personID, c.projectID, c.address, c.secret, tx.Now)
		if err != nil {
			return Channel{}, err
		}
		if c.state == ChannelUnconfirmed {
			if err := mailConfirmation(tx, c); err != nil {
				return Channel{}, err
			}
		}
		shown, err := showChannel(tx, c.id)
		if err != nil {
			return Channel{}, err
		}
		if n.Kind == WebhookChannel {
			shown.Secret = c.secret
		}
		return shown, noteAdded(tx, n.Kind, cmp.Or(shown.Project, me.Email))
	})
}

// noteAdded logs a new channel of a project or a person. Channels store no time of creation, so a restore relies on this entry
// to tell a new channel from a removed one.
func noteAdded(tx *store.Tx, kind ChannelKind, owner string) error {
	return tx.NoteAccountChange(fmt.Sprintf("added a notification channel (%s) for %s", kind, owner))
}

// check validates the kind and the form of the address. Whether the host may be reached is checked at each sending, since a
// name can resolve differently by then.
func (n *NewChannel) check() error {
	allowed := []ChannelKind{EmailChannel, NtfyChannel}
	if n.Project != "" {
		allowed = []ChannelKind{SlackChannel, WebhookChannel}
	}
	n.Address = strings.TrimSpace(n.Address)
	err := cmp.Or(
		refusal.CheckOneOf("kind of channel", n.Kind, allowed...),
		refusal.CheckLength("address", n.Address, refusal.MaxLine),
		refusal.CheckPresent("address", n.Address),
	)
	if err != nil {
		return err
	}
	if n.Kind == EmailChannel {
		if parsed, err := mail.ParseAddress(n.Address); err != nil || parsed.Address != n.Address {
			return refusal.Invalid.Errorf("Give one email address, like ana@example.com.")
		}
		return nil
	}
	u, err := parseWebAddress(n.Address)
	if err != nil {
		return err
	}
	if n.Kind == NtfyChannel && !ntfyTopic.MatchString(path.Base(u.Path)) {
		return refusal.Invalid.Errorf("End the address with a topic of up to 64 letters, digits, - and _, like https://ntfy.sh/TOPIC.")
	}
	return nil
}

func parseWebAddress(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" {
		return nil, refusal.Invalid.Errorf("Give the whole address, starting with https://.")
	}
	return u, nil
}

// newSigningSecret returns a webhook's secret in the format of the Standard Webhooks specification.
func newSigningSecret() string {
	var key [32]byte
	_, _ = rand.Read(key[:]) // it never fails
	return "whsec_" + base64.StdEncoding.EncodeToString(key[:])
}

// RemoveChannel removes a channel and its unsent notices.
func (svc *Service) RemoveChannel(ctx context.Context, a store.Actor, id string) error {
	return svc.changeChannel(ctx, a, id, deleteChannel)
}

func deleteChannel(tx *store.Tx, c channel) error {
	return tx.Exec(`DELETE FROM channels WHERE id = $1`, c.id)
}

func (svc *Service) changeChannel(ctx context.Context, a store.Actor, publicID string, fn func(*store.Tx, channel) error) error {
	return svc.store.InTx(ctx, a, store.WriteOwn, func(tx *store.Tx) error {
		id, err := manageableChannel(tx, publicID)
		if err != nil {
			return err
		}
		if id == 0 {
			return refusal.NotFound.Errorf("There is no such channel.")
		}
		c, err := loadChannel(tx, id)
		if err != nil {
			return err
		}
		if c.projectID != 0 {
			p, err := tx.Project(c.projectID)
			if err != nil {
				return err
			}
			if err := tx.GuardArchived(p); err != nil {
				return err
			}
		}
		return fn(tx, c)
	})
}

// manageableChannel returns the row id of a channel that the caller may manage: their own, or any project's if they are an
// admin. Otherwise it returns zero.
func manageableChannel(tx *store.Tx, publicID string) (store.RowID, error) {
	return tx.QueryID(`SELECT id FROM channels WHERE public_id = $1 AND (person_id = $2 OR project_id IS NOT NULL AND $3)`,
		textutil.NameKey(publicID), tx.Me.ID, tx.Me.Kind == store.PersonActor && tx.Me.Role == store.Admin)
}

// ownerAndChannels checks that the caller may manage the channels of a project, or their own if project is empty. It returns
// the ids of those channels, and a channel in which only the owner is set, as the start of a new one.
func ownerAndChannels(tx *store.Tx, project string) (owner channel, ids []store.RowID, err error) {
	if err := tx.Me.MustBePerson("set up notifications"); err != nil {
		return owner, nil, err
	}
	if err := tx.Me.MustHaveAccount("set up notifications"); err != nil {
		return owner, nil, err
	}
	if project == "" {
		owner.personID = tx.Me.ID
	} else {
		p, err := tx.FindProjectAsAdmin(project)
		if err != nil {
			return owner, nil, err
		}
		owner.projectID = p.ID
	}
	ids, err = tx.QueryIDs(`SELECT id FROM channels WHERE person_id = $1 OR project_id = $2 ORDER BY id`, owner.personID, owner.projectID)
	return owner, ids, err
}

func loadChannel(tx *store.Tx, id store.RowID) (channel, error) {
	c := channel{id: id}
	err := tx.Row(`SELECT public_id, kind, state, person_id, project_id, address, secret, failures, next_at,
			device_name, device_key, session_hash, task_id, COALESCE(token_hash, ''), auth_scheme, auth_secret, told
		FROM channels WHERE id = $1`, id).
		Scan(&c.publicID, &c.kind, &c.state, &c.personID, &c.projectID, &c.address, &c.secret, &c.failures, &c.nextAt,
			&c.deviceName, &c.deviceKey, &c.sessionHash, &c.taskID, &c.tokenHash, &c.scheme, &c.credentials, &c.told)
	return c, err
}

func showChannel(tx *store.Tx, id store.RowID) (s Channel, err error) {
	c, err := loadChannel(tx, id)
	if err != nil {
		return s, err
	}
	s = Channel{ID: c.publicID, Kind: c.kind, State: c.state, Address: c.shownAddress()}
	if c.kind == PushChannel {
		s.Device = Device{Name: c.deviceName, Current: c.sessionHash == tx.Me.Hash, Fingerprint: c.subscription().fingerprint()}
	}
	if c.projectID != 0 {
		p, err := tx.Project(c.projectID)
		if err != nil {
			return s, err
		}
		s.Project = p.Key
	}
	var due store.Instant
	if err := tx.Row(`SELECT count(*), min(not_before) FROM deliveries WHERE channel_id = $1`, id).Scan(&s.Waiting, &due); err != nil {
		return s, err
	}
	if s.Waiting > 0 && c.failures > 0 {
		due = max(due, c.nextAt)
	}
	if due > tx.Now {
		s.RetryAt = due.Time()
	}
	s.Sendings, err = sqldb.All(tx.SQL, func(r sqldb.Row) (s Sending, err error) {
		var at store.Instant
		err = r.Scan(&at, &s.Reason, &s.Notices, &s.Error)
		s.At = at.Time()
		return s, err
	}, `SELECT at, reason, notices, error FROM sendings WHERE channel_id = $1 ORDER BY id DESC`, id)
	return s, err
}

// shownAddress returns the address for display. Of a URL it keeps the host and up to four characters of the path's end, which
// tell channels apart. The rest is as good as a password.
func (c channel) shownAddress() string {
	u, err := url.Parse(c.address)
	if c.kind == EmailChannel || err != nil {
		return c.address
	}
	end := []rune(strings.Trim(u.Path, "/"))
	return u.Scheme + "://" + u.Host + "/…" + string(end[len(end)-min(len(end)/2, 4):])
}
