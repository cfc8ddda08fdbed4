package notify

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
)

// Call is one change of a task that a [Callback] is to be told.
type Call struct {
	// Actor is the callback's token. The body shows only what it sees now.
	Actor store.Actor
	// Task is the task's A2A id.
	Task     string
	Progress Progress
	At       time.Time
}

// CallSource is the A2A side of sending to a [Callback].
type CallSource interface {
	// Compose returns the body of a call, or nil if there is no longer anything to say.
	Compose(context.Context, Call) ([]byte, error)
	// Delivered is told that the receiver has accepted the body.
	Delivered(context.Context, Call) error
}

func (s *sender) sendCallback(ctx context.Context, d Delivery) Report {
	n := d.Notices[0]
	call := Call{Actor: store.ForStoredToken(d.tokenHash), Task: d.task, Progress: n.Progress, At: n.At}
	body, err := s.Calls.Compose(ctx, call)
	if err != nil || body == nil {
		return s.reportOfSource(ctx, err)
	}
	report := Report{Error: "Too many pushes are under way."}
	if s.calls.start(d.tokenHash) {
		report = s.postToCallback(ctx, d.callback, body)
		s.calls.end(d.tokenHash)
	}
	if report.Error == "" {
		return s.reportOfSource(ctx, s.Calls.Delivered(ctx, call))
	}
	// What follows a colon can quote the address or the receiver's reply, and so a secret.
	report.Error, _, _ = strings.Cut(report.Error, ":")
	if d.firstTry {
		s.Logger.Info("an A2A push failed", "task", d.task, "error", report.Error)
	}
	return report
}

// reportOfSource turns the error of a [CallSource], which may be nil, into a report.
func (s *sender) reportOfSource(ctx context.Context, err error) Report {
	switch {
	case err == nil:
		return Report{}
	case errors.Is(err, refusal.ErrCredential), refusal.Of(err).Code == refusal.NotFound:
		return Report{Error: "The token no longer sees the task.", Gone: true}
	case ctx.Err() == nil:
		s.logFault("could not read the task of an A2A push", err)
	}
	return Report{Error: "The task could not be read."}
}

func (s *sender) postToCallback(ctx context.Context, c Callback, body []byte) Report {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL, bytes.NewReader(body))
	if err != nil {
		return failureReport(err)
	}
	request.Header.Set("Content-Type", "application/a2a+json")
	if c.Token != "" {
		request.Header.Set("A2A-Notification-Token", c.Token)
	}
	if c.Credentials != "" {
		request.Header.Set("Authorization", c.Scheme+" "+c.Credentials)
	}
	return do(s.http, request)
}

// openCalls holds a node to the limits of [dueCallbacks], which cannot count a call whose callback was removed after it began.
type openCalls struct {
	mu     sync.Mutex
	tokens []string // a hash for each call
}

// start reports whether there is room for another call, and counts it if so.
func (o *openCalls) start(tokenHash string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	own := 0
	for _, hash := range o.tokens {
		if hash == tokenHash {
			own++
		}
	}
	if own >= maxCallsOfToken || len(o.tokens) >= maxCalls {
		return false
	}
	o.tokens = append(o.tokens, tokenHash)
	return true
}

func (o *openCalls) end(tokenHash string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	i := slices.Index(o.tokens, tokenHash)
	o.tokens = slices.Delete(o.tokens, i, i+1)
}
