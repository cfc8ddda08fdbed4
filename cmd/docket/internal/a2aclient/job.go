package a2aclient

import (
	"context"
	"errors"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"
)

// Task is the task on the board. Its methods may be called at the same time as each other.
type Task interface {
	// Save records the session on the run.
	Save(Session) error
	// Say adds to the run's log, and sets the status line.
	Say(text string)
	// Ask asks people, and returns the question's id.
	Ask(Question) (string, error)
	// AwaitAnswer waits until a question has ended.
	AwaitAnswer(ctx context.Context, id string) (Answer, error)
	Withdraw(id string)
	// Unseen returns people's unseen messages. With wait, it waits until there is one.
	Unseen(ctx context.Context, wait bool) (Text, error)
	MarkSeen(ids string)
}

// Text is something to send, with the ids of the people's messages in it.
type Text struct{ Markdown, MessageIDs string }

// File is a file for the agent, or from it. A name from the agent is not safe as a path.
type File struct {
	Name    string
	Content []byte
}

// Job is one run's work.
type Job struct {
	Task    Task
	Session Session
	Brief   Text
	// Files is called only if the task has to be sent.
	Files func() ([]File, error)
	// WantsJSON says that the task has a result schema.
	WantsJSON bool
}

type job struct {
	*Job
	*Connection
	// remote is the remote task as it was last read.
	remote *a2a.Task
	// reported identifies the latest status in the log, and changed is when that came.
	reported string
	changed  time.Time
	// logged holds digests of the ids of the agent's messages that are in the log.
	logged map[string]bool
	// sent holds the ids of the messages that the agent has taken.
	sent map[string]bool
	// withdrawn counts the questions in a row for whose answers the agent did not wait.
	withdrawn int
	// refusedPause is the wait before a message is sent again. It is zero unless the last was refused.
	refusedPause time.Duration
}

// Run has the agent do the task, and keeps j.Session up to date. Its error is a [Failure], a [SetupError] or the Task's own,
// and means nothing if ctx has ended. The remote task then goes on, unless it is cancelled.
func (j *Job) Run(ctx context.Context, c *Connection) (Output, error) {
	running := &job{Job: j, Connection: c, logged: map[string]bool{}, sent: map[string]bool{}}
	out, err := running.run(ctx)
	_, failed := errors.AsType[Failure](err)
	if open := running.remote == nil || !running.remote.Status.State.Terminal(); failed && open && ctx.Err() == nil {
		// Nobody will read what it makes, and a retry would work beside it.
		if err := c.Cancel(ctx, j.Session); err != nil {
			running.say("The remote task could not be cancelled: " + err.Error())
		}
	}
	return out, err
}

func (j *job) run(ctx context.Context) (Output, error) {
	reply, err := j.start(ctx)
	if err != nil {
		return Output{}, err
	}
	if reply != nil {
		j.say("The remote agent replied at once.")
		return j.collect(ctx, []*a2a.Artifact{{Parts: reply.Parts}})
	}
	for err = j.refresh(ctx); err == nil; {
		if err := j.dropStaleQuestion(); err != nil {
			return Output{}, err
		}
		switch {
		case j.remote.Status.State.Terminal():
			return j.outcome(ctx)
		case askedIn(j.remote.Status) != "":
			err = j.relayQuestion(ctx)
		default:
			err = j.relayMessages(ctx)
		}
	}
	return Output{}, err
}

func (j *job) say(text string) { j.Task.Say(j.blank(text)) }
