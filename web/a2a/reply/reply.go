// Package reply turns a delegation into A2A's tasks and events. site is what links start with, without a final slash.
package reply

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"docket/board/delegation"
	"docket/board/wire/record"
)

// States gives A2A's name for each state.
var States = map[delegation.State]a2a.TaskState{
	delegation.Submitted:     a2a.TaskStateSubmitted,
	delegation.Working:       a2a.TaskStateWorking,
	delegation.InputRequired: a2a.TaskStateInputRequired,
	delegation.Completed:     a2a.TaskStateCompleted,
	delegation.Failed:        a2a.TaskStateFailed,
	delegation.Cancelled:     a2a.TaskStateCanceled,
}

// Task gives the whole of a view.
func Task(site string, v delegation.View) *a2a.Task {
	t := &a2a.Task{
		ID: a2a.TaskID(v.ID), ContextID: v.ContextID, Status: status(site, v),
		Metadata: map[string]any{"key": v.Key, "url": site + "/t/" + v.Key},
	}
	for _, m := range v.History {
		t.History = append(t.History, message(site, v, m))
	}
	for _, a := range v.Artifacts {
		t.Artifacts = append(t.Artifacts, artifact(site, a))
	}
	return t
}

// Updates gives the events that tell of a new status: each artifact, and then the status, which may end the stream.
func Updates(site string, v delegation.View) (events []a2a.Event) {
	for _, a := range v.Artifacts {
		events = append(events, &a2a.TaskArtifactUpdateEvent{TaskID: a2a.TaskID(v.ID), ContextID: v.ContextID, Artifact: artifact(site, a), LastChunk: true})
	}
	return append(events, &a2a.TaskStatusUpdateEvent{TaskID: a2a.TaskID(v.ID), ContextID: v.ContextID, Status: status(site, v)})
}

func status(site string, v delegation.View) a2a.TaskStatus {
	s := a2a.TaskStatus{State: States[v.Status.State], Timestamp: &v.Status.At}
	if q := v.Status.Question; q != nil {
		s.Message = message(site, v, delegation.Message{ID: q.ID, Question: q})
		return s
	}
	text := v.Status.Note
	switch {
	case v.Status.Stopping:
		text = "Cancelling was requested, and whoever works on the task has yet to stop."
	case v.Status.Awaited != "":
		text = "Waiting for a person: " + record.QuestionURL(site, v.Status.Awaited)
	}
	if text != "" {
		// The same status has the same id on every node.
		id := sha256.Sum256(fmt.Append(nil, v.ID, v.Status.At.UnixMilli(), text))
		s.Message = &a2a.Message{
			ID: fmt.Sprintf("%x", id[:16]), Role: a2a.MessageRoleAgent, TaskID: a2a.TaskID(v.ID), ContextID: v.ContextID,
			Parts: a2a.ContentParts{a2a.NewTextPart(text)},
		}
	}
	return s
}

func message(site string, v delegation.View, m delegation.Message) *a2a.Message {
	out := &a2a.Message{ID: m.ID, Role: a2a.MessageRoleUser, TaskID: a2a.TaskID(v.ID), ContextID: v.ContextID}
	if m.Question != nil {
		out.Role, out.Parts = a2a.MessageRoleAgent, a2a.ContentParts{a2a.NewTextPart(questionText(m.Question)), a2a.NewDataPart(m.Question)}
	}
	for _, p := range m.Parts {
		part := &a2a.Part{Filename: p.Name, MediaType: p.MediaType}
		switch p.Kind {
		case delegation.TextPart:
			part.Content = a2a.Text(p.Text)
		case delegation.DataPart:
			part.Content = a2a.Data{Value: p.Data}
		case delegation.LinkPart:
			part.Content = a2a.URL(p.Link)
		case delegation.FilePart:
			part.Content = fileURL(site, p.Attachment)
		}
		out.Parts = append(out.Parts, part)
	}
	return out
}

func questionText(q *delegation.Question) string {
	blocks := []string{q.Prompt}
	if q.Details != "" {
		blocks = append(blocks, q.Details)
	}
	if len(q.Options) > 0 {
		blocks = append(blocks, "Answer with one of:\n- "+strings.Join(q.Options, "\n- "))
	}
	if len(q.Fields) > 0 {
		lines := []string{"Answer with a JSON object that has these keys:"}
		for _, f := range q.Fields {
			about := append([]string{string(f.Type)}, f.Options...)
			line := fmt.Sprintf("- %s (%s)", f.Name, strings.Replace(strings.Join(about, ", "), ", ", ": ", 1))
			if f.Required {
				line += ", required"
			}
			if f.Label != "" {
				line += ": " + f.Label
			}
			lines = append(lines, line)
		}
		blocks = append(blocks, strings.Join(lines, "\n"))
	}
	return strings.Join(blocks, "\n\n")
}

func artifact(site string, a delegation.Artifact) *a2a.Artifact {
	var part a2a.Part
	switch isFile := a.MediaType != ""; {
	case isFile && a.Content == nil:
		part = a2a.Part{Content: fileURL(site, a.ID), Filename: a.Name, MediaType: a.MediaType}
	case isFile:
		part = a2a.Part{Content: a2a.Raw(a.Content), Filename: a.Name, MediaType: a.MediaType}
	case a.Content == nil:
		part = a2a.Part{Content: a2a.URL(site + "/api/v1/tasks/" + a.Task), MediaType: "application/json"}
	case a.IsJSON:
		part = a2a.Part{Content: a2a.Data{Value: json.RawMessage(a.Content)}, MediaType: "application/json"}
	default:
		part = a2a.Part{Content: a2a.Text(a.Content)}
	}
	return &a2a.Artifact{
		ID: a2a.ArtifactID(a.ID), Name: cmp.Or(a.Name, "result"), Parts: a2a.ContentParts{&part}, Metadata: map[string]any{"key": a.Task},
	}
}

func fileURL(site, id string) a2a.URL { return a2a.URL(site + "/api/v1/attachments/" + id) }
