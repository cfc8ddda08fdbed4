package a2aclient

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"docket/cmd/docket/internal/client"
)

// maxWithdrawn is how many questions in a row an agent may take back. One whose question differs at every look would flood the inbox.
const maxWithdrawn = 25

// Question is something to ask people.
type Question struct {
	// RequestID is the same if another run asks the same.
	RequestID string
	Text      string
	// Refusal is why the agent did not take the last answer.
	Refusal string
	Purpose Purpose
}

// Purpose is what a question is for.
type Purpose int

// The purposes.
const (
	ToAnswer Purpose = iota
	// ToAuthorize is for an agent that needs authorization, which people give it elsewhere.
	ToAuthorize
	// ToResend is for a task that the agent may have already.
	ToResend
)

// Answer is how a question ended. By is empty if it expired or was withdrawn.
type Answer struct {
	Accepted        bool
	By, Value, Note string
}

// askedIn identifies what a status asks for. It is empty if the agent waits for nothing.
func askedIn(s a2a.TaskStatus) string {
	switch {
	case s.State != a2a.TaskStateInputRequired && s.State != a2a.TaskStateAuthRequired:
		return ""
	case s.Message != nil && s.Message.ID != "":
		return digest(string(s.State), s.Message.ID)
	case s.Timestamp != nil:
		return digest(string(s.State), textOf(s.Message), s.Timestamp.UTC().Format(time.RFC3339Nano))
	}
	return digest(string(s.State), textOf(s.Message))
}

// docketQuestion returns the id of the question that a message from another Docket asks, or "" for any other message.
func docketQuestion(m *a2a.Message) string {
	if m == nil || len(m.Parts) != 2 || m.Parts[1] == nil {
		return ""
	}
	if data, _ := m.Parts[1].Data().(map[string]any); data["question"] == m.ID && data["kind"] != nil {
		return m.ID
	}
	return ""
}

// dropStaleQuestion withdraws a question for which the agent no longer waits, as when its own people have answered.
func (j *job) dropStaleQuestion() error {
	if j.Session.Asked == "" || j.Session.Asked == askedIn(j.remote.Status) {
		return nil
	}
	j.Task.Withdraw(j.Session.Question)
	if j.withdrawn++; j.wasSent(j.Session.Question) {
		j.withdrawn = 0
	}
	j.Session.Asked, j.refusedPause = "", 0
	return j.Task.Save(j.Session)
}

func (j *job) ask(refusal string) error {
	if j.withdrawn >= maxWithdrawn {
		return Failure(fmt.Sprintf("The remote agent took back %d questions in a row.", maxWithdrawn))
	}
	status, purpose := j.remote.Status, ToAnswer
	if status.State == a2a.TaskStateAuthRequired {
		purpose = ToAuthorize
	}
	id, err := j.Task.Ask(Question{
		RequestID: derivedID(j.Session.Context, askedIn(status), j.Session.Question, refusal),
		Text:      j.blank(textOf(status.Message)), Refusal: refusal, Purpose: purpose,
	})
	if err != nil {
		return err
	}
	j.Session.Question, j.Session.Asked = id, askedIn(status)
	return j.Task.Save(j.Session)
}

// relayQuestion takes one step with a task that waits: it asks people, sends their answer, or waits for the agent to go on.
func (j *job) relayQuestion(ctx context.Context) error {
	if j.Session.Asked == "" {
		return j.ask("")
	}
	if j.wasSent(j.Session.Question) {
		return j.awaitChange(ctx)
	}
	var a Answer
	ended, err := j.awaitChangeOr(ctx, func(ctx context.Context) (err error) {
		client.Sleep(ctx, j.refusedPause)
		a, err = j.Task.AwaitAnswer(ctx, j.Session.Question)
		return err
	})
	switch {
	case err != nil || !ended || askedIn(j.remote.Status) != j.Session.Asked:
		return err
	case a.By == "":
		return j.ask("") // the agent still waits
	case !a.Accepted && j.remote.Status.State == a2a.TaskStateAuthRequired:
		return Failure(strings.TrimSpace(a.By + " declined to authorize the remote agent. " + a.Note))
	}
	return j.sendAnswer(ctx, a)
}

func (j *job) sendAnswer(ctx context.Context, a Answer) error {
	text := cmp.Or(a.Value, "The authorization has been given. Go on.")
	if !a.Accepted {
		text = a.By + " declined to answer. Go on without an answer if you can, and otherwise fail the task."
	}
	// Many agents take a message only while they wait, so people's other messages go along.
	unseen, err := j.Task.Unseen(ctx, false)
	if err != nil {
		return err
	}
	m := j.newMessage(j.Session.Question, text)
	if id := docketQuestion(j.remote.Status.Message); id != "" && !a.Accepted {
		// Another Docket would take plain text for an accepted answer.
		m.Parts = a2a.ContentParts{a2a.NewDataPart(map[string]any{"question": id, "decline": true})}
	}
	if a.Note != "" {
		m.Parts = append(m.Parts, a2a.NewTextPart("A note from "+a.By+": "+a.Note))
	}
	if unseen.Markdown != "" {
		m.Parts = append(m.Parts, a2a.NewTextPart(unseen.Markdown))
	}
	err = j.followUp(ctx, m)
	if isInvalid(err) && len(m.Parts) > 1 { // it may want one of its options, and nothing else
		m.Parts, unseen = m.Parts[:1], Text{}
		err = j.followUp(ctx, m)
	}
	switch {
	case err == nil:
		j.refusedPause = 0
		j.Task.MarkSeen(unseen.MessageIDs)
		j.say("The answer was sent to the remote agent.")
	case isInvalid(err) && !a.Accepted:
		return Failure(strings.TrimSpace(a.By + " declined a question that the remote agent needs answered. " + a.Note))
	case isInvalid(err):
		return j.ask(j.reason(err))
	default:
		j.noteRefusal(ctx, "the answer", err)
	}
	return j.refresh(ctx)
}

// relayMessages takes one step with a task that is being worked on: it waits for a change, or passes on people's messages.
func (j *job) relayMessages(ctx context.Context) error {
	var unseen Text
	came, err := j.awaitChangeOr(ctx, func(ctx context.Context) (err error) {
		client.Sleep(ctx, j.refusedPause)
		unseen, err = j.Task.Unseen(ctx, true)
		return err
	})
	// An agent that has begun to wait would take the message for its answer.
	if status := j.remote.Status; err != nil || !came || status.State.Terminal() || askedIn(status) != "" {
		j.refusedPause = 0
		return err
	}
	if j.wasSent(unseen.MessageIDs) {
		j.refusedPause = NextPause(j.refusedPause) // in case the board goes on giving it as unseen
	} else if err := j.followUp(ctx, j.newMessage(unseen.MessageIDs, unseen.Markdown)); err != nil {
		j.noteRefusal(ctx, "a message", err)
		return nil
	} else {
		j.refusedPause = 0
		j.say("A message was passed on to the remote agent.")
	}
	j.Task.MarkSeen(unseen.MessageIDs)
	return nil
}

func (j *job) noteRefusal(ctx context.Context, what string, err error) {
	if j.refusedPause == 0 && ctx.Err() == nil {
		j.say("The remote agent did not take " + what + ", which will be sent again: " + j.reason(err))
	}
	j.refusedPause = NextPause(j.refusedPause)
}

// followUp sends a message on the remote task. After an outage it first looks whether the message had arrived, and
// whether the agent still waits for the same.
func (j *job) followUp(ctx context.Context, m *a2a.Message) error {
	asked, again := askedIn(j.remote.Status), false
	return j.persist(ctx, func() error {
		if again {
			ctx, cancel := context.WithTimeout(ctx, readTimeout)
			defer cancel()
			t, err := j.client.GetTask(ctx, &a2a.GetTaskRequest{ID: j.Session.Task, HistoryLength: new(maxHistory)})
			if err != nil || hasMessage(t, m.ID) {
				return err
			}
			if askedIn(t.Status) != asked {
				return errMovedOn
			}
		}
		again = true
		_, err := j.send(ctx, m)
		return err
	})
}

const errMovedOn = Failure("its task has changed meanwhile")

// wasSent reports whether the agent has the message with some purpose, from this run or an earlier one.
func (j *job) wasSent(purpose string) bool {
	return j.sent[j.messageID(purpose)] || hasMessage(j.remote, j.messageID(purpose))
}

func hasMessage(t *a2a.Task, id string) bool {
	return slices.ContainsFunc(t.History, func(m *a2a.Message) bool { return m != nil && m.ID == id })
}
