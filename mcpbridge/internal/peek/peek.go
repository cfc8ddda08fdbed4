// Package peek reads what the SDK will not pass on from a request, and leaves the request as it was.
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

// At is nil unless there is an object at key.
func (o Object) At(key string) (inner Object) {
	_ = json.Unmarshal(o[key], &inner)
	return inner
}

// Text is empty unless there is a string at key.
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

// JSON leaves the strings in objects spelled as they were read.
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

// Body is nil unless the body is an object. What is wrong with any other is the SDK's to say.
func Body(r *http.Request) (message Object) {
	body, _ := io.ReadAll(io.LimitReader(r.Body, maxBody))
	r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(body), r.Body))
	_ = json.Unmarshal(body, &message)
	return message
}
