package api

import (
	"context"
	"net/http"
	"time"

	"docket/board"
	"docket/board/wire/input"
	"docket/board/wire/record"
)

func claimTask(ctx context.Context, c *call, a input.ClaimTask) error {
	a.RequestID = requestID(c.r)
	claimed, err := c.board.ClaimTask(ctx, c.actor, a.NewClaim())
	if err != nil {
		return err
	}
	// This is a header because the reply has no body when nothing was claimed.
	for _, passed := range record.PassedOverFor(claimed.SpentBudgets) {
		c.w.Header().Add("Docket-Budget-Spent", passed.Project)
	}
	if claimed.ClaimID == "" {
		c.setRetryAfter(time.Second)
		c.w.WriteHeader(http.StatusNoContent)
		return nil
	}
	c.carry(claimed.Task.Messages)
	// A repeated request can name a claim that has ended since, which its caller must not work under.
	return c.reply(http.StatusOK, record.Reply{ClaimID: claimed.ClaimID, ClaimLost: claimed.Ended, Token: claimed.Token, Task: c.records.Task(claimed.Task)})
}

func renewClaim(ctx context.Context, c *call, _ none) error {
	return c.update(ctx, board.TaskChange{ClaimID: c.r.PathValue("claim")})
}
