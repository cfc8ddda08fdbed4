package acpclient

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	acp "github.com/coder/acp-go-sdk"

	"docket/cmd/docket/internal/client"
)

// refusalWindow is how long a silent agent may take to refuse a prompt, as for a missing login, before its messages count as seen.
const refusalWindow = 2 * time.Second

// turn is the agent's work on one prompt.
type turn struct {
	// ctx ends when the turn is interrupted or over, which withdraws whatever the agent is asking.
	ctx       context.Context
	interrupt context.CancelFunc
	// taken is closed once the agent shows that it works on the prompt.
	taken     chan struct{}
	markTaken func()
	// stopped is closed once the agent has been sent session/cancel, or the turn is over.
	stopped     chan struct{}
	markStopped func()
	// denied is set once the agent has been refused a permission. Some agents then end their turn as cancelled.
	denied bool
}

// prompt runs one turn, and returns the next prompt, if there is to be one.
func (s *session) prompt(ctx context.Context, p Prompt) (Prompt, error) {
	t := &turn{taken: make(chan struct{}), stopped: make(chan struct{})}
	t.ctx, t.interrupt = context.WithCancel(ctx)
	t.markTaken = sync.OnceFunc(func() { close(t.taken) })
	t.markStopped = sync.OnceFunc(func() { close(t.stopped) })
	s.mu.Lock()
	s.turn, s.result = t, nil
	s.mu.Unlock()

	sent := make(chan struct{})
	s.input.promptSent.Store(&sent)
	replies := send[acp.PromptResponse](s, acp.AgentMethodSessionPrompt, acp.PromptRequest{SessionId: s.id, Prompt: []acp.ContentBlock{acp.TextBlock(p.Text)}})
	var listener sync.WaitGroup
	listener.Go(func() { s.listen(t, sent, p.MessageIDs) })

	var r reply[acp.PromptResponse]
	interrupted := false
	select {
	case r = <-replies:
	case <-t.ctx.Done():
		interrupted = true
		r = s.cancel(ctx, t, sent, replies)
	}
	t.markStopped()
	if r.err == nil {
		t.markTaken()
		s.addTokens(r.value.Usage)
	}
	t.interrupt()
	listener.Wait()

	_, needsSetup := errors.AsType[SetupError](r.err)
	switch {
	case ctx.Err() != nil && (interrupted || r.err != nil):
		return Prompt{}, context.Cause(ctx)
	case needsSetup, errors.Is(r.err, ErrGone), errors.Is(r.err, ErrIgnoredCancel):
		return Prompt{}, r.err
	case !interrupted && r.err != nil: // some agents answer a cancel with an error
		return Prompt{}, r.err
	}
	return s.nextPrompt(ctx, t, r.value.StopReason, interrupted)
}

// listen marks a prompt's messages as seen once the agent has it, and then interrupts the turn if another message comes.
func (s *session) listen(t *turn, sent <-chan struct{}, messageIDs string) {
	select {
	case <-sent:
	case <-t.ctx.Done():
	}
	if messageIDs != "" {
		select {
		case <-t.taken:
		case <-time.After(refusalWindow):
		case <-t.ctx.Done():
			if !isClosed(t.taken) {
				return
			}
		}
		s.Task.MarkSeen(messageIDs)
		s.sentMessages = append(s.sentMessages, strings.Fields(messageIDs)...)
	}
	for {
		p, err := s.newMessages(t.ctx, true)
		if p.Text != "" {
			t.interrupt()
		}
		if err != nil || !client.Sleep(t.ctx, time.Second) {
			return
		}
	}
}

// newMessages returns nothing if the agent has been sent every unseen message already, and marks them again. One can become unseen
// again if a tool's reply also carried it, and the agent then cancelled that call, as OpenCode does.
func (s *session) newMessages(ctx context.Context, wait bool) (Prompt, error) {
	p, err := s.Task.Messages(ctx, wait)
	if err != nil || slices.ContainsFunc(strings.Fields(p.MessageIDs), func(id string) bool { return !slices.Contains(s.sentMessages, id) }) {
		return p, err
	}
	s.Task.MarkSeen(p.MessageIDs)
	return Prompt{}, nil
}

// cancel asks the agent to end its turn, and waits until it has.
func (s *session) cancel(ctx context.Context, t *turn, sent <-chan struct{}, replies <-chan reply[acp.PromptResponse]) reply[acp.PromptResponse] {
	timeout, stopping := time.After(s.Timeout), ctx.Done()
	for {
		select {
		case <-sent: // the cancel must not overtake its prompt
			sent = nil
			go func() {
				defer t.markStopped()
				_ = s.conn.SendNotification(context.Background(), acp.AgentMethodSessionCancel, acp.CancelNotification{SessionId: s.id}) // the prompt fails too
			}()
		case r := <-replies:
			return r
		case <-stopping:
			timeout, stopping = time.After(s.Grace), nil
		case <-timeout:
			return reply[acp.PromptResponse]{err: ErrIgnoredCancel}
		}
	}
}

// nextPrompt gathers what people have written during a turn. It also looks after a turn that ended by itself, since a message may
// have come just then.
func (s *session) nextPrompt(ctx context.Context, t *turn, why acp.StopReason, interrupted bool) (Prompt, error) {
	next, _ := s.newMessages(ctx, false) // on an error they stay unseen, and the result goes to review
	s.mu.Lock()
	notes, denied := s.notes, t.denied
	s.notes = nil
	s.mu.Unlock()
	next.Text = strings.TrimSpace(strings.Join(append(notes, next.Text), "\n\n"))
	cutShort := why != acp.StopReasonEndTurn && (interrupted || denied && why == acp.StopReasonCancelled)
	switch {
	case next.Text != "":
		s.Log.Say(next.Text)
		next.Text = "A person wrote while you worked.\n\n" + next.Text + "\n\n" + goOn
		return next, nil
	case cutShort && denied:
		return Prompt{Text: "That call was not allowed. " + goOn}, nil
	case cutShort: // the agent got the message from one of Docket's tools meanwhile, or its author deleted it
		return Prompt{Text: goOn}, nil
	}
	return Prompt{}, stopError(why)
}

const goOn = "Go on with the task. Your last message is its result, so make that complete in itself."

func stopError(why acp.StopReason) error {
	switch why {
	case acp.StopReasonEndTurn:
		return nil
	case acp.StopReasonRefusal:
		return errors.New("it refused the task")
	case acp.StopReasonMaxTokens:
		return errors.New("it reached its limit of tokens")
	case acp.StopReasonMaxTurnRequests:
		return errors.New("it reached its limit of requests to the model")
	case acp.StopReasonCancelled:
		return errors.New("it cancelled its own turn")
	}
	return fmt.Errorf("it stopped for the unknown reason %q", shorten(string(why), 50))
}

// join returns the present turn, and a context for a request of the agent's, which ends with the turn. Call done just before
// answering. Outside a turn the context has ended already.
func (s *session) join(ctx context.Context) (t *turn, _ context.Context, done func()) {
	ctx, cancel := context.WithCancel(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	if t = s.turn; t == nil || t.ctx.Err() != nil {
		cancel()
		return t, ctx, t.awaitStop
	}
	t.markTaken()
	s.requests.Add(1)
	unlink := context.AfterFunc(t.ctx, cancel)
	return t, ctx, func() {
		unlink()
		cancel()
		t.awaitStop()
		s.requests.Done()
	}
}

// awaitStop keeps the answer to a withdrawn request from overtaking session/cancel. The agent would take it for a refusal, and go on.
func (t *turn) awaitStop() {
	if t != nil && t.ctx.Err() != nil {
		<-t.stopped
	}
}

// passOn interrupts a turn with what a person wrote beside a decision. request is the SDK's context for the agent's request,
// which ends once the decision has been sent.
func (s *session) passOn(request context.Context, t *turn, note string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.notes = append(s.notes, note)
	context.AfterFunc(request, t.interrupt)
}
