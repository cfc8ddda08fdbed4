package client

import (
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"

	"docket/board/wire"
)

// At is a client for another address of the same server, such as /mcp/tasks/WEB-12.
func (c *Client) At(path string) *Client {
	u, _ := url.Parse(c.endpoint) // New has read it
	other := *c
	other.endpoint = u.Scheme + "://" + u.Host + path
	return &other
}

// URL is the client's address.
func (c *Client) URL() string { return c.endpoint }

// Token returns the client's token, so that callers can redact it from other texts.
func (c *Client) Token() string { return c.token }

// Transfer makes a plain request to the client's address, and copies the reply to w.
// Its error is a [*Refusal], a [*Failure] or w's own.
func (c *Client) Transfer(ctx context.Context, method string, body io.Reader, w io.Writer) error {
	_, err := c.transfer(ctx, method, body, w)
	return err
}

// Download is [Client.Transfer] for a GET, and also returns the reply's header.
func (c *Client) Download(ctx context.Context, w io.Writer) (http.Header, error) {
	return c.transfer(ctx, http.MethodGet, nil, w)
}

func (c *Client) transfer(ctx context.Context, method string, body io.Reader, w io.Writer) (http.Header, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.endpoint, body)
	if err != nil {
		return nil, c.failure(Unreachable, err)
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	if c.worker {
		request.Header.Set(wire.WorkerHeader, "1")
	}
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return nil, c.failure(Unanswered, err)
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		_, err = io.Copy(w, bodyReader{c, response.Body})
		return response.Header, err
	}
	kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	text, _ := io.ReadAll(io.LimitReader(response.Body, 2000))
	switch {
	case response.StatusCode >= http.StatusInternalServerError:
		return nil, c.failure(Unanswered, refusal(response, kind, text))
	case response.StatusCode == http.StatusUnauthorized || isBusy(response) || kind != "text/plain":
		return nil, c.failure(Refused, refusal(response, kind, text))
	default:
		return nil, refusalOf(string(text))
	}
}

// bodyReader makes an error in reading a response into a [*Failure], so that it can be told from an error in writing the copy.
type bodyReader struct {
	client *Client
	io.Reader
}

func (r bodyReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = r.client.failure(Cut, err)
	}
	return n, err
}
