// Package inflight limits what the requests in flight can hold, so that no caller fills the server's memory or shuts out the rest.
//
// [Guard] wraps the whole server. It charges a body when a handler first reads it: to the caller that [Identify] has named, or
// else to a stranger at that network address. Past a limit the read fails with a refusal, which [Refusal] finds and the
// handler words in its own protocol. So a new route is limited without doing anything. One that keeps its body out of memory
// says so with [Stream].
package inflight

import (
	"net/netip"
	"sync"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
)

// maxSmall is the size of the largest body that is limited only by count. Other callers cannot cause such a request to be refused,
// so claims are renewed and questions answered whatever else is being sent.
const maxSmall = 64 << 10

// caller is a person or an assistant, or else a stranger's network.
type caller struct {
	actor   store.RowID
	network netip.Prefix
}

// strangerAt counts an IPv6 address by its /64, since one customer has all of those.
func strangerAt(remote string) caller {
	peer, _ := netip.ParseAddrPort(remote) // those that cannot be read share the zero address
	address := peer.Addr().Unmap()
	network, _ := address.Prefix(min(address.BitLen(), 64))
	return caller{network: network}
}

// pool is an amount of something, of which each caller may hold a part.
type pool struct {
	// each is the most that one caller may hold, and all the most that all may. Zero for all allows any.
	each, all int64
	// spare is what a caller may hold even when the pool is used up.
	spare   int64
	refusal *refusal.Error

	mu    sync.Mutex
	held  map[caller]int64
	total int64
}

func (p *pool) take(c caller, amount int64) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	own := p.held[c] + amount
	if own > p.each {
		return p.refusal
	}
	if p.all > 0 && p.total+amount > p.all && own > p.spare {
		return errServerFull
	}
	if p.held == nil {
		p.held = map[caller]int64{}
	}
	p.held[c], p.total = own, p.total+amount
	return nil
}

func (p *pool) giveBack(c caller, amount int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.total -= amount
	p.held[c] -= amount
	if p.held[c] == 0 {
		delete(p.held, c)
	}
}

var errServerFull = refusal.RateLimited.Errorf("Docket is receiving too much at once, so nothing was changed. Send it again in a moment.")

func tooMuch(what string) *refusal.Error {
	return refusal.RateLimited.Errorf("Nothing was changed, since the limit is %s. Send it again when another has ended.", what)
}

// allowance is what one kind of caller may hold: a number of requests, and bytes of the bodies that are not small.
type allowance struct{ requests, bytes *pool }

// budget keeps strangers apart, so that they can take nothing from those who are signed in.
type budget struct {
	known, strangers allowance
	uploads, headers *pool
}

func newBudget() *budget {
	return &budget{
		known: allowance{
			requests: &pool{each: 1000, refusal: tooMuch("1,000 unfinished requests from one caller")},
			bytes:    &pool{each: 12 << 20, all: 32 << 20, refusal: tooMuch("12 MiB of requests at once from one caller")},
		},
		strangers: allowance{
			requests: &pool{each: 256, all: 1024, spare: 4, refusal: tooMuch("256 requests at once from one address, before signing in")},
			bytes:    &pool{each: 8 << 20, all: 32 << 20, refusal: tooMuch("8 MiB of requests at once from one address, before signing in")},
		},
		uploads: &pool{each: 50, all: 150, refusal: tooMuch("50 uploads at once from one caller")},
		headers: &pool{each: 8 << 20, all: 32 << 20, refusal: errServerFull},
	}
}
