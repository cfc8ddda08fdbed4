package account

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
)

// rates counts requests by token. Each server counts for itself.
type rates struct {
	perSecond int
	mu        sync.Mutex
	byToken   map[string]*rate.Limiter
}

// CheckRateLimit counts one request against the actor's token, and is [refusal.RateLimited] past [Options.RateLimit].
func (svc *Service) CheckRateLimit(a store.Actor) error {
	r := &svc.rates
	if r.perSecond <= 0 {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byToken == nil {
		r.byToken = map[string]*rate.Limiter{}
	}
	if r.byToken[store.CredentialOf(a)] == nil {
		r.byToken[store.CredentialOf(a)] = rate.NewLimiter(rate.Limit(r.perSecond), r.perSecond)
	}
	if !r.byToken[store.CredentialOf(a)].AllowN(svc.store.Clock.Now(), 1) {
		return refusal.RateLimited.Errorf("The limit is %d requests a second for each token. Wait a second and try again.", r.perSecond)
	}
	return nil
}

func (r *rates) forgetIdle(now time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.byToken, func(_ string, l *rate.Limiter) bool { return l.TokensAt(now) >= float64(r.perSecond) })
}
