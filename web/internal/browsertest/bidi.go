package browsertest

import (
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/net/websocket"
)

// commandLimit only turns a hang into a failure.
const commandLimit = 5 * time.Minute

// object is a JSON object in a command.
type object = map[string]any

// bidi is a connection that speaks https://w3c.github.io/webdriver-bidi/.
type bidi struct {
	socket *websocket.Conn
	// closed is closed when no more messages will come.
	closed chan struct{}
	// broken is set once the browser has hung or gone.
	broken atomic.Bool

	mu      sync.Mutex
	lastID  int
	waiting map[int]chan message
}

// message is a command's result, a command's error, or an event.
type message struct {
	Type           string
	ID             int
	Result         json.RawMessage
	Error, Message string
	Method         string
	Params         json.RawMessage
}

// dial calls onEvent for each event, before it delivers any later result.
func dial(address, origin string, onEvent func(method string, params json.RawMessage)) (*bidi, error) {
	socket, err := websocket.Dial(address, "", origin)
	if err != nil {
		return nil, err
	}
	b := &bidi{socket: socket, closed: make(chan struct{}), waiting: map[int]chan message{}}
	go func() {
		defer close(b.closed)
		defer b.broken.Store(true)
		for {
			var m message
			if websocket.JSON.Receive(socket, &m) != nil {
				return
			}
			if m.Type == "event" {
				onEvent(m.Method, m.Params)
				continue
			}
			b.mu.Lock()
			if reply, ok := b.waiting[m.ID]; ok {
				reply <- m
				delete(b.waiting, m.ID)
			}
			b.mu.Unlock()
		}
	}()
	return b, nil
}

// send runs a command and gives its result.
func send[R any](b *bidi, method string, params object) (result R, err error) {
	reply := make(chan message, 1)
	b.mu.Lock()
	b.lastID++
	id := b.lastID
	b.waiting[id] = reply
	b.mu.Unlock()
	if err := websocket.JSON.Send(b.socket, object{"id": id, "method": method, "params": params}); err != nil {
		return result, fmt.Errorf("%s: %w", method, err)
	}
	select {
	case m := <-reply:
		if m.Type == "error" {
			return result, fmt.Errorf("%s: %s: %s", method, m.Error, m.Message)
		}
		err = json.Unmarshal(m.Result, &result)
		return result, err
	case <-b.closed:
		return result, fmt.Errorf("%s: the browser has gone", method)
	case <-time.After(commandLimit):
		b.broken.Store(true)
		return result, fmt.Errorf("%s: no reply in %s", method, commandLimit)
	}
}

// remoteValue is a script's value: a string, or a reference to an element.
type remoteValue struct {
	Value    json.RawMessage
	SharedID string
}

// evaluate awaits an expression. The target names a browsing context, and maybe a sandbox in it.
func (b *bidi) evaluate(target object, expression string) (remoteValue, error) {
	outcome, err := send[struct {
		Type             string
		Result           remoteValue
		ExceptionDetails struct{ Text string }
	}](b, "script.evaluate", object{"expression": expression, "target": target, "awaitPromise": true})
	if outcome.Type == "exception" {
		err = errors.New(outcome.ExceptionDetails.Text)
	}
	return outcome.Result, err
}
