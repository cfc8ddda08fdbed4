package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"docket/board"
	"docket/board/runs"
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

// passOnCancels cancels the remote tasks of tasks that ended while no worker held them, or while the agent was down.
func (w *worker) passOnCancels(ctx context.Context) {
	start := time.Now().Add(-cancelSpan)
	sweeps := []sweep{{status: board.Cancelled, since: start}, {status: board.Failed, since: start}, {status: board.Completed, since: start}}
	for {
		for i, s := range sweeps {
			if next, err := w.sweepOnce(ctx, s); err == nil {
				sweeps[i] = next
			}
		}
		if !client.Sleep(ctx, cancelInterval) {
			return
		}
	}
}

// sweep is how far the worker has looked through the tasks that ended in one way.
type sweep struct {
	status board.Status
	since  time.Time
	// seen holds when the tasks of the last look had been updated, since the next look lists the latest of them again.
	seen map[string]time.Time
}

// sweepOnce returns where to look next. Cancelling twice does no harm.
func (w *worker) sweepOnce(ctx context.Context, s sweep) (sweep, error) {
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
	next := sweep{s.status, s.since, map[string]time.Time{}}
	n := listCall{Status: s.status, Label: w.Label, Since: s.since.UTC().Format(time.RFC3339)}
	for {
		p, err := call[page](ctx, w, w.Server, "list_tasks", n)
		if err != nil {
			return s, err
		}
		for _, t := range p.Tasks {
			if !s.seen[t.Key].Equal(t.UpdatedAt) {
				if err := w.passOnCancel(ctx, t.Key); err != nil {
					return s, err
				}
			}
			if next.seen[t.Key] = t.UpdatedAt; t.UpdatedAt.After(next.since) {
				next.since = t.UpdatedAt
			}
		}
		if n.Cursor = p.Next; n.Cursor == "" {
			return next, nil
		}
	}
}

// abandonedSession finds the session that a remote agent may still be working on, among the runs of a task that has ended.
func abandonedSession(all []record.Run, agent string) (_ a2aclient.Session, found bool) {
	for _, run := range all {
		if run.Ending == "" { // the task has just been reopened
			break
		}
		if s, ok := a2aclient.ParseSession(run.Session, run.Checkpoint); ok && s.Agent == agent {
			return s, run.Ending != runs.Completed && run.Ending != runs.Failed
		}
	}
	return a2aclient.Session{}, false
}

// passOnCancel returns an error only if it should be tried again.
func (w *worker) passOnCancel(ctx context.Context, key string) error {
	all, err := w.runsUntil(ctx, key)
	if client.CodeOf(err) == board.NotFound {
		return nil
	} else if err != nil {
		return err
	}
	s, found := abandonedSession(all, w.Remote.ID())
	if !found {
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
