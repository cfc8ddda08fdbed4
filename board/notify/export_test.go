package notify

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"time"

	"github.com/wneessen/go-mail"

	"docket/board/internal/store"
)

// Flush sends whatever is due at the board's time, one after another.
func Flush(ctx context.Context, svc *Service, o Options) error {
	return FlushWithin(ctx, svc, o, sendTimeout)
}

// FlushWithin gives each try only so long.
func FlushWithin(ctx context.Context, svc *Service, o Options, limit time.Duration) error {
	s := newSender(svc, o)
	s.sendTimeout = limit
	defer s.http.CloseIdleConnections()
	for {
		taken, err := svc.TakeDeliveries(ctx, 0)
		if len(taken) == 0 {
			return err
		}
		for _, d := range taken {
			s.deliver(ctx, d)
		}
	}
}

// Tidy does this package's part of what a server does once a minute.
func Tidy(ctx context.Context, svc *Service) error {
	return svc.store.Transact(ctx, store.Write, RemoveSpentCallbacks)
}

// Trust makes the mail client believe a test's certificates.
func (m *Mail) Trust(roots *x509.CertPool) {
	m.options = append(m.options, mail.WithTLSConfig(&tls.Config{ServerName: m.host, RootCAs: roots}))
}
