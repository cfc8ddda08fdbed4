package acpclient

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	acp "github.com/coder/acp-go-sdk"

	"docket/cmd/docket/internal/client"
)

// Tools says how the agent reaches Docket's tools.
type Tools struct {
	URL, Token string
	// Program is the docket binary, for an agent that can only start MCP servers itself.
	Program string
}

// Earlier is a session that earlier runs of the task used.
type Earlier struct {
	Session string
	// CostUSD is what those runs reported in all.
	CostUSD float64
}

// serverName is also the name that the Connect page suggests, so that this entry hides one of the user's with a wider token.
const serverName = "docket"

// open greets the agent and gets a session.
func (s *session) open(ctx context.Context) error {
	agent, err := call[acp.InitializeResponse](ctx, s, acp.AgentMethodInitialize, acp.InitializeRequest{
		ProtocolVersion:    acp.ProtocolVersionNumber,
		ClientCapabilities: acp.ClientCapabilities{Elicitation: &acp.ElicitationCapabilities{Form: &acp.ElicitationFormCapabilities{}}},
	})
	if err != nil {
		return fmt.Errorf("%w. Check that the command is an agent that speaks ACP on its standard input and output", err)
	}
	if agent.ProtocolVersion != acp.ProtocolVersionNumber {
		return fmt.Errorf("it speaks version %d of ACP, and Docket speaks version %d", agent.ProtocolVersion, acp.ProtocolVersionNumber)
	}
	s.agent = agent
	fresh := acp.NewSessionRequest{Cwd: s.Dir, McpServers: []acp.McpServer{s.mcpServer()}, Meta: sessionMeta()}
	if agent.AgentCapabilities.SessionCapabilities.AdditionalDirectories != nil {
		fresh.AdditionalDirectories = s.MoreDirs
	}
	if s.Earlier.Session != "" {
		err := s.resume(ctx, fresh)
		if err == nil {
			s.Log.Say("Resumed the session of the last run.")
			s.begin(acp.SessionId(s.Earlier.Session), s.Earlier.CostUSD)
			return nil
		}
		if ctx.Err() != nil {
			return err
		}
		s.Log.Say("Starting a new session, since the agent could not resume the last: " + err.Error() + ".")
	}
	made, err := call[acp.NewSessionResponse](ctx, s, acp.AgentMethodSessionNew, fresh)
	switch _, needsLogin := errors.AsType[SetupError](err); {
	case err != nil && s.Earlier.Session != "" && !needsLogin && ctx.Err() == nil:
		return ErrResumeBroke
	case err != nil:
		return err
	case made.SessionId == "":
		return errors.New("it gave its session no id")
	}
	s.modes = made.Modes
	s.begin(made.SessionId, 0)
	return nil
}

func (s *session) setMode(ctx context.Context) error {
	if s.Mode == "" {
		return nil
	}
	var offered []string
	for _, m := range orZero(s.modes).AvailableModes {
		offered = append(offered, string(m.Id))
	}
	if len(offered) > 0 && !slices.Contains(offered, s.Mode) {
		return fmt.Errorf("it has no mode %q. Give --acp-mode one of: %s", s.Mode, strings.Join(offered, ", "))
	}
	_, err := call[json.RawMessage](ctx, s, acp.AgentMethodSessionSetMode, acp.SetSessionModeRequest{SessionId: s.id, ModeId: acp.SessionModeId(s.Mode)})
	if err != nil {
		return fmt.Errorf("--acp-mode could not be set, since %w", err)
	}
	return nil
}

// resume prefers session/resume, which replays no history.
func (s *session) resume(ctx context.Context, like acp.NewSessionRequest) error {
	method := acp.AgentMethodSessionResume
	if can := s.agent.AgentCapabilities; can.SessionCapabilities.Resume == nil {
		if !can.LoadSession {
			return errors.New("it keeps no sessions")
		}
		method = acp.AgentMethodSessionLoad
	}
	// Both methods take the same parameters.
	resumed, err := call[struct{ Modes *acp.SessionModeState }](ctx, s, method, acp.LoadSessionRequest{
		SessionId: acp.SessionId(s.Earlier.Session), Cwd: like.Cwd, McpServers: like.McpServers, AdditionalDirectories: like.AdditionalDirectories, Meta: like.Meta,
	})
	s.modes = resumed.Modes
	return err
}

func (s *session) begin(id acp.SessionId, earlierCost float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.id, s.status.Session, s.meter = id, string(id), meter{last: earlierCost}
	s.Task.Report(s.status)
}

func (s *session) mcpServer() acp.McpServer {
	if s.agent.AgentCapabilities.McpCapabilities.Http {
		return acp.McpServer{Http: &acp.McpServerHttpInline{
			Type: "http", Name: serverName, Url: s.Tools.URL, Headers: []acp.HttpHeader{{Name: "Authorization", Value: "Bearer " + s.Tools.Token}},
		}}
	}
	return acp.McpServer{Stdio: &acp.McpServerStdio{
		Name: serverName, Command: s.Tools.Program, Args: []string{"stdio", "--url", s.Tools.URL}, Env: []acp.EnvVariable{{Name: "DOCKET_TOKEN", Value: s.Tools.Token}},
	}}
}

type reply[R any] struct {
	value R
	err   error
}

// send makes a request on a goroutine of its own, since writing to an agent that does not read blocks until its pipe is closed.
func send[R, P any](s *session, method string, params P) <-chan reply[R] {
	done := make(chan reply[R], 1)
	go func() {
		value, err := acp.SendRequest[R](s.conn, context.Background(), method, params)
		done <- reply[R]{value, s.explain(err)}
	}()
	return done
}

// call makes a request that the agent must answer within the timeout.
func call[R, P any](ctx context.Context, s *session, method string, params P) (value R, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, s.Timeout, fmt.Errorf("it did not answer %s within %s", method, s.Timeout))
	defer cancel()
	select {
	case r := <-send[R](s, method, params):
		return r.value, r.err
	case <-ctx.Done():
		return value, context.Cause(ctx)
	}
}

// explain puts the error of a request in words.
func (s *session) explain(err error) error {
	refusal, ok := errors.AsType[*acp.RequestError](err)
	switch {
	case !ok:
		return err
	case refusal.Code == acp.NewAuthRequired(nil).Code:
		return SetupError{fmt.Errorf("it needs a login (%s). %s", strings.TrimSuffix(shorten(refusal.Message, maxTitle), "."), s.loginAdvice())}
	case s.input.broken.Load() || isClosed(s.conn.Done()) && bytes.Contains(refusal.Data, []byte("peer disconnected")):
		return ErrGone
	}
	var data client.Object
	_ = json.Unmarshal(refusal.Data, &data) // any other data is shown as it is
	return fmt.Errorf("it reported an error: %s", shorten(strings.TrimSpace(refusal.Message+" "+cmp.Or(data.Text("details"), string(refusal.Data))), maxTitle))
}

func (s *session) loginAdvice() string {
	var ways []string
	for _, m := range s.agent.AuthMethods {
		if m.Agent != nil {
			ways = append(ways, shorten(m.Agent.Name, maxTitle))
		}
	}
	advice := "Log in with the agent's own program as the worker's user, or set its API key, and start the worker again"
	if len(ways) > 0 {
		advice += ". It offers: " + strings.Join(ways, "; ")
	}
	return advice
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
