package gate

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"docket/board"
	"docket/board/wire/record"
	"docket/cmd/docket/internal/client"
)

// reportTimeout is how long the gate tries to tell the board how it ended. Further signals do not cut that short, since a closing
// terminal or a cancelled CI job often sends two.
const reportTimeout = 10 * time.Second

var errNoReport = fmt.Errorf("no reply within %v", reportTimeout)

func reporting(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(context.WithoutCancel(ctx), reportTimeout, errNoReport)
}

// reportRun comments with how the command ended.
func (g *gate) reportRun(ctx context.Context, ended *os.ProcessState) {
	ctx, cancel := reporting(ctx)
	defer cancel()
	if err := g.comment(ctx, fmt.Sprintf("The [approved command](%s) ran, and ended with %v.", g.question.URL, ended)); err != nil {
		say("The command ran, but the board was not told how it ended: %v", err)
	}
}

// reportNotRun sees to it that nobody approves in vain, or believes that what they approved has run.
func (g *gate) reportNotRun(ctx context.Context, why *notRun) {
	if refused := g.question == nil && why.status == Failed; g.request == nil || refused {
		return
	}
	ctx, cancel := reporting(ctx)
	defer cancel()
	reason := fmt.Sprintf("%.500s", why.reason)
	if err := g.withdraw(ctx, "The command did not run: "+reason); err != nil {
		if client.CodeOf(err) != board.NotFound {
			say("The question could not be withdrawn (%v). If it is open it will expire, and approving it runs nothing.", err)
		}
		return
	}
	if g.question.State != board.Accepted {
		return
	}
	// The mentions notify them. The reason can hold a file's name, so it is a code block.
	body := fmt.Sprintf("@%s: the [approved command](%s) **did not run**.\n\n    %s",
		strings.Join(approvers(g.question), ", @"), g.question.URL, strings.Join(strings.Fields(reason), " "))
	if err := g.comment(ctx, body); err != nil {
		say("The question was approved, and the board could not be told that nothing ran: %v", err)
	}
}

// withdraw ends the question if it is still open. Either way, it leaves in g.question how that ended.
func (g *gate) withdraw(ctx context.Context, reason string) error {
	// A request that got no reply may have arrived, or may yet. Sending it again is the one way to be sure of its question.
	if g.question == nil {
		if err := g.ask(ctx); err != nil {
			return err
		}
	}
	if g.question.State != board.Unanswered {
		return nil
	}
	path := "/questions/" + g.question.ID
	_, err := g.callForQuestion(ctx, g.Server, http.MethodPost, path+"/withdraw", client.JSON(map[string]string{"reason": reason}))
	if endedFirst := client.CodeOf(err) == board.Conflict; endedFirst {
		_, err = g.callForQuestion(ctx, g.Server, http.MethodGet, path, nil)
	}
	return err
}

// comment adds the gate's one comment to the question's task.
func (g *gate) comment(ctx context.Context, body string) error {
	server := g.Server.WithIdempotencyKey(g.request.key + "-comment")
	_, err := retry(ctx, g.isTransient, func(ctx context.Context) (record.Reply, error) {
		return client.API[record.Reply](ctx, server, http.MethodPost, "/tasks/"+g.question.Task+"/comments", client.JSON(map[string]string{"body": body}))
	})
	return err
}
