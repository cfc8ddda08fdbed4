package worker

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"docket/board/wire"
)

// A worker's own calls collect no messages, since its command would never see them. The command gets one in its brief, in
// the reply to a call of its own, or, if it speaks ACP, as a prompt.

// downloadBrief writes the task's brief to its file, and notes which messages are in it.
func (r *run) downloadBrief(ctx context.Context) error {
	path := "/mcp/tasks/" + r.Task.Key + "/brief"
	if r.Remote != nil {
		path += "?outside=1"
	}
	return r.retry(ctx, func() error {
		file, err := os.Create(r.path(briefFile))
		if err != nil {
			return err
		}
		defer file.Close()
		header, err := r.Server.At(path).Download(ctx, file)
		if err != nil {
			return err
		}
		r.briefed = header.Get(wire.MessagesHeader)
		return file.Close()
	})
}

// awaitMessages returns the holder's unseen messages as Markdown, and their ids. If there are none, it waits up to timeout for one.
func (r *run) awaitMessages(ctx context.Context, timeout time.Duration) (markdown, ids string, err error) {
	from := r.Server.At(fmt.Sprintf("/mcp/tasks/%s/brief/messages?claim_id=%s&wait=%d", r.Task.Key, r.ClaimID, int(timeout.Seconds())))
	err = r.retry(ctx, func() error {
		var text strings.Builder
		header, err := from.Download(ctx, &text)
		markdown, ids = text.String(), header.Get(wire.MessagesHeader)
		return err
	})
	if err != nil {
		return "", "", err
	}
	return markdown, ids, nil
}

// markSeen tells the board that the command has some messages. Call it only once they have been sent to it.
// If it fails they stay unseen, and the result goes to review.
func (r *run) markSeen(ids string) {
	if ids == "" {
		return
	}
	err := r.retry(r.hardStop, func() error {
		return r.Server.At("/mcp/tasks/"+r.Task.Key+"/brief/seen").Transfer(r.hardStop, http.MethodPost, strings.NewReader(ids), io.Discard)
	})
	if err != nil {
		r.logf("could not mark its messages as seen: %v", err)
	}
}
