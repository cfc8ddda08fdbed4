package a2aclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"path"
	"strings"
	"time"
	"unicode"

	"github.com/a2aproject/a2a-go/v2/a2a"
)

const (
	// lingerTimeout is how long a run that is being stopped still waits for a reply, which may name the task that it has just started.
	lingerTimeout = 3 * time.Second
	// maxTaskID is the longest session that the board keeps.
	maxTaskID = 1000
)

// start sends the task, unless the agent has it. It returns a message if the agent replied with one, and started no task.
func (j *job) start(ctx context.Context) (*a2a.Message, error) {
	if err := j.Task.Save(j.Session); err != nil {
		return nil, err
	}
	if j.Session.Task != "" {
		j.say("Going on with the remote task " + string(j.Session.Task) + ".")
		return nil, nil
	}
	first, err := j.firstMessage()
	if err != nil {
		return nil, err
	}
	var reply a2a.SendMessageResult
	for reply == nil {
		err := j.persist(ctx, func() (err error) {
			reply, err = j.findOrSend(ctx, first)
			return err
		})
		if errors.Is(err, errMayHaveIt) {
			err = j.askToResend(ctx)
		} else if err != nil {
			err = j.giveUp("The remote agent did not take the task", err)
		}
		if err != nil {
			return nil, err
		}
	}
	if message, direct := reply.(*a2a.Message); direct {
		return message, nil
	}
	id := reply.TaskInfo().TaskID
	if id == "" || len(id) > maxTaskID || strings.ContainsFunc(string(id), unicode.IsControl) {
		return nil, Failure(fmt.Sprintf("The remote agent's id for the task is empty, has a control character, or is over %d bytes.", maxTaskID))
	}
	j.Session.Task, j.Session.Sent = id, unsent
	if err := j.Task.Save(j.Session); err != nil {
		return nil, err
	}
	j.say("The remote agent has it as task " + string(id) + ".")
	return nil, nil
}

// errMayHaveIt is for a task that was sent without a reply, to an agent at which it cannot be looked for.
var errMayHaveIt = errors.New("it may have the task already")

// findOrSend sends the task only if the agent is known not to have it. Agents need not drop a repeated messageId.
func (j *job) findOrSend(ctx context.Context, first *a2a.Message) (a2a.SendMessageResult, error) {
	switch j.Session.Sent {
	case withoutContext:
		return nil, errMayHaveIt
	case withContext:
		switch found, err := j.find(ctx, j.Session.Context); {
		case found != nil:
			return found, nil
		case j.isOutage(ctx, err) || ctx.Err() != nil:
			return nil, cmp.Or(err, ctx.Err())
		case err != nil:
			return nil, errMayHaveIt
		}
	}
	reply, err := j.sendFirst(ctx, first, withContext)
	if isInvalid(err) { // an agent may refuse a context that it did not make
		reply, err = j.sendFirst(ctx, first, withoutContext)
	}
	return reply, err
}

// sendFirst saves the session before it sends, so that the next run knows to look for the task if this one dies meanwhile.
func (j *job) sendFirst(ctx context.Context, first *a2a.Message, how sending) (a2a.SendMessageResult, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if first.ContextID = ""; how == withContext {
		first.ContextID = j.Session.Context
	}
	j.Session.Sent = how
	if err := j.Task.Save(j.Session); err != nil {
		return nil, SetupError("the session could not be saved: " + err.Error())
	}
	reply, err := j.send(ctx, first)
	if err == nil {
		j.Task.MarkSeen(j.Brief.MessageIDs)
	} else if errors.Is(err, errUnsent) || isClear(err) && !errors.Is(err, errTooLarge) {
		j.Session.Sent = unsent
		_ = j.Task.Save(j.Session) // at worst the next run looks for the task in vain
	}
	return reply, err
}

// askToResend lets a person say whether a task may be done twice.
func (j *job) askToResend(ctx context.Context) (err error) {
	const asked = "resend"
	var a Answer
	for a.By == "" {
		if j.Session.Asked != asked {
			q := Question{RequestID: derivedID(j.Session.Context, asked, j.Session.Question), Purpose: ToResend}
			if j.Session.Question, err = j.Task.Ask(q); err != nil {
				return err
			}
			j.Session.Asked = asked
			if err := j.Task.Save(j.Session); err != nil {
				return err
			}
		}
		if a, err = j.Task.AwaitAnswer(ctx, j.Session.Question); err != nil {
			return err
		}
		j.Session.Asked = ""
	}
	if !a.Accepted {
		return Failure(strings.TrimSpace(a.By + " declined to send the task to the remote agent again. " + a.Note))
	}
	j.Session.Sent = unsent
	return nil
}

func (j *job) firstMessage() (*a2a.Message, error) {
	files, err := j.Files()
	m := j.newMessage("task", j.Brief.Markdown)
	for _, f := range files {
		mediaType := mime.TypeByExtension(path.Ext(f.Name))
		if mediaType == "" {
			mediaType = http.DetectContentType(f.Content)
		}
		mediaType, _, _ = mime.ParseMediaType(mediaType) // cards name types without a charset
		m.Parts = append(m.Parts, &a2a.Part{Content: a2a.Raw(f.Content), Filename: f.Name, MediaType: mediaType})
	}
	return m, err
}

// newMessage makes a message whose id follows from its purpose, so that any run would give it the same.
func (j *job) newMessage(purpose, text string) *a2a.Message {
	m := &a2a.Message{ID: j.messageID(purpose), Role: a2a.MessageRoleUser, Parts: a2a.ContentParts{a2a.NewTextPart(text)}}
	if j.remote != nil {
		m.TaskID, m.ContextID = j.Session.Task, j.remote.ContextID
	}
	return m
}

func (j *job) messageID(purpose string) string { return derivedID(j.Session.Context, purpose) }

func (j *job) send(ctx context.Context, m *a2a.Message) (a2a.SendMessageResult, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lingerTimeout, cancel) })()
	reply, err := j.client.SendMessage(lingering, &a2a.SendMessageRequest{Message: m, Config: &a2a.SendMessageConfig{ReturnImmediately: true}})
	if err == nil {
		j.sent[m.ID] = true
	}
	return reply, err
}

// find looks for the task in a context. It returns nil if there is none.
func (c *Connection) find(ctx context.Context, contextID string) (*a2a.Task, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	list, err := c.client.ListTasks(ctx, &a2a.ListTasksRequest{ContextID: contextID, HistoryLength: new(0)})
	if err != nil {
		return nil, err
	}
	for _, t := range list.Tasks {
		if t != nil && t.ContextID == contextID { // an agent may ignore the filter
			return t, nil
		}
	}
	if list.NextPageToken != "" {
		return nil, errMayHaveIt // on a later page
	}
	return nil, nil
}

// Cancel cancels a session's remote task. It is no error if there is none, or if that has ended.
func (c *Connection) Cancel(ctx context.Context, s Session) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	if s.Task == "" && s.Sent == unsent {
		return nil
	} else if s.Task == "" {
		found, err := c.find(ctx, s.Context)
		switch {
		case isDown(err):
			return DownError(c.reason(err))
		case err != nil || s.Sent == withoutContext:
			return Failure("it never named its task")
		case found == nil:
			return nil
		}
		s.Task = found.ID
	}
	switch _, err := c.client.CancelTask(ctx, &a2a.CancelTaskRequest{ID: s.Task}); {
	case err == nil || errors.Is(err, a2a.ErrTaskNotFound):
		return nil
	case c.isOutage(ctx, err) || isDown(err):
		return DownError(c.reason(err))
	default:
		if t, _ := c.client.GetTask(ctx, &a2a.GetTaskRequest{ID: s.Task, HistoryLength: new(0)}); t != nil && t.Status.State.Terminal() {
			return nil
		}
		return Failure(c.reason(err))
	}
}
