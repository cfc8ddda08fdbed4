package board

import (
	"docket/board/internal/refusal"
	"docket/board/internal/wake"
)

// The names here are defined in internal packages, so that those beneath board can use them too.
// Callers outside board know them by these names.

type (
	// Error is a refusal: a code, and a message that is fit to show. Every error from an operation is one.
	Error = refusal.Error
	// Code says what kind of refusal an [Error] is.
	Code = refusal.Code
	// Load counts the waits and streams that a process holds.
	Load = wake.Load
)

// The codes of refusals.
const (
	Invalid     = refusal.Invalid
	NotFound    = refusal.NotFound
	Forbidden   = refusal.Forbidden
	Conflict    = refusal.Conflict
	ClaimLost   = refusal.ClaimLost
	TooLarge    = refusal.TooLarge
	RateLimited = refusal.RateLimited
	Unavailable = refusal.Unavailable
)

// ErrCredential says that a token or a session is unknown, expired or revoked.
var ErrCredential = refusal.ErrCredential

// ErrorOf returns err as a refusal. Any other error becomes [Unavailable], with its text kept from the caller.
var ErrorOf = refusal.Of
