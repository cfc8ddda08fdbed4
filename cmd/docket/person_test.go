package main

import (
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
)

// person uses the pages and their forms without a browser.
type person struct {
	t    *testing.T
	site string
	http *http.Client
}

func newPerson(t *testing.T, server *process) person {
	// A kept connection would not outlive a restart.
	return person{t, server.url, &http.Client{Jar: must(cookiejar.New(nil)), Transport: &proofKeeper{Transport: http.Transport{DisableKeepAlives: true}}}}
}

// proofKeeper keeps a sign-in's second secret and sends it back, as the pages' scripts do.
type proofKeeper struct {
	http.Transport
	proof atomic.Pointer[string]
}

func (k *proofKeeper) RoundTrip(r *http.Request) (*http.Response, error) {
	if proof := k.proof.Load(); proof != nil {
		r = r.Clone(r.Context())
		r.Header.Set("Docket-Proof", *proof)
	}
	response, err := k.Transport.RoundTrip(r)
	if err == nil && response.Header.Get("Docket-Proof") != "" {
		k.proof.Store(new(response.Header.Get("Docket-Proof")))
	}
	return response, err
}

func signInAna(t *testing.T, server *process) person {
	ana := newPerson(t, server)
	ana.submit("/login", url.Values{"email": {"ana@example.com"}, "password": {password}})
	return ana
}

func (p person) read(r *http.Response, err error) string {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
	defer r.Body.Close()
	page := html.UnescapeString(string(must(io.ReadAll(r.Body))))
	if r.StatusCode != http.StatusOK {
		p.t.Fatalf("%s: HTTP %d\n%s", r.Request.URL, r.StatusCode, page)
	}
	return page
}

func (p person) open(path string) string {
	p.t.Helper()
	return p.read(p.http.Get(p.site + path)) //nolint:bodyclose // read closes it
}

func (p person) submit(path string, form url.Values) string {
	p.t.Helper()
	return p.read(p.http.PostForm(p.site+path, form)) //nolint:bodyclose // read closes it
}

// link is where the link with some text leads, on the page at path.
func (p person) link(path, text string) string {
	p.t.Helper()
	page := p.open(path)
	m := regexp.MustCompile(`<a [^>]*href="([^"]+)"[^>]*>` + regexp.QuoteMeta(text)).FindStringSubmatch(page)
	if m == nil {
		p.t.Fatalf("%s has no link %q:\n%s", path, text, page)
	}
	return m[1]
}

// answer finds a question in the inbox by how its prompt starts, and accepts it unless the form has a decision.
func (p person) answer(prompt string, form url.Values) {
	p.t.Helper()
	if !form.Has("decision") {
		form.Set("decision", "accept")
	}
	row := p.link("/inbox", strings.TrimPrefix(prompt, "Review: ")) // a row gives the kind apart
	p.submit("/q/"+strings.TrimPrefix(row, "/inbox?open="), form)
}
