// Package outbound makes the HTTP client for addresses that people or OAuth clients supply, such as a webhook's. The client refuses to
// connect to this machine or a private network, so that such an address cannot reach what is behind the firewall.
package outbound

import (
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"syscall"
	"time"
)

// special lists the ranges that are not public and that netip has no test for, from IANA's special-purpose registries.
var special = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("100.64.0.0/10"), // carriers' and overlay networks
	netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("192.0.2.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"),
	netip.MustParsePrefix("198.51.100.0/24"),
	netip.MustParsePrefix("203.0.113.0/24"),
	netip.MustParsePrefix("240.0.0.0/4"),
	netip.MustParsePrefix("2001::/23"), // Teredo among them
	netip.MustParsePrefix("2001:db8::/32"),
	netip.MustParsePrefix("2002::/16"), // 6to4
}

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")
)

// mayReach reports whether ip is a public address or is in an allowed network. The machine's own addresses never count as public,
// since a connection to one of them would bypass its firewall.
func mayReach(ip netip.Addr, own []net.Addr, allowed []netip.Prefix) bool {
	if ip = ip.WithZone("").Unmap(); nat64.Contains(ip) {
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	holds := func(network netip.Prefix) bool { return network.Contains(ip) }
	public := ip.IsGlobalUnicast() && !ip.IsPrivate() && (ip.Is4() || globalIPv6.Contains(ip)) && !slices.ContainsFunc(special, holds)
	isOwn := slices.ContainsFunc(own, func(a net.Addr) bool {
		network, ok := a.(*net.IPNet)
		return ok && network.IP.Equal(ip.AsSlice())
	})
	return public && !isOwn || slices.ContainsFunc(allowed, holds)
}

// Client returns a client that connects only to public addresses and to the allowed private networks. It checks the IP address that is
// really dialled, after DNS. It uses no proxy and follows no redirect, since either would lead to another address.
func Client(allowed []netip.Prefix) *http.Client {
	dialer := net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		to, err := netip.ParseAddrPort(address)
		own, _ := net.InterfaceAddrs() // a sandbox may hide them
		if err == nil && !mayReach(to.Addr(), own, allowed) {
			return ErrPrivate
		}
		return err
	}}
	return &http.Client{
		Transport:     &http.Transport{DialContext: dialer.DialContext, ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute, MaxResponseHeaderBytes: 64 << 10},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// ErrPrivate is the cause of a refused dial.
var ErrPrivate = errors.New("the address is on this machine or a private network")
