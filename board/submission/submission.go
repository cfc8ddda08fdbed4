// Package submission makes each form take effect once, however often it is sent.
//
// A form carries a random key. The transaction that makes its change also stores a record of it, so there is never one without
// the other. If two requests for one form both start, the second to commit finds the first's record and rolls back.
// The first reply is then stored, encrypted under the form's key, and a repeat on any node is given that reply.
package submission

import (
	"cmp"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

const (
	recordLife = 30 * 24 * time.Hour
	// signedOutRecordLife is short, so that strangers cannot pile up records.
	signedOutRecordLife = time.Hour
	replyLife           = 24 * time.Hour
	maxReply            = 1 << 20

	// attemptTimeout ends an attempt that hangs. An attempt is not cancelled when its sender disconnects, so it needs a limit of
	// its own.
	attemptTimeout = 2 * time.Minute
	// replyTimeout is how long a repeat waits for the reply after the first attempt has committed.
	replyTimeout = 10 * time.Second
	replyPoll    = 50 * time.Millisecond
)

var (
	// ErrReplyLost says that a submission took effect, but its reply is not stored: it is old, or the server stopped first.
	ErrReplyLost    = &refusal.Error{Code: refusal.Conflict, Message: "This form was sent before and took effect then, so it was not applied again."}
	errNotSubmitted = &refusal.Error{Code: refusal.NotFound, Message: "This form has not been saved."}

	errRepeated = &refusal.Error{Code: refusal.Conflict, Message: "Another request has already made this change."}
)

// Service runs forms once. It is safe for concurrent use.
type Service struct{ store *store.Store }

// New returns the service of a board's store.
func New(s *store.Store) *Service { return &Service{s} }

// Form is one sending of a form. Another with the same key and content is a repeat of it.
type Form struct {
	// Key is a random secret that only the sender knows.
	Key string
	// Content is the form's address and fields.
	Content string
}

// formKeys holds the id under which a submission is stored and the cipher for its reply. Both are derived from the form's
// key and content, which are not stored, so the database does not reveal the tokens and links in a reply.
type formKeys struct {
	id     string
	cipher cipher.AEAD
}

// formAttempt is one HTTP request that sends a form. It travels in the context of the operations that the request makes.
type formAttempt struct {
	submission, id string
	// abandoned returns an error once the sender has hung up.
	abandoned func() error
}

type attemptKey struct{}

type submissionRow struct {
	attempt string
	age     time.Duration
	reply   []byte
}

func (r submissionRow) exists() bool { return r.attempt != "" }

// Once calls handle and returns its reply, unless the submission has already taken effect. Then it returns the reply that was
// given the first time, or [ErrReplyLost]. A submission takes effect when an operation that was given handle's context writes,
// so one that is refused can be tried again. If ctx ends before that write, nothing is changed. If it ends afterwards,
// handle still runs to its end, since a repeat will need the reply.
//
// handle returns nil if it has no reply that is worth repeating.
func (svc *Service) Once(ctx context.Context, s Form, handle func(context.Context) []byte) (reply []byte, repeat bool, _ error) {
	keys, err := s.deriveKeys()
	if err != nil {
		return nil, false, refusal.Wrap(err)
	}
	record, err := svc.find(ctx, keys.id)
	if err != nil {
		return nil, false, refusal.Wrap(err)
	}
	if !record.exists() {
		attempt := formAttempt{keys.id, rand.Text(), ctx.Err}
		detached, stop := context.WithTimeout(context.WithoutCancel(ctx), attemptTimeout)
		defer stop()
		reply = handle(context.WithValue(detached, attemptKey{}, attempt))
		// Look again even if handle refused the form: another attempt may have got there first, and used up a link or a name.
		record, err = svc.find(detached, keys.id)
		if err != nil {
			return nil, false, refusal.Wrap(err)
		}
		if !record.exists() {
			return reply, false, nil
		}
		if record.attempt == attempt.id {
			svc.storeReply(detached, keys, reply)
			return reply, false, nil
		}
	}
	reply, err = svc.awaitReply(ctx, keys)
	return reply, true, refusal.Wrap(err)
}

// FirstReply returns the stored reply to a form, for a sender who only asks what became of it. It runs nothing, and gives
// [refusal.NotFound] if the form has not taken effect.
func (svc *Service) FirstReply(ctx context.Context, s Form) ([]byte, error) {
	keys, err := s.deriveKeys()
	if err != nil {
		return nil, refusal.Wrap(err)
	}
	reply, err := svc.awaitReply(ctx, keys)
	return reply, refusal.Wrap(err)
}

// Record stores, at the end of a write, that the form in ctx has taken effect. It refuses the write if another request for the
// same form got there first. A write that only prepares a change, such as counting a login attempt, uses
// [store.Store.Transact], which does not call Record.
func Record(ctx context.Context, tx *store.Tx) error {
	attempt, ok := ctx.Value(attemptKey{}).(formAttempt)
	if !ok {
		return nil
	}
	if gone := attempt.abandoned(); gone != nil {
		// The sender has hung up, and may have discarded the change while it waited for the lock.
		// Go on only if an earlier write for this form has already committed.
		begun, err := tx.Exists(`SELECT 1 FROM submissions WHERE id = $1`, attempt.submission)
		if err != nil {
			return err
		}
		if !begun {
			return gone
		}
	}
	life := recordLife
	if tx.Me.Kind != store.PersonActor {
		life = signedOutRecordLife
	}
	err := tx.ExecLoose(`INSERT INTO submissions (id, attempt, at, expires_at) VALUES ($1, $2, $3, $4) ON CONFLICT (id) DO NOTHING`,
		attempt.submission, attempt.id, tx.Now, tx.Now.Add(life))
	if err != nil {
		return err
	}
	first, err := sqldb.Value[string](tx.SQL, `SELECT attempt FROM submissions WHERE id = $1`, attempt.submission)
	if err != nil {
		return err
	}
	if first != attempt.id {
		return errRepeated
	}
	return nil
}

// Tidy erases replies after a day, and deletes the records after 30 days, or after an hour if the sender was not signed in.
func Tidy(tx *store.Tx) error {
	if err := tx.ExecLoose(`DELETE FROM submissions WHERE expires_at <= $1`, tx.Now); err != nil {
		return err
	}
	return tx.ExecLoose(`UPDATE submissions SET reply = NULL WHERE reply IS NOT NULL AND at <= $1`, tx.Now.Add(-replyLife))
}

func (s Form) deriveKeys() (formKeys, error) {
	derived, err := hkdf.Key(sha256.New, []byte(s.Key), []byte(textutil.Hash(s.Content)), "docket submission", 48)
	if err != nil {
		return formKeys{}, err
	}
	block, err := aes.NewCipher(derived[16:])
	if err != nil {
		return formKeys{}, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return formKeys{hex.EncodeToString(derived[:16]), aead}, err
}

func (svc *Service) find(ctx context.Context, id string) (r submissionRow, err error) {
	err = svc.store.Transact(ctx, store.Read, func(tx *store.Tx) error {
		var at store.Instant
		err := tx.Row(`SELECT attempt, at, reply FROM submissions WHERE id = $1`, id).Scan(&r.attempt, &at, &r.reply)
		if sqldb.Missing(err) {
			return nil
		}
		r.age = tx.Now.Since(at)
		return err
	})
	return r, err
}

// storeReply encrypts and stores the reply for repeats. It only logs a failure, since the change is made and its sender should
// hear so.
func (svc *Service) storeReply(ctx context.Context, s formKeys, reply []byte) {
	if reply == nil || len(reply) > maxReply {
		return
	}
	encrypted := s.cipher.Seal(nil, nil, reply, nil)
	err := svc.store.Transact(ctx, store.Write, func(tx *store.Tx) error {
		return tx.ExecLoose(`UPDATE submissions SET reply = $2 WHERE id = $1`, s.id, encrypted)
	})
	if err != nil {
		svc.store.Log.Error("could not store a form's reply", "error", cmp.Or(refusal.Of(err).Unwrap(), err))
	}
}

// awaitReply waits for the first attempt to store its reply, and decrypts it. It polls, since that attempt may be on another
// node.
func (svc *Service) awaitReply(ctx context.Context, s formKeys) ([]byte, error) {
	for waited := time.Duration(0); ; waited += replyPoll {
		record, err := svc.find(ctx, s.id)
		switch {
		case err != nil:
			return nil, err
		case !record.exists():
			return nil, errNotSubmitted
		case record.reply != nil && record.age < replyLife:
			return s.cipher.Open(nil, nil, record.reply, nil)
		case max(record.age, waited) >= replyTimeout:
			return nil, ErrReplyLost
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(replyPoll):
		}
	}
}
