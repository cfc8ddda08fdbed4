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
	// Anybody can register, so these bound the clients that nobody has let in.
	maxUngrantedClients = 5000
	ungrantedClientLife = 30 * 24 * time.Hour
)

// OAuthClient is a program that asks people for grants. All that it says of itself is its own word.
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

// unsafeSchemes run in the browser, or reach files, rather than lead to a program.
var unsafeSchemes = []string{"", "javascript", "vbscript", "data", "file", "blob", "about", "filesystem", "view-source", "ftp", "ws", "wss"}

// opensPage matches the schemes with which browsers open an address of the web, whose host would get the code unnamed.
var opensPage = regexp.MustCompile(`(?i)^(microsoft-edge|googlechrome|firefox|brave|opera|intent)[^:]*:|^[^:]+-https?:|^[^:]+:/*https?:`)

func checkRedirect(address string) error {
	if err := refusal.CheckLength("redirect address", address, refusal.MaxLine); err != nil {
		return err
	}
	u, err := url.Parse(address)
	switch {
	case err != nil, slices.Contains(unsafeSchemes, u.Scheme), opensPage.MatchString(address),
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

// Redirect returns where to send a person back to. It must be an address of the client's, and is optional if that has only one.
// On this computer any port will do, since a program takes whichever is free.
func (c OAuthClient) Redirect(asked string) (string, error) {
	if asked == "" && len(c.Redirects) == 1 {
		asked = c.Redirects[0]
	}
	if checkRedirect(asked) != nil || !slices.ContainsFunc(c.Redirects, func(own string) bool { return portless(own) == portless(asked) }) {
		return "", refusal.Invalid.Errorf("The client asks to return to %s, which is not an address that it registered.", textutil.Quote(asked))
	}
	return asked, nil
}

func portless(address string) string {
	u, err := url.Parse(address)
	if err != nil || !isLoopback(u) || u.Port() == "" {
		return address
	}
	return strings.Replace(address, u.Host, strings.TrimSuffix(u.Host, ":"+u.Port()), 1)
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
			OR id NOT IN (SELECT id FROM oauth_clients WHERE NOT granted ORDER BY created_at DESC LIMIT $2))`, tx.Now.Add(-ungrantedClientLife), maxUngrantedClients-1)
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
