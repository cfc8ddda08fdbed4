package mcpbridge

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/board"
	"docket/board/wire/record"
	"docket/mcpbridge/tasksext"
)

// wantsHandle reports whether a call gets a handle where another would be held.
func wantsHandle(ctx context.Context, timeout time.Duration) bool {
	return timeout > 0 && tasksext.Declared(ctx)
}

// replyWithHandle gives the plain reply if there was nothing left to wait for.
func (b *bridge) replyWithHandle(ctx context.Context, h board.Handle, err error) (*mcp.CallToolResult, error) {
	switch {
	case err != nil:
		return nil, err
	case h.ID == "":
		return b.finalReply(h), nil
	default:
		return tasksext.Reply(ctx, b.asTask(ctx, h))
	}
}

func (b *bridge) finalReply(h board.Handle) *mcp.CallToolResult {
	switch h.Kind {
	case board.AskHandle:
		return b.answeredReply(h.Reply.Waited, *h.Reply.Task)
	case board.CreateHandle:
		return b.awaitedTaskReply(*h.Reply.Task)
	default:
		return b.waitReply(h.Reply.Waited)
	}
}

func (b *bridge) asTask(ctx context.Context, h board.Handle) tasksext.Task {
	t := tasksext.Task{ID: h.ID, CreatedAt: h.CreatedAt, UpdatedAt: h.UpdatedAt, TTL: h.ExpiresAt.Sub(h.CreatedAt), PollInterval: h.PollInterval}
	switch h.Status {
	case board.Completed:
		t.Status, t.Result = tasksext.Completed, b.finalReply(h)
	case board.Cancelled:
		t.Status = tasksext.Cancelled
	default:
		t.Status, t.StatusMessage = tasksext.Working, b.statusMessage(h.Pending)
		if len(h.Pending.Relayable) > 0 && tasksext.TakesForms(ctx) {
			t.Status, t.InputRequests = tasksext.InputRequired, b.inputRequests(h.Pending.Relayable)
		}
	}
	return t
}

func (b *bridge) statusMessage(p *board.Pending) string {
	var sentences []string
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
