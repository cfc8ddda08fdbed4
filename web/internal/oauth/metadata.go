package oauth

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

const (
	readScope  = "read"
	writeScope = "write"
)

func (s *Server) describeServer(w http.ResponseWriter, _ *http.Request) {
	methods, algorithms := []string{"none"}, []string(nil)
	if s.documents != nil { // only a document can publish a client's keys
		methods = append(methods, "private_key_jwt")
		for _, a := range signingAlgorithms {
			algorithms = append(algorithms, string(a))
		}
	}
	reply(w, http.StatusOK, struct {
		oauthex.AuthServerMeta
		// This hides the SDK's field, which would be written as an empty address that strict clients refuse.
		NoKeys string `json:"jwks_uri,omitempty"`
	}{AuthServerMeta: oauthex.AuthServerMeta{
		Issuer:                 s.issuer,
		AuthorizationEndpoint:  s.issuer + AuthorizePath,
		TokenEndpoint:          s.issuer + tokenPath,
		RegistrationEndpoint:   s.issuer + registerPath,
		RevocationEndpoint:     s.issuer + revokePath,
		ScopesSupported:        []string{readScope, writeScope, "offline_access"},
		ResponseTypesSupported: []string{"code"},
		ResponseModesSupported: []string{"query"},
		GrantTypesSupported:    grantTypes,

		TokenEndpointAuthMethodsSupported:          methods,
		TokenEndpointAuthSigningAlgValuesSupported: algorithms,
		RevocationEndpointAuthMethodsSupported:     []string{"none"},
		CodeChallengeMethodsSupported:              []string{"S256"},
		ClientIDMetadataDocumentSupported:          s.documents != nil,
		AuthorizationResponseIssParameterSupported: true,
	}})
}

// describeResource answers from the shape of an address alone, so it tells nobody which projects and tasks exist.
func (s *Server) describeResource(w http.ResponseWriter, r *http.Request) {
	address := s.originOf(r) + strings.TrimPrefix(r.URL.RequestURI(), resourcePath)
	if _, err := s.scopeOf(address); err != nil {
		http.NotFound(w, r)
		return
	}
	reply(w, http.StatusOK, oauthex.ProtectedResourceMetadata{
		Resource: address, ResourceName: "Docket", AuthorizationServers: []string{s.issuer},
		ScopesSupported: []string{readScope, writeScope}, BearerMethodsSupported: []string{"header"},
	})
}

// Challenge is the WWW-Authenticate header that leads a client from an MCP address to the consent page.
func (s *Server) Challenge(r *http.Request) string {
	challenge := fmt.Sprintf(`Bearer resource_metadata=%q, scope="%s %s"`, s.originOf(r)+resourcePath+r.URL.RequestURI(), readScope, writeScope)
	if r.Header.Get("Authorization") != "" {
		challenge += `, error="invalid_token"`
	}
	return challenge
}

// originOf is this server's origin as the client spelt it, since a client compares it with the address that it was given.
func (s *Server) originOf(r *http.Request) string {
	if typed := (&url.URL{Scheme: s.public().Scheme, Host: r.Host}); s.isOwn(typed) {
		return typed.String()
	}
	return s.issuer
}
