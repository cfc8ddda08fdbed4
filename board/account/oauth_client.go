package account

import (
	"cmp"
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

const (
	maxRedirects            = 20
	registrationsPerAddress = 60 // in an hour
	// Anybody can register a client, so the clients that no person has authorised are limited in number and in age.
	maxUngrantedClients = 5000
	ungrantedClientLife = 30 * 24 * time.Hour
)

// unsafeSchemes are the URL schemes that a redirect may not use, since they run in the browser or reach files, and do not lead
// to an app.
var unsafeSchemes = []string{"", "javascript", "vbscript", "data", "file", "blob", "about", "filesystem", "view-source", "ftp", "ws", "wss"}

// browserSchemes matches addresses that only make a browser open a web page, such as microsoft-edge:https://example.com. They
// look like an app's own scheme, but would send the code to a host that the person was not shown.
var browserSchemes = regexp.MustCompile(`(?i)^(microsoft-edge|googlechrome|firefox|brave|opera|intent)[^:]*:|^[^:]+-https?:|^[^:]+:/*https?:`)

// OAuthClient is a program that asks people for grants. Its name and redirect addresses are what it claims, and are not
// verified.
type OAuthClient struct {
	ID        string
	Name      string
	Redirects []string
}

// Checked returns the client with its name made fit to show, or why it cannot be used.
func (c OAuthClient) Checked() (OAuthClient, error) {
	c.Name = cmp.Or(textutil.OneLine(textutil.Excerpt(strings.ToValidUTF8(c.Name, ""), refusal.MaxName/2)), "Unnamed client")
	if len(c.Redirects) == 0 {
		return c, refusal.Invalid.Errorf("Give at least one redirect address.")
	}
	return c, cmp.Or(refusal.CheckCount("redirect addresses", len(c.Redirects), maxRedirects), sliceutil.ForEach(c.Redirects, checkRedirect))
}

// Redirect checks the address that a client asks to return to, and returns it. It must be one that the client registered, and
// may be empty if there is only one. On a loopback address any port will do, since a program takes whichever is free.
func (c OAuthClient) Redirect(asked string) (string, error) {
	if asked == "" && len(c.Redirects) == 1 {
		asked = c.Redirects[0]
	}
	matches := func(own string) bool { return withoutLoopbackPort(own) == withoutLoopbackPort(asked) }
	if checkRedirect(asked) != nil || !slices.ContainsFunc(c.Redirects, matches) {
		return "", refusal.Invalid.Errorf("The client asks to return to %s, which is not an address that it registered.", textutil.Quote(asked))
	}
	return asked, nil
}

// RegisterClient gives a client its ID. It needs no actor, so it is limited by the network address that it comes from.
func (svc *Service) RegisterClient(ctx context.Context, c OAuthClient, address string) (OAuthClient, error) {
	c, err := c.Checked()
	if err != nil {
		return c, err
	}
	c.ID, address = textutil.NewID(), networkOf(address)
	return c, refusal.Wrap(svc.store.Transact(ctx, store.Write, func(tx *store.Tx) error {
		recent, err := tx.Count(`SELECT count(*) FROM oauth_clients WHERE address = $1 AND created_at > $2`, address, tx.Now.Add(-time.Hour))
		if err != nil {
			return err
		}
		if recent >= registrationsPerAddress {
			return refusal.RateLimited.Errorf("The limit is %d registrations an hour from one address.", registrationsPerAddress)
		}
		err = tx.Exec(`DELETE FROM oauth_clients WHERE NOT granted AND (created_at <= $1
			OR id NOT IN (SELECT id FROM oauth_clients WHERE NOT granted ORDER BY created_at DESC LIMIT $2))`,
			tx.Now.Add(-ungrantedClientLife), maxUngrantedClients-1)
		if err != nil {
			return err
		}
		return tx.Exec(`INSERT INTO oauth_clients (id, name, redirects, address, granted, created_at) VALUES ($1, $2, $3, $4, FALSE, $5)`,
			c.ID, c.Name, store.JSON(&c.Redirects), address, tx.Now)
	}))
}

// RegisteredClient finds a client from [Service.RegisterClient].
func (svc *Service) RegisteredClient(ctx context.Context, id string) (c OAuthClient, err error) {
	err = svc.store.Transact(ctx, store.Read, func(tx *store.Tx) error {
		return tx.Row(`SELECT id, name, redirects FROM oauth_clients WHERE id = $1`, textutil.NameKey(id)).Scan(&c.ID, &c.Name, store.JSON(&c.Redirects))
	})
	if sqldb.Missing(err) {
		return c, refusal.NotFound.Errorf("This client is not registered here. Remove Docket from it, and add the address again.")
	}
	return c, refusal.Wrap(err)
}

func checkRedirect(address string) error {
	if err := refusal.CheckLength("redirect address", address, refusal.MaxLine); err != nil {
		return err
	}
	u, err := url.Parse(address)
	switch {
	case err != nil, slices.Contains(unsafeSchemes, u.Scheme), browserSchemes.MatchString(address),
		u.Scheme == "https" && u.Hostname() == "", u.Scheme == "http" && !isLoopback(u):
		return refusal.Invalid.Errorf("The redirect address %s must use https, http on this computer, or an app's own scheme.", textutil.Quote(address))
	case u.User != nil, strings.ContainsFunc(address, func(r rune) bool { return r == '#' || r == '\\' || r <= ' ' || r > '~' }):
		return refusal.Invalid.Errorf("The redirect address %s must be plain ASCII, with no user, fragment or space.", textutil.Quote(address))
	}
	return nil
}

func isLoopback(u *url.URL) bool {
	return slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, u.Hostname())
}

func withoutLoopbackPort(address string) string {
	u, err := url.Parse(address)
	if err != nil || !isLoopback(u) || u.Port() == "" {
		return address
	}
	return strings.Replace(address, u.Host, strings.TrimSuffix(u.Host, ":"+u.Port()), 1)
}
