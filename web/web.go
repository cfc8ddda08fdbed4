// Package web serves Docket's pages. Its handlers only translate between HTTP and [board], which holds every rule.
//
// routes.go lists every address. A handler takes a visit, calls the board, and shows a page from internal/views.
// A form's handler redirects if the board agrees, and otherwise shows the form again with what was typed.
//
// Every page and form works without JavaScript, but for passkeys, and only a session cookie signs in.
package web

import (
	"cmp"
	"compress/gzip"
	"log/slog"
	"net/http"
	"regexp"
	"strings"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"docket/board"
	"docket/board/account"
	"docket/board/download"
	"docket/web/internal/oauth"
	"docket/web/internal/sso"
	"docket/web/internal/static"
)

// Options says what to serve, and where.
type Options struct {
	Board *board.Board
	// PublicURL is the base address with no trailing slash, such as http://127.0.0.1:7070.
	// Assistants are told to connect to it, and cookies are Secure if it is https.
	PublicURL string
	// OAuth lets assistants connect that way.
	OAuth bool
	// Documents fetches OAuth clients' metadata documents, so it must keep off private networks. Without it, clients must register.
	Documents *http.Client
	// Mail says that the server can send email. Without it, no page offers to add an email channel.
	Mail bool
	// SignOn is nil without single sign-on.
	SignOn *Provider
	// Logger is for internal errors. The default is [slog.Default].
	Logger *slog.Logger
}

type site struct {
	updates   *updateQueue
	board     *board.Board
	publicURL string
	https     bool
	passkeys  account.PasskeySite
	oauth     *oauth.Server
	mail      bool
	sso       *sso.Provider
	log       *slog.Logger
	// liveRoutes holds the patterns of the pages that have live regions.
	liveRoutes map[string]bool
	// exportRoutes holds the patterns of the downloads, whose replies are too large to keep in memory.
	exportRoutes map[string]bool
	exports      download.Exports
}

// Handler serves every page, and OAuth. Checking the Host header and logging requests are left to the server.
type Handler struct {
	site   *site
	routes http.Handler
}

// New returns a handler.
func New(o Options) *Handler {
	s := &site{
		updates:      newUpdateQueue(),
		board:        o.Board,
		publicURL:    o.PublicURL,
		https:        strings.HasPrefix(strings.ToLower(o.PublicURL), "https:"),
		passkeys:     account.PasskeySiteOf(o.PublicURL),
		mail:         o.Mail,
		log:          cmp.Or(o.Logger, slog.Default()),
		liveRoutes:   map[string]bool{},
		exportRoutes: map[string]bool{},
	}
	if o.OAuth {
		s.oauth = oauth.New(oauth.Options{Board: o.Board, PublicURL: o.PublicURL, Documents: o.Documents, Logger: s.log})
	}
	if p := o.SignOn; p != nil {
		s.sso = sso.New(sso.Options{Board: o.Board, PublicURL: o.PublicURL, ClientID: p.ClientID, ClientSecret: p.ClientSecret, Name: p.Name})
	}
	e := echo.New()
	// Forwarding headers would get round the sign-in throttle. The server knows which proxies to believe.
	e.IPExtractor = echo.ExtractIPDirect()
	e.HTTPErrorHandler = s.showError
	e.Use(middleware.RecoverWithConfig(middleware.RecoverConfig{DisableStackAll: true, LogErrorFunc: withStack}))
	e.Use(setRoutePattern, compressPages, securityHeaders, statusInHeader, refuseStalePosts, s.refuseCrossSite(), s.carryRegions, s.idempotent)
	s.route(router{e, s})
	return &Handler{s, s.withGitHubHook(s.withOAuth(e))}
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) { h.routes.ServeHTTP(w, r) }

// Challenge is the WWW-Authenticate header that leads a client from an MCP address to the consent page. It needs [Options.OAuth].
func (h *Handler) Challenge(r *http.Request) string { return h.site.oauth.Challenge(r) }

var compressedRoutes = regexp.MustCompile(`^/((p|t|q|overview|runs|inbox|search|my-tasks|comments|undo|views|watching)(/|$)|$)`)

// compressPages compresses only pages, and replies that carry pages. It would delay a stream, and most attachments are compressed already.
var compressPages = middleware.GzipWithConfig(middleware.GzipConfig{Level: gzip.BestSpeed, MinLength: 1024, Skipper: func(c echo.Context) bool {
	return c.Request().Method != http.MethodGet && !asksForRegions(c) || !compressedRoutes.MatchString(c.Path()) || isShared(c)
}})

func (s *site) health(c echo.Context) error {
	if err := s.board.Ping(c.Request().Context()); err != nil {
		s.logServerError(c, err)
		return c.String(http.StatusServiceUnavailable, "The database does not answer.\n")
	}
	return c.String(http.StatusOK, "ok\n")
}

func serveStatic(c echo.Context) error {
	if !static.Serve(c.Response(), c.Request()) {
		return echo.ErrNotFound
	}
	return nil
}
