package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
)

// Site says where to listen, and how others get there. Only Address is needed.
type Site struct {
	Address   string
	PublicURL string
	// Hosts are names that the server goes by, besides those of the two addresses.
	Hosts []string
	// Proxies are the networks whose X-Forwarded-For header is trusted.
	Proxies []netip.Prefix
	// CertFile and KeyFile make it speak HTTPS.
	CertFile, KeyFile string
	// MetricsAddress is a second port, which serves only /metrics.
	MetricsAddress string
}

// Server is an open port. It serves nothing until [Server.Serve].
type Server struct {
	net.Listener
	// URL is the address that people and assistants use, without a final slash.
	URL     string
	public  *url.URL
	hosts   hosts
	proxies []netip.Prefix
	// certificate is nil for plain HTTP.
	certificate *certificate
	// metricsPort is nil without [Site.MetricsAddress].
	metricsPort net.Listener
	headers     unfinishedHeaders
}

// Listen checks the site's settings and opens its ports. Its errors are worded for whoever runs the program.
func Listen(ctx context.Context, site Site) (s *Server, err error) {
	s = &Server{proxies: site.Proxies}
	host, _, err := net.SplitHostPort(site.Address)
	if err != nil {
		return nil, fmt.Errorf("--listen must be a host and a port, like 127.0.0.1:7070, not %q", site.Address)
	}
	if site.PublicURL != "" {
		if s.public, err = ParsePublicURL(site.PublicURL); err != nil {
			return nil, err
		}
	}
	if s.hosts, err = parseHosts(site.Hosts); err != nil {
		return nil, err
	}
	scheme := "http"
	if site.CertFile+site.KeyFile != "" {
		if scheme = "https"; s.public != nil && s.public.Scheme != scheme {
			return nil, errors.New("--public-url must start with https:// when --tls-cert is given")
		}
		if s.certificate, err = loadCertificate(site.CertFile, site.KeyFile); err != nil {
			return nil, err
		}
	}
	if s.Listener, err = takePort(ctx, "--listen", site.Address); err != nil {
		return nil, err
	}
	if site.MetricsAddress != "" {
		if s.metricsPort, err = takePort(ctx, "--metrics-listen", site.MetricsAddress); err != nil {
			_ = s.Close()
			return nil, err
		}
	}
	if bound := s.Addr().(*net.TCPAddr); s.public == nil {
		if bound.IP.IsUnspecified() {
			host = "localhost"
		}
		s.public = normalizeOrigin(&url.URL{Scheme: scheme, Host: net.JoinHostPort(host, fmt.Sprint(bound.Port))})
	}
	s.URL, s.hosts = s.public.String(), append(s.hosts, "localhost", host, s.public.Hostname())
	s.Listener = meteredListener{s.Listener, &s.headers}
	if s.certificate != nil {
		s.Listener = tls.NewListener(s.Listener, &tls.Config{
			GetCertificate: s.certificate.current, GetConfigForClient: s.headers.forgetHello, NextProtos: []string{"h2", "http/1.1"},
		})
	}
	return s, nil
}

// Close gives up the ports.
func (s *Server) Close() error {
	if s.metricsPort != nil {
		_ = s.metricsPort.Close() // serving closes it too
	}
	return s.Listener.Close()
}

// ParsePublicURL reads the value of --public-url.
func ParsePublicURL(text string) (*url.URL, error) {
	u, err := url.Parse(strings.ToLower(strings.TrimSuffix(text, "/")))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.String() != u.Scheme+"://"+u.Host {
		return nil, errors.New("--public-url must be a scheme and a host with no path, like https://docket.example.com")
	}
	return normalizeOrigin(u), nil
}

// normalizeOrigin writes u as a browser does in an Origin header, so that the two compare equal: in lower case, and without a default port.
func normalizeOrigin(u *url.URL) *url.URL {
	u.Host = strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	return u
}

func takePort(ctx context.Context, flag, address string) (net.Listener, error) {
	l, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("%s is already in use: stop the program that has it, or give %s another port", address, flag)
	} else if err != nil {
		return nil, fmt.Errorf("cannot listen on %s (%w): give %s another address", address, cmp.Or(errors.Unwrap(err), err), flag)
	}
	return l, nil
}
