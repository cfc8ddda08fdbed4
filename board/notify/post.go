package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"docket/board/outbound"
)

// post sends payload as JSON in an HTTP POST, and reports how that went. sign, if it is not nil, adds headers that sign the
// body.
func post[T any](ctx context.Context, client *http.Client, address string, payload T, sign func(body []byte, h http.Header) error) Report {
	body, err := json.Marshal(payload)
	if err != nil {
		return failureReport(err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return failureReport(err)
	}
	if sign != nil {
		if err := sign(body, request.Header); err != nil {
			return failureReport(err)
		}
	}
	request.Header.Set("Content-Type", "application/json")
	return do(client, request)
}

func do(client *http.Client, request *http.Request) Report {
	request.Header.Set("User-Agent", "Docket")
	response, err := client.Do(request)
	if err != nil {
		return failureReport(err)
	}
	defer response.Body.Close()
	return reportOf(response)
}

// failureReport describes an error for the channel's owner. It leaves out the URL, which is a secret.
func failureReport(err error) Report {
	if errors.Is(err, outbound.ErrPrivate) {
		return Report{Error: "This address is on the server's own machine or a private network. " +
			"Whoever runs Docket can allow that with --allow-network."}
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return Report{Error: fmt.Sprintf("Could not send: %v.", err)}
}

func reportOf(r *http.Response) Report {
	excerpt, _ := io.ReadAll(io.LimitReader(r.Body, 200)) // only for the error's text, so a failed read does not matter
	switch r.StatusCode / 100 {
	case 2:
		return Report{}
	case 3:
		return Report{Error: fmt.Sprintf("HTTP %d: redirects are not followed. Give the final address.", r.StatusCode)}
	}
	return Report{
		Error:      joinNonEmpty(": ", fmt.Sprintf("HTTP %d", r.StatusCode), string(excerpt)),
		RetryAfter: retryAfter(r.Header),
		Gone:       r.StatusCode == http.StatusGone,
		Refused: r.StatusCode == http.StatusBadRequest || r.StatusCode == http.StatusRequestEntityTooLarge ||
			r.StatusCode == http.StatusUnprocessableEntity,
	}
}

// retryAfter reads the Retry-After header, which holds seconds or a date. A date is measured from the response's Date header
// if there is one, in case the two clocks differ.
func retryAfter(h http.Header) time.Duration {
	if seconds, err := strconv.ParseUint(h.Get("Retry-After"), 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	at, err := http.ParseTime(h.Get("Retry-After"))
	if err != nil {
		return 0
	}
	if now, err := http.ParseTime(h.Get("Date")); err == nil {
		return at.Sub(now)
	}
	return time.Until(at)
}
