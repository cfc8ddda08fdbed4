package board

import (
	"cmp"
	"net/mail"
	"net/url"
	"path"
	"regexp"
	"strings"

	"docket/board/internal/refusal"
)

var ntfyTopic = regexp.MustCompile(`^[-_A-Za-z0-9]{1,64}$`)

// check says nothing of where an address leads, since a name can lead elsewhere by the time that it is dialled.
func (n *NewChannel) check() error {
	allowed := []ChannelKind{EmailChannel, NtfyChannel}
	if n.Project != "" {
		allowed = []ChannelKind{SlackChannel, WebhookChannel}
	}
	n.Address = strings.TrimSpace(n.Address)
	if err := cmp.Or(refusal.CheckOneOf("kind of channel", n.Kind, allowed...), refusal.CheckLength("address", n.Address, refusal.MaxLine), refusal.CheckPresent("address", n.Address)); err != nil {
		return err
	}
	if n.Kind == EmailChannel {
		if parsed, err := mail.ParseAddress(n.Address); err != nil || parsed.Address != n.Address {
			return Invalid.Errorf("Give one email address, like ana@example.com.")
		}
		return nil
	}
	u, err := url.Parse(n.Address)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" {
		return Invalid.Errorf("Give the whole address, starting with https://.")
	}
	if n.Kind == NtfyChannel && !ntfyTopic.MatchString(path.Base(u.Path)) {
		return Invalid.Errorf("End the address with a topic of up to 64 letters, digits, - and _, like https://ntfy.sh/TOPIC.")
	}
	return nil
}

// shownAddress keeps a URL's host and the end of its path, which tell channels apart. The rest is as good as a password.
func (c channel) shownAddress() string {
	u, err := url.Parse(c.address)
	if c.kind == EmailChannel || err != nil {
		return c.address
	}
	end := []rune(strings.Trim(u.Path, "/"))
	return u.Scheme + "://" + u.Host + "/…" + string(end[len(end)-min(len(end)/2, 4):])
}
