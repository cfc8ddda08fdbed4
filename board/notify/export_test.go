package notify

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"time"

	"github.com/wneessen/go-mail"

	"docket/board"
)

// Flush sends whatever is due at the board's time, one after another.
func Flush(ctx context.Context, b *board.Board, o Options) error {
	return FlushWithin(ctx, b, o, patience)
}

// FlushWithin gives each try only so long.
func FlushWithin(ctx context.Context, b *board.Board, o Options, limit time.Duration) error {
	s := newSender(b, o)
	s.patience = limit
	defer s.http.CloseIdleConnections()
	for {
		taken, err := b.TakeDeliveries(ctx, 0)
		if len(taken) == 0 {
			return err
		}
		for _, d := range taken {
			s.deliver(ctx, d)
		}
	}
}

// Trust makes the mail client believe a test's certificates.
func (m *Mail) Trust(roots *x509.CertPool) {
	m.options = append(m.options, mail.WithTLSConfig(&tls.Config{ServerName: m.host, RootCAs: roots}))
}
