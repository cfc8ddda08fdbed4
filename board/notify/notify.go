// Package notify keeps notification channels, and sends to them by Web Push, email, ntfy, Slack, signed webhooks and A2A.
//
// Package board decides who is told of what, and calls [Enqueue] in the transaction of the event, so a notice is stored if and
// only if its event is. [Run] then takes each channel's due notices, sends them outside any transaction, and reports how that
// went, which deletes them or schedules a retry. Taking a channel's notices leases the channel for 30 seconds, so several
// nodes can share the queue.
package notify

import "docket/board/internal/store"

// Service manages channels and their queue. It is safe for concurrent use.
type Service struct{ store *store.Store }

// New returns the service of a board's store.
func New(s *store.Store) *Service { return &Service{s} }
