package main

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"docket/cmd/docket-bench/internal/seed"
)

// session is a signed-in person's browser, as far as HTTP goes.
type session struct {
	site      string
	cookie    string
	proof     string
	transport *http.Transport
}

func (s *server) signIn(ctx context.Context, email string) (session, error) {
	person := session{site: s.url, transport: newTransport()}
	header, err := person.post(ctx, "/login", url.Values{"email": {email}, "password": {seed.Password}})
	if err != nil {
		return person, err
	}
	cookie, err := http.ParseSetCookie(header.Get("Set-Cookie"))
	if err != nil {
		return person, fmt.Errorf("signing in gave no session: %w", err)
	}
	person.cookie, person.proof = cookie.Name+"="+cookie.Value, header.Get("Docket-Proof")
	return person, nil
}

func (s session) request(ctx context.Context, method, path string, body io.Reader) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.site+path, body)
	if err == nil {
		request.Header = http.Header{"Cookie": {s.cookie}, "Accept-Encoding": {"gzip"}, "Sec-Fetch-Site": {"same-origin"}}
	}
	return request, err
}

// send makes a request that must get the given status. The caller closes the body.
func (s session) send(request *http.Request, status int) (*http.Response, error) {
	response, err := s.transport.RoundTrip(request)
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", request.Method, request.URL.Path, err)
	}
	if response.StatusCode != status {
		_ = response.Body.Close()
		return nil, fmt.Errorf("%s %s gave HTTP %d, not %d", request.Method, request.URL.Path, response.StatusCode, status)
	}
	return response, nil
}

// post sends a form, and expects the redirect that follows success.
func (s session) post(ctx context.Context, path string, form url.Values) (http.Header, error) {
	request, err := s.request(ctx, http.MethodPost, path, strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Docket-Proof", s.proof)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := s.send(request, http.StatusSeeOther)
	if err != nil {
		return nil, err
	}
	return response.Header, response.Body.Close()
}

// page loads a page to its end.
func (s session) page(ctx context.Context, path string) ([]byte, error) {
	request, err := s.request(ctx, http.MethodGet, path, nil)
	if err != nil {
		return nil, err
	}
	response, err := s.send(request, http.StatusOK)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := decompressed(response)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(body)
}

func decompressed(response *http.Response) (io.Reader, error) {
	if response.Header.Get("Content-Encoding") == "gzip" {
		return gzip.NewReader(response.Body)
	}
	return response.Body, nil
}
