package gate

import (
	"context"
	"errors"
	"time"

	"docket/board/wire/record"
	"docket/cmd/docket/internal/client"
)

const (
	retryPause = time.Second
	// callTimeout ends a call whose connection has died without a word, so that it can be tried again.
	callTimeout = 20 * time.Second
)

// retry repeats a call while the server is away or busy, and says so once. If ctx ends first, it returns ctx's cause.
func retry[R any](ctx context.Context, isTransient func(error) bool, call func(context.Context) (R, error)) (R, error) {
	for first := true; ; first = false {
		attempt, cancel := context.WithTimeout(ctx, callTimeout)
		reply, err := call(attempt)
		cancel()
		if !isTransient(err) {
			return reply, err
		}
		if first && ctx.Err() == nil {
			say("Trying again: %v", err)
		}
		if !client.Sleep(ctx, retryPause) {
			return reply, context.Cause(ctx)
		}
	}
}

// isTransient reports whether a call is worth another try. Once the question is asked the address is known to be right, so any
// reply but Docket's own is an outage: some proxies answer 404 while their server restarts.
func (g *gate) isTransient(err error) bool {
	f, failed := errors.AsType[*client.Failure](err)
	switch {
	case failed && g.question != nil:
		return true
	case failed && g.request == nil && f.Stage == client.Unreachable:
		// An unknown name or a bad certificate, before any call has worked, is a mistake.
		return errors.Is(err, context.DeadlineExceeded)
	}
	return client.IsTransient(err)
}

// callForQuestion calls a route that replies with the gate's question, and keeps that in g.question.
func (g *gate) callForQuestion(ctx context.Context, server *client.Client, method, path string, body []byte) (record.Reply, error) {
	reply, err := retry(ctx, g.isTransient, func(ctx context.Context) (record.Reply, error) {
		return client.API[record.Reply](ctx, server, method, path, body)
	})
	if err != nil {
		return reply, err
	}
	if reply.Question == nil || g.question != nil && reply.Question.ID != g.question.ID {
		return reply, errors.New("the server's reply is not about the gate's question: check --url")
	}
	g.question = reply.Question
	return reply, nil
}
