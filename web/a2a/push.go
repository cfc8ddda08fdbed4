package a2a

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"docket/board"
	"docket/board/delegation"
	"docket/board/notify"
	"docket/web/a2a/reply"
)

// CreateTaskPushConfig adds a push config to a task, or replaces the one with its id.
func (*handler) CreateTaskPushConfig(ctx context.Context, r *a2a.PushConfig) (*a2a.PushConfig, error) {
	c := callOf(ctx)
	set, err := c.board.SetCallback(ctx, c.actor, string(r.TaskID), readPushConfig(r))
	if err != nil {
		return nil, c.refuse(err)
	}
	return pushConfig(r.TaskID, set), nil
}

// GetTaskPushConfig gives one of the token's push configs.
func (*handler) GetTaskPushConfig(ctx context.Context, r *a2a.GetTaskPushConfigRequest) (*a2a.PushConfig, error) {
	c := callOf(ctx)
	all, err := c.board.Callbacks(ctx, c.actor, string(r.TaskID))
	if err != nil {
		return nil, c.refuse(err)
	}
	i := slices.IndexFunc(all, func(c notify.Callback) bool { return c.ID == r.ID })
	if i < 0 {
		return nil, a2a.NewError(a2a.ErrTaskNotFound, "This token has no push config with that id for the task.")
	}
	return pushConfig(r.TaskID, all[i]), nil
}

// ListTaskPushConfigs gives the token's push configs for a task. A page's token is the last id on the page before.
func (*handler) ListTaskPushConfigs(ctx context.Context, r *a2a.ListTaskPushConfigRequest) (*a2a.ListTaskPushConfigResponse, error) {
	c := callOf(ctx)
	if r.PageSize < 0 {
		return nil, invalid("pageSize cannot be negative.")
	}
	all, err := c.board.Callbacks(ctx, c.actor, string(r.TaskID))
	if err != nil {
		return nil, c.refuse(err)
	}
	rest := slices.DeleteFunc(all, func(c notify.Callback) bool { return c.ID <= r.PageToken })
	list := &a2a.ListTaskPushConfigResponse{Configs: []*a2a.PushConfig{}}
	if r.PageSize > 0 && len(rest) > r.PageSize {
		rest, list.NextPageToken = rest[:r.PageSize], rest[r.PageSize-1].ID
	}
	for _, callback := range rest {
		list.Configs = append(list.Configs, pushConfig(r.TaskID, callback))
	}
	return list, nil
}

// DeleteTaskPushConfig removes one of the token's push configs, if it is there.
func (*handler) DeleteTaskPushConfig(ctx context.Context, r *a2a.DeleteTaskPushConfigRequest) error {
	c := callOf(ctx)
	if err := c.board.RemoveCallback(ctx, c.actor, string(r.TaskID), r.ID); err != nil {
		return c.refuse(err)
	}
	c.resultless = true
	return nil
}

func readPushConfig(p *a2a.PushConfig) notify.Callback {
	c := notify.Callback{ID: p.ID, URL: p.URL, Token: p.Token}
	if p.Auth != nil {
		c.Scheme, c.Credentials = p.Auth.Scheme, p.Auth.Credentials
	}
	return c
}

func pushConfig(task a2a.TaskID, c notify.Callback) *a2a.PushConfig {
	p := &a2a.PushConfig{TaskID: task, ID: c.ID, URL: c.URL, Token: c.Token}
	if c.Scheme != "" {
		p.Auth = &a2a.PushAuthInfo{Scheme: c.Scheme, Credentials: c.Credentials}
	}
	return p
}

type pushes struct {
	board *board.Board
	site  string
}

// Pushes returns what [notify.Run] needs to send A2A's push notifications. publicURL is as in [Options].
func Pushes(b *board.Board, publicURL string) notify.CallSource { return pushes{b, publicURL} }

// Compose gives the task, if it still stands as it did when the push was queued. Otherwise a later push follows, and this one
// gives only the earlier state, or nothing if that was a question.
func (p pushes) Compose(ctx context.Context, c notify.Call) ([]byte, error) {
	v, current, err := p.board.ViewForCall(ctx, c)
	switch {
	case err != nil:
		return nil, err
	case current:
		return json.Marshal(a2a.StreamResponse{Event: reply.Task(p.site, v)})
	case c.Progress.Question != "":
		return nil, nil
	}
	status := a2a.TaskStatus{State: reply.States[delegation.State(c.Progress.State)], Timestamp: &c.At}
	return json.Marshal(a2a.StreamResponse{Event: &a2a.TaskStatusUpdateEvent{TaskID: a2a.TaskID(v.ID), ContextID: v.ContextID, Status: status}})
}

func (p pushes) Delivered(ctx context.Context, c notify.Call) error {
	return p.board.CallDelivered(ctx, c)
}
