package web

import (
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"docket/board"
	"docket/web/internal/oauth"
)

const contentPolicy = "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

var errCrossSite = &board.Error{Code: board.Forbidden, Message: "This form was sent from another site, so nothing was changed. If this is Docket's own address, the server needs it as --public-url."}

func securityHeaders(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		h := c.Response().Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("X-Frame-Options", "DENY")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		// A client may open consent, and the sign-in before it, in a window that must be able to report back.
		if path := c.Request().URL.Path; path != oauth.AuthorizePath && !strings.HasPrefix(path, "/login") {
			h.Set("Cross-Origin-Opener-Policy", "same-origin")
		}
		h.Set("Cache-Control", "no-store")
		return next(c)
	}
}

func (s *site) refuseCrossSite() echo.MiddlewareFunc {
	protection := http.NewCrossOriginProtection()
	// Behind a proxy that rewrites Host, the public address is still this site.
	if err := protection.AddTrustedOrigin(s.publicURL); err != nil {
		s.log.Warn("the public URL is not a plain origin", "error", err)
	}
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if protection.Check(c.Request()) != nil {
				return errCrossSite
			}
			if s.https && dropsSecureCookies(c.Request().Header.Get("Origin")) {
				return &board.Error{Code: board.Forbidden, Message: "You cannot sign in over plain HTTP. Open " + s.publicURL + ", or start the server with another --public-url."}
			}
			return next(c)
		}
	}
}

// dropsSecureCookies reports whether a browser at this origin would discard a Secure cookie, so that signing in would
// only lead back to the form. Browsers keep them from localhost, even over plain HTTP.
func dropsSecureCookies(origin string) bool {
	u, err := url.Parse(origin)
	return err == nil && u.Scheme == "http" && u.Hostname() != "localhost" && !net.ParseIP(u.Hostname()).IsLoopback()
}

// localPath returns address if it is a path on this site, and otherwise the fallback.
// Browsers read a backslash as a slash, and skip tabs and line breaks, which [url.Parse] refuses.
func localPath(address, fallback string) string {
	u, err := url.Parse(address)
	if err != nil || strings.Contains(address, `\`) {
		return fallback
	}
	// The address is checked in the form in which it will be sent, since encoding it again can turn %2F into a slash.
	address = u.String()
	if !strings.HasPrefix(address, "/") || strings.HasPrefix(address, "//") {
		return fallback
	}
	return address
}
