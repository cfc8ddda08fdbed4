package client

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"
)

// maxMessage is far above any reply of Docket's. It bounds what a wrong address can send.
const maxMessage = 16 << 20

var (
	errTooLong = errors.New("with a message of over 16 MiB")
	errBusy    = errors.New("try again shortly")
)

// isBusy reports whether the status is temporary (429 or 408), as from a proxy whose clients all call at once.
func isBusy(r *http.Response) bool {
	return r.StatusCode == http.StatusTooManyRequests || r.StatusCode == http.StatusRequestTimeout
}

func (c *Client) read(r *http.Response, onMessage func(Message) error) (Message, error) {
	kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	ok := r.StatusCode == http.StatusOK
	if ok && kind == "text/event-stream" {
		return c.readEvents(r.Body, onMessage)
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, maxMessage))
	// The protocol sends some of its own errors with a status of 400 or 404, and clients need their codes.
	if m, err := Parse(body); err == nil && m.IsResponse() {
		return m, nil
	}
	switch {
	case ok && err != nil:
		return Message{}, c.failure(Cut, err)
	case r.StatusCode >= http.StatusInternalServerError: // which is how a proxy says that the server went away
		return Message{}, c.failure(Unanswered, refusal(r, kind, body))
	default:
		return Message{}, c.failure(Refused, refusal(r, kind, body))
	}
}

func refusal(r *http.Response, kind string, body []byte) error {
	status := fmt.Sprintf("HTTP %d %s", r.StatusCode, http.StatusText(r.StatusCode))
	text := strings.TrimSuffix(strings.Join(strings.Fields(string(body)), " "), ".")
	switch {
	case r.StatusCode/100 == 2:
		return fmt.Errorf("%s with something other than MCP. Check --url", status)
	case r.StatusCode/100 == 3:
		return fmt.Errorf("%s to %.200q. The token follows no redirect: give --url the final address", status, r.Header.Get("Location"))
	case isBusy(r):
		return fmt.Errorf("%s: %w", status, errBusy)
	case text != "" && (kind == "text/plain" || kind == "application/json"):
		return fmt.Errorf("%s: %.500s", status, text)
	default:
		return errors.New(status)
	}
}

// readEvents reads server-sent events until one is the response. It acts only on whole events,
// so that half of one from a server that died is never passed on.
func (c *Client) readEvents(body io.Reader, onMessage func(Message) error) (Message, error) {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxMessage)
	var data []byte
	for lines.Scan() {
		if more, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:")); ok {
			if data = append(append(data, more...), '\n'); len(data) > maxMessage {
				return Message{}, c.failure(Cut, errTooLong)
			}
		}
		if len(lines.Bytes()) > 0 || len(bytes.TrimSpace(data)) == 0 {
			continue
		}
		m, err := Parse(data)
		if err != nil {
			return Message{}, c.failure(Cut, fmt.Errorf("at an event: %w", err))
		} else if m.IsResponse() {
			return m, nil
		} else if err := onMessage(m); err != nil {
			return Message{}, err
		}
		data = nil
	}
	return Message{}, c.failure(Cut, cmp.Or(lines.Err(), io.ErrUnexpectedEOF))
}
