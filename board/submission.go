package board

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

	"docket/board/internal/sqldb"
)

// A submission is recorded by the transaction that makes its change, so there is never one without the other.
// Two requests for one submission may both start. The second to commit finds the first's record, and rolls back.

const (
	submissionLife = 30 * 24 * time.Hour
	// signedOutSubmissionLife is short, so that strangers cannot pile up records.
	signedOutSubmissionLife = time.Hour
	submissionReplyLife     = 24 * time.Hour
	maxSubmissionReply      = 1 << 20

	// submissionTimeout ends an attempt that hangs, since its caller's leaving does not.
	submissionTimeout = 2 * time.Minute
	// replyPatience is how long a repeat waits for the reply after the first attempt has committed.
	replyPatience = 10 * time.Second
	replyPoll     = 50 * time.Millisecond
)

var (
	// ErrReplyLost says that a submission took effect, but its reply is not stored: it is old, or the server stopped first.
	ErrReplyLost = &Error{Code: Conflict, Message: "This form was sent before and took effect then, so it was not applied again."}
	// ErrNotSubmitted says that a submission has not taken effect.
	ErrNotSubmitted = &Error{Code: NotFound, Message: "This form has not been saved."}

	errRepeated = &Error{Code: Conflict, Message: "Another request has already made this change."}
)

// Submission is one sending of a form. Another with the same key and content is a repeat of it.
type Submission struct {
	// Key is a random secret that only the sender knows.
	Key string
	// Content is the form's address and fields.
	Content string
}

// sealedSubmission is what a submission is stored under. Neither part can be worked out from the database,
// which must not reveal the tokens and links in a reply.
type sealedSubmission struct {
	id     string
	cipher cipher.AEAD
}

func (s Submission) seal() (sealedSubmission, error) {
	derived, err := hkdf.Key(sha256.New, []byte(s.Key), []byte(hashOf(s.Content)), "docket submission", 48)
	if err != nil {
		return sealedSubmission{}, err
	}
	block, err := aes.NewCipher(derived[16:])
	if err != nil {
		return sealedSubmission{}, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return sealedSubmission{hex.EncodeToString(derived[:16]), aead}, err
}

// submissionAttempt is one request for a submission. It travels in the context of the operations that the request makes.
type submissionAttempt struct {
	submission, id string
	// abandoned returns an error once the sender has hung up.
	abandoned func() error
}

type submissionAttemptKey struct{}

// Once calls handle and returns its reply, unless the submission has already taken effect. Then it returns the reply that was
// given the first time, or [ErrReplyLost]. A submission takes effect when an operation that was given handle's context writes,
// so one that is refused can be tried again. If ctx ends before that write, nothing is changed. If it ends afterwards,
// handle still runs to its end, since a repeat will need the reply.
//
// handle returns nil if it has no reply that is worth repeating.
func (b *Board) Once(ctx context.Context, s Submission, handle func(context.Context) []byte) (reply []byte, repeat bool, _ error) {
	sealed, err := s.seal()
	if err != nil {
		return nil, false, asError(err)
	}
	record, err := b.findSubmission(ctx, sealed.id)
	if err != nil {
		return nil, false, asError(err)
	}
	if !record.exists() {
		attempt := submissionAttempt{sealed.id, rand.Text(), ctx.Err}
		detached, stop := context.WithTimeout(context.WithoutCancel(ctx), submissionTimeout)
		defer stop()
		reply = handle(context.WithValue(detached, submissionAttemptKey{}, attempt))
		// A refusal may only mean that another attempt got there first, and used up a link or a name.
		if record, err = b.findSubmission(detached, sealed.id); err != nil {
			return nil, false, asError(err)
		}
		if !record.exists() {
			return reply, false, nil
		}
		if record.attempt == attempt.id {
			b.storeSubmissionReply(detached, sealed, reply)
			return reply, false, nil
		}
	}
	reply, err = b.awaitSubmissionReply(ctx, sealed)
	return reply, true, asError(err)
}

// FirstReply is [Board.Once] for a sender who only asks what became of a submission. It gives [ErrNotSubmitted] if nothing did.
func (b *Board) FirstReply(ctx context.Context, s Submission) ([]byte, error) {
	sealed, err := s.seal()
	if err != nil {
		return nil, asError(err)
	}
	reply, err := b.awaitSubmissionReply(ctx, sealed)
	return reply, asError(err)
}

// recordSubmission comes last in a write. It refuses the write if another request has made the same change.
// A write that only prepares a change, such as counting an attempt at a password, calls transact and so avoids it.
func (tx *tx) recordSubmission(ctx context.Context) error {
	attempt, ok := ctx.Value(submissionAttemptKey{}).(submissionAttempt)
	if !ok {
		return nil
	}
	if gone := attempt.abandoned(); gone != nil {
		// The person may have discarded the change while it waited for the lock.
		if begun, err := tx.exists(`SELECT 1 FROM submissions WHERE id = $1`, attempt.submission); !begun {
			return cmp.Or(err, gone)
		}
	}
	life := submissionLife
	if tx.me.kind != personActor {
		life = signedOutSubmissionLife
	}
	err := tx.ExecLoose(`INSERT INTO submissions (id, attempt, at, expires_at) VALUES ($1, $2, $3, $4) ON CONFLICT (id) DO NOTHING`,
		attempt.submission, attempt.id, tx.now, tx.now.add(life))
	if err != nil {
		return err
	}
	first, err := sqldb.Value[string](tx.Tx, `SELECT attempt FROM submissions WHERE id = $1`, attempt.submission)
	if err == nil && first != attempt.id {
		return errRepeated
	}
	return err
}

type submissionRecord struct {
	attempt string
	age     time.Duration
	reply   []byte
}

func (r submissionRecord) exists() bool { return r.attempt != "" }

func (b *Board) findSubmission(ctx context.Context, id string) (r submissionRecord, err error) {
	err = b.transact(ctx, false, func(tx *tx) error {
		var at instant
		err := tx.Row(`SELECT attempt, at, reply FROM submissions WHERE id = $1`, id).Scan(&r.attempt, &at, &r.reply)
		if sqldb.Missing(err) {
			return nil
		}
		r.age = tx.now.since(at)
		return err
	})
	return r, err
}

// storeSubmissionReply only logs a failure, since the change is made and its sender should hear so.
func (b *Board) storeSubmissionReply(ctx context.Context, s sealedSubmission, reply []byte) {
	if reply == nil || len(reply) > maxSubmissionReply {
		return
	}
	encrypted := s.cipher.Seal(nil, nil, reply, nil)
	err := b.transact(ctx, true, func(tx *tx) error {
		return tx.ExecLoose(`UPDATE submissions SET reply = $2 WHERE id = $1`, s.id, encrypted)
	})
	if err != nil {
		b.log.Error("could not store a form's reply", "error", cmp.Or(ErrorOf(err).Unwrap(), err))
	}
}

// awaitSubmissionReply polls, since the first attempt may be on another node.
func (b *Board) awaitSubmissionReply(ctx context.Context, s sealedSubmission) ([]byte, error) {
	for waited := time.Duration(0); ; waited += replyPoll {
		record, err := b.findSubmission(ctx, s.id)
		switch {
		case err != nil:
			return nil, err
		case !record.exists():
			return nil, ErrNotSubmitted
		case record.reply != nil && record.age < submissionReplyLife:
			return s.cipher.Open(nil, nil, record.reply, nil)
		case max(record.age, waited) >= replyPatience:
			return nil, ErrReplyLost
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(replyPoll):
		}
	}
}

// tidySubmissions removes old replies, and later the records themselves.
func (tx *tx) tidySubmissions() error {
	if err := tx.ExecLoose(`DELETE FROM submissions WHERE expires_at <= $1`, tx.now); err != nil {
		return err
	}
	return tx.ExecLoose(`UPDATE submissions SET reply = NULL WHERE reply IS NOT NULL AND at <= $1`, tx.now.add(-submissionReplyLife))
}
