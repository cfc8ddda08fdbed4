package server

import (
	"cmp"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
)

// warnAtStart warns of set-ups that work, but are seldom what was meant.
func (s *Server) warnAtStart(log *slog.Logger) {
	if s.public.Scheme == "http" && !s.Addr().(*net.TCPAddr).IP.IsLoopback() {
		log.Warn("passwords and tokens will cross the network unencrypted: give --tls-cert, or a TLS proxy's address as --public-url")
	}
	if s.certificate != nil {
		if pair, _ := s.certificate.current(nil); pair.Leaf.VerifyHostname(s.public.Hostname()) != nil {
			log.Warn("the certificate of --tls-cert is not for the host of --public-url", "host", s.public.Hostname(), "names", pair.Leaf.DNSNames)
		}
	}
}

// warnOnRequests warns if requests show that --trusted-proxy or --public-url is missing or wrong. It gives each warning once, since
// anybody can send such a request.
func (s *Server) warnOnRequests(log *slog.Logger, next http.Handler) http.Handler {
	var ofProxy, ofAddress sync.Once
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Forwarded-For") != "" && !s.isProxy(r) {
			ofProxy.Do(func() {
				log.Warn("X-Forwarded-For is ignored, so everybody behind that proxy shares its sign-in limits: if it is yours, name it in --trusted-proxy", "from", r.RemoteAddr)
			})
		}
		if used := addressUsed(r); used != nil && (used.Scheme != s.public.Scheme || !strings.EqualFold(used.Hostname(), s.public.Hostname())) && !isLocal(used.Hostname()) {
			ofAddress.Do(func() {
				log.Warn("Docket is reached at an address that its links and OAuth do not use: if that is the right one, give it as --public-url", "reached", used.String(), "links", s.URL)
			})
		}
		next.ServeHTTP(w, r)
	})
}

// addressUsed is the origin that the sender typed, or nil if the request does not say.
func addressUsed(r *http.Request) *url.URL {
	if origin, err := url.Parse(r.Header.Get("Origin")); err == nil && origin.Host != "" && r.Header.Get("Sec-Fetch-Site") == "same-origin" {
		return origin
	}
	if scheme := r.Header.Get("X-Forwarded-Proto"); scheme != "" {
		return &url.URL{Scheme: scheme, Host: cmp.Or(r.Header.Get("X-Forwarded-Host"), r.Host)}
	}
	return nil
}

func isLocal(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }
