package main

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strings"

	"docket/board"
	"docket/board/account"
	"docket/board/notify"
	"docket/cmd/docket/internal/server"
	"docket/web"
)

// listenFlags holds the flags that say how the server is reached.
type listenFlags struct {
	Listen        string   `default:"127.0.0.1:7070" placeholder:"ADDRESS" help:"Where to listen. The default is ${default}."`
	PublicURL     string   `name:"public-url" placeholder:"URL" help:"The address that people and assistants use, if it is not that one."`
	AllowHost     []string `placeholder:"NAME" help:"Further host names to answer to."`
	TrustedProxy  []string `placeholder:"CIDR" help:"Proxies whose X-Forwarded-For is believed, such as 127.0.0.1."`
	TLSCert       string   `name:"tls-cert" placeholder:"FILE" help:"Speak HTTPS, with this PEM certificate and its chain."`
	TLSKey        string   `name:"tls-key" placeholder:"FILE" help:"That certificate's PEM key."`
	MetricsListen string   `placeholder:"ADDRESS" help:"Serve Prometheus metrics at /metrics on this address. They are off by default."`
}

func (l listenFlags) listen(ctx context.Context) (*server.Server, error) {
	proxies, err := parseNetworks("--trusted-proxy", l.TrustedProxy)
	if err != nil {
		return nil, err
	}
	return server.Listen(ctx, server.Site{
		Address: l.Listen, PublicURL: l.PublicURL, Hosts: l.AllowHost, Proxies: proxies, CertFile: l.TLSCert, KeyFile: l.TLSKey,
		MetricsAddress: l.MetricsListen,
	})
}

func parseNetworks(flag string, texts []string) (networks []netip.Prefix, err error) {
	for _, text := range texts {
		text = strings.TrimSpace(text)
		if ip, err := netip.ParseAddr(text); err == nil {
			text = fmt.Sprint(ip, "/", ip.BitLen())
		}
		network, err := netip.ParsePrefix(text)
		if err != nil {
			return nil, fmt.Errorf("%s takes IP addresses, or networks like 10.0.0.0/8, not %q", flag, text)
		}
		networks = append(networks, network)
	}
	return networks, nil
}

// signOnFlags holds the flags that say how people sign in.
type signOnFlags struct {
	OIDCIssuer       string     `name:"oidc-issuer" placeholder:"URL" help:"An OpenID Connect provider that people sign in with. Register PUBLIC-URL/login/sso/callback there."`
	OIDCClientID     string     `name:"oidc-client-id" placeholder:"ID" help:"This server's id at that provider."`
	OIDCClientSecret string     `name:"oidc-client-secret" placeholder:"SECRET" help:"Its secret, if it has one. Set DOCKET_OIDC_CLIENT_SECRET to keep it off the command line."`
	OIDCName         string     `name:"oidc-name" placeholder:"NAME" help:"What the sign-in page calls the provider, such as Okta."`
	OIDCDomain       []string   `name:"oidc-domain" placeholder:"DOMAIN" help:"Email domains whose people join without an invitation. By default nobody does."`
	OIDCRole         board.Role `name:"oidc-role" enum:"member,viewer" default:"member" help:"The role that they join with: member or viewer."`
	Passwords        bool       `default:"true" help:"Let people use passwords. With --passwords=false, they need single sign-on."`
}

var domainName = regexp.MustCompile(`^[\pL\pN-]+(\.[\pL\pN-]+)*$`)

// rules returns the board's sign-in settings, after checking all that can be checked without asking the provider.
func (s signOnFlags) rules() (account.SignOn, error) {
	rules := account.SignOn{Issuer: s.OIDCIssuer, Role: s.OIDCRole, NoPasswords: !s.Passwords}
	for _, domain := range s.OIDCDomain {
		if domain = strings.TrimSpace(domain); !domainName.MatchString(domain) {
			return rules, fmt.Errorf("--oidc-domain takes whole domains, like example.com, not %q", domain)
		}
		rules.Domains = append(rules.Domains, domain)
	}
	return rules, s.checkProvider()
}

func (s signOnFlags) checkProvider() error {
	switch {
	case s.OIDCIssuer == "" && !s.Passwords:
		return errors.New("--passwords=false needs --oidc-issuer, or nobody could sign in")
	case s.OIDCIssuer == "" && (s.OIDCClientID+s.OIDCClientSecret+s.OIDCName != "" || len(s.OIDCDomain) > 0):
		return errors.New("the other --oidc flags need --oidc-issuer")
	case s.OIDCIssuer == "":
		return nil
	}
	if err := web.CheckIssuer(s.OIDCIssuer); err != nil {
		return err
	}
	if s.OIDCClientID == "" {
		return errors.New("--oidc-issuer needs --oidc-client-id")
	}
	return nil
}

// provider returns the single sign-on provider's settings, or nil if there is none.
func (s signOnFlags) provider() *web.Provider {
	if s.OIDCIssuer == "" {
		return nil
	}
	return &web.Provider{ClientID: s.OIDCClientID, ClientSecret: s.OIDCClientSecret, Name: s.OIDCName}
}

// notifyFlags holds the flags that say how notifications leave the server.
type notifyFlags struct {
	SMTP         string   `name:"smtp" placeholder:"URL" help:"The mail server, as smtp://USER:PASSWORD@HOST:587. Set DOCKET_SMTP to keep the password off the command line."`
	MailFrom     string   `placeholder:"ADDRESS" help:"Whom email is from."`
	AllowNetwork []string `placeholder:"CIDR" help:"Private networks that notifications and OAuth clients' documents may be on, such as 192.168.1.0/24."`
}

// mail returns the mail server's settings, or nil if there is none.
func (n notifyFlags) mail() (mail *notify.Mail, err error) {
	if (n.SMTP == "") != (n.MailFrom == "") {
		return nil, errors.New("give both --smtp and --mail-from, or neither")
	}
	if n.SMTP != "" {
		mail, err = notify.NewMail(n.SMTP, n.MailFrom)
	}
	return mail, err
}
