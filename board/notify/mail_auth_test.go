package notify_test

import (
	"crypto/tls"
	"io"
	"mime/quotedprintable"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"docket/board/notify"
)

// boastfulMailbox offers mechanisms that need the password in the clear, as a relay that stores only hashes may.
type boastfulMailbox struct{ mailbox }

func (*boastfulMailbox) AuthMechanisms() []string {
	return []string{"SCRAM-SHA-256", "NTLM", "CRAM-MD5", sasl.Plain}
}

func (m *boastfulMailbox) Auth(mechanism string) (sasl.Server, error) {
	if mechanism != sasl.Plain {
		return nil, smtp.ErrAuthFailed
	}
	return m.mailbox.Auth(mechanism)
}

func TestMailIsSentThroughARelayThatOffersMechanismsWhichCannotSucceed(t *testing.T) {
	for _, scheme := range []string{"smtp", "smtps"} {
		t.Run(scheme, func(t *testing.T) {
			w := newWorld(t)
			certified := httptest.NewTLSServer(nil) // for its certificate, which is good for 127.0.0.1
			defer certified.Close()
			got := make(chan letter, 1)
			relay := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &boastfulMailbox{mailbox{got: got}}, nil }))
			relay.TLSConfig = &tls.Config{Certificates: certified.TLS.Certificates}
			l := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
			if scheme == "smtps" {
				l = tls.NewListener(l, relay.TLSConfig)
			}
			go func() { _ = relay.Serve(l) }()
			defer relay.Close()

			w.options.Mail = must(notify.NewMail(scheme+"://docket:p%40ss%2Fword@"+l.Addr().String(), "docket@example.com"))
			w.options.Mail.Trust(certified.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs)
			c := w.channel(notify.EmailChannel, "ana@example.com")
			w.ask("Ship?")
			w.flush()
			if len(got) != 1 {
				t.Errorf("nothing came: %+v", w.state(c).Sendings)
			}
		})
	}
}

func TestTheConfirmationMailHasItsLinkAndNothingOfTheBoard(t *testing.T) {
	w := newWorld(t)
	address, got := serveMail(t)
	w.options.Mail = must(notify.NewMail("smtp+plain://docket:p%40ss%2Fword@"+address, "docket@example.com"))
	c := w.channel(notify.EmailChannel, "home@example.org")
	w.ask("Ship?")
	w.flush()
	body := string(must(io.ReadAll(quotedprintable.NewReader(next(t, got, 1)[0].Body))))
	_, secret, found := strings.Cut(body, site+"/account/notifications/confirm?channel="+c.ID+"&link=")
	if !found || strings.Contains(body, "Ship?") || !strings.Contains(body, "ana@example.com") {
		t.Fatalf("the mail says %s", body)
	}
	must(0, w.Notifications.ConfirmChannel(t.Context(), w.ana.Actor, c.ID, strings.TrimSpace(secret)))
}
