package a2a

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/a2aproject/a2a-go/v2/a2a"
)

// prepare returns the body for the SDK, and keeps in c what the SDK would lose of it. It refuses a request that the SDK would
// misread, or refuse without the true reason.
func (c *call) prepare(w http.ResponseWriter, r *http.Request, b binding, body []byte) (_ []byte, ok bool) {
	var id json.RawMessage
	c.params, c.listedState = body, r.URL.Query().Get("status")
	if b == jsonRPCBinding {
		body, id = c.prepareJSONRPC(body)
	}
	// This comes first, since 0.3 has other methods, paths and parts.
	version := cmp.Or(r.Header.Get(a2a.SvcParamVersion), r.URL.Query().Get(a2a.SvcParamVersion))
	if version != string(a2a.Version) && !strings.HasPrefix(version, string(a2a.Version)+".") {
		versionError.write(w, b, id, "Docket speaks A2A 1.0. Send the header A2A-Version: 1.0, without which 0.3 is meant.")
		return nil, false
	}
	if !utf8.Valid(body) { // decoding would silently replace the letters
		parseError.write(w, b, nil, "The request is not UTF-8. Convert its text, and give a file's bytes as base64 in raw.")
		return nil, false
	}
	if b == restBinding && r.Method == http.MethodPost && strings.HasPrefix(path.Base(r.URL.Path), "message:") {
		if err := json.Unmarshal(body, new(a2a.SendMessageRequest)); err != nil { // the SDK says only "parse error"
			parseError.write(w, b, nil, "The request cannot be read: "+err.Error()+".")
			return nil, false
		}
	}
	return body, true
}

// prepareJSONRPC gives empty params to a request without any, which the specification allows and the SDK takes for bad JSON.
// It leaves a malformed request for the SDK to refuse.
func (c *call) prepareJSONRPC(body []byte) (_ []byte, id json.RawMessage) {
	var request struct {
		ID, Params json.RawMessage
		Method     string
	}
	if json.Unmarshal(body, &request) != nil || request.Method == "" {
		return body, nil
	}
	var list struct{ Status string }
	_ = json.Unmarshal(request.Params, &list) // the SDK refuses bad params
	c.params, c.listedState = request.Params, list.Status
	if request.Params == nil {
		_, members, _ := bytes.Cut(body, []byte("{"))
		body = append([]byte(`{"params":{},`), members...)
	}
	return body, request.ID
}

// exactData returns the data of each part of a send's message, with its integers as they were written. An id of 19 digits
// does not fit the float64 that the SDK reads it into.
func (c *call) exactData() ([]any, error) {
	var send struct {
		Message struct{ Parts []struct{ Data any } }
	}
	decoder := json.NewDecoder(bytes.NewReader(c.params))
	decoder.UseNumber()
	err := decoder.Decode(&send)
	var data []any
	for _, p := range send.Message.Parts {
		data = append(data, normalizeFloats(p.Data))
	}
	return data, err
}

// normalizeFloats turns 3.0, which is how some protobuf libraries write every number, into 3.
func normalizeFloats(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key := range v {
			v[key] = normalizeFloats(v[key])
		}
	case []any:
		for i := range v {
			v[i] = normalizeFloats(v[i])
		}
	case json.Number:
		if f, err := v.Float64(); err == nil && strings.ContainsAny(string(v), ".eE") {
			return f
		}
	}
	return value
}
