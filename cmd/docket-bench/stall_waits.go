package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"
)

var waitStalls = []stall{
	{name: "end 100 handles on 100 long results", capMegabytes: 200, prepare: handlesOnLongResults(100)},
	{name: "end 250 handles on 100 long results", capMegabytes: 200, prepare: handlesOnLongResults(250)},
	{name: "finish claims with tokens beside 2,000 waits", capMegabytes: 500, prepare: claimsBesideWaits},
}

// claimNew makes a task and claims it. more holds further arguments of the claim, each after a comma.
func claimNew(ctx context.Context, c *client, more string) (key, claim string, err error) {
	key, err = c.value(ctx, toolCall(plain, "create_task", `{"title":"Work"}`, `"key":"`))
	if err != nil {
		return "", "", err
	}
	claim, err = c.value(ctx, toolCall(plain, "claim_task", fmt.Sprintf(`{"task":%q%s}`, key, more), `"claim_id":"`))
	return key, claim, err
}

func finishWith(claim, result string) call {
	return toolCall(plain, "finish_task", fmt.Sprintf(`{"claim_id":%q,"outcome":"completed","summary":"Done.","result":%q}`, claim, result), `"status":"completed"`)
}

// handlesOnLongResults opens handles that all wait for the same tasks. The work is to finish the last of those.
func handlesOnLongResults(handles int) func(context.Context, *stage) (func(context.Context) error, error) {
	return func(ctx context.Context, s *stage) (func(context.Context) error, error) {
		c, result := s.client(s.token), strings.Repeat("A long line.", 2000)
		last, lastClaim, err := claimNew(ctx, c, "")
		if err != nil {
			return nil, err
		}
		keys := []string{last}
		for range s.scaled(99) {
			key, claim, err := claimNew(ctx, c, "")
			if err != nil {
				return nil, err
			}
			if err := c.do(ctx, finishWith(claim, result)); err != nil {
				return nil, err
			}
			keys = append(keys, key)
		}
		for range s.scaled(handles) {
			if err := c.do(ctx, toolCall(withTasks, "wait", `{"tasks":["`+strings.Join(keys, `","`)+`"]}`, `"taskId":"`)); err != nil {
				return nil, err
			}
		}
		return func(ctx context.Context) error { return s.client(s.token).do(ctx, finishWith(lastClaim, result)) }, nil
	}
}

// claimsBesideWaits holds waits with one token, and meanwhile finishes claims that have tokens of their own.
func claimsBesideWaits(ctx context.Context, s *stage) (func(context.Context) error, error) {
	waiters, err := askQuestions(ctx, s.server, []string{s.token}, s.scaled(2000))
	return func(ctx context.Context) error {
		held := newGroup(ctx)
		defer held.stop()
		for _, w := range waiters {
			held.start(func(ctx context.Context) error { return w.hold(ctx, s.server) })
			// This keeps the new connections within the kernel's accept queue.
			if err := sleep(ctx, 2*time.Millisecond); err != nil {
				return err
			}
		}
		c := s.client(s.token)
		for range s.scaled(200) {
			_, claim, err := claimNew(ctx, c, `,"with_token":true`)
			if err != nil {
				return err
			}
			if err := cmp.Or(c.do(ctx, finishWith(claim, "")), context.Cause(held.ctx)); err != nil {
				return err
			}
		}
		return nil
	}, err
}
