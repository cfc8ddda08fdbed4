package server

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// hosts are the names that the server answers to. Refusing others stops DNS rebinding, in which another
// site's name is pointed at this machine. An IP address cannot be used that way, so any is allowed. So is an
// empty Host, which some load balancers' probes send and no browser does.
type hosts []string

func parseHosts(names []string) (h hosts, err error) {
	for _, name := range names {
		if name = strings.TrimSpace(name); name == "" || strings.ContainsAny(name, ":/* ") {
			return nil, fmt.Errorf("--allow-host takes whole names with no scheme or port, like docket.internal, not %q", name)
		}
		h = append(h, name)
	}
	return h, nil
}

func (h hosts) allow(hostHeader string) bool {
	name := (&url.URL{Host: hostHeader}).Hostname()
	_, err := netip.ParseAddr(name)
	return err == nil || hostHeader == "" || slices.ContainsFunc(h, func(known string) bool { return strings.EqualFold(known, name) })
}

func (h hosts) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !h.allow(r.Host) {
			http.Error(w, "Docket does not go by this host name. To use it, start the server with that address as --public-url, or with that name in --allow-host.", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}
