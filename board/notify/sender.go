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

// sendTimeout limits one attempt. It is half of [DeliveryLease], which leaves time to report before the delivery is given out
// again.
const sendTimeout = DeliveryLease / 2

// Options says how to send.
type Options struct {
	// PublicURL starts every link. It has no final slash.
	PublicURL string
	// Mail is nil if there is no mail server.
	Mail *Mail
	// Allowed holds the private networks that a channel's URL may point to.
	Allowed []netip.Prefix
	// Calls is needed if the board has any [Callback].
	Calls CallSource
	// Logger receives the sender's own errors. The default is [slog.Default].
	Logger *slog.Logger
}

type sender struct {
	Options
	queue       *Service
	http        *http.Client
	sendTimeout time.Duration
	calls       openCalls
}

// Run sends queued notices until ctx ends. Each delivery has its own goroutine, so a channel that hangs delays no other.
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
		if len(taken) == 0 { // TakeDeliveries returns at once on an error or a shutdown, so do not spin
			select {
			case <-time.After(time.Second):
			case <-ctx.Done():
			}
		}
	}
}

func newSender(svc *Service, o Options) *sender {
	o.Logger = cmp.Or(o.Logger, slog.Default())
	return &sender{Options: o, queue: svc, http: outbound.Client(o.Allowed), sendTimeout: sendTimeout}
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
	case PushChannel:
		return s.sendPush(ctx, d)
	case CallbackChannel:
		return s.sendCallback(ctx, d)
	case NtfyChannel:
		return s.sendNtfy(ctx, d.Address, s.compose(d.Notices))
	case SlackChannel:
		return post(ctx, s.http, d.Address, slackMessage(s.compose(d.Notices)), nil)
	default:
		return s.callWebhook(ctx, d)
	}
}

// logFault logs the error behind a refusal, or the refusal itself if there is none, as for a busy database.
func (s *sender) logFault(what string, err error) {
	s.Logger.Error(what, "error", cmp.Or(refusal.Of(err).Unwrap(), err))
}
