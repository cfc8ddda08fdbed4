package main

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// backlog is Backlog.md's MCP server, over stdio.
type backlog struct{ *mcp.ClientSession }

func startBacklog(ctx context.Context, command, root string) (backlog, error) {
	cmd := exec.Command(command, "mcp", "start", "--cwd", root)
	cmd.Dir = root
	client := mcp.NewClient(&mcp.Implementation{Name: "docket-bench", Version: "1"}, nil)
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		return backlog{}, fmt.Errorf("starting Backlog.md: %w", err)
	}
	return backlog{session}, nil
}

func (p backlog) version() string {
	if info := p.InitializeResult().ServerInfo; info != nil {
		return info.Version
	}
	return "of unknown version"
}

// backlogCall is a call whose reply must hold want, at least least times.
type backlogCall struct {
	tool      string
	arguments map[string]any
	want      string
	least     int
}

// p50 makes one more call than samples, since the first may have to load the project.
func (p backlog) p50(ctx context.Context, samples int, next func() backlogCall) (time.Duration, error) {
	times := make([]time.Duration, 1+samples)
	for i := range times {
		c := next()
		began := time.Now()
		result, err := p.CallTool(ctx, &mcp.CallToolParams{Name: c.tool, Arguments: c.arguments})
		times[i] = time.Since(began)
		if err != nil {
			return 0, fmt.Errorf("%s of Backlog.md: %w", c.tool, err)
		}
		if text := textOf(result); result.IsError || strings.Count(text, c.want) < c.least {
			return 0, fmt.Errorf("the reply to %s of Backlog.md is a refusal, or has %q fewer than %d times: %.600s", c.tool, c.want, c.least, text)
		}
	}
	return median(times[1:]), nil
}

func textOf(result *mcp.CallToolResult) string {
	var all strings.Builder
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			all.WriteString(text.Text)
		}
	}
	return all.String()
}
