package main

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// asCommand lets a worker's command call a tool as a coding agent would, from the file that it is given: $CALL TOOL ARGUMENTS.
func asCommand(tool, arguments string) {
	var config struct {
		McpServers map[string]struct {
			URL     string
			Headers map[string]string
		}
	}
	must(0, json.Unmarshal(must(os.ReadFile(os.Getenv("DOCKET_MCP_CONFIG"))), &config))
	server := config.McpServers["docket"]
	token := bearer(strings.TrimPrefix(server.Headers["Authorization"], "Bearer "))
	ctx := context.Background()
	session := must(mcp.NewClient(&mcp.Implementation{Name: "command", Version: "1"}, nil).
		Connect(ctx, &mcp.StreamableClientTransport{Endpoint: server.URL, HTTPClient: &http.Client{Transport: token}}, nil))
	result := must(session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)}))
	must(os.Stdout.WriteString(result.Content[0].(*mcp.TextContent).Text + "\n"))
}

// shop is a server with a planner, and a token for workers. Commands run in its home folder.
type shop struct {
	*home
	server  *process
	planner assistant
	token   string
}

func newShop(t *testing.T) *shop {
	t.Parallel()
	s := &shop{home: newTeam(t)}
	s.server, s.token = s.serve(), s.home.token("worker")
	s.planner = connect(t, s.server.url+"/mcp", s.home.token("planner"))
	return s
}

type runningWorker struct {
	*exec.Cmd
	log    *output
	exited chan error
}

func (s *shop) work(script string, flags ...string) runningWorker {
	return s.workWith(slices.Concat(flags, []string{"--", "sh", "-c", script})...)
}

func (s *shop) workWith(args ...string) runningWorker {
	w := runningWorker{s.command(append([]string{"work", "--url", s.server.url}, args...)...), new(output), make(chan error, 1)}
	w.Env = append(slices.Clip(w.Env), "DOCKET_TOKEN="+s.token, "COPY=of "+s.token, "DOCKET_DB=docket.db", "DOCKET_SMTP=smtp://u:hush@localhost",
		"DOCKET_OIDC_CLIENT_SECRET=hush", "TMPDIR="+s.t.TempDir(), "CALL="+must(os.Executable())+" call")
	w.Stderr = w.log
	must(0, w.Start())
	waited := make(chan struct{})
	go func() {
		w.exited <- w.Wait()
		close(waited)
	}()
	s.t.Cleanup(func() {
		_ = w.Process.Kill() // it may have ended already
		if <-waited; s.t.Failed() || strings.Contains(w.log.String(), "DATA RACE") {
			s.t.Errorf("the worker said:\n%s", w.log)
		}
	})
	return w
}

func (s *shop) add(title string) string {
	return s.planner.call("create_task", object{"title": title}).Task.Key
}

// card holds the fields of a task that these tests read.
type card struct {
	Status, Column, Summary, Result string
	StatusMessage                   string `json:"status_message"`
	ClaimedBy                       string `json:"claimed_by"`
	Attachments                     []struct{ Name string }
}

func (s *shop) get(arguments object) (r struct {
	Task card
	Next string `json:"next_cursor"`
}) {
	result := must(s.planner.CallTool(s.t.Context(), &mcp.CallToolParams{Name: "get_task", Arguments: arguments}))
	must(0, json.Unmarshal([]byte(result.Content[0].(*mcp.TextContent).Text), &r))
	return r
}

func (s *shop) card(key string) card { return s.get(object{"task": key}).Task }

// ends waits for a task to end, and wants a status.
func (s *shop) ends(key, status string) card {
	s.t.Helper()
	s.planner.call("wait", object{"tasks": key, "timeout_seconds": 120})
	c := s.card(key)
	if c.Status != status {
		s.t.Fatalf("%s is %+v, want %s", key, c, status)
	}
	return c
}

// until waits for what another process does. Its limit only turns a hang into a failure.
func (s *shop) until(what string, done func() bool) {
	s.t.Helper()
	for tick, limit := time.Tick(20*time.Millisecond), time.After(2*time.Minute); !done(); {
		select {
		case <-tick:
		case <-limit:
			s.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// file waits until a command has written a whole line to a file.
func (s *shop) file(name string) (text string) {
	s.t.Helper()
	s.until(name+" is written", func() bool {
		content, _ := os.ReadFile(filepath.Join(s.dir, name))
		text = string(content)
		return strings.HasSuffix(text, "\n")
	})
	return strings.TrimSpace(text)
}

// untilGo is for a script that must not go on before the test calls release.
const untilGo = `until [ -e go ]; do sleep 0.05; done;`

func (s *shop) release() { must(0, os.WriteFile(filepath.Join(s.dir, "go"), nil, 0o600)) }

// dies waits until the process whose id is in a file is gone, or only waits for its parent to notice.
func (s *shop) dies(file string) {
	s.t.Helper()
	pid := s.file(file)
	s.until("process "+file+" is gone", func() bool {
		stat, _ := os.ReadFile("/proc/" + pid + "/stat")
		return strings.Contains(string(stat), ") Z ") || syscall.Kill(int(must(json.Number(pid).Int64())), 0) != nil
	})
}
