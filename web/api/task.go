package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"docket/board"
	"docket/board/wire"
	"docket/board/wire/input"
	"docket/board/wire/record"
)

func listTasks(ctx context.Context, c *call, a input.ListTasks) error {
	page, err := c.board.ListTasks(ctx, c.actor, a.TaskFilter())
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, record.Reply{Tasks: record.Each(page.Items, c.records.ListedRow), NextCursor: page.Next})
}

func createTask(ctx context.Context, c *call, a input.CreateTask) error {
	a.RequestID = requestID(c.r)
	t, err := c.board.CreateTask(ctx, c.actor, a.NewTask())
	if err != nil {
		return err
	}
	return c.accept("/tasks/"+t.Key, c.taskReply(t))
}

func (c *call) taskReply(t board.Task) record.Reply {
	c.carry(t.Messages)
	return record.Reply{Ended: new(t.Status.Ended()), Task: c.records.Task(t)}
}

type waitArgs struct {
	Wait    int    `arg:"wait"`
	ClaimID string `arg:"claim_id"`
}

func getTask(ctx context.Context, c *call, a waitArgs) (err error) {
	ref, read := c.r.PathValue("task"), c.board.Task
	var waited board.Waited
	if c.isHead() {
		read = c.board.ViewTask
	} else if a != (waitArgs{}) {
		if waited, err = c.wait(ctx, board.Wait{Tasks: []string{ref}}, a); err != nil {
			return err
		}
	}
	t, err := read(ctx, c.actor, ref)
	if err != nil {
		return err
	}
	if !t.Status.Ended() {
		c.setRetryAfter(t.PollInterval)
	}
	return c.replyAfter(waited, c.taskReply(t))
}

func (c *call) wait(ctx context.Context, w board.Wait, a waitArgs) (board.Waited, error) {
	w.ClaimID, w.Timeout, w.Worker = a.ClaimID, input.Seconds(a.Wait), wire.IsWorker(c.r)
	return c.board.Wait(ctx, c.actor, w)
}

// replyAfter sends the reply to a wait. It says if the wait ended early because the caller lost its claim or was asked to cancel.
func (c *call) replyAfter(w board.Waited, r record.Reply) error {
	c.carry(w.Messages)
	r.CancelRequested, r.ClaimLost = w.CancelRequested != "", w.ClaimLost != ""
	return c.reply(http.StatusOK, r)
}

func updateTask(ctx context.Context, c *call, a input.UpdateTask) error {
	change := a.TaskChange()
	change.Task, change.RequestID = c.r.PathValue("task"), requestID(c.r)
	return c.update(ctx, change)
}

func (c *call) update(ctx context.Context, change board.TaskChange) error {
	t, err := c.board.UpdateTask(ctx, c.actor, change)
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, c.taskReply(t))
}

func finishTask(ctx context.Context, c *call, a input.FinishTask) error {
	a.Task = c.r.PathValue("task")
	f := a.Finish()
	f.RequestID, f.Worker = requestID(c.r), wire.IsWorker(c.r)
	done, err := c.board.FinishTask(ctx, c.actor, f)
	if errors.Is(err, board.ErrUnseenMessage) {
		c.refuseWithMessages(err, done.Unseen)
		return nil
	}
	if err != nil {
		return err
	}
	r := c.taskReply(done.Task)
	r.Next = cmp.Or(record.NextForFinish(f, done.Task), r.Next)
	if done.Deferred {
		r.Next = record.NextForDeferred
		return c.accept("/tasks/"+done.Task.Key, r)
	}
	if done.Review == nil {
		return c.reply(http.StatusOK, r)
	}
	r.Question = c.records.Question(*done.Review)
	return c.accept("/questions/"+done.Review.ID, r)
}

type cancelArgs struct {
	Reason string `arg:"reason"`
}

func cancelTask(ctx context.Context, c *call, a cancelArgs) error {
	cards, err := c.board.CancelTasks(ctx, c.actor, board.Cancel{Tasks: []string{c.r.PathValue("task")}, Reason: a.Reason})
	if err != nil {
		return err
	}
	c.carryMessagesOn(ctx, cards[0].Key)
	r := record.Reply{Ended: new(cards[0].Status.Ended()), Tasks: record.Each(cards, c.records.Row)}
	if *r.Ended {
		return c.reply(http.StatusOK, r)
	}
	// It ends when its holder stops.
	return c.accept("/tasks/"+cards[0].Key, r)
}
