package demo

import (
	"context"
	"encoding/json"
	"strings"

	"docket/board"
	"docket/cmd/docket/internal/client"
)

// answerMessages answers each unread message with a comment.
func (j *job) answerMessages(ctx context.Context, answer func(message string) string) error {
	for len(j.unread) > 0 {
		text := answer(j.unread[0].Body)
		j.unread = j.unread[1:]
		if _, err := j.read(client.Tool[reply](ctx, j.server, "add_comment", addComment{ClaimID: j.claimID, Body: text})); err != nil {
			return err
		}
		j.narrate("Saw your message. " + text)
	}
	return nil
}

// excuseMessages is for the roles that cannot follow a message, so that "Seen" does not promise what they will not do.
func (j *job) excuseMessages(ctx context.Context) error {
	return j.answerMessages(ctx, func(string) string {
		return "My script cannot change course. The designer’s can: send a message on the magazine’s cover."
	})
}

// messagesIn returns the messages for which finish_task was refused, if it was. They are JSON on the refusal's second line.
func messagesIn(err error) []message {
	if client.CodeOf(err) != board.Conflict {
		return nil
	}
	_, second, _ := strings.Cut(err.Error(), "\n")
	var r reply
	if json.Unmarshal([]byte(second), &r) != nil {
		return nil
	}
	return r.Messages
}
