package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"docket/board"
	"docket/board/wire/record"
	"docket/cmd/docket/internal/a2aclient"
	"docket/cmd/docket/internal/client"
)

const (
	// cancelInterval is the time between two looks for cancels that no run has passed on, and cancelSpan how far back the first goes.
	cancelInterval = 30 * time.Second
	cancelSpan     = 7 * 24 * time.Hour
)

// cancelIfUnwanted cancels the remote task if the task has been cancelled, ended or deleted, and returns which. The remote
// task goes on if the worker is only stopping or has only lost its claim, since the next run takes it up.
func (r *run) cancelIfUnwanted(remote *a2aclient.Connection, s a2aclient.Session) (why error) {
	reply, err := call[struct{ Task record.Task }](r.hardStop, r.worker, r.Server, "get_task", struct {
		Task string `json:"task"`
	}{r.Task.Key})
	switch {
	case client.CodeOf(err) == board.NotFound:
		why = errClaimLost
	case reply.Task.Status.Ended():
		why = errEnded
	case reply.Task.CancelRequested:
		why = errCancelled
	default:
		return nil
	}
	said := "The cancel was passed on to the remote agent."
	if err := remote.Cancel(r.hardStop, s); err != nil {
		said = "The remote task could not be cancelled, and may go on: " + err.Error()
	}
	r.remoteCancel = firstCharacters(plain([]byte(said), r.tokens), maxLine)
	_, _ = fmt.Fprintln(r.transcript, r.remoteCancel)
	r.logf("is no longer wanted. %s", r.remoteCancel)
	return why
}

// passOnCancels cancels the remote tasks of tasks that were cancelled while no worker held them, or while the agent was down.
func (w *worker) passOnCancels(ctx context.Context) {
	since := time.Now().Add(-cancelSpan)
	for {
		if latest, err := w.passOnCancelsSince(ctx, since); err == nil {
			since = latest
		}
		if !client.Sleep(ctx, cancelInterval) {
			return
		}
	}
}

// passOnCancelsSince returns the time from which to look next. Cancelling twice does no harm.
func (w *worker) passOnCancelsSince(ctx context.Context, since time.Time) (time.Time, error) {
	type listCall struct {
		Status board.Status `json:"status"`
		Label  string       `json:"label,omitempty"`
		Since  string       `json:"updated_since"`
		Cursor string       `json:"cursor,omitempty"`
	}
	type page struct {
		Tasks []record.Row
		Next  string `json:"next_cursor"`
	}
	n := listCall{Status: board.Cancelled, Label: w.Label, Since: since.UTC().Format(time.RFC3339)}
	for {
		p, err := call[page](ctx, w, w.Server, "list_tasks", n)
		if err != nil {
			return since, err
		}
		for _, t := range p.Tasks {
			if err := w.passOnCancel(ctx, t.Key); err != nil {
				return since, err
			}
			if t.UpdatedAt.After(since) {
				since = t.UpdatedAt
			}
		}
		if n.Cursor = p.Next; n.Cursor == "" {
			return since, nil
		}
	}
}

// passOnCancel returns an error only if it should be tried again.
func (w *worker) passOnCancel(ctx context.Context, key string) error {
	all, err := w.runsUntil(ctx, key)
	if client.CodeOf(err) == board.NotFound {
		return nil
	} else if err != nil {
		return err
	}
	s, _ := openSession(all, w.Remote.ID())
	if s.Context == "" || all[0].Ending == "" { // a run that goes on is of a task that has just been reopened
		return nil
	}
	remote, err := w.Remote.Connect(ctx)
	if err != nil {
		return err
	}
	err = remote.Cancel(ctx, s)
	if _, refused := errors.AsType[a2aclient.Failure](err); refused {
		return nil
	}
	return err
}
