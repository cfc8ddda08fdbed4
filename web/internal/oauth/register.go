package oauth

import (
	"encoding/json"
	"net"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"docket/board/account"
)

// clientMetadata is the part of a client's metadata that Docket reads. Other fields are ignored, whatever their type.
type clientMetadata struct {
	ID        string   `json:"client_id"`
	Name      string   `json:"client_name"`
	Redirects []string `json:"redirect_uris"`
}

// register makes every client a public one, as RFC 7591 lets it. A secret that anybody can get would prove nothing.
func (s *Server) register(w http.ResponseWriter, r *http.Request) {
	var m clientMetadata
	if err := json.NewDecoder(r.Body).Decode(&m); err != nil {
		s.refuse(w, r, unreadBody(r, err, refusal{invalidMetadata, "Send a JSON object of up to 64 KiB, with redirect_uris as a list and client_name as text."}))
		return
	}
	address, _, _ := net.SplitHostPort(r.RemoteAddr)
	c, err := s.board.Accounts.RegisterClient(r.Context(), account.OAuthClient(m), address)
	if err != nil {
		s.refuse(w, r, as(invalidRedirect, err))
		return
	}
	reply(w, http.StatusCreated, &oauthex.ClientRegistrationResponse{
		ClientID: c.ID, ClientIDIssuedAt: s.board.Now(),
		ClientRegistrationMetadata: oauthex.ClientRegistrationMetadata{
			ClientName: c.Name, RedirectURIs: c.Redirects, TokenEndpointAuthMethod: "none", GrantTypes: grantTypes, ResponseTypes: []string{"code"},
		},
	})
}
