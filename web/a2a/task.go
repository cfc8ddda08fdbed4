package a2a

import (
	"cmp"
	"context"
	"errors"
	"iter"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"docket/board"
	"docket/board/delegation"
	"docket/web/a2a/reply"
)

// The specification sets these.
const (
	defaultPageSize = 50
	maxPageSize     = 100
)

// GetTask gives a task that the caller sent.
func (*handler) GetTask(ctx context.Context, r *a2a.GetTaskRequest) (*a2a.Task, error) {
	c := callOf(ctx)
	parts, err := readParts(r.HistoryLength, true)
	if err != nil {
		return nil, err
	}
	v, err := c.board.Delegation(ctx, c.actor, string(r.ID), parts)
	if err != nil {
		return nil, c.refuse(err)
	}
	return reply.Task(c.site, v), nil
}

// ListTasks gives a page of the tasks that the caller sent.
func (*handler) ListTasks(ctx context.Context, r *a2a.ListTasksRequest) (*a2a.ListTasksResponse, error) {
	c := callOf(ctx)
	parts, err := readParts(r.HistoryLength, r.IncludeArtifacts)
	if err != nil {
		return nil, err
	}
	if r.PageSize < 0 || r.PageSize > maxPageSize {
		return nil, invalid("pageSize is from 1 to 100.")
	}
	if c.listedState != "" && c.listedState != r.Status.String() {
		return nil, invalid("status is a state such as TASK_STATE_WORKING.")
	}
	paging := board.Paging{Limit: cmp.Or(r.PageSize, defaultPageSize), Cursor: r.PageToken}
	page, err := c.board.Delegations(ctx, c.actor, c.project, readFilter(r), paging, parts)
	if err != nil {
		return nil, c.refuse(err)
	}
	list := &a2a.ListTasksResponse{Tasks: []*a2a.Task{}, TotalSize: page.Total, PageSize: paging.Limit, NextPageToken: page.Next}
	for _, v := range page.Views {
		list.Tasks = append(list.Tasks, reply.Task(c.site, v))
	}
	return list, nil
}

// CancelTask cancels a task, or asks its holder to stop.
func (*handler) CancelTask(ctx context.Context, r *a2a.CancelTaskRequest) (*a2a.Task, error) {
	c := callOf(ctx)
	v, err := c.board.CancelDelegation(ctx, c.actor, string(r.ID))
	if errors.Is(err, delegation.ErrEnded) {
		return nil, a2a.NewError(a2a.ErrTaskNotCancelable, err.Error())
	}
	if err != nil {
		return nil, c.refuse(err)
	}
	return reply.Task(c.site, v), nil
}

// SubscribeToTask streams an open task until it ends.
func (*handler) SubscribeToTask(ctx context.Context, r *a2a.SubscribeToTaskRequest) iter.Seq2[a2a.Event, error] {
	return stream(ctx, func(c *call, send func(delegation.View) bool) error {
		if err := c.board.FollowDelegation(ctx, c.actor, string(r.ID), send); err != nil {
			return c.refuse(err)
		}
		return nil
	})
}

// stream gives the first view that follow sends as a task, and the later ones as updates.
func stream(ctx context.Context, follow func(*call, func(delegation.View) bool) error) iter.Seq2[a2a.Event, error] {
	return func(yield func(a2a.Event, error) bool) {
		c, started := callOf(ctx), false
		err := follow(c, func(v delegation.View) bool {
			if !started {
				started = true
				return yield(reply.Task(c.site, v), nil)
			}
			for _, event := range reply.Updates(c.site, v) {
				if !yield(event, nil) {
					return false
				}
			}
			return true
		})
		if err != nil {
			yield(nil, err)
		}
	}
}

func readParts(historyLength *int, artifacts bool) (delegation.Parts, error) {
	parts := delegation.Parts{History: *cmp.Or(historyLength, new(delegation.MaxHistory)), Artifacts: artifacts}
	if parts.History < 0 {
		return parts, invalid("historyLength cannot be negative.")
	}
	return parts, nil
}

func readFilter(r *a2a.ListTasksRequest) delegation.Filter {
	// A state that the board does not have, such as rejected, stays as it is and matches nothing.
	f := delegation.Filter{ContextID: r.ContextID, State: delegation.State(r.Status)}
	for state, name := range reply.States {
		if name == r.Status {
			f.State = state
		}
	}
	if r.StatusTimestampAfter != nil {
		f.Since = *r.StatusTimestampAfter
	}
	return f
}
