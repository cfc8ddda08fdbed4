package worker

import (
	"context"
	"io"
	"net/http"
	"os"
	"strings"

	"docket/board/wire"
)

// A worker's own calls collect no messages, since its command would never see them. The command gets one in its brief, or in
// the reply to a call of its own.

// downloadBrief writes the task's brief to its file, and notes which messages are in it.
func (r *run) downloadBrief(ctx context.Context) error {
	return r.retry(ctx, func() error {
		file, err := os.Create(r.path(briefFile))
		if err != nil {
			return err
		}
		defer file.Close()
		header, err := r.Server.At("/mcp/tasks/"+r.Task.Key+"/brief").Download(ctx, file)
		if err != nil {
			return err
		}
		r.briefed = header.Get(wire.MessagesHeader)
		return file.Close()
	})
}

// markBriefSeen tells the board that the command has the messages in its brief. Call it only once the command has started.
// If it fails they stay unseen, and the result goes to review.
func (r *run) markBriefSeen() {
	if r.briefed == "" {
		return
	}
	err := r.retry(r.hardStop, func() error {
		return r.Server.At("/mcp/tasks/"+r.Task.Key+"/brief/seen").Transfer(r.hardStop, http.MethodPost, strings.NewReader(r.briefed), io.Discard)
	})
	if err != nil {
		r.logf("could not mark the messages in its brief as seen: %v", err)
	}
}
