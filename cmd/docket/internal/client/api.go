package client

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"mime"
	"net/http"

	"docket/board"
	"docket/board/wire"
)

// WithIdempotencyKey returns a client for one [API] call that takes effect once, however often it is sent.
func (c *Client) WithIdempotencyKey(key string) *Client {
	other := *c
	other.idempotencyKey = key
	return &other
}

// API calls a route of the JSON API, such as /tasks/WEB-12/runs, and reads its reply into an R. Its error is a [*Refusal] or a [*Failure].
func API[R any](ctx context.Context, c *Client, method, path string, body []byte) (reply R, _ error) {
	c = c.At("/api/v1" + path)
	request, err := http.NewRequestWithContext(ctx, method, c.endpoint, bytes.NewReader(body))
	if err != nil {
		return reply, c.failure(Unreachable, err)
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	if c.worker {
		request.Header.Set(wire.WorkerHeader, "1")
	}
	if c.idempotencyKey != "" {
		request.Header.Set("Idempotency-Key", c.idempotencyKey)
	}
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return reply, c.failure(Unanswered, err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, maxMessage))
	kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	var problem struct {
		Code   board.Code
		Detail string
	}
	switch {
	case err != nil:
		return reply, c.failure(Cut, err)
	case response.StatusCode/100 == 2 && json.Unmarshal(text, &reply) == nil:
		return reply, nil
	case kind == "application/problem+json" && json.Unmarshal(text, &problem) == nil:
		return reply, refusalOf(string(problem.Code) + ": " + problem.Detail)
	case response.StatusCode >= http.StatusInternalServerError:
		return reply, c.failure(Unanswered, refusal(response, kind, text))
	default:
		return reply, c.failure(Refused, refusal(response, kind, text))
	}
}
