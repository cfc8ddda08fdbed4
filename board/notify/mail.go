package notify

import (
	"context"
	"errors"
	"fmt"
	netmail "net/mail"
	"net/url"
	"strconv"
	"strings"

	"github.com/wneessen/go-mail"
)

// Mail is an SMTP server and the From address of its messages. The operator chooses it, so unlike a channel's address it may
// be on a private network.
type Mail struct {
	host    string
	options []mail.Option
	from    *netmail.Address
}

// NewMail reads smtp://USER:PASSWORD@HOST:PORT, which requires STARTTLS; smtps:// for TLS from the start; or smtp+plain:// for none.
// Its errors do not repeat the password.
func NewMail(server, from string) (*Mail, error) {
	u, err := url.Parse(server)
	if err != nil || u.Hostname() == "" || strings.Trim(u.Path, "/") != "" {
		return nil, errors.New("the mail server must be like smtp://USER:PASSWORD@HOST:587, with signs such as / and # in the password percent-encoded")
	}
	m := &Mail{host: u.Hostname(), options: []mail.Option{mail.WithTimeout(sendTimeout)}}
	if m.from, err = netmail.ParseAddress(from); err != nil {
		return nil, errors.New("the sender must be one address, like docket@example.com")
	}
	// Prefer PLAIN and LOGIN, which are safe inside TLS. Relays that store only hashes of passwords may still offer CRAM-MD5 and
	// the like, which then fail.
	auth := mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlain, mail.SMTPAuthLogin)
	switch u.Scheme {
	case "smtp":
		m.options = append(m.options, mail.WithPort(587), mail.WithTLSPolicy(mail.TLSMandatory))
	case "smtps":
		m.options = append(m.options, mail.WithPort(465), mail.WithSSL())
	case "smtp+plain":
		m.options = append(m.options, mail.WithPort(25), mail.WithTLSPolicy(mail.NoTLS))
		auth = mail.WithSMTPAuth(mail.SMTPAuthPlain) // without TLS, the library sends a password only to localhost
	default:
		return nil, errors.New("the mail server must start with smtp://, smtps:// or smtp+plain://")
	}
	if port, err := strconv.Atoi(u.Port()); err == nil {
		m.options = append(m.options, mail.WithPort(port))
	}
	if password, _ := u.User.Password(); u.User != nil {
		m.options = append(m.options, auth, mail.WithUsername(u.User.Username()), mail.WithPassword(password))
	}
	_, err = mail.NewClient(m.host, m.options...)
	return m, err
}

func (m *Mail) send(ctx context.Context, d Delivery, content message) Report {
	if m == nil {
		return Report{Error: "This server sends no mail. Whoever runs Docket can start it with --smtp."}
	}
	msg := mail.NewMsg()
	msg.FromMailAddress(m.from)
	msg.ToMailAddress(&netmail.Address{Address: d.Address})
	// The middle dot is not ASCII, which makes the library encode the whole subject. So a user's text that looks like a MIME
	// encoded word (=?utf-8?...) is not decoded by the reader's mail program.
	msg.Subject("Docket · " + content.subject)
	msg.SetMessageIDWithValue(fmt.Sprintf("%s.%d@docket", d.Notices[0].ID, len(d.Notices))) // the same on a retry, so duplicates can be dropped
	msg.SetGenHeader("Auto-Submitted", "auto-generated")
	msg.SetBodyString(mail.TypeTextPlain, mailBody(content))
	client, err := mail.NewClient(m.host, m.options...)
	if err != nil {
		return failureReport(err)
	}
	// The library obeys ctx only while it dials, so it runs in a goroutine. If ctx ends first, the library's own timeouts end that
	// goroutine.
	done := make(chan error, 1)
	go func() { done <- client.DialAndSendWithContext(ctx, msg) }()
	select {
	case err = <-done:
	case <-ctx.Done():
		return failureReport(ctx.Err())
	}
	if msg.IsDelivered() { // even if closing the connection then failed
		return Report{}
	}
	report := failureReport(err)
	sendErr, ok := errors.AsType[*mail.SendError](err)
	report.Refused = ok && sendErr.Reason == mail.ErrSMTPDataClose && sendErr.ErrorCode() >= 500
	return report
}

func mailBody(m message) (body string) {
	for _, i := range m.items {
		body = joinNonEmpty("\n\n", body, joinNonEmpty("\n", i.headline, i.detail, i.link))
	}
	if m.rest != "" {
		body += "\n\n" + m.rest + "\n" + m.link
	}
	return body + "\n"
}
