package account

import (
	"net/netip"
	"net/url"
	"strings"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/go-webauthn/webauthn/webauthn"

	"docket/board/internal/refusal"
)

// PasskeySite is the one origin at which a server's passkeys work, such as https://docket.example.com. Its host name is what
// WebAuthn calls the relying party. It is empty for a server at whose address browsers offer no passkeys.
type PasskeySite string

// ErrNoPasskeySite refuses every use of a passkey on a server whose [PasskeySite] is empty.
var ErrNoPasskeySite = refusal.Forbidden.Errorf("Browsers offer passkeys only at localhost, or over HTTPS at a host name. " +
	"Whoever runs the server can give it such an address as --public-url.")

// PasskeySiteOf returns the site of a server with this public URL. Browsers refuse passkeys at an IP address, so localhost
// stands in for 127.0.0.1, the default.
func PasskeySiteOf(publicURL string) PasskeySite {
	u, err := url.Parse(strings.ToLower(publicURL))
	if err != nil {
		return ""
	}
	if name := u.Hostname(); name == "127.0.0.1" || name == "::1" {
		u.Host = strings.TrimSuffix("localhost:"+u.Port(), ":")
	}
	_, notIP := netip.ParseAddr(u.Hostname())
	local := u.Hostname() == "localhost" || strings.HasSuffix(u.Hostname(), ".localhost")
	if notIP == nil || u.Scheme != "https" && !local {
		return ""
	}
	return PasskeySite(u.Scheme + "://" + u.Host)
}

// Host is the name that a passkey is made for, and works under.
func (s PasskeySite) Host() string {
	u, err := url.Parse(string(s))
	if err != nil {
		return ""
	}
	return u.Hostname()
}

// relyingParty asks for passkeys that verify their user, by a PIN or a fingerprint, and that can sign in without an email address.
// It accepts only the site's own port, since at localhost any other program could ask the browser for the same passkey.
func (s PasskeySite) relyingParty() (*webauthn.WebAuthn, error) {
	if s == "" {
		return nil, ErrNoPasskeySite
	}
	timeout := webauthn.TimeoutConfig{Timeout: challengeLife}
	rp, err := webauthn.New(&webauthn.Config{
		RPID: s.Host(), RPDisplayName: "Docket", RPOrigins: []string{string(s)},
		AuthenticatorSelection: protocol.AuthenticatorSelection{
			ResidentKey: protocol.ResidentKeyRequirementPreferred, UserVerification: protocol.VerificationRequired,
		},
		Timeouts: webauthn.TimeoutsConfig{Login: timeout, Registration: timeout},
	})
	if err != nil {
		return nil, ErrNoPasskeySite // the library does not take the host for a domain name
	}
	return rp, nil
}
