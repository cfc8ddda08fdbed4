package acpclient

import (
	"encoding/json"
	"io"
	"strings"

	acp "github.com/coder/acp-go-sdk"

	"docket/cmd/docket/internal/client"
)

// update applies a session/update. It passes over a kind that it does not know, since the protocol keeps gaining them.
func (s *session) update(params client.Object) {
	var u acp.SessionUpdate
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.turn == nil || s.ended || acp.SessionId(params.Text("sessionId")) != s.id || json.Unmarshal(params["update"], &u) != nil {
		return
	}
	switch {
	case u.AgentMessageChunk != nil:
		s.addToMessage(u.AgentMessageChunk)
	case u.AgentThoughtChunk != nil:
		s.turn.markTaken()
		s.Log.stream(thoughts, textOf(u.AgentThoughtChunk.Content))
	case u.ToolCall != nil, u.ToolCallUpdate != nil:
		s.turn.markTaken()
		if u.ToolCall != nil {
			s.result = nil
		}
		var change acp.ToolCallUpdate // which has the fields of both
		if json.Unmarshal(params["update"], &change) == nil {
			s.logCall(s.track(change))
		}
	case u.Plan != nil:
		s.setPlan(u.Plan.Entries)
	case u.UsageUpdate != nil:
		s.addCost(u.UsageUpdate.Cost)
	}
}

// addToMessage logs a piece of a message. A new message replaces the one before it as the result.
func (s *session) addToMessage(chunk *acp.SessionUpdateAgentMessageChunk) {
	text, id := textOf(chunk.Content), orZero(chunk.MessageId)
	if s.result == nil || id != "" && id != s.messageID {
		if strings.TrimSpace(text) == "" {
			return
		}
		s.result, s.messageID = s.Task.NewResult(), id
		s.Log.endSection()
	}
	_, _ = io.WriteString(s.result, text) // it is kept in memory
	s.Log.stream(prose, text)
}

func (s *session) setPlan(entries []acp.PlanEntry) {
	plan := Plan{Total: len(entries)}
	var list strings.Builder
	for _, e := range entries {
		box := "[ ] "
		switch e.Status {
		case acp.PlanEntryStatusCompleted:
			box = "[x] "
			plan.Done++
		case acp.PlanEntryStatusInProgress:
			box = "[>] "
			if plan.Step == "" {
				plan.Step = oneLine(e.Content)
			}
		}
		list.WriteString(box + oneLine(e.Content) + "\n")
	}
	s.Log.stream(&section{title: "Plan"}, shorten(list.String(), maxDetails))
	s.status.Plan = plan
	s.Task.Report(s.status)
}

// textOf names what it cannot show.
func textOf(b acp.ContentBlock) string {
	switch {
	case b.Text != nil:
		return b.Text.Text
	case b.ResourceLink != nil:
		return b.ResourceLink.Uri
	case b.Resource != nil && b.Resource.Resource.TextResourceContents != nil:
		return b.Resource.Resource.TextResourceContents.Text
	case b.Image != nil:
		return "[image]"
	}
	return "[file]"
}
