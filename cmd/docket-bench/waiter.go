package main

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"docket/cmd/docket-bench/internal/seed"
)

// handlesPerAssistant is a fifth of the 10,000 open handles that the server allows one assistant.
const handlesPerAssistant = 2000

// waiter is an assistant's open question, and the call that waits for its answer.
type waiter struct {
	token, question string
	// returned gets the moment at which the call came back with the answer.
	returned chan time.Time
}

// askQuestions asks n questions, spread over the assistants. Each question is on a new task, so that the seeded columns stay as they are.
func askQuestions(ctx context.Context, s *server, tokens []string, n int) ([]waiter, error) {
	waiters := make([]waiter, n)
	return waiters, inParallel(ctx, len(tokens), func(ctx context.Context, first int) error {
		c, r := s.client(tokens[first]), newRand(first)
		defer c.transport.CloseIdleConnections()
		for i := first; i < n; i += len(tokens) {
			key, err := c.value(ctx, createTask(randomTask(r)))
			if err != nil {
				return err
			}
			id, err := c.value(ctx, askApproval(key, seed.Title(r), seed.Prose(r, 2)))
			if err != nil {
				return err
			}
			waiters[i] = waiter{tokens[first], id, make(chan time.Time, 1)}
		}
		return nil
	})
}

// openHandles opens n handles: one on each waiter's question, so that an answer must end a handle too, and the rest on open tasks.
func openHandles(ctx context.Context, s *server, tokens []string, size seed.Size, waiters []waiter, n int) error {
	return inParallel(ctx, len(tokens), func(ctx context.Context, first int) error {
		c, r := s.client(tokens[first]), newRand(first)
		defer c.transport.CloseIdleConnections()
		for i := first; i < n; i += len(tokens) {
			next := handleOnTask(size.OpenTask(r))
			if i < len(waiters) {
				next = handleOnQuestion(waiters[i].question)
			}
			if err := c.do(ctx, next); err != nil {
				return err
			}
		}
		return nil
	})
}

// hold calls wait on a connection of its own until the question is answered, and again whenever a call times out.
func (w waiter) hold(ctx context.Context, s *server) error {
	c := s.client(w.token)
	defer c.transport.CloseIdleConnections()
	for {
		if err := c.do(ctx, holdWait(w.question)); err != nil {
			return err
		}
		now, reply := time.Now(), c.reply.Bytes()
		switch {
		case bytes.Contains(reply, []byte(`"ended":false`)):
		case bytes.Contains(reply, []byte(`"approved":true`)):
			w.returned <- now
			return nil
		default:
			return fmt.Errorf("a wait ended without its approval: %.600s", reply)
		}
	}
}
