package worker

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"docket/board"
	"docket/board/runs"
	"docket/board/wire/record"
	"docket/cmd/docket/internal/a2aclient"
	"docket/cmd/docket/internal/client"
)

const (
	// cancelInterval is the time between two looks for cancels that no run has passed on, and cancelSpan how far back the first goes.
	cancelInterval  = 30 * time.Second
	cancelSpan      = 7 * 24 * time.Hour
	lastLookTimeout = 10 * time.Second
)

// cancelIfUnwanted cancels the remote task if the task has been cancelled, ended or deleted, or its project archived, and
// returns which. The remote task goes on if the worker is only stopping or has only lost its claim,
// since the next run takes it up.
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
	case r.isAbandoned():
		why = errClaimLost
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

// isAbandoned reports whether the board has marked this run as abandoned. If it cannot be asked, a later look finds the session.
func (r *run) isAbandoned() bool {
	all, _ := r.runsUntil(r.hardStop, r.Task.Key)
	return slices.ContainsFunc(all, func(run record.Run) bool { return run.ClaimID == r.ClaimID && run.Abandoned })
}

// passOnCancels cancels the remote tasks of tasks that ended, or were deleted or archived, while no worker held them or
// the agent was down.
func (w *worker) passOnCancels(ctx context.Context) {
	start := time.Now().Add(-cancelSpan)
	sweeps := []sweep{{status: board.Cancelled, since: start}, {status: board.Failed, since: start}, {status: board.Completed, since: start}}
	for {
		_ = w.cancelAbandoned(ctx) // the next look tries again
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
	return w.cancelRemote(ctx, s)
}

// cancelAbandoned cancels the remote tasks that the board lists as abandoned, each once. It reads the whole list each time, which is
// short, since an entry can appear before one that was already read.
func (w *worker) cancelAbandoned(ctx context.Context) error {
	type page struct {
		Sessions []record.AbandonedSession
		Next     string `json:"next_cursor"`
	}
	w.abandoned.Lock()
	defer w.abandoned.Unlock()
	listed := map[a2aclient.Session]bool{}
	for query := (url.Values{"limit": {"100"}}); ; {
		p, err := callAPI[page](ctx, w, http.MethodGet, "/abandoned-sessions?"+query.Encode(), nil)
		if err != nil {
			return err
		}
		for _, entry := range p.Sessions {
			s, ok := a2aclient.ParseSession(entry.Session, entry.Checkpoint)
			if !ok || s.Agent != w.Remote.ID() {
				continue
			}
			if !w.abandoned.cancelled[s] {
				if err := w.cancelRemote(ctx, s); err != nil {
					return err
				}
			}
			w.abandoned.cancelled[s], listed[s] = true, true
		}
		if p.Next == "" {
			w.abandoned.cancelled = listed
			return nil
		}
		query.Set("cursor", p.Next)
	}
}

// abandonedSessions holds the listed sessions that a worker has cancelled.
type abandonedSessions struct {
	sync.Mutex
	cancelled map[a2aclient.Session]bool
}

// cancelAbandonedBeforeExit is a last look, for a worker that stops by itself: with --once, or because its project was archived.
func (w *worker) cancelAbandonedBeforeExit(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, lastLookTimeout)
	defer cancel()
	_ = w.cancelAbandoned(ctx) // the next worker tries again
}

// cancelRemote returns an error only if it should be tried again.
func (w *worker) cancelRemote(ctx context.Context, s a2aclient.Session) error {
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
