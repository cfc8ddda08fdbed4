package api

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"docket/board"
	"docket/board/wire"
	"docket/board/wire/record"
)

// reply sends the same record as the matching MCP tool, without its size limit. Its only advice is to read the messages.
func (c *call) reply(status int, r record.Reply) error {
	mail := record.WholeMail(c.messages)
	if len(c.messages) > 0 {
		r = c.records.WithMail(r, mail)
	}
	r.Cut = c.records.Cuts()
	body := encode(r)
	tagged := body
	if r.Task != nil {
		// The poll interval grows while the task is idle, so it is left out of the ETag. That is why ETags are weak.
		r.Task.PollIntervalMS = 0
		tagged = encode(r)
	}
	tag := etagOf(tagged)
	if !c.isHead() && !c.isUnchanged(tag) {
		c.collect(mail)
	}
	c.send(status, body, tag)
	return nil
}

// carry adds unseen messages to the reply.
func (c *call) carry(messages []board.Message) { c.messages = append(c.messages, messages...) }

// carryMessagesOn looks up the caller's messages, for an operation that does not return them. That has already taken effect,
// so a failure here only leaves the messages for the next reply.
func (c *call) carryMessagesOn(ctx context.Context, task string) {
	messages, _ := c.board.Messages(ctx, c.actor, task)
	c.carry(messages)
}

// collect marks the messages that a reply carries as seen. If that fails they stay unseen, and the next reply repeats them.
func (c *call) collect(mail record.Mail) {
	if wire.IsWorker(c.r) {
		return
	}
	if err := c.board.CollectMessages(c.r.Context(), c.actor, mail.Carried); err != nil {
		c.logFault(board.ErrorOf(err))
	}
}

// refuseWithMessages sends a refusal with the messages that it is about.
func (c *call) refuseWithMessages(refusal error, messages []board.Message) {
	mail := record.WholeMail(messages)
	r := c.records.WithMail(record.Reply{}, mail)
	c.collect(mail)
	p := problemOf(wire.Refuse(c.w.Header(), refusal), board.ErrorOf(refusal))
	p.Next, p.Messages = r.Next, r.Messages
	p.write(c.w)
}

// isUnchanged reports whether the request is conditional on an ETag that still holds, so that its reply has no body.
func (c *call) isUnchanged(tag string) bool {
	return (c.r.Method == http.MethodGet || c.isHead()) && matches(c.r.Header.Values("If-None-Match"), tag)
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
		if c.isUnchanged(tag) {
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
