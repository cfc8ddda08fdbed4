package account

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
)

// rateLimiters holds a rate limiter for each token. They are in memory, so each server counts for itself.
type rateLimiters struct {
	perSecond int
	mu        sync.Mutex
	byToken   map[string]*rate.Limiter
}

// CheckRateLimit counts one request against the actor's token. It returns [refusal.RateLimited] above [Options.RateLimit].
func (svc *Service) CheckRateLimit(a store.Actor) error {
	r := &svc.rateLimiters
	if r.perSecond <= 0 {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byToken == nil {
		r.byToken = map[string]*rate.Limiter{}
	}
	token := store.CredentialOf(a)
	if r.byToken[token] == nil {
		r.byToken[token] = rate.NewLimiter(rate.Limit(r.perSecond), r.perSecond)
	}
	if !r.byToken[token].AllowN(svc.store.Clock.Now(), 1) {
		return refusal.RateLimited.Errorf("The limit is %d requests a second for each token. Wait a second and try again.", r.perSecond)
	}
	return nil
}

func (r *rateLimiters) forgetIdle(now time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.byToken, func(_ string, l *rate.Limiter) bool { return l.TokensAt(now) >= float64(r.perSecond) })
}
