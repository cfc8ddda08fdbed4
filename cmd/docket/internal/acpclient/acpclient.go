// Package acpclient has a coding agent do one task, over the Agent Client Protocol, for docket work --acp.
//
// [Run] opens a session, or resumes an earlier run's, and sends the brief as the first prompt. The agent's updates become the run's
// log, progress and usage. Its permission requests and elicitations go to a person. A message from a person cancels the turn and
// becomes the next prompt. The caller starts and stops the agent's process, and reaches the server for this package, as its [Task].
package acpclient

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"sync"
	"time"

	acp "github.com/coder/acp-go-sdk"

	"docket/board/form"
)

// Task is the claimed task that the agent works on.
type Task interface {
	// Messages returns the messages that the agent has not seen. With wait, it waits until there is one or ctx ends.
	Messages(ctx context.Context, wait bool) (Prompt, error)
	// MarkSeen records that the agent has been sent these messages.
	MarkSeen(ids string)
	// Permit asks a person to allow one tool call. Ending ctx withdraws the prompt.
	Permit(ctx context.Context, tool string, input json.RawMessage) Permission
	// Ask puts a question to a person. Ending ctx withdraws it.
	Ask(ctx context.Context, q Question) (Answer, error)
	// Redact blanks Docket's tokens in a text. A Question is given to Ask already blanked, since its options must stay distinct.
	Redact(text string) string
	// Report is told whenever the status changes. It must not wait for the network.
	Report(Status)
	// NewResult drops the result so far, and returns where to write the next.
	NewResult() io.Writer
}

// Prompt is Markdown for the agent.
type Prompt struct {
	Text string
	// MessageIDs names the messages in the text, with spaces between them.
	MessageIDs string
}

// Permission is how a permission prompt ended.
type Permission struct {
	Allowed bool
	// Reason says why not.
	Reason string
	// Declined is set if a person said no. Reason then holds their note.
	Declined bool
}

// Question is a form, or an approval if it has no fields.
type Question struct {
	Prompt, Details string
	Fields          []form.Field
}

// Answer is how a question ended. By is empty if it expired or was withdrawn.
type Answer struct {
	Accepted bool
	By, Note string
	Values   map[string]form.Value
}

// Status is what the agent has reported during this run.
type Status struct {
	Session string
	Usage   Usage
	Plan    Plan
}

// Plan is how far the agent has got with its own plan.
type Plan struct {
	Done, Total int
	// Step is the entry that is in progress, if any.
	Step string
}

// Options describes one run.
type Options struct {
	Task  Task
	Brief Prompt
	// Dir is where the agent works, and MoreDirs are other folders that it may use. All are absolute.
	Dir      string
	MoreDirs []string
	Tools    Tools
	// Mode is one of the agent's own modes, which say what it asks permission for. Without one it keeps its default.
	Mode string
	// Earlier is the session to resume, if any.
	Earlier Earlier
	// In and Out are the agent's standard input and output.
	In  io.Writer
	Out io.Reader
	Log *Log
	// Timeout is how long the agent may take to answer while it starts, or to end a turn that a message interrupts.
	Timeout time.Duration
	// Grace is how long it has to end its turn when the run is stopped.
	Grace time.Duration
}

// The errors that callers tell apart. Each reads as the end of a sentence about the agent.
var (
	// ErrGone means that the agent closed its input or output, as it does when it crashes.
	ErrGone = errors.New("it exited")
	// ErrIgnoredCancel means that the agent went on with a turn that was interrupted.
	ErrIgnoredCancel = errors.New("it did not stop its turn to take a message")
	// ErrResumeBroke means that the agent crashed or hung over an earlier session. It may work if it is started again without that.
	ErrResumeBroke = errors.New("it broke while it resumed a session")
)

// SetupError is a fault that any task would meet, such as a missing login.
type SetupError struct{ error }

func (e SetupError) Unwrap() error { return e.error }

// session is the client's side of one connection.
type session struct {
	Options
	conn  *acp.Connection
	input *input
	// agent and modes are set before the first prompt.
	agent acp.InitializeResponse
	modes *acp.SessionModeState
	// sentMessages holds the ids of the messages that have been in a prompt.
	sentMessages []string

	mu sync.Mutex
	id acp.SessionId
	// turn is nil until the first prompt. Updates that come before it are replayed history.
	turn   *turn
	status Status
	meter  meter
	// result takes the agent's present message. It is nil between messages.
	result    io.Writer
	messageID acp.MessageId
	calls     map[acp.ToolCallId]*toolCall
	// notes holds what people wrote with their decisions. The protocol has no place for that, so it goes in the next prompt.
	notes []string
	// ended is set once Run has returned, after which nothing more is passed on.
	ended bool
	// requests counts the agent's requests that wait for a person.
	requests sync.WaitGroup
}

// Run returns nil once the agent has finished its work. If ctx ends first, it cancels the turn and returns ctx's cause.
// The caller must then close the agent's pipes, which ends the goroutines that use them.
func Run(ctx context.Context, o Options) error {
	s := &session{Options: o, input: &input{Writer: o.In}, calls: map[acp.ToolCallId]*toolCall{}}
	s.conn = acp.NewConnection(s.handle, s.input, newOutput(s))
	s.conn.SetLogger(slog.New(slog.DiscardHandler))
	defer s.end()
	if err := s.open(ctx); err != nil {
		return SetupError{err}
	}
	if err := s.setMode(ctx); err != nil {
		return SetupError{err}
	}
	for next := o.Brief; next.Text != ""; {
		var err error
		if next, err = s.prompt(ctx, next); err != nil {
			return err
		}
	}
	o.Log.finished.Store(true)
	return nil
}

func (s *session) end() {
	s.mu.Lock()
	s.ended = true
	for _, c := range s.calls {
		s.announce(c)
	}
	s.mu.Unlock()
	s.requests.Wait()
}

// handle answers the agent's requests. Docket offers no files or terminals, since the agent runs beside its own.
func (s *session) handle(ctx context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	switch method {
	case acp.ClientMethodSessionRequestPermission:
		return s.requestPermission(ctx, params)
	case acp.ClientMethodElicitationCreate:
		return s.elicit(ctx, params)
	}
	return nil, acp.NewMethodNotFound(method)
}
