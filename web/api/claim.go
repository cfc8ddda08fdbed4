package api

import (
	"context"
	"net/http"
	"time"

	"docket/board"
	"docket/board/wire"
	"docket/board/wire/input"
	"docket/board/wire/record"
)

func claimTask(ctx context.Context, c *call, a input.ClaimTask) error {
	a.RequestID = requestID(c.r)
	if a.Count != nil {
		return claimBatch(ctx, c, board.NewBatch{NewClaim: a.NewClaim(), Count: *a.Count})
	}
	claimed, err := c.board.ClaimTask(ctx, c.actor, a.NewClaim())
	if err != nil {
		return err
	}
	c.namePassedOver(claimed.PassedOver)
	if claimed.ClaimID == "" {
		return c.nothingClaimed()
	}
	c.carry(claimed.Task.Messages)
	// A repeated request can name a claim that has ended since, which its caller must not work under.
	return c.reply(http.StatusOK, record.Reply{ClaimID: claimed.ClaimID, ClaimLost: claimed.Ended, Token: claimed.Token, Task: c.records.Task(claimed.Task)})
}

func claimBatch(ctx context.Context, c *call, n board.NewBatch) error {
	batch, err := c.board.ClaimBatch(ctx, c.actor, n)
	if err != nil {
		return err
	}
	c.namePassedOver(batch.PassedOver)
	if len(batch.Claims) == 0 {
		return c.nothingClaimed()
	}
	return show(c, record.WholeBatch(batch))
}

// namePassedOver uses a header because the reply has no body when nothing was claimed.
func (c *call) namePassedOver(passed board.PassedOver) {
	for _, p := range record.PassedOverFor(passed.SpentBudgets) {
		c.w.Header().Add("Docket-Budget-Spent", p.Project)
	}
}

func (c *call) nothingClaimed() error {
	c.setRetryAfter(time.Second)
	c.w.WriteHeader(http.StatusNoContent)
	return nil
}

func finishBatch(ctx context.Context, c *call, a input.FinishItems) error {
	items, err := c.board.FinishBatch(ctx, c.actor, input.ItemsToFinish(a.Items, wire.IsWorker(c.r)))
	if err != nil {
		return err
	}
	r, carried := record.WholeItems(items)
	c.collect(record.Mail{Carried: carried})
	return show(c, r)
}

func renewClaim(ctx context.Context, c *call, _ none) error {
	return c.update(ctx, board.TaskChange{ClaimID: c.r.PathValue("claim")})
}
