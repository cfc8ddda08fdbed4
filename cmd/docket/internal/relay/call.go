package relay

import (
	"context"
	"errors"
	"strings"
	"time"

	"docket/board"
	"docket/cmd/docket/internal/client"
)

const (
	firstRetryDelay, maxRetryDelay = 50 * time.Millisecond, time.Second
	// maxCuts is how often a call is sent again after its response broke off, in case the request itself crashes the server.
	maxCuts = 5
)

// call is one message from the client, through as many POSTs as it takes.
type call struct {
	*relay
	request   client.Message
	abort     context.CancelCauseFunc
	handshake *handshake

	listen listen
	// progress is the last value sent to the client, and earlierProgress what that was when the current POST began.
	progress, earlierProgress float64

	// uncertain is set once a POST may have arrived without its answer coming back.
	uncertain bool
	cuts      int
	// giveUpAt is zero until the server goes away.
	giveUpAt time.Time
}

func (c *call) run(ctx context.Context) {
	response := c.respond(ctx)
	if c.request.Method == client.Initialize {
		c.handshake.end(response)
	}
	if c.request.ID != nil {
		c.end(c, response) // first, since the client may use the id again as soon as it has the response
		c.writeFor(ctx, response)
	} else if response.Error != nil && ctx.Err() == nil {
		c.Log.Warn("a notification was not delivered", "method", c.request.Method, "error", response.Error.Text("message"))
	}
}

var errListenClosed = errors.New("the server closed the stream")

// respond posts the request, retrying with backoff while that is safe, and returns the response for the client.
func (c *call) respond(ctx context.Context) client.Message {
	version := c.handshake.versionFor(ctx, c.request)
	for pause := firstRetryDelay; ; pause = min(2*pause, maxRetryDelay) {
		c.earlierProgress = c.progress
		response, err := c.Server.Post(ctx, c.request, version, func(m client.Message) error { return c.forward(ctx, m) })
		failure, failed := errors.AsType[*client.Failure](err)
		switch {
		case err == nil && c.isRateLimitedListen(response):
			if !c.withinRetryWindow(errors.New(response.Error.Text("message"))) {
				return response
			}
		case err == nil && (response.Error != nil || !c.listen.hasSubjects()):
			return response
		case err == nil: // Docket ends a listen that has something to report on only when it stops
			if !c.withinRetryWindow(errListenClosed) {
				return response
			}
		case !failed:
			return errorResponse(c.request.ID, codeInvalidParams, err.Error())
		case ctx.Err() != nil:
			c.uncertain = c.uncertain || failure.Stage >= client.Unanswered
			return c.stopped(nil)
		case !c.mayRetry(failure):
			return c.failed(failure)
		}
		if !client.Sleep(ctx, pause) {
			return c.stopped(failure)
		}
	}
}

// isRateLimitedListen reports whether the server was too busy for a subscriptions/listen. The relay retries that, since clients do
// not. A tool's refusal is passed on, for the model to read.
func (c *call) isRateLimitedListen(response client.Message) bool {
	return c.request.Method == client.Listen && strings.HasPrefix(response.Error.Text("message"), string(board.RateLimited)+":")
}

// forward passes a notification from the server on to the client, and hides the signs that the request was sent again.
func (c *call) forward(ctx context.Context, m client.Message) error {
	switch m.Method {
	case client.Acknowledged:
		c.cuts, c.giveUpAt = 0, time.Time{}
		news, err := c.listen.acknowledge(m)
		for _, n := range news {
			c.writeFor(ctx, n)
		}
		return err
	case client.HandleChanged:
		c.listen.trackEnded(m)
	case client.Progress:
		// Progress must only rise, and a replayed call counts from the start.
		if m.Params["progress"] != nil {
			c.progress = c.earlierProgress + client.Field[float64](m.Params, "progress")
			m.Params["progress"] = client.JSON(c.progress)
		}
	}
	c.writeFor(ctx, m)
	return nil
}

func (c *call) mayRetry(f *client.Failure) bool {
	switch f.Stage {
	case client.Unreachable, client.Refused:
		return false
	case client.Cut:
		// The server was there, so this is a new outage.
		c.cuts, c.giveUpAt, c.uncertain = c.cuts+1, time.Time{}, true
	case client.Unanswered:
		c.uncertain = true
	}
	if c.uncertain && effectOf(c.request) == writes || c.cuts > maxCuts {
		return false
	}
	return c.withinRetryWindow(f)
}

// withinRetryWindow reports whether there is still time to retry. The first call in an outage starts the clock.
func (c *call) withinRetryWindow(cause error) bool {
	if c.giveUpAt.IsZero() {
		c.giveUpAt = time.Now().Add(c.RetryWindow)
		c.Log.Info("waiting for the server", "method", c.request.Method, "cause", cause)
	}
	return time.Now().Before(c.giveUpAt)
}

func (c *call) failed(f *client.Failure) client.Message {
	if f.Stage == client.Refused {
		return c.failureResponse(codeRefused, f.Error()+".")
	}
	return c.failureResponse(codeUnreachable, f.Error()+".")
}

// stopped is the response when the relay ends first. last is why the call was waiting to try again, if it was.
func (c *call) stopped(last *client.Failure) client.Message {
	switch {
	case c.listen.accepted != nil:
		return listenEndResponse(c.request.ID)
	case last != nil:
		return c.failed(last)
	default:
		return c.failureResponse(codeUnreachable, "docket stdio was stopped before the answer came.")
	}
}

// failureResponse makes an error response. If a write may have reached the server, it says so and uses codeUncertain.
func (c *call) failureResponse(otherwise code, cause string) client.Message {
	switch e := effectOf(c.request); {
	case !c.uncertain || e == reads:
		return errorResponse(c.request.ID, otherwise, cause)
	case e == idempotentWrite:
		return errorResponse(c.request.ID, codeUncertain, cause+" It may or may not have happened. Look at the board, or send it again with the same request_id if you gave one.")
	default:
		return errorResponse(c.request.ID, codeUncertain, cause+" It may or may not have happened: look at the board before you repeat it.")
	}
}
