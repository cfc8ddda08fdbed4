package tasksext

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/mcpbridge/internal/listen"
	"docket/mcpbridge/internal/peek"
)

// Handler wraps the SDK's streamable HTTP handler with the parts of the extension that need HTTP itself. It checks that the Mcp-Name
// header matches the task's id, and lets subscriptions/listen carry notifications/tasks.
func Handler(next http.Handler) http.Handler {
	next = listen.Handler(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch peek.Method(r) {
		case methodGet, methodUpdate, methodCancel:
			if message := peek.Body(r); !namesItsTask(r, message) {
				refuseName(w, message["id"])
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}

// namesItsTask reports whether the Mcp-Name header matches params.taskId. A request without a taskId passes, and is refused later.
func namesItsTask(r *http.Request, message peek.Object) bool {
	var id string
	if json.Unmarshal(message.At("params")["taskId"], &id) != nil || id == "" {
		return true
	}
	names := r.Header.Values("Mcp-Name")
	if len(names) != 1 {
		return false
	}
	if rest, ok := strings.CutPrefix(names[0], "=?base64?"); ok {
		if encoded, ok := strings.CutSuffix(rest, "?="); ok {
			name, err := base64.StdEncoding.DecodeString(encoded)
			return err == nil && string(name) == id
		}
	}
	return names[0] == id
}

func refuseName(w http.ResponseWriter, id json.RawMessage) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusBadRequest)
	_ = json.NewEncoder(w).Encode(struct { // a client that is gone needs no answer
		Version string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id"`
		Error   jsonrpc.Error   `json:"error"`
	}{"2.0", id, jsonrpc.Error{Code: mcp.CodeHeaderMismatch, Message: "The Mcp-Name header must be the same as params.taskId."}})
}
