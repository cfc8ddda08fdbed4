package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"
)

// newTransport has connections of its own, as each real client does. It uses no proxy and follows no redirect.
func newTransport() *http.Transport {
	return &http.Transport{DisableCompression: true, MaxIdleConnsPerHost: 6, ResponseHeaderTimeout: 5 * time.Minute}
}

// get reads a small page that needs no credentials.
func get(ctx context.Context, url string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	request.Close = true
	response, err := newTransport().RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s gave HTTP %d: %.300s", url, response.StatusCode, body)
	}
	return string(body), err
}
