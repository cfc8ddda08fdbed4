package a2a

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"docket/board"
	"docket/board/delegation"
	"docket/board/wire"
)

// writeTimeout is how long one write may take, so that a client which stops reading does not keep its stream's slot.
const writeTimeout = time.Minute

// refuse turns the board's refusal into A2A's error.
func (c *call) refuse(err error) error {
	e := c.logFault(err)
	kind := a2a.ErrInvalidParams
	switch {
	case errors.Is(e, board.ErrCredential):
		kind = a2a.ErrUnauthenticated
		c.refusal.Store(e)
	case errors.Is(e, delegation.ErrEnded):
		kind = a2a.ErrUnsupportedOperation
	case e.Code == board.NotFound:
		kind = a2a.ErrTaskNotFound
	case e.Code == board.Forbidden:
		kind = a2a.ErrUnauthorized
		c.refusal.Store(e)
	case e.Code == board.RateLimited:
		kind = a2a.ErrServerError
		c.refusal.Store(e)
	case e.Code == board.Unavailable:
		kind = a2a.ErrInternalError
		c.refusal.Store(e)
	}
	return a2a.NewError(kind, e.Message)
}

func invalid(message string) error { return a2a.NewError(a2a.ErrInvalidParams, message) }

// logFault logs the fault behind a refusal, if there is one. The refusal's own message tells nothing of it.
func (h *handler) logFault(err error) *board.Error {
	e := board.ErrorOf(err)
	if cause := e.Unwrap(); cause != nil && !errors.Is(cause, context.Canceled) {
		h.log.Error("an A2A request failed", "error", cause)
	}
	return e
}

// turnAway refuses a request that the SDK has not seen.
func (h *handler) turnAway(w http.ResponseWriter, r *http.Request, b binding, err error) {
	if r.Header.Get("Expect") == "" { // reading the body would tell such a client to send it
		wire.Discard(r)
	}
	writeRefusal(w, b, h.logFault(err))
}

// errorKind has an error's code in JSON-RPC, and its name and reason in HTTP+JSON.
type errorKind struct {
	code         int
	name, reason string
}

var (
	versionError = errorKind{-32009, "FAILED_PRECONDITION", "VERSION_NOT_SUPPORTED"}
	parseError   = errorKind{-32700, "INVALID_ARGUMENT", "PARSE_ERROR"}
)

// httpErrors gives the kind for each HTTP status of a refusal.
var httpErrors = map[int]errorKind{
	http.StatusBadRequest:            {-32600, "INVALID_ARGUMENT", "INVALID_REQUEST"},
	http.StatusUnauthorized:          {-31401, "UNAUTHENTICATED", "UNAUTHENTICATED"},
	http.StatusForbidden:             {-31403, "PERMISSION_DENIED", "UNAUTHORIZED"},
	http.StatusNotFound:              {-32600, "NOT_FOUND", "INVALID_REQUEST"},
	http.StatusRequestEntityTooLarge: {-32600, "INVALID_ARGUMENT", "INVALID_REQUEST"},
	http.StatusTooManyRequests:       {-32000, "RESOURCE_EXHAUSTED", "SERVER_ERROR"},
	http.StatusServiceUnavailable:    {-32603, "UNAVAILABLE", "INTERNAL_ERROR"},
}

// writeRefusal writes an error in the binding's own form, with the status and headers that the JSON API would give it.
func writeRefusal(w http.ResponseWriter, b binding, e *board.Error) {
	status := wire.Refuse(w.Header(), e)
	httpErrors[status].writeWithStatus(w, b, status, nil, e.Message)
}

// write refuses a request as the SDK would, which in JSON-RPC is with the status 200.
func (k errorKind) write(w http.ResponseWriter, b binding, id json.RawMessage, message string) {
	status := http.StatusBadRequest
	if b == jsonRPCBinding {
		status = http.StatusOK
	}
	k.writeWithStatus(w, b, status, id, message)
}

func (k errorKind) writeWithStatus(w http.ResponseWriter, b binding, status int, id json.RawMessage, message string) {
	details := []map[string]string{{"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": k.reason, "domain": a2a.ProtocolDomain}}
	body := map[string]any{"error": map[string]any{"code": status, "status": k.name, "message": message, "details": details}}
	if b == jsonRPCBinding {
		body = map[string]any{"jsonrpc": "2.0", "id": id, "error": map[string]any{"code": k.code, "message": message, "data": details}}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}

// replyWriter gives the SDK's reply the HTTP status of the call's refusal, since the SDK answers JSON-RPC with 200 and knows no 429.
type replyWriter struct {
	http.ResponseWriter
	call              *call
	binding           binding
	started, replaced bool
}

func (w *replyWriter) WriteHeader(status int) {
	if w.started {
		return
	}
	w.started = true
	switch e := w.call.refusal.Load(); {
	case e == nil:
		w.ResponseWriter.WriteHeader(status)
	case w.binding == jsonRPCBinding:
		w.ResponseWriter.WriteHeader(wire.Refuse(w.Header(), e))
	default: // the SDK's body repeats its own status
		w.replaced = true
		writeRefusal(w.ResponseWriter, w.binding, e)
	}
}

func (w *replyWriter) Write(p []byte) (int, error) {
	w.WriteHeader(http.StatusOK)
	if w.replaced {
		return len(p), nil
	}
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(writeTimeout)) // not every writer has one
	if w.call.resultless && w.binding == jsonRPCBinding {                                           // JSON-RPC requires a result, which the SDK leaves out
		_, err := w.ResponseWriter.Write(bytes.Replace(p, []byte("{"), []byte(`{"result":{},`), 1))
		return len(p), err
	}
	return w.ResponseWriter.Write(p)
}

// Flush is here since the SDK asks for an [http.Flusher], and does not look through the server's wrappers.
func (w *replyWriter) Flush() {
	w.WriteHeader(http.StatusOK)
	_ = http.NewResponseController(w.ResponseWriter).Flush() // the next write fails too
}
