package notify_test

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"mime/quotedprintable"
	"net"
	"net/mail"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"docket/board/notify"
)

type letter struct {
	to []string
	*mail.Message
}

// mailbox is one connection to a mail server that wants the password p@ss/word.
type mailbox struct {
	got      chan letter
	to       []string
	signedIn bool
	// curt hangs up straight after it has taken a letter.
	curt bool
	conn net.Conn
}

func (*mailbox) AuthMechanisms() []string { return []string{sasl.Plain} }
func (*mailbox) Logout() error            { return nil }

func (m *mailbox) Reset() {
	if m.curt {
		_ = m.conn.Close()
	}
}

func (m *mailbox) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, _, password string) error {
		if m.signedIn = password == "p@ss/word"; !m.signedIn {
			return errors.New("wrong password")
		}
		return nil
	}), nil
}

func (m *mailbox) Mail(string, *smtp.MailOptions) error {
	if !m.signedIn {
		return smtp.ErrAuthRequired
	}
	return nil
}

func (m *mailbox) Rcpt(to string, _ *smtp.RcptOptions) error {
	m.to = append(m.to, to)
	return nil
}

func (m *mailbox) Data(r io.Reader) error {
	text := must(io.ReadAll(r))
	if bytes.Contains(text, []byte("virus")) {
		return &smtp.SMTPError{Code: 554, Message: "not that"}
	}
	m.got <- letter{m.to, must(mail.ReadMessage(bytes.NewReader(text)))}
	m.curt = bytes.Contains(text, []byte("goodbye"))
	return nil
}

func serveMail(t *testing.T) (address string, got chan letter) {
	got = make(chan letter, 10)
	server := smtp.NewServer(smtp.BackendFunc(func(c *smtp.Conn) (smtp.Session, error) { return &mailbox{got: got, conn: c.Conn()}, nil }))
	server.AllowInsecureAuth = true
	l := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	go func() { _ = server.Serve(l) }()
	t.Cleanup(func() { _ = server.Close() })
	return l.Addr().String(), got
}

func TestMailKeepsUsersTextOutOfItsHeaders(t *testing.T) {
	w := newWorld(t)
	address, got := serveMail(t)
	w.options.Mail = must(notify.NewMail("smtp+plain://docket:p%40ss%2Fword@"+address, "Docket <docket@example.com>"))
	w.channel(notify.EmailChannel, "ana@example.com")
	link := w.ask("Ship?\r\nBcc: eve@example.com =?utf-8?q?=0D=0A?= <b>now</b>")
	w.flush()
	l := next(t, got, 1)[0]
	const said = "bot (Ana’s) asks for approval: Ship? Bcc: eve@example.com =?utf-8?q?=0D=0A?= <b>now</b>"
	subject := must(new(mime.WordDecoder).DecodeHeader(l.Header.Get("Subject")))
	if subject != "Docket · "+said || !slices.Equal(l.to, []string{"ana@example.com"}) || l.Header.Get("Bcc") != "" {
		t.Errorf("%v got %q, with %v", l.to, subject, l.Header)
	}
	wantIn(t, l.Header.Get("Content-Type"), "text/plain")
	wantIn(t, string(must(io.ReadAll(quotedprintable.NewReader(l.Body)))), said+"\r\nWEB-1 Launch\r\n"+link)
}

func TestMailThatCannotBeSentSaysWhyAndIsKept(t *testing.T) {
	w := newWorld(t)
	address, got := serveMail(t)
	c := w.channel(notify.EmailChannel, "ana@example.com")
	w.ask("Ship?")
	w.flush()
	wantIn(t, w.state(c).Sendings[0].Error, "--smtp")
	for _, try := range []struct{ start, says string }{
		{"smtp://docket:p%40ss%2Fword@", "STARTTLS"}, {"smtp+plain://docket:other@", "wrong password"}, {"smtp+plain://docket:p%40ss%2Fword@", ""},
	} {
		next(t, got, 0)
		w.options.Mail = must(notify.NewMail(try.start+address, "docket@example.com"))
		w.Clock.Advance(time.Minute)
		w.flush()
		wantIn(t, w.state(c).Sendings[0].Error, try.says)
	}
	next(t, got, 1)
}

func TestAWrongMailSettingIsRefusedWithoutItsPassword(t *testing.T) {
	for server, from := range map[string]string{
		"mail.example.com:587": "a@example.com", "http://u:hush@mail.example.com": "a@example.com", "smtp://u:hush/x@mail.example.com": "a@example.com",
		"smtp://u:hush@mail.example.com:99999": "a@example.com", "smtp://u:hush@mail.example.com": "",
	} {
		if _, err := notify.NewMail(server, from); err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: %v", server, err)
		}
	}
}

func TestOneRefusedNoticeKeepsNoOtherOutOfTheMailAndNoneComesTwice(t *testing.T) {
	w := newWorld(t)
	address, got := serveMail(t)
	w.options.Mail = must(notify.NewMail("smtp+plain://docket:p%40ss%2Fword@"+address, "docket@example.com"))
	c := w.channel(notify.EmailChannel, "ana@example.com")
	for _, prompt := range []string{"First?", "virus", "Third?", "goodbye"} {
		w.ask(prompt)
	}
	for range 10 {
		w.flush()
		w.Clock.Advance(time.Minute)
	}
	letters := next(t, got, 2)
	wantIn(t, string(must(io.ReadAll(letters[0].Body))), "First?")
	wantIn(t, string(must(io.ReadAll(letters[1].Body))), "Third?", "goodbye")
	if s := w.state(c); s.Waiting != 1 {
		t.Errorf("the channel is %+v", s)
	}
}
