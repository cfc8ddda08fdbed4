package account

import (
	"cmp"
	"context"
	"unicode/utf8"

	"github.com/alexedwards/argon2id"
	"golang.org/x/text/unicode/norm"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
)

const minPassword = 8

// hashingSlots limits how many passwords are hashed at once, so that a flood of sign-ins cannot use up memory.
var hashingSlots = make(chan struct{}, 4)

// PasswordCost is how much work Argon2id puts into a new hash. A stored hash keeps the cost that it was made with.
type PasswordCost struct{ MemoryKiB, Passes uint32 }

// params returns the Argon2id parameters. A zero field gets the minimum that OWASP recommends: 19 MiB and 2 passes.
func (c PasswordCost) params() *argon2id.Params {
	return &argon2id.Params{Memory: cmp.Or(c.MemoryKiB, 19<<10), Iterations: cmp.Or(c.Passes, 2), Parallelism: 1, SaltLength: 16, KeyLength: 32}
}

func checkPassword(password string) error {
	if utf8.RuneCountInString(password) < minPassword {
		return refusal.Invalid.Errorf("A password needs at least %d characters.", minPassword)
	}
	return refusal.CheckLength("password", password, refusal.MaxLine)
}

// hashNewPassword checks a new password and hashes it. Every password that is set goes through it, so none can be set while
// passwords are turned off.
func (svc *Service) hashNewPassword(ctx context.Context, password string) (string, error) {
	if err := svc.mustAllowPasswords(); err != nil {
		return "", err
	}
	if err := checkPassword(password); err != nil {
		return "", err
	}
	return svc.hashPassword(ctx, password)
}

func (svc *Service) hashPassword(ctx context.Context, password string) (string, error) {
	return limitHashing(ctx, func() (string, error) {
		return argon2id.CreateHash(norm.NFKC.String(password), svc.passwordCost.params())
	})
}

// passwordMatches reports whether the password has this hash. With an empty hash it still does the work, so that timing does
// not reveal who has an account.
func (svc *Service) passwordMatches(ctx context.Context, password, hash string) (bool, error) {
	if hash == "" {
		_, err := svc.hashPassword(ctx, password)
		return false, err
	}
	return limitHashing(ctx, func() (bool, error) { return argon2id.ComparePasswordAndHash(norm.NFKC.String(password), hash) })
}

func limitHashing[T any](ctx context.Context, work func() (T, error)) (result T, err error) {
	select {
	case hashingSlots <- struct{}{}:
		defer func() { <-hashingSlots }()
		return work()
	case <-ctx.Done():
		return result, ctx.Err()
	}
}

// mustBeAdminToHash makes an admin's checks ahead of the transaction, so that nobody else can start a slow hash.
func (svc *Service) mustBeAdminToHash(ctx context.Context, a store.Actor, act string) error {
	return svc.store.InTx(ctx, a, store.Read, func(tx *store.Tx) error {
		if err := tx.Me.MustBeAbleToWrite(); err != nil {
			return err
		}
		return tx.Me.MustBeAdmin(act)
	})
}
