package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"docket/board/internal/refusal"
	"docket/board/outbound"
)

// Options says how to send.
type Options struct {
	// PublicURL starts every link. It has no final slash.
	PublicURL string
	// Mail is nil if there is no mail server.
	Mail *Mail
	// Allowed holds the private networks that people's addresses may reach.
	Allowed []netip.Prefix
	// Logger hears of faults. The default is [slog.Default].
	Logger *slog.Logger
}

// sendTimeout leaves time to report before the board gives a delivery out again.
const sendTimeout = SendingTime / 2

type sender struct {
	Options
	queue *Service
	http  *http.Client
	// sendTimeout is for one try.
	sendTimeout time.Duration
}

func newSender(svc *Service, o Options) *sender {
	o.Logger = cmp.Or(o.Logger, slog.Default())
	return &sender{o, svc, outbound.Client(o.Allowed), sendTimeout}
}

// Run sends until ctx ends. Each channel is sent to apart, so one that hangs delays no other.
func Run(ctx context.Context, svc *Service, o Options) {
	s := newSender(svc, o)
	defer s.http.CloseIdleConnections()
	var sending sync.WaitGroup
	defer sending.Wait()
	for failing := false; ctx.Err() == nil; {
		taken, err := svc.TakeDeliveries(ctx, time.Minute)
		for _, d := range taken {
			sending.Go(func() { s.deliver(ctx, d) })
		}
		if err != nil && !failing && ctx.Err() == nil {
			s.logFault("could not read deliveries", err)
		}
		failing = err != nil
		if len(taken) == 0 { // a board that fails or drains returns at once
			select {
			case <-time.After(time.Second):
			case <-ctx.Done():
			}
		}
	}
}

func (s *sender) deliver(ctx context.Context, d Delivery) {
	limited, cancel := context.WithTimeout(ctx, s.sendTimeout)
	defer cancel()
	report := s.send(limited, d)
	switch {
	case report.Error == "":
	case ctx.Err() != nil:
		report = Report{Error: "The server stopped while it was sending."}
	case errors.Is(limited.Err(), context.DeadlineExceeded):
		report = Report{Error: fmt.Sprintf("No answer came in %.0f seconds.", s.sendTimeout.Seconds())}
	}
	if err := s.queue.ReportDelivery(context.WithoutCancel(ctx), d, report); err != nil {
		s.logFault("could not record a delivery", err)
	}
}

func (s *sender) send(ctx context.Context, d Delivery) Report {
	switch d.Kind {
	case EmailChannel:
		if d.Notices[0].Reason == ReasonConfirm {
			return s.Mail.send(ctx, d, s.confirmation(d))
		}
		return s.Mail.send(ctx, d, s.compose(d.Notices))
	case NtfyChannel:
		return s.publish(ctx, d.Address, s.compose(d.Notices))
	case SlackChannel:
		return post(ctx, s.http, d.Address, slackMessage(s.compose(d.Notices)), nil)
	default:
		return s.callWebhook(ctx, d)
	}
}

// logFault prefers the fault behind a refusal. Some have none, such as that of a busy database.
func (s *sender) logFault(what string, err error) {
	s.Logger.Error(what, "error", cmp.Or(refusal.Of(err).Unwrap(), err))
}
