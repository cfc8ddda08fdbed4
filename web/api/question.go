package api

import (
	"context"
	"net/http"
	"time"

	"docket/board"
	"docket/board/wire/input"
	"docket/board/wire/record"
)

type questionList struct {
	Questions  []*record.Question `json:"questions"`
	NextCursor string             `json:"next_cursor,omitempty"`
}

func listQuestions(ctx context.Context, c *call, p paging) error {
	page, err := c.board.Questions(ctx, c.actor, c.r.PathValue("task"), board.Paging(p))
	if err != nil {
		return err
	}
	return show(c, questionList{record.Each(page.Items, c.records.Question), page.Next})
}

// anyKind is a kind of question. Unlike in a request to ask one, it can be a review.
type anyKind board.QuestionKind

func (anyKind) Values() []string { return append(board.Approval.Values(), string(board.Review)) }

type allQuestionsArgs struct {
	paging
	Project string              `arg:"project" api:"Default: all in scope"`
	Kind    anyKind             `arg:"kind"`
	State   board.QuestionState `arg:"state"`
	Since   string              `arg:"since" api:"A time, a day, or a span such as 24h. Keeps those whose changed_at is no earlier. To miss no ending, give the last changed_at that you got."`
}

type changedQuestionList struct {
	Questions  []record.ChangedQuestion `json:"questions"`
	NextCursor string                   `json:"next_cursor,omitempty"`
}

func listAllQuestions(ctx context.Context, c *call, a allQuestionsArgs) error {
	page, err := c.board.AllQuestions(ctx, c.actor, board.QuestionFilter{
		Project: a.Project, Kind: board.QuestionKind(a.Kind), State: a.State, Since: a.Since, Paging: board.Paging(a.paging),
	})
	if err != nil {
		return err
	}
	return show(c, changedQuestionList{record.Each(page.Items, c.records.ChangedQuestion), page.Next})
}

func ask(ctx context.Context, c *call, a input.Ask) error {
	a.RequestID = requestID(c.r)
	asked, err := c.board.Ask(ctx, c.actor, a.NewQuestion())
	if err != nil {
		return err
	}
	c.carry(asked.Task.Messages)
	r := c.questionReply(asked.Question)
	r.Task = c.records.Task(asked.Task)
	return c.accept("/questions/"+asked.Question.ID, r)
}

func (c *call) questionReply(q board.Question) record.Reply {
	return record.Reply{Ended: new(q.State != board.Unanswered), Question: c.records.Question(q)}
}

func getQuestion(ctx context.Context, c *call, a waitArgs) error {
	waited, err := c.awaitQuestion(ctx, c.r.PathValue("question"), a)
	if err != nil {
		return err
	}
	if waited.Question.State == board.Unanswered {
		c.setRetryAfter(time.Second)
	}
	return c.replyAfter(waited, c.questionReply(*waited.Question))
}

// awaitQuestion reads a question through Board.Wait even if there is no time to wait, since that marks its answer as collected.
func (c *call) awaitQuestion(ctx context.Context, id string, a waitArgs) (board.Waited, error) {
	if c.isHead() {
		q, err := c.board.Question(ctx, c.actor, id)
		return board.Waited{Question: &q}, err
	}
	return c.wait(ctx, board.Wait{Question: id}, a)
}

func answerQuestion(ctx context.Context, c *call, a input.AnswerQuestion) error {
	a.Question = c.r.PathValue("question")
	n, err := a.NewAnswer()
	if err != nil {
		return err
	}
	n.RequestID = requestID(c.r)
	q, err := c.board.AnswerQuestion(ctx, c.actor, n)
	if err != nil {
		return err
	}
	c.carryMessagesOn(ctx, q.Task)
	return c.reply(http.StatusOK, c.questionReply(q))
}

func withdrawQuestion(ctx context.Context, c *call, a input.WithdrawQuestion) error {
	q, err := c.board.WithdrawQuestion(ctx, c.actor, c.r.PathValue("question"), a.Reason)
	if err != nil {
		return err
	}
	c.carryMessagesOn(ctx, q.Task)
	return c.reply(http.StatusOK, c.questionReply(q))
}
