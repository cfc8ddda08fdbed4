package sso

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
)

func TestGoogleVouchesOnlyForAddressesThatItHosts(t *testing.T) {
	for c, want := range map[claims]bool{
		{Email: "ana@example.com", HostedDomain: "example.com"}: true, {Email: "ana@Gmail.com"}: true, {Email: "ana@example.com"}: false,
	} {
		c.Verified = new(looseBool(true))
		if c.identity(google).EmailVerified != want || !c.identity("https://id.example").EmailVerified {
			t.Errorf("%+v: want %t at Google, and true elsewhere", c, want)
		}
	}
}

func TestAProviderIsRefusedUnlessItIsItsIssuerAndEveryEndpointIsSecure(t *testing.T) {
	for field, says := range map[string]string{
		"issuer": "calls itself", "authorization_endpoint": "HTTPS", "token_endpoint": "HTTPS", "jwks_uri": "HTTPS", "userinfo_endpoint": "HTTPS",
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			self := "http://" + r.Host
			description := map[string]string{"issuer": self, "authorization_endpoint": self, "token_endpoint": self, "jwks_uri": self}
			description[field] = "http://id.example"
			_ = json.NewEncoder(w).Encode(description)
		}))
		t.Cleanup(server.Close)
		b := boardtest.New(t, board.Options{SignOn: account.SignOn{Issuer: server.URL}})
		if err := New(Options{Board: b.Board}).Check(t.Context()); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v", field, err)
		}
	}
}

func TestARedirectToPlainHTTPIsNotFollowed(t *testing.T) {
	for address, want := range map[string]error{"http://id.example/token": errPlainHTTP, "https://id.example/token": nil} {
		if err := staySecure(httptest.NewRequest(http.MethodPost, address, nil), nil); !errors.Is(err, want) {
			t.Errorf("%s: got %v", address, err)
		}
	}
}
