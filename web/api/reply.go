package api

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"docket/board/wire/record"
)

// reply sends the same record as the matching MCP tool, without its advice to a model or its size limit.
func (c *call) reply(status int, r record.Reply) error {
	r.Cut = c.records.Cuts()
	body := encode(r)
	tagged := body
	if r.Task != nil {
		// The poll interval grows while the task is idle, so it is left out of the ETag. That is why ETags are weak.
		r.Task.PollIntervalMS = 0
		tagged = encode(r)
	}
	c.send(status, body, etagOf(tagged))
	return nil
}

// show sends a reply that has no matching MCP tool, such as a list of projects.
func show[T any](c *call, v T) error {
	body := encode(v)
	c.send(http.StatusOK, body, etagOf(body))
	return nil
}

func (c *call) send(status int, body []byte, tag string) {
	h := c.w.Header()
	h.Set("Cache-Control", "no-store")
	if c.r.Method == http.MethodGet || c.r.Method == http.MethodHead {
		h.Set("Cache-Control", "private, no-cache")
		h.Set("ETag", "W/"+tag)
		if matches(c.r.Header.Values("If-None-Match"), tag) {
			c.w.WriteHeader(http.StatusNotModified)
			return
		}
	}
	write(c.w, status, "application/json", body)
}

func write(w http.ResponseWriter, status int, mediaType string, body []byte) {
	h := w.Header()
	h.Set("Content-Type", mediaType)
	h.Set("Content-Length", strconv.Itoa(len(body)))
	h.Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that is gone needs no answer
}

func encode[T any](v T) []byte {
	var b bytes.Buffer
	e := json.NewEncoder(&b)
	e.SetEscapeHTML(false) // commands are full of &, < and >
	if err := e.Encode(v); err != nil {
		panic(err) // records hold nothing that JSON cannot
	}
	return b.Bytes()
}

func etagOf(body []byte) string {
	sum := sha256.Sum256(body)
	return fmt.Sprintf(`"%x"`, sum[:16])
}

// matches reports whether an If-None-Match header lists the ETag, by weak comparison.
func matches(headers []string, tag string) bool {
	for given := range strings.SplitSeq(strings.Join(headers, ","), ",") {
		if given = strings.TrimSpace(given); given == "*" || strings.TrimPrefix(given, "W/") == tag {
			return true
		}
	}
	return false
}

func (c *call) setLocation(path string) { c.w.Header().Set("Location", c.site+root+path) }

func (c *call) setRetryAfter(after time.Duration) {
	c.w.Header().Set("Retry-After", strconv.Itoa(int(after.Seconds())))
}

// accept replies 202 Accepted for work that goes on. Location says where to poll for the outcome, and Retry-After when.
func (c *call) accept(path string, r record.Reply) error {
	c.setLocation(path)
	c.setRetryAfter(time.Second)
	return c.reply(http.StatusAccepted, r)
}
