package main

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"docket/board"
	"docket/web"
)

// signingOn holds the flags that say how people sign in.
type signingOn struct {
	OIDCIssuer       string     `name:"oidc-issuer" placeholder:"URL" help:"An OpenID Connect provider that people sign in with. Register PUBLIC-URL/login/sso/callback there."`
	OIDCClientID     string     `name:"oidc-client-id" placeholder:"ID" help:"This server's id at that provider."`
	OIDCClientSecret string     `name:"oidc-client-secret" placeholder:"SECRET" help:"Its secret, if it has one. Set DOCKET_OIDC_CLIENT_SECRET to keep it off the command line."`
	OIDCName         string     `name:"oidc-name" placeholder:"NAME" help:"What the sign-in page calls the provider, such as Okta."`
	OIDCDomain       []string   `name:"oidc-domain" placeholder:"DOMAIN" help:"Email domains whose people join without an invitation. By default nobody does."`
	OIDCRole         board.Role `name:"oidc-role" enum:"member,viewer" default:"member" help:"The role that they join with: member or viewer."`
	Passwords        bool       `default:"true" help:"Let people use passwords. With --passwords=false, they need single sign-on."`
}

var domainName = regexp.MustCompile(`^[\pL\pN-]+(\.[\pL\pN-]+)*$`)

// rules checks all that can be checked without asking the provider.
func (s signingOn) rules() (board.SignOn, error) {
	rules := board.SignOn{Issuer: s.OIDCIssuer, Role: s.OIDCRole, NoPasswords: !s.Passwords}
	for _, domain := range s.OIDCDomain {
		if domain = strings.TrimSpace(domain); !domainName.MatchString(domain) {
			return rules, fmt.Errorf("--oidc-domain takes whole domains, like example.com, not %q", domain)
		}
		rules.Domains = append(rules.Domains, domain)
	}
	return rules, s.checkProvider()
}

func (s signingOn) checkProvider() error {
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

// provider gives nil if none is named.
func (s signingOn) provider() *web.Provider {
	if s.OIDCIssuer == "" {
		return nil
	}
	return &web.Provider{ClientID: s.OIDCClientID, ClientSecret: s.OIDCClientSecret, Name: s.OIDCName}
}
