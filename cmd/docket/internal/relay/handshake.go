package relay

import (
	"context"

	"docket/cmd/docket/internal/client"
)

// handshake is an initialize request. Older clients name their protocol version there and nowhere else.
type handshake struct {
	ended   chan struct{}
	version string
}

func newHandshake() *handshake { return &handshake{ended: make(chan struct{})} }

func (h *handshake) end(response client.Message) {
	h.version = response.Result.Text("protocolVersion")
	close(h.ended)
}

// versionFor returns the negotiated protocol version for a message that names none, and waits for the handshake if that is still
// running. h is nil before the first initialize.
func (h *handshake) versionFor(ctx context.Context, m client.Message) string {
	if h == nil || m.Method == client.Initialize || m.Protocol() != "" {
		return ""
	}
	select {
	case <-h.ended:
		return h.version
	case <-ctx.Done():
		return ""
	}
}
