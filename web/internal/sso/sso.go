// Package sso speaks OpenID Connect to the provider that people sign in with. It finds out who somebody is, and [board] decides what follows.
package sso

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"docket/board"
)

// CallbackPath ends the redirect address that is registered with the provider.
const CallbackPath = "/login/sso/callback"

const (
	requestTimeout = 10 * time.Second
	maxRedirects   = 10
)

// Options says how the provider knows this server. The issuer is the board's.
type Options struct {
	Board     *board.Board
	PublicURL string
	ClientID  string
	// ClientSecret is empty for a public client.
	ClientSecret string
	// Name is what pages call the provider. The default is "single sign-on".
	Name string
}

// Provider is an OpenID Connect provider. Its errors are refusals fit for a page, and wrap the cause for the log.
type Provider struct {
	options Options
	issuer  string
	client  *http.Client
	found   atomic.Pointer[endpoints]
}

type endpoints struct {
	*oidc.Provider
	oauth *oauth2.Config
}

// New makes no request, so a provider that is down stops nothing else.
func New(o Options) *Provider {
	return &Provider{options: o, issuer: o.Board.Accounts.SignOn().Issuer, client: &http.Client{Timeout: requestTimeout, CheckRedirect: staySecure}}
}

var errPlainHTTP = errors.New("redirected to plain HTTP")

// staySecure keeps a redirect from carrying the client secret, or fetching keys, in the clear.
func staySecure(next *http.Request, earlier []*http.Request) error {
	if !Secure(next.URL.String()) {
		return errPlainHTTP
	} else if len(earlier) >= maxRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

// Name is what pages call the provider.
func (p *Provider) Name() string { return cmp.Or(p.options.Name, "single sign-on") }

// RedirectURL is the address to register with the provider.
func (p *Provider) RedirectURL() string { return p.options.PublicURL + CallbackPath }

// Secure reports whether secrets may be sent to an address: it is HTTPS, or on this computer.
func Secure(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" {
		return false
	}
	return u.Scheme == "https" || u.Scheme == "http" && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}

// Check reads the provider's description, unless that has been done. A failure is tried again by the next use.
func (p *Provider) Check(ctx context.Context) error {
	_, err := p.discover(ctx)
	return err
}

func (p *Provider) discover(ctx context.Context) (*endpoints, error) {
	if e := p.found.Load(); e != nil {
		return e, nil
	}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, p.client), p.issuer)
	if other, ok := errors.AsType[*oidc.IssuerMismatchError](err); ok {
		return nil, p.unavailable(err, fmt.Sprintf("The provider calls itself %.200q. The server needs exactly that as --oidc-issuer.", other.Discovered))
	} else if err != nil {
		return nil, p.unavailable(err, "The provider does not answer. Try again shortly. If this lasts, the server's --oidc-issuer may be wrong.")
	}
	if err := checkEndpoints(provider); err != nil {
		return nil, p.unavailable(err, "The provider at --oidc-issuer does not offer sign-in over HTTPS.")
	}
	endpoint := provider.Endpoint()
	if p.options.ClientSecret == "" {
		endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	p.found.CompareAndSwap(nil, &endpoints{provider, &oauth2.Config{
		ClientID: p.options.ClientID, ClientSecret: p.options.ClientSecret, Endpoint: endpoint, RedirectURL: p.RedirectURL(),
		Scopes: []string{oidc.ScopeOpenID, oidc.ScopeEmail, oidc.ScopeProfile},
	}})
	return p.found.Load(), nil
}

func checkEndpoints(provider *oidc.Provider) error {
	var keys struct {
		URL string `json:"jwks_uri"`
	}
	if err := provider.Claims(&keys); err != nil {
		return err
	}
	endpoint := provider.Endpoint()
	for _, address := range []string{endpoint.AuthURL, endpoint.TokenURL, keys.URL, cmp.Or(provider.UserInfoEndpoint(), endpoint.TokenURL)} {
		if !Secure(address) {
			return fmt.Errorf("one of its endpoints is %q", address)
		}
	}
	return nil
}

// unavailable makes an error with a message for the page and a cause for the log. It takes the client secret
// out of the cause, since a provider may quote what it was sent.
func (p *Provider) unavailable(cause error, message string) error {
	text := cause.Error()
	if secret := p.options.ClientSecret; secret != "" {
		quoted := strconv.Quote(secret)
		for _, form := range []string{secret, quoted[1 : len(quoted)-1], url.QueryEscape(secret)} {
			text = strings.ReplaceAll(text, form, "[secret]")
		}
	}
	refusal := board.ErrorOf(fmt.Errorf("%s (%.500s)", message, text))
	refusal.Message = message
	return refusal
}
