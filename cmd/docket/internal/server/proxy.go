package server

import (
	"net"
	"net/http"
	"net/netip"
	"slices"

	"github.com/labstack/echo/v4"
)

// trustProxies sets RemoteAddr from X-Forwarded-For if the request came through a trusted proxy, so that rate limits and the log see
// the real client. No other forwarded header counts: the scheme and the host come from --public-url.
func (s *Server) trustProxies(next http.Handler) http.Handler {
	trust := []echo.TrustOption{echo.TrustLoopback(false), echo.TrustLinkLocal(false), echo.TrustPrivateNet(false)}
	for _, p := range s.proxies {
		trust = append(trust, echo.TrustIPRange(&net.IPNet{IP: p.Masked().Addr().AsSlice(), Mask: net.CIDRMask(p.Bits(), p.Addr().BitLen())}))
	}
	sender := echo.ExtractIPFromXFFHeader(trust...)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.isProxy(r) {
			r = r.WithContext(r.Context())
			r.RemoteAddr = net.JoinHostPort(sender(r), "0")
		}
		next.ServeHTTP(w, r)
	})
}

func (s *Server) isProxy(r *http.Request) bool {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	return slices.ContainsFunc(s.proxies, func(p netip.Prefix) bool { return p.Contains(peer.Addr().Unmap()) })
}
