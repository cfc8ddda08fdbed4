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

// Mail is a mail server, and whom its messages are from. The operator names it, so it may be on any network.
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
	// Relays that store only hashes of passwords still offer CRAM-MD5 and the like, which then fail. Inside TLS, PLAIN is as safe.
	auth := mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlain, mail.SMTPAuthLogin)
	switch u.Scheme {
	case "smtp":
		m.options = append(m.options, mail.WithPort(587), mail.WithTLSPolicy(mail.TLSMandatory))
	case "smtps":
		m.options = append(m.options, mail.WithPort(465), mail.WithSSL())
	case "smtp+plain":
		m.options, auth = append(m.options, mail.WithPort(25), mail.WithTLSPolicy(mail.NoTLS)), mail.WithSMTPAuth(mail.SMTPAuthPlain) // which is refused unless to this machine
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
	// The dot is not ASCII, so the subject is always encoded whole, and text that looks like an encoded word stays text.
	msg.Subject("Docket · " + content.subject)
	msg.SetMessageIDWithValue(fmt.Sprintf("%s.%d@docket", d.Notices[0].ID, len(d.Notices))) // so that a repeat can be told
	msg.SetGenHeader("Auto-Submitted", "auto-generated")
	msg.SetBodyString(mail.TypeTextPlain, mailBody(content))
	client, err := mail.NewClient(m.host, m.options...)
	if err != nil {
		return failure(err)
	}
	// The library heeds ctx only while it dials. Its own deadlines end a call that is left behind.
	done := make(chan error, 1)
	go func() { done <- client.DialAndSendWithContext(ctx, msg) }()
	select {
	case err = <-done:
	case <-ctx.Done():
		return failure(ctx.Err())
	}
	if msg.IsDelivered() { // whatever became of the goodbye
		return Report{}
	}
	report := failure(err)
	refusal, ok := errors.AsType[*mail.SendError](err)
	report.Refused = ok && refusal.Reason == mail.ErrSMTPDataClose && refusal.ErrorCode() >= 500
	return report
}

func mailBody(m message) (body string) {
	for _, i := range m.items {
		body = paragraphs("\n\n", body, paragraphs("\n", i.headline, i.detail, i.link))
	}
	if m.rest != "" {
		body += "\n\n" + m.rest + "\n" + m.link
	}
	return body + "\n"
}
