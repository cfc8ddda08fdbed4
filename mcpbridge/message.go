package mcpbridge

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/board"
	"docket/board/wire"
	"docket/board/wire/input"
	"docket/board/wire/record"
	"docket/mcpbridge/internal/document"
)

// workerKey is set on the requests of a worker, which passes no replies on to its command. See [wire.WorkerHeader].
type workerKey struct{}

func isWorker(ctx context.Context) bool { return ctx.Value(workerKey{}) != nil }

// replyWith is reply with the caller's unseen messages at the top. It notes those that it carries, for collect.
func (c *call) replyWith(messages []board.Message, build func(*record.Maker) record.Reply) *mcp.CallToolResult {
	reply, carried := record.FitWithMessages(c.site, messages, build)
	c.carried = append(c.carried, carried...)
	return resultOf(reply)
}

// messagesOn looks up the caller's messages, for an operation that does not return them. That has already taken effect, so a
// failure here only leaves the messages for the next reply.
func (c *call) messagesOn(ctx context.Context, tasks ...string) []board.Message {
	messages, _ := c.board.Messages(ctx, c.actor, tasks...)
	return messages
}

// collect marks the messages that the call's reply carries as seen. It fails if the call was cancelled meanwhile. They then
// stay unseen, and the next reply repeats them.
func (c *call) collect(ctx context.Context) {
	if isWorker(ctx) {
		return
	}
	err := c.board.CollectMessages(ctx, c.actor, c.carried)
	if err == nil {
		return
	}
	if cause := board.ErrorOf(err).Unwrap(); cause != nil && !errors.Is(cause, context.Canceled) {
		c.log.Error("a message could not be marked as seen", "error", cause)
	}
}

// refuseWithMessages adds to a refusal the messages that it is about, as the JSON of a reply on a line of its own.
func (c *call) refuseWithMessages(refusal error, messages []board.Message) error {
	reply, carried := record.FitWithMessages(c.site, messages, func(*record.Maker) record.Reply { return record.Reply{} })
	c.carried = carried
	e := *board.ErrorOf(refusal)
	e.Message += "\n" + string(reply)
	return &e
}

// nameMessages lists a brief's messages in a header. A worker sends the ids to receiveSeen once its command has the brief.
func nameMessages(h http.Header, messages []board.Message) {
	ids := record.Each(messages, func(m board.Message) string { return m.Version() })
	h.Set(wire.MessagesHeader, strings.Join(ids, " "))
}

// sendMessages gives a worker the unseen messages on a claim's task, whole, as a brief has them. It waits for one for the seconds
// in ?wait=. It marks none as seen, and gives none once the claim has ended, since they are then for the next run.
func (b *bridge) sendMessages(w http.ResponseWriter, r *http.Request, actor board.Actor) error {
	claimID := r.URL.Query().Get("claim_id")
	seconds, err := strconv.ParseUint(cmp.Or(r.URL.Query().Get("wait"), "0"), 10, 16)
	if err != nil || claimID == "" {
		return board.Invalid.Errorf("Give claim_id, and wait as a whole number of seconds.")
	}
	waited, err := b.board.Wait(r.Context(), actor, board.Wait{ClaimID: claimID, Timeout: input.Seconds(int(seconds))})
	if err != nil {
		return err
	}
	var messages []board.Message
	if claim := waited.Tasks[0].Claim; claim != nil && claim.ID == claimID {
		messages = waited.Messages
	}
	nameMessages(w.Header(), messages)
	writeMarkdown(w, document.Messages(messages))
	return nil
}

// receiveSeen marks as seen the messages whose ids are in the body, with spaces between them.
func (b *bridge) receiveSeen(_ http.ResponseWriter, r *http.Request, actor board.Actor) error {
	body, err := wire.ReadBody(r)
	if err != nil {
		return err
	}
	return b.board.CollectMessages(r.Context(), actor, strings.Fields(string(body)))
}
