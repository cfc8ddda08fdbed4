package hook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"docket/board/policy"
	"docket/cmd/docket/internal/client"
)

const (
	event = "PermissionRequest"
	// maxInput is above anything that the board can show, however it is escaped, and below its limit for a request.
	maxInput = 3 << 20
	// maxDiscarded is how much more is read, since an agent that is cut off while writing may never read the decision.
	maxDiscarded = 256 << 20
)

// Request is what the agent wants to do.
type Request struct {
	Tool  string          `json:"tool_name"`
	Input json.RawMessage `json:"input"`
	policy.Place
}

// awaitRequest reads the agent's request, or gives up when ctx ends. It needs a
// goroutine, since a read of standard input cannot be interrupted.
func awaitRequest(ctx context.Context, in io.Reader) (Request, error) {
	var r Request
	read := make(chan error, 1)
	go func() {
		var err error
		r, err = readRequest(in)
		read <- err
	}()
	select {
	case err := <-read:
		return r, err
	case <-ctx.Done():
		return Request{}, context.Cause(ctx)
	}
}

func readRequest(in io.Reader) (Request, error) {
	text, err := io.ReadAll(io.LimitReader(in, maxInput+1))
	var o client.Object
	switch {
	case err != nil:
		return Request{}, fmt.Errorf("its input could not be read (%w)", err)
	case len(text) > maxInput:
		_, _ = io.CopyN(io.Discard, in, maxDiscarded) // the decision is the same however that ends
		return Request{}, errors.New("its input is too large to show whole. Do it in smaller steps")
	case !utf8.Valid(text) || json.Unmarshal(text, &o) != nil:
		return Request{}, errors.New("its input is not one JSON object in UTF-8")
	case o["hook_event_name"] != nil && o.Text("hook_event_name") != event:
		return Request{}, errors.New("it is a hook only for the event " + event)
	case o.Text("tool_name") == "" || o.At("tool_input") == nil:
		return Request{}, errors.New("its input needs tool_name as text and tool_input as an object")
	}
	return Request{o.Text("tool_name"), o["tool_input"], PlaceOf(o.Text("cwd"))}, nil
}
