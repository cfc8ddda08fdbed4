package a2aclient

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"docket/cmd/docket/internal/client"
)

const (
	// maxPoll is the longest wait between polls of a task that is being worked on.
	maxPoll = 5 * time.Second
	// streamTimeout ends a stream, so that one which has silently died does not hold up a task for ever.
	streamTimeout = 5 * time.Minute
	// maxReadErrors is how often in a row a working agent may fail to give a task.
	maxReadErrors = 5
	maxHistory    = 50
	// maxLogged is how many of the agent's messages are remembered. Past that, the latest few may be logged twice.
	maxLogged = 10_000
)

// refresh reads the remote task, and logs what is new.
func (j *job) refresh(ctx context.Context) error {
	read := func() error {
		ctx, cancel := context.WithTimeout(ctx, readTimeout)
		defer cancel()
		t, err := j.client.GetTask(ctx, &a2a.GetTaskRequest{ID: j.Session.Task, HistoryLength: new(maxHistory)})
		if err == nil {
			j.remote = t
			j.reportTask(t)
		}
		return err
	}
	for tries, pause := 1, firstPause; ; tries, pause = tries+1, NextPause(pause) {
		switch err := j.persist(ctx, read); {
		case err == nil:
			return nil
		case errors.Is(err, a2a.ErrTaskNotFound):
			return Failure(j.blank(fmt.Sprintf("The remote agent no longer has the task %s, or does not show it to this worker's token.", j.Session.Task)))
		case isClear(err) || tries == maxReadErrors || !client.Sleep(ctx, pause):
			return j.giveUp("The remote task could not be read", err)
		}
	}
}

// awaitChange follows the remote task until it ends, asks something or stops asking. A stream only says when to read the
// task again, so nothing depends on events that a cut has lost.
func (j *job) awaitChange(ctx context.Context) error {
	asked := askedIn(j.remote.Status)
	differs := func(s a2a.TaskStatus) bool { return s.State.Terminal() || askedIn(s) != asked }
	longest := maxPoll
	if asked != "" {
		longest = maxPause
	}
	for streamed := false; ; {
		// A stream that is ahead of the stored task is believed only once, or this would spin.
		if streamed = j.streams && j.stream(ctx, differs) && !streamed; !streamed {
			if !client.Sleep(ctx, min(max(time.Since(j.changed)/4, firstPause), longest)) {
				return ctx.Err()
			}
		}
		if err := j.refresh(ctx); err != nil || differs(j.remote.Status) {
			return err
		}
	}
}

// stream logs the task's updates until one is wanted. It returns false if the stream ends first.
func (j *job) stream(ctx context.Context, wanted func(a2a.TaskStatus) bool) bool {
	ctx, cancel := context.WithTimeout(ctx, streamTimeout)
	defer cancel()
	for event, err := range j.client.SubscribeToTask(ctx, &a2a.SubscribeToTaskRequest{ID: j.Session.Task}) {
		if err != nil {
			return false // reading the task shows what is wrong
		}
		switch e := event.(type) {
		case *a2a.Task:
			if j.reportTask(e); wanted(e.Status) {
				return true
			}
		case *a2a.TaskStatusUpdateEvent:
			if j.reportStatus(e.Status); wanted(e.Status) {
				return true
			}
		}
	}
	return false
}

// awaitChangeOr waits for a change or for other, whichever comes first. It reports whether other returned by itself.
func (j *job) awaitChangeOr(ctx context.Context, other func(context.Context) error) (bool, error) {
	both, stop := context.WithCancel(ctx)
	defer stop()
	var following sync.WaitGroup
	var followed error
	following.Go(func() {
		followed = j.awaitChange(both)
		stop()
	})
	err := other(both)
	first := both.Err() == nil
	stop()
	following.Wait()
	if !first {
		return false, followed
	}
	if err != nil {
		return false, err
	}
	return true, j.refresh(ctx)
}

// reportTask logs a task's status, after the updates in its history that came between two looks.
func (j *job) reportTask(t *a2a.Task) {
	for _, m := range t.History[max(0, len(t.History)-maxHistory):] { // an agent may send more than it was asked for
		if m != nil && m.Role == a2a.MessageRoleAgent && m.ID != "" && j.markLogged(m.ID) {
			j.say(textOf(m))
		}
	}
	j.reportStatus(t.Status)
}

func (j *job) reportStatus(s a2a.TaskStatus) {
	text := textOf(s.Message)
	status := digest(string(s.State), text)
	if status == j.reported {
		return
	}
	j.reported, j.changed = status, time.Now()
	if text == "" {
		state := strings.ToLower(strings.TrimPrefix(s.State.String(), "TASK_STATE_"))
		j.say("The remote task is " + strings.ReplaceAll(state, "_", "-") + ".")
		return
	}
	j.markLogged(s.Message.ID)
	j.say(text)
}

// markLogged notes that a message is in the log, and reports whether it is new there.
func (j *job) markLogged(id string) bool {
	key := digest(id)
	if j.logged[key] {
		return false
	}
	if len(j.logged) == maxLogged {
		clear(j.logged)
	}
	j.logged[key] = true
	return true
}
