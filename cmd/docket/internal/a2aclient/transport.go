package a2aclient

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// maxReply bounds one reply, or one stream. It leaves room for a few of the largest files, in Base64.
const maxReply = 128 << 20

var errTooLarge = errors.New("its reply is too large")

// transport adds the token to requests, and refuses any that is not for the card's origin. So neither the token nor a task
// goes elsewhere, whatever a card, a redirect or a file's address says.
type transport struct {
	origin, token string
	maxReply      int64
}

func originOf(u *url.URL) string {
	usualPort := "443"
	if u.Scheme == "http" {
		usualPort = "80"
	}
	return u.Scheme + "://" + net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), usualPort))
}

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	if to := originOf(r.URL); to != t.origin {
		return nil, SetupError(fmt.Sprintf("it redirects to %.200q, which is not its card's origin", to))
	}
	if t.token != "" {
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", "Bearer "+t.token)
	}
	response, err := http.DefaultTransport.RoundTrip(r)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return nil, SetupError(err.Error())
	} else if failure, is := errors.AsType[*net.OpError](err); is && failure.Op == "dial" {
		return nil, fmt.Errorf("%w: %w", errUnsent, DownError(err.Error()))
	} else if err != nil {
		return nil, DownError(err.Error())
	}
	if err := errorOfStatus(response); err != nil {
		_ = response.Body.Close() // nothing was written
		return nil, err
	}
	response.Body = &limitedBody{ReadCloser: response.Body, left: t.maxReply}
	return response, nil
}

// errorOfStatus picks out the replies that are not about one task. The SDK would report them only as text.
func errorOfStatus(r *http.Response) error {
	fromAgent := strings.Contains(r.Header.Get("Content-Type"), "json") // HTTP+JSON gives its own errors such codes
	switch code := r.StatusCode; {
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		return SetupError(fmt.Sprintf("it answers HTTP %d: put a token that may send it tasks in DOCKET_A2A_TOKEN", code))
	case code == http.StatusRequestTimeout, code == http.StatusTooManyRequests:
		return fmt.Errorf("%w: %w", errUnsent, DownError(fmt.Sprintf("HTTP %d", code)))
	case code == http.StatusServiceUnavailable:
		return errUnavailable
	case code >= http.StatusBadGateway, code == http.StatusInternalServerError && !fromAgent:
		return DownError(fmt.Sprintf("HTTP %d", code))
	case code == http.StatusNotFound && !fromAgent:
		return SetupError("it answers HTTP 404: check the address in --a2a")
	}
	return nil
}

// limitedBody fails past a size, and reports a cut as a [DownError].
type limitedBody struct {
	io.ReadCloser
	left int64
}

func (b *limitedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.left -= int64(n); b.left < 0 {
		return 0, errTooLarge
	}
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, errTooLarge) {
		err = DownError(err.Error())
	}
	return n, err
}
