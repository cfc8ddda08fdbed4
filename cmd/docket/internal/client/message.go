package client

import (
	"bytes"
	"encoding/json"
	"errors"
)

// Method names a JSON-RPC request or notification.
type Method string

// The methods that something here treats specially.
const (
	Initialize      Method = "initialize"
	CallTool        Method = "tools/call"
	ReadResource    Method = "resources/read"
	GetPrompt       Method = "prompts/get"
	GetHandle       Method = "tasks/get"
	UpdateHandle    Method = "tasks/update"
	CancelHandle    Method = "tasks/cancel"
	Listen          Method = "subscriptions/listen"
	Acknowledged    Method = "notifications/subscriptions/acknowledged"
	HandleChanged   Method = "notifications/tasks"
	ResourceUpdated Method = "notifications/resources/updated"
	Progress        Method = "notifications/progress"
	Cancelled       Method = "notifications/cancelled"
)

// Object is a JSON object. Unlike a struct it keeps what it does not know, and tells keys apart by case, as the server does.
type Object map[string]json.RawMessage

// At returns the object at key, or nil.
func (o Object) At(key string) Object { return Field[Object](o, key) }

// Text returns the string at key, or "".
func (o Object) Text(key string) string { return Field[string](o, key) }

// Field returns the T at key, or the zero value.
func Field[T any](o Object, key string) (value T) {
	_ = json.Unmarshal(o[key], &value)
	return value
}

// JSON encodes a value that cannot fail to encode.
func JSON[T any](value T) json.RawMessage {
	var text bytes.Buffer
	e := json.NewEncoder(&text)
	e.SetEscapeHTML(false) // which could take a message past the server's limit
	if err := e.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSpace(text.Bytes())
}

// Message is one JSON-RPC message. ID is nil in a notification, and Method is empty in a response.
type Message struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  Method          `json:"method,omitempty"`
	Params  Object          `json:"params,omitzero"`
	Result  Object          `json:"result,omitzero"`
	Error   Object          `json:"error,omitzero"`
	// CallID is set in a response, for [Client.Disown].
	CallID string `json:"-"`
}

// The ways in which text can fail to be a message.
var (
	ErrNotJSON    = errors.New("it is not JSON")
	ErrNotMessage = errors.New("it is not one JSON-RPC 2.0 message")
)

// Parse reads a message. With [ErrNotMessage] it still gives the id, if there is one.
func Parse(text []byte) (Message, error) {
	var o Object
	if err := json.Unmarshal(text, &o); err != nil && !json.Valid(text) {
		return Message{}, ErrNotJSON
	}
	m := Message{Version: o.Text("jsonrpc"), Method: Method(o.Text("method")), Params: o.At("params"), Result: o.At("result"), Error: o.At("error")}
	if isID(o["id"]) {
		m.ID = o["id"]
	}
	badID := m.ID == nil && o["id"] != nil
	badParams := m.Params == nil && o["params"] != nil && string(o["params"]) != "null"
	if m.Version != "2.0" || !m.IsResponse() && (m.Method == "" || badID || badParams) {
		return m, ErrNotMessage
	}
	return m, nil
}

func isID(value json.RawMessage) bool {
	return len(value) > 0 && bytes.ContainsAny(value[:1], `"-0123456789`)
}

// IsResponse reports whether m ends a request.
func (m Message) IsResponse() bool { return m.Method == "" && (m.Result != nil || m.Error != nil) }

// Line is m on one line, without the line's end.
func (m Message) Line() []byte {
	m.Version = "2.0"
	return JSON(m)
}
