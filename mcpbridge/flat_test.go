package mcpbridge

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// sentFor gives the message in which a server with some middleware sends a tool's result.
func sentFor(t *testing.T, protocol string, result mcp.CallToolResult, middleware ...mcp.Middleware) (message map[string]any) {
	t.Helper()
	s := mcp.NewServer(&mcp.Implementation{Name: "docket", Version: "1"}, nil)
	s.AddTool(&mcp.Tool{Name: "get", InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) { return &result, nil })
	s.AddReceivingMiddleware(middleware...)
	meta := ""
	if protocol == typedResults {
		meta = `,"_meta":{"io.modelcontextprotocol/protocolVersion":"` + protocol + `","io.modelcontextprotocol/clientCapabilities":{}}`
	}
	body := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"get"` + meta + `}}`
	r, w := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", strings.NewReader(body)), httptest.NewRecorder()
	r.Header = http.Header{
		"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
		"Mcp-Protocol-Version": {protocol}, "Mcp-Method": {"tools/call"}, "Mcp-Name": {"get"},
	}
	mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s }, &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}).ServeHTTP(w, r)
	if err := json.Unmarshal(w.Body.Bytes(), &message); err != nil || message["result"] == nil {
		t.Fatalf("HTTP %d: %s", w.Code, w.Body)
	}
	return message
}

func TestAFlatResultSaysWhatTheSDKWouldHave(t *testing.T) {
	reply := *resultOf(json.RawMessage(`{"title":"<b>작업</b> \"a\"\n\u2028"}`))
	failed, illustrated, annotated := reply, reply, reply
	annotated.Content = []mcp.Content{&mcp.TextContent{Text: "{}", Annotations: &mcp.Annotations{Priority: 1}}}
	failed.IsError = true
	illustrated.Content = []mcp.Content{reply.Content[0], &mcp.ImageContent{Data: []byte("png"), MIMEType: "image/png"}}
	for i, c := range []struct {
		result mcp.CallToolResult
		flat   bool
	}{{reply, true}, {failed, true}, {illustrated, false}, {annotated, false}, {mcp.CallToolResult{Content: reply.Content, IsError: true}, false}} {
		for _, protocol := range []string{"2025-03-26", "2025-11-25", typedResults} {
			t.Run(fmt.Sprint(i, " ", protocol), func(t *testing.T) {
				var flat bool
				watch := func(next mcp.MethodHandler) mcp.MethodHandler {
					return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
						result, err := next(ctx, method, req)
						_, flat = result.(*flatResult)
						return result, err
					}
				}
				got, want := sentFor(t, protocol, c.result, watch, flatten), sentFor(t, protocol, c.result)
				if !reflect.DeepEqual(got, want) || flat != c.flat {
					t.Errorf("it sent %v, flat: %t; want %v, flat: %t", got, flat, want, c.flat)
				}
			})
		}
	}
}
