package mcpbridge

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/board"
	"docket/board/wire/record"
	"docket/mcpbridge/tasksext"
)

// wantsHandle reports whether a call that waits should get a handle instead of being held open.
func wantsHandle(ctx context.Context, timeout time.Duration) bool {
	return timeout > 0 && tasksext.Declared(ctx)
}

// replyWithHandle replies with the handle, or with the final reply if there was nothing left to wait for.
func (c *call) replyWithHandle(ctx context.Context, h board.Handle, err error) (*mcp.CallToolResult, error) {
	switch {
	case err != nil:
		return nil, err
	case h.ID == "":
		return c.finalReply(h), nil
	default:
		return tasksext.Reply(ctx, c.asTask(ctx, h))
	}
}

func (c *call) finalReply(h board.Handle) *mcp.CallToolResult {
	switch h.Kind {
	case board.AskHandle:
		return c.answeredReply(h.Reply.Waited, *h.Reply.Task)
	case board.CreateHandle:
		return c.awaitedTaskReply(h.Reply.Waited, *h.Reply.Task)
	default:
		return c.waitReply(h.Reply.Waited)
	}
}

func (c *call) asTask(ctx context.Context, h board.Handle) tasksext.Task {
	t := tasksext.Task{ID: h.ID, CreatedAt: h.CreatedAt, UpdatedAt: h.UpdatedAt, TTL: h.ExpiresAt.Sub(h.CreatedAt), PollInterval: h.PollInterval}
	switch h.Status {
	case board.Completed:
		t.Status, t.Result = tasksext.Completed, c.finalReply(h)
	case board.Cancelled:
		t.Status = tasksext.Cancelled
	default:
		t.Status, t.StatusMessage = tasksext.Working, c.statusMessage(h.Pending)
		if len(h.Pending.Relayable) > 0 && tasksext.TakesForms(ctx) {
			t.Status, t.InputRequests = tasksext.InputRequired, c.inputRequests(h.Pending.Relayable)
		}
	}
	return t
}

func (b *bridge) statusMessage(p *board.Pending) string {
	var sentences []string
	// A client may not show a status to its model, so this only points to the message, which stays unseen.
	if m := p.Message; m != nil {
		sentences = append(sentences, fmt.Sprintf("%s sent you a message about %s, which get_task shows.", record.Author(m.By), m.Task))
	}
	if p.Count > 1 {
		sentences = append(sentences, fmt.Sprintf("%d of %d tasks have ended.", p.Ended, p.Count))
	}
	if q := p.Question; q != nil {
		sentences = append(sentences, fmt.Sprintf("%s is waiting for %s to answer at %s", q.Task, whoAnswers(*q), record.QuestionURL(b.site, q.ID)))
	} else {
		sentences = append(sentences, progress(p.Task))
	}
	return strings.Join(sentences, " ")
}

func whoAnswers(q board.Question) string {
	switch {
	case len(q.To) > 0:
		return strings.Join(record.Names(q.To), " or ")
	case q.AskedBy != nil && q.AskedBy.IsAssistant():
		return q.AskedBy.Owner + " or another member"
	default:
		return "a person"
	}
}

func progress(c board.Card) string {
	text := c.Key + " is in " + c.Column
	if c.Claim != nil {
		text += ", held by " + c.Claim.Holder.Name
	}
	if c.Blocked {
		text += ", blocked"
	}
	if c.CancelRequested {
		text += ", asked to cancel"
	}
	if n := c.SubtaskCounts; n.Total() > 0 {
		text += fmt.Sprintf(", %d of %d subtasks ended", n[board.Completed]+n[board.Failed]+n[board.Cancelled], n.Total())
	}
	if c.Progress != nil {
		text += fmt.Sprintf(", %d%%", *c.Progress)
	}
	if c.StatusMessage != "" {
		return text + ": " + c.StatusMessage
	}
	return text + "."
}

// handles implements [tasksext.Store] with the board's handles.
type handles struct{ *bridge }

func (s handles) Get(ctx context.Context, id string) (tasksext.Task, error) {
	h, err := s.board.Handle(ctx, actorOf(ctx), id)
	if err != nil {
		return tasksext.Task{}, s.protocolError(err)
	}
	c := &call{bridge: s.bridge, actor: actorOf(ctx)}
	t := c.asTask(ctx, h)
	c.collect(ctx)
	return t, nil
}

func (s handles) Update(ctx context.Context, id string, responses map[string]json.RawMessage) error {
	offered, err := s.board.Relayable(ctx, actorOf(ctx), id)
	if err != nil {
		return s.protocolError(err)
	}
	answers, err := readResponses(offered, responses)
	if err != nil || len(answers) == 0 {
		return s.protocolError(err)
	}
	return s.protocolError(s.board.RelayAnswers(ctx, actorOf(ctx), id, answers))
}

func (s handles) Cancel(ctx context.Context, id string) error {
	return s.protocolError(s.board.CancelHandle(ctx, actorOf(ctx), id))
}

func (s handles) Known(ctx context.Context, ids []string) ([]string, error) {
	known, err := s.board.KnownHandles(ctx, actorOf(ctx), ids)
	return known, s.protocolError(err)
}

func (s handles) Follow(ctx context.Context, ids []string, tell func([]tasksext.Task) error) error {
	return s.protocolError(s.board.FollowHandles(ctx, actorOf(ctx), ids, func(all []board.Handle) error {
		c := &call{bridge: s.bridge, actor: actorOf(ctx)}
		if err := tell(record.Each(all, func(h board.Handle) tasksext.Task { return c.asTask(ctx, h) })); err != nil {
			return err
		}
		c.collect(board.Delivered(ctx))
		return nil
	}))
}
