package a2a

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"iter"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"docket/board"
	"docket/board/delegation"
	"docket/web/a2a/reply"
)

// SendMessage makes or continues a task.
func (*handler) SendMessage(ctx context.Context, r *a2a.SendMessageRequest) (a2a.SendMessageResult, error) {
	c := callOf(ctx)
	s, parts, err := c.readSend(r)
	if err != nil {
		return nil, err
	}
	delegate := c.board.DelegateAndWait
	if r.Config != nil && r.Config.ReturnImmediately {
		delegate = c.board.Delegate
	}
	v, err := delegate(ctx, c.actor, s, parts)
	if err != nil {
		return nil, c.refuseSend(s, err)
	}
	return reply.Task(c.site, v), nil
}

// SendStreamingMessage is SendMessage with each change of status on the way.
func (*handler) SendStreamingMessage(ctx context.Context, r *a2a.SendMessageRequest) iter.Seq2[a2a.Event, error] {
	return stream(ctx, func(c *call, send func(delegation.View) bool) error {
		s, parts, err := c.readSend(r)
		if err != nil {
			return err
		}
		if err := c.board.DelegateAndFollow(ctx, c.actor, s, parts, send); err != nil {
			return c.refuseSend(s, err)
		}
		return nil
	})
}

// refuseSend keeps an unknown template from being reported as an unknown task.
func (c *call) refuseSend(s delegation.Send, err error) error {
	if e := board.ErrorOf(err); s.Task == "" && e.Code == board.NotFound {
		return invalid(e.Message)
	}
	return c.refuse(err)
}

func (c *call) readSend(r *a2a.SendMessageRequest) (s delegation.Send, parts delegation.Parts, err error) {
	m, config := r.Message, cmp.Or(r.Config, &a2a.SendMessageConfig{})
	if m == nil {
		return s, parts, invalid("Give a message.")
	}
	if m.Role != a2a.MessageRoleUser {
		return s, parts, invalid("The message's role must be ROLE_USER.")
	}
	s = delegation.Send{Project: c.project, Task: string(m.TaskID), ContextID: m.ContextID, Message: delegation.Message{ID: m.ID}}
	data, err := c.exactData()
	if err != nil || len(data) != len(m.Parts) {
		return s, parts, invalid("The message's parts cannot be read.")
	}
	for i, p := range m.Parts {
		part, err := readPart(p, data[i])
		if err != nil {
			return s, parts, err
		}
		s.Message.Parts = append(s.Message.Parts, part)
	}
	if config.PushConfig != nil {
		s.Callback = new(readPushConfig(config.PushConfig))
	}
	parts, err = readParts(config.HistoryLength, true)
	return s, parts, err
}

func readPart(p *a2a.Part, data any) (delegation.Part, error) {
	if p == nil {
		return delegation.Part{}, invalid("A part is null. Give each one text, data, raw or url.")
	}
	part := delegation.Part{Name: p.Filename, MediaType: p.MediaType}
	switch content := p.Content.(type) {
	case a2a.Text:
		part.Kind, part.Text = delegation.TextPart, string(content)
	case a2a.Raw:
		part.Kind, part.Content = delegation.FilePart, content
	case a2a.URL:
		part.Kind, part.Link = delegation.LinkPart, string(content)
	case a2a.Data:
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false) // people read it
		if err := encoder.Encode(data); err != nil {
			return part, invalid("A data part is not JSON.")
		}
		part.Kind, part.Data = delegation.DataPart, bytes.TrimSpace(text.Bytes())
	}
	return part, nil
}
