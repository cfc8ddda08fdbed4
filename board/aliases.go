package board

import (
	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/wake"
)

// These names are defined in internal packages, so that packages such as account and notify can use them without
// importing board. The aliases here are how code outside board reaches them.

type (
	// Error is a refusal: a code, and a message that is fit to show. Every error from an operation is one.
	Error = refusal.Error
	// Code says what kind of refusal an [Error] is.
	Code = refusal.Code
	// Load counts the waits and streams that a process holds.
	Load = wake.Load
	// Actor is the person or assistant doing something. It comes from a token, a session or [Operator].
	Actor = store.Actor
	// Scope names a project, or a task with its subtasks. The zero Scope is the workspace.
	Scope = store.Scope
	// Role is what a person may do in every project that they can see.
	Role = store.Role
	// Who names a person or an assistant.
	Who = store.Who
	// Paging asks for one page of a list.
	Paging = store.Paging
	// Page is one page of a list.
	Page[T any] = store.Page[T]
	// EventKind says what an [Event] records.
	EventKind = store.EventKind
	// Property names what an [EventChanged] changed.
	Property = store.Property
)

// The roles.
const (
	Admin  = store.Admin
	Member = store.Member
	Viewer = store.Viewer
)

// The kinds of event. [store.EventKind] says which fields each has.
const (
	EventCreated         = store.EventCreated
	EventChanged         = store.EventChanged
	EventCommented       = store.EventCommented
	EventCommentEdited   = store.EventCommentEdited
	EventCommentDeleted  = store.EventCommentDeleted
	EventSeen            = store.EventSeen
	EventAttached        = store.EventAttached
	EventDetached        = store.EventDetached
	EventClaimed         = store.EventClaimed
	EventReleased        = store.EventReleased
	EventAsked           = store.EventAsked
	EventAgreed          = store.EventAgreed
	EventSettled         = store.EventSettled
	EventCollected       = store.EventCollected
	EventCancelRequested = store.EventCancelRequested
	EventEnded           = store.EventEnded
	EventRetried         = store.EventRetried
	EventReopened        = store.EventReopened
	EventDeleted         = store.EventDeleted
	EventPermissionUsed  = store.EventPermissionUsed
	EventSchedule        = store.EventSchedule
)

// Operator returns the actor for the command line. It has an admin's rights, but is not a signed-in person, so it
// cannot answer questions.
var Operator = store.Operator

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

// ErrorOf returns err as a refusal. Any other error becomes [Unavailable], and its text is hidden from the caller.
var ErrorOf = refusal.Of
