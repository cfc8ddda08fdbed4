package client

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestOnlyABareAddressGetsTheUsualPath(t *testing.T) {
	for address, want := range map[string]string{
		"http://127.0.0.1:7070":                 "http://127.0.0.1:7070/mcp",
		"https://example.com/":                  "https://example.com/mcp",
		"https://example.com/mcp":               "https://example.com/mcp",
		"HTTP://example.com/mcp/projects/WEB":   "http://example.com/mcp/projects/WEB",
		"example.com":                           "",
		"localhost:7070":                        "",
		"ftp://example.com":                     "",
		"http://":                               "",
		"https://ana:hunter2@example.com/mcp":   "",
		"https://example.com:not-a-port/secret": "",
	} {
		c, err := New(address, "token")
		if want == "" && (err == nil || !strings.HasPrefix(err.Error(), "--url must be")) || want != "" && (err != nil || c.endpoint != want) {
			t.Errorf("%s: got %+v, %v", address, c, err)
		}
	}
}

func TestATokenMustFitAHeader(t *testing.T) {
	for token, fits := range map[string]bool{"abc": true, " abc\n": true, "": false, " ": false, "a\nb": false, "Bearer abc": false} {
		if c, err := New("http://example.com", token); (err == nil) != fits || fits && c.token != "abc" {
			t.Errorf("%q: got %+v, %v", token, c, err)
		}
	}
}

func TestAProxyThatIsBusyIsWorthAnotherTry(t *testing.T) {
	for status, want := range map[int]bool{http.StatusTooManyRequests: true, http.StatusRequestTimeout: true, http.StatusUnauthorized: false, http.StatusNotFound: false} {
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "No", status) }))
		defer proxy.Close()
		c, err := New(proxy.URL, "token")
		if err != nil {
			t.Fatal(err)
		}
		_, called := Held[struct{}](t.Context(), c, "wait", struct{}{})
		if sent := c.Transfer(t.Context(), http.MethodPost, nil, io.Discard); IsTransient(called) != want || IsTransient(sent) != want {
			t.Errorf("HTTP %d gave %v and %v", status, called, sent)
		}
	}
}
