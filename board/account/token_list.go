package account

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// Token describes a token, without its secret.
type Token struct {
	// ID tells the token from its assistant's others. It is no secret.
	ID         string
	Assistant  store.Who
	OwnerEmail string
	Scope      store.Scope
	ReadOnly   bool
	SubmitOnly bool
	MayAnswer  bool
	CreatedAt  time.Time
	ExpiresAt  time.Time // zero if it never does
	// LastCall is this token's own, to the minute. It is zero before the first.
	LastCall time.Time
	// Client is the name that an OAuth client gave itself. Each refresh extends such a token's life.
	Client string
	// ReusedAt is when such a client was last found to send a secret that it had already used.
	ReusedAt time.Time
	// Disconnected says that such a reuse revoked the client's tokens, so that it must connect again.
	Disconnected bool
	// ShutOut says that the owner is no longer in the token's project, so the token reaches nothing. Scope is then empty, except
	// for admins.
	ShutOut bool

	hash string
}

// Expired reports whether the token's time is up.
func (k Token) Expired(now time.Time) bool { return !k.ExpiresAt.IsZero() && !k.ExpiresAt.After(now) }

// IsLastOf reports whether every other token of its assistant has expired, so that revoking this one revokes the assistant.
func (k Token) IsLastOf(tokens []Token, now time.Time) bool {
	return !slices.ContainsFunc(tokens, func(other Token) bool {
		return other.Assistant.ID == k.Assistant.ID && other.ID != k.ID && !other.Expired(now)
	})
}

// TokenID gives the [Token.ID] of a token from [Service.AddToken].
func TokenID(token string) string { return tokenID(textutil.Hash(token)) }

// tokenID derives 12 hexadecimal digits from a token's hash. They tell the token from others, and reveal neither it nor the hash.
func tokenID(hash string) string {
	sum := sha256.Sum256([]byte("id " + hash))
	return fmt.Sprintf("%012x", binary.BigEndian.Uint64(sum[:])>>16)
}

// Tokens lists the caller's own tokens, or for an admin everybody's, by assistant. Claims' tokens are left out.
func (svc *Service) Tokens(ctx context.Context, a store.Actor) ([]Token, error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, ListTokens)
}

// ListTokens is [Service.Tokens] within a transaction.
func ListTokens(tx *store.Tx) ([]Token, error) {
	var w sqldb.Where
	if tx.Me.Role != store.Admin {
		w.And(`o.id = ?`, tx.Me.ID)
	}
	return tokensWhere(tx, &w)
}

// tokensWhere lists the tokens that match w, in which k is the token, a its assistant and o its owner. Claims' tokens are left
// out.
func tokensWhere(tx *store.Tx, w *sqldb.Where) ([]Token, error) {
	if err := tx.Me.MustBePerson("list tokens"); err != nil {
		return nil, err
	}
	w.And(`k.claim_id IS NULL`)
	return sqldb.All(tx.SQL, func(r sqldb.Row) (Token, error) { return scanToken(tx, r) },
		`SELECT a.id, o.id, a.name, a.last_call_at, o.name, o.email, COALESCE(p.key, ''), COALESCE(t.number, 0),
			k.hash, k.last_call_at, g.reused_at, COALESCE(g.disconnected, FALSE),
			k.read_only, a.submit_only, k.may_answer, k.created_at, k.expires_at, COALESCE(g.client_name, ''), p.id IS NOT NULL AND NOT `+store.InProject+`
		FROM tokens k JOIN actors a ON a.id = k.assistant_id JOIN actors o ON o.id = a.owner_id
		LEFT JOIN projects p ON p.id = k.project_id LEFT JOIN tasks t ON t.id = k.task_id LEFT JOIN grants g ON g.id = k.hash`+w.String()+
			`ORDER BY a.id, k.created_at, k.hash`, w.Args...)
}

func scanToken(tx *store.Tx, r sqldb.Row) (Token, error) {
	var k Token
	var number int64
	var lastCall, created, expires store.Instant
	err := r.Scan(&k.Assistant.ID, &k.Assistant.PersonID, &k.Assistant.Name, &lastCall, &k.Assistant.Owner, &k.OwnerEmail,
		&k.Scope.Project, &number, &k.hash, store.ScanTime(&k.LastCall), store.ScanTime(&k.ReusedAt), &k.Disconnected,
		&k.ReadOnly, &k.SubmitOnly, &k.MayAnswer, &created, &expires, &k.Client, &k.ShutOut)
	k.ID = tokenID(k.hash)
	if number != 0 {
		k.Scope.Task = store.TaskKey(k.Scope.Project, number)
	}
	if k.ShutOut && tx.Me.Role != store.Admin {
		k.Scope = store.Scope{}
	}
	k.Assistant.LastCall, k.CreatedAt, k.ExpiresAt = lastCall.Time(), created.Time(), expires.Time()
	return k, err
}
