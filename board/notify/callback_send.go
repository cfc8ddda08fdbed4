package notify

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strings"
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

// Composer returns the body of a call, or nil if there is no longer anything to say.
type Composer func(context.Context, Call) ([]byte, error)

func (s *sender) sendCallback(ctx context.Context, d Delivery) Report {
	n := d.Notices[0]
	body, err := s.Compose(ctx, Call{Actor: store.ForStoredToken(d.tokenHash), Task: d.sentAs, Progress: n.Progress, At: n.At})
	if err != nil {
		if errors.Is(err, refusal.ErrCredential) || refusal.Of(err).Code == refusal.NotFound {
			return Report{Error: "The token no longer sees the task.", Gone: true}
		}
		if ctx.Err() == nil {
			s.logFault("could not compose an A2A push", err)
		}
		return Report{Error: "The task could not be read."}
	}
	if body == nil {
		return Report{}
	}
	report := s.call(ctx, d.callback, body)
	// What follows a colon can quote the address or the receiver's reply, and so a secret.
	report.Error, _, _ = strings.Cut(report.Error, ":")
	if report.Error != "" && d.firstTry {
		s.Logger.Info("an A2A push failed", "task", d.sentAs, "error", report.Error)
	}
	return report
}

func (s *sender) call(ctx context.Context, c Callback, body []byte) Report {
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
