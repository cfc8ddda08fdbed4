package acpclient

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"sync/atomic"
	"time"

	acp "github.com/coder/acp-go-sdk"

	"docket/cmd/docket/internal/client"
)

// maxMessage is the SDK's limit on one line of the protocol.
const maxMessage = 10<<20 - 1

// lastAnswerDelay holds back the end of the agent's output. The SDK may drop an answer if it sees the end at the same moment.
const lastAnswerDelay = 250 * time.Millisecond

// output is the agent's standard output, as the SDK reads it. It passes on only requests and responses.
//
// Updates are applied here, one by one. The SDK would queue them and hang up if 1,024 were waiting, as when a long session is replayed.
type output struct {
	session *session
	lines   *bufio.Reader
	unread  []byte
}

func newOutput(s *session) *output {
	return &output{session: s, lines: bufio.NewReader(s.Out)}
}

func (o *output) Read(p []byte) (int, error) {
	for len(o.unread) == 0 {
		line, err := o.readLine()
		if err != nil {
			time.Sleep(lastAnswerDelay)
			return 0, err
		}
		switch m, err := client.Parse(line); {
		case len(bytes.TrimSpace(line)) == 0:
		case err != nil && !isEmptyResponse(line):
			o.session.Log.stream(strayOutput, shorten(string(line), maxDetails)+"\n")
		case m.Method == acp.ClientMethodSessionUpdate:
			o.session.update(m.Params)
		case m.ID != nil || m.Method == "$/cancel_request":
			o.unread = slices.Concat(line, []byte("\n"))
		}
	}
	n := copy(p, o.unread)
	o.unread = o.unread[n:]
	return n, nil
}

// readLine cuts a line that is too long, which then counts as stray output.
func (o *output) readLine() (line []byte, err error) {
	for {
		part, err := o.lines.ReadSlice('\n')
		line = append(line, part[:min(len(part), maxMessage-len(line))]...)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case len(line) > 0:
			return bytes.TrimSuffix(line, []byte("\n")), nil
		default:
			return nil, err
		}
	}
}

// isEmptyResponse reports whether line has "result": null, which agents may send for session/load and MCP never does.
func isEmptyResponse(line []byte) bool {
	var message client.Object
	return json.Unmarshal(line, &message) == nil && message["id"] != nil && string(message["result"]) == "null"
}

// input is the agent's standard input. The SDK writes one whole message at a time.
type input struct {
	io.Writer
	// promptSent is closed when the next prompt has been written.
	promptSent atomic.Pointer[chan struct{}]
	broken     atomic.Bool
}

func (in *input) Write(line []byte) (int, error) {
	n, err := in.Writer.Write(line)
	if err != nil {
		in.broken.Store(true)
		return n, err
	}
	if m, _ := client.Parse(line); m.Method == acp.AgentMethodSessionPrompt {
		close(*in.promptSent.Load())
	}
	return n, nil
}
