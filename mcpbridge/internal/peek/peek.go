// Package peek reads the parts of a JSON-RPC request that the SDK does not pass on, such as
// its id. It puts the body back, so that the SDK can still read it.
package peek

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
)

// maxBody is the SDK's default limit. It refuses a longer body itself.
const maxBody = 4 << 20

// Object is a JSON object. Unlike a struct it tells keys apart by case, as the SDK does.
type Object map[string]json.RawMessage

// At returns the object at key, or nil.
func (o Object) At(key string) (inner Object) {
	_ = json.Unmarshal(o[key], &inner)
	return inner
}

// Text returns the string at key, or "".
func (o Object) Text(key string) (text string) {
	_ = json.Unmarshal(o[key], &text)
	return text
}

// Put sets a string at a path of keys, and makes the objects on the way. o must not be nil.
func (o Object) Put(text string, path ...string) {
	if len(path) == 1 {
		o[path[0]] = JSON(text)
		return
	}
	inner := o.At(path[0])
	if inner == nil {
		inner = Object{}
	}
	inner.Put(text, path[1:]...)
	o[path[0]] = JSON(inner)
}

// JSON encodes a value without escaping <, > and &, so that strings stay as the client wrote them.
func JSON[T string | Object | []Object](value T) json.RawMessage {
	var text bytes.Buffer
	e := json.NewEncoder(&text)
	e.SetEscapeHTML(false)
	_ = e.Encode(value) // these types always encode
	return text.Bytes()
}

// Method is the method that a request's header names, which says whether the body is worth reading.
// From protocol 2026-07-28 the SDK refuses a body that names another; before it, the header means nothing.
func Method(r *http.Request) string { return r.Header.Get("Mcp-Method") }

// Body parses the request's body, and puts it back. It returns nil unless that is a JSON object, and leaves the error to the SDK.
func Body(r *http.Request) (message Object) {
	body, _ := io.ReadAll(io.LimitReader(r.Body, maxBody))
	r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(body), r.Body))
	_ = json.Unmarshal(body, &message)
	return message
}
