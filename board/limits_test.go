package board_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/form"
)

func numbered(n int) []string {
	return pluck(plan(n), func(s board.NewSubtask) string { return s.Title })
}

// texts has a call for each text that is stored, by its limit.
func (w *world) texts() map[int][]func(text string) error {
	create := func(n board.NewTask) error { return try(w.CreateTask(ctx, w.bot, n)).err }
	finish := func(f board.Finish) error {
		f.Task, f.Status = w.add(), board.Completed
		return try(w.FinishTask(ctx, w.bot, f)).err
	}
	ask := func(n board.NewQuestion) error {
		n.Kind = board.Approval
		return try(w.Ask(ctx, w.bot, n)).err
	}
	return map[int][]func(string) error{
		1000: {
			func(s string) error { return create(board.NewTask{Title: s}) },
			func(s string) error {
				return create(board.NewTask{Title: "Plan", Subtasks: []board.NewSubtask{{Title: s}}})
			},
			func(s string) error { return ask(board.NewQuestion{Prompt: s}) },
			func(s string) error { return finish(board.Finish{Summary: s}) },
			func(s string) error {
				return try(w.UpdateTask(ctx, w.bot, board.TaskChange{Task: w.add(), StatusMessage: s})).err
			},
			func(s string) error {
				return try(w.CancelTasks(ctx, w.bot, board.Cancel{Tasks: []string{w.add()}, Reason: s})).err
			},
		},
		256 << 10: {
			func(s string) error { return create(board.NewTask{Title: "Long", Description: s}) },
			func(s string) error { return ask(board.NewQuestion{Prompt: "Well?", Details: s}) },
			func(s string) error { return ask(board.NewQuestion{Prompt: "Well?", ExactAction: s}) },
			func(s string) error { return w.comment(w.bot, board.NewComment{Task: w.add(), Body: s}).err },
			func(s string) error {
				return w.answer(w.ben, board.NewAnswer{Question: w.ask(approval("")), Note: s}).err
			},
		},
		1 << 20: {func(s string) error { return finish(board.Finish{Result: s}) }},
	}
}

func TestTextIsPlainAndWithinItsLimit(t *testing.T) {
	w := newWorld(t)
	for limit, calls := range w.texts() {
		unit, named := "-", fmt.Sprint(limit>>10, " KiB")
		if limit == 1000 {
			unit, named = "한", "1000" // lines are counted in characters
		}
		for _, call := range calls {
			ok(t, call(strings.Repeat(unit, limit)))
			refused(t, call(strings.Repeat(unit, limit+1)), board.TooLarge, named)
			refused(t, call("a\x00b"), board.Invalid)
			refused(t, call("a\xffb"), board.Invalid)
		}
	}
}

func TestCountsHaveLimits(t *testing.T) {
	w := newWorld(t)
	key := w.create(board.NewTask{Labels: numbered(50)})
	deepest := key
	for range 8 {
		deepest = w.under(deepest)
	}
	for _, prompt := range numbered(16) {
		w.ask(board.NewQuestion{Task: key, Kind: board.Choice, Prompt: prompt, Options: numbered(50)})
	}
	w.unchanged(func() {
		try(w.CreateTask(ctx, w.bot, board.NewTask{Title: "Deeper", Parent: deepest})).refused(t, board.TooLarge, "8")
		try(w.CreateTask(ctx, w.bot, board.NewTask{Title: "Plan", Subtasks: plan(501)})).refused(t, board.TooLarge, "500")
		try(w.UpdateTask(ctx, w.bot, board.TaskChange{Task: key, AddLabels: []string{"more"}})).refused(t, board.TooLarge, "50")
		w.block(w.bot, key, numbered(501)...).refused(t, board.TooLarge, "500")
		try(w.Wait(ctx, w.bot, board.Wait{Tasks: numbered(101)})).refused(t, board.TooLarge, "100")
		try(w.Ask(ctx, w.bot, approval(key))).refused(t, board.TooLarge, "16")
		try(w.Ask(ctx, w.bot, board.NewQuestion{Kind: board.Choice, Prompt: "Which?", Options: numbered(51)})).refused(t, board.TooLarge, "50")
		try(w.Ask(ctx, w.bot, board.NewQuestion{Kind: board.Form, Prompt: "What?", Fields: make([]form.Field, 51)})).refused(t, board.TooLarge, "50")
		try(w.ClaimTask(ctx, w.bot, board.NewClaim{Lease: 24*time.Hour + 1})).refused(t, board.TooLarge, "24 hours")
		try(w.ClaimTask(ctx, w.bot, board.NewClaim{Lease: time.Second - 1})).refused(t, board.Invalid, "1 second")
	})
}
