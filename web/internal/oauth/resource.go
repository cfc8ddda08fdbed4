package oauth

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"docket/board"
)

var mcpPath = regexp.MustCompile(`^(?:/mcp(?:/projects/([\w-]{1,64})|/tasks/([\w-]{1,64}))?)?/?$`)

// scopeOf reads a resource. The bare origin, or none at all, stands for /mcp: older clients send those.
func (s *Server) scopeOf(resource string) (board.Scope, error) {
	if u, err := url.Parse(cmp.Or(resource, s.issuer)); err == nil && u.User == nil && u.Fragment == "" && s.isOwn(u) {
		if m := mcpPath.FindStringSubmatch(u.Path); m != nil {
			return board.Scope{Project: m[1], Task: m[2]}, nil
		}
	}
	return board.Scope{}, refusal{invalidTarget, "The client asks for an address that is not " + s.issuer +
		"/mcp or beneath it. If the client's is the right one, Docket needs it as --public-url."}
}

func (s *Server) public() *url.URL {
	u, _ := url.Parse(s.issuer) // the server has checked it
	return u
}

// isOwn reports whether an address is this server's. It treats localhost and the loopback addresses as one, since people type any of them.
func (s *Server) isOwn(u *url.URL) bool {
	own := s.public()
	return u.Scheme == own.Scheme && portOf(u) == portOf(own) && (strings.EqualFold(u.Hostname(), own.Hostname()) || isLocal(u) && isLocal(own))
}

func portOf(u *url.URL) string {
	return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
}

func isLocal(u *url.URL) bool {
	return slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, strings.ToLower(u.Hostname()))
}
