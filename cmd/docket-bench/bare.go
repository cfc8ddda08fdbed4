package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The bare server is the ceiling: the official SDK with a tool that does nothing. It is this program, run again with bareVariable set.
const (
	bareVariable = "DOCKET_BENCH_BARE"
	bareTool     = "nothing"
)

func isBareServer() bool { return os.Getenv(bareVariable) != "" }

// pacedLikeDocket is the setting that docket serve gives its collector on a heap as small as the bare server's.
const pacedLikeDocket = "GOGC=625"

func startBare(ctx context.Context, env ...string) (*server, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, self)
	cmd.Env = slices.Concat(os.Environ(), []string{bareVariable + "=1"}, env)
	if _, err := cmd.StdinPipe(); err != nil {
		return nil, err
	}
	return startServer(ctx, cmd)
}

// serveBare also ends when its input closes, as it does if the benchmark dies.
func serveBare() error {
	s := mcp.NewServer(&mcp.Implementation{Name: "bare", Version: "1"}, nil)
	s.AddTool(&mcp.Tool{Name: bareTool, InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "ok"}}}, nil
		})
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s }, &mcp.StreamableHTTPOptions{Stateless: true})
	port, err := net.Listen("tcp", anyPort)
	if err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // however that ends
		_ = port.Close()
	}()
	fmt.Printf("The bare server is at http://%s\n", port.Addr())
	return http.Serve(port, handler)
}
