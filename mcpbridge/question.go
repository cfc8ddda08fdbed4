package mcpbridge

import (
	"context"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/board"
	"docket/board/wire/input"
	"docket/board/wire/record"
)

type askHumanArgs struct {
	input.Ask
	Wait    bool `arg:"wait" doc:"Also wait for the answer. Cancelling an MCP Tasks handle for it withdraws the question"`
	Timeout *int `arg:"timeout_seconds"`
}

var askHuman = newTool("ask_human", adds,
	"Ask a person for an approval, a choice, a text or a form; they answer in their browser. "+
		"Get the answer with wait, now or in a later session. Act on an approval only if approved is true, and do answer.exact_action.",
	func(ctx context.Context, c *call, a askHumanArgs) (*mcp.CallToolResult, error) {
		n := a.NewQuestion()
		if a.Wait && wantsHandle(ctx, timeout(a.Timeout)) {
			h, err := c.board.AskWithHandle(ctx, c.actor, n)
			return c.replyWithHandle(ctx, h, err)
		}
		asked, err := c.board.Ask(ctx, c.actor, n)
		if err != nil {
			return nil, err
		}
		if !a.Wait {
			return c.replyWith(asked.Task.Messages, func(m *record.Maker) record.Reply {
				return record.Reply{Next: c.nextForQuestion(asked.Question), Question: m.Question(asked.Question), Task: m.Task(asked.Task)}
			}), nil
		}
		w, err := c.wait(ctx, board.Wait{Question: asked.Question.ID, ClaimID: a.ClaimID, Timeout: timeout(a.Timeout)})
		if err != nil && board.ErrorOf(err).Code == board.RateLimited {
			// The question was asked, so having no free wait slot is reported like a timeout and not as an error.
			return c.answeredReply(board.Waited{Question: &asked.Question}, asked.Task), nil
		} else if err != nil {
			return nil, err
		}
		t, err := c.board.Task(ctx, c.actor, asked.Task.ID)
		if err != nil {
			return nil, err
		}
		return c.answeredReply(w, t), nil
	})

func (c *call) answeredReply(w board.Waited, t board.Task) *mcp.CallToolResult {
	return c.replyWith(slices.Concat(w.Messages, t.Messages), func(m *record.Maker) record.Reply {
		r := c.waitedReply(m, w)
		r.Task = m.Task(t)
		return r
	})
}

var answerQuestion = newTool("answer_question", changes,
	"Relay your owner's own answer to a choice, text or form, if your token may answer. "+
		"Approvals and reviews are always refused: give the person the question's url.",
	func(ctx context.Context, c *call, a input.AnswerQuestion) (*mcp.CallToolResult, error) {
		n, err := a.NewAnswer()
		if err != nil {
			return nil, err
		}
		q, err := c.board.AnswerQuestion(ctx, c.actor, n)
		if err != nil {
			return nil, c.withLink(ctx, err, a.Question)
		}
		return c.replyWith(c.messagesOn(ctx, q.Task), func(m *record.Maker) record.Reply { return record.Reply{Question: m.Question(q)} }), nil
	})

// withLink adds the question's address to a refusal, if the caller can see the question.
func (c *call) withLink(ctx context.Context, refusal error, id string) error {
	q, err := c.board.Question(ctx, c.actor, id)
	if err != nil {
		return refusal
	}
	e := *board.ErrorOf(refusal)
	e.Message += " The question is at " + record.QuestionURL(c.site, q.ID)
	return &e
}

var withdrawQuestion = newTool("withdraw_question", changesOnce, "Withdraw a question of yours that no longer needs an answer.",
	func(ctx context.Context, c *call, a input.WithdrawQuestion) (*mcp.CallToolResult, error) {
		q, err := c.board.WithdrawQuestion(ctx, c.actor, a.Question, a.Reason)
		if err != nil {
			return nil, err
		}
		return c.replyWith(c.messagesOn(ctx, q.Task), func(m *record.Maker) record.Reply { return record.Reply{Question: m.Question(q)} }), nil
	})
