package web_test

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"docket/board/account"
)

const jwtBearer = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"

// signingClient has a document in the shape of ChatGPT's, and the key that it publishes.
type signingClient struct {
	*authority
	key      *rsa.PrivateKey
	fetches  atomic.Int64
	keysDown atomic.Bool
}

func newSigningClient(t *testing.T) *signingClient {
	c := &signingClient{key: must(rsa.GenerateKey(rand.Reader, 2048))}
	keys := fmt.Sprintf(`{"keys":[{"kty":"future"},{"kty":"RSA","kid":"one","use":"sig","alg":"RS256","e":"AQAB","n":%q}]}`, base64.RawURLEncoding.EncodeToString(c.key.N.Bytes()))
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.fetches.Add(1)
		const document = `{"client_id":"https://%s%s","client_name":"ChatGPT","redirect_uris":[%q],"token_endpoint_auth_method":"private_key_jwt",%s}`
		switch {
		case r.URL.Path == "/inline.json":
			fmt.Fprintf(w, document, r.Host, r.URL.Path, callback, `"jwks":`+keys)
		case r.URL.Path != "/jwks.json":
			fmt.Fprintf(w, document, r.Host, r.URL.Path, callback, `"jwks_uri":"https://`+r.Host+`/jwks.json"`)
		case c.keysDown.Load():
			w.WriteHeader(http.StatusBadGateway)
		default:
			fmt.Fprint(w, keys)
		}
	}))
	t.Cleanup(server.Close)
	c.authority = newAuthority(t, server.Client())
	c.client = server.URL + "/client.json"
	return c
}

func (c *signingClient) assertion(changes jwt.MapClaims) *jwt.Token {
	all := jwt.MapClaims{"iss": c.client, "sub": c.client, "aud": publicURL + "/oauth/token", "jti": rand.Text(), "exp": c.Now().Add(time.Minute).Unix()}
	maps.Copy(all, changes)
	token := jwt.NewWithClaims(jwt.SigningMethodRS256, all)
	token.Header["kid"] = "one"
	return token
}

func (c *signingClient) sign(changes jwt.MapClaims) string {
	return must(c.assertion(changes).SignedString(c.key))
}

func (c *signingClient) redeemSigned(code, assertion string) page {
	return c.redeem(code, "client_id", "", "client_assertion_type", jwtBearer, "client_assertion", assertion)
}

func (c *signingClient) refreshSigned(token, assertion string) page {
	return c.stranger().post("/oauth/token", typing("grant_type", "refresh_token", "refresh_token", token, "client_assertion_type", jwtBearer, "client_assertion", assertion))
}

func TestAClientThatSignsItsRequestsConnectsWithoutAClientID(t *testing.T) {
	c := newSigningClient(t)
	first := c.sign(nil)
	tokens := answerOf(c.redeemSigned(c.allow(c.tab.get(c.request())), first).is(http.StatusOK))
	c.works(tokens.Access, account.Address{}, true)

	c.refresh(tokens.Refresh).refusesWith("invalid_client")
	c.refreshSigned(tokens.Refresh, first).refusesWith("invalid_client")
	c.keysDown.Store(true)
	c.refreshSigned(tokens.Refresh, c.sign(nil)).is(http.StatusServiceUnavailable)
	c.keysDown.Store(false)
	c.refreshSigned(tokens.Refresh, c.sign(jwt.MapClaims{"aud": []string{publicURL}})).is(http.StatusOK)

	c.works(c.connect().Access, account.Address{}, true) // a client may declare the method and not use it
	c.client = strings.Replace(c.client, "client.json", "inline.json", 1)
	c.redeemSigned(c.allow(c.tab.get(c.request())), c.sign(nil)).is(http.StatusOK)
}

func TestAWrongAssertionIsRefusedAndLeavesTheCodeGood(t *testing.T) {
	c := newSigningClient(t)
	code := c.allow(c.tab.get(c.request()))
	before := c.fetches.Load()
	c.redeemSigned("dkt_code_unknown", c.sign(nil)).refusesWith("invalid_grant")
	c.redeemSigned(code, c.sign(jwt.MapClaims{"iss": c.client + "2", "sub": c.client + "2"})).refusesWith("invalid_grant")
	if c.fetches.Load() != before {
		t.Error("something was fetched for a request that has no grant")
	}
	for _, assertion := range []string{
		"nonsense",
		must(c.assertion(nil).SignedString(must(rsa.GenerateKey(rand.Reader, 2048)))),
		must(jwt.NewWithClaims(jwt.SigningMethodNone, c.assertion(nil).Claims).SignedString(jwt.UnsafeAllowNoneSignatureType)),
		must(jwt.NewWithClaims(jwt.SigningMethodHS256, c.assertion(nil).Claims).SignedString(c.key.N.Bytes())),
		c.sign(jwt.MapClaims{"aud": "https://other.example/oauth/token"}),
		c.sign(jwt.MapClaims{"iss": "https://other.example/client.json"}),
		c.sign(jwt.MapClaims{"exp": c.Now().Add(-time.Hour).Unix()}),
		c.sign(jwt.MapClaims{"exp": c.Now().AddDate(1, 0, 0).Unix()}),
		c.sign(jwt.MapClaims{"exp": nil}),
	} {
		c.redeemSigned(code, assertion).refusesWith("invalid_client")
	}
	c.redeemSigned(code, c.sign(nil)).is(http.StatusOK)
}
