package api

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"docket/board/wire"
	"docket/board/wire/args"
)

const keyHeader = "Idempotency-Key"

// paging is a [board.Paging] as arguments.
type paging struct {
	Limit  int    `arg:"limit"`
	Cursor string `arg:"cursor"`
}

func readQuery[A any](r *http.Request, reader args.Reader[A]) (a A, err error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return a, invalid("The query cannot be read: %.100s. Percent-encode its values.", err)
	}
	given := map[string]string{}
	for name, values := range query {
		if len(values) > 1 {
			return a, invalid("The query has %.60q more than once. Give it once.", name)
		}
		if given[name] = values[0]; !utf8.ValidString(values[0]) {
			return a, invalid("The query's %.60q holds bytes that are not UTF-8.", name)
		}
	}
	return reader.Read(encode(given))
}

// readBody reads a route's arguments from a JSON body. It ignores Content-Type, which curl -d gets wrong. That does not help a
// cross-site form, which cannot send a token.
func readBody[A any](r *http.Request, reader args.Reader[A]) (a A, err error) {
	body, err := wire.ReadBody(r)
	if err != nil {
		return a, err
	}
	if r.URL.RawQuery != "" {
		return a, invalid("This request takes its arguments in a JSON body, and none in the query.")
	}
	if _, given := r.Header[keyHeader]; given && (requestID(r) == "" || !utf8.ValidString(requestID(r))) {
		// An unset shell variable would otherwise silently make retries unsafe.
		return a, invalid("%s is empty, or is not text. Give a unique text, or leave the header out.", keyHeader)
	}
	// Windows programs start a file with a byte order mark.
	if body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF"))); len(body) > 0 {
		if err := json.Unmarshal(body, new(json.RawMessage)); err != nil {
			return a, invalid("The body is not JSON: %s.", err)
		}
	}
	return reader.Read(body)
}

// requestID returns the Idempotency-Key header, which may be bare or in quotes.
func requestID(r *http.Request) string { return strings.Trim(r.Header.Get(keyHeader), `"`) }
