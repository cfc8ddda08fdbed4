package board_test

import (
	"slices"

	"docket/board"
)

// allowedRetries is the task's own, or else its group's.
func (r *taskRow) allowedRetries() int {
	switch {
	case r.retries >= 0:
		return r.retries
	case r.parent != nil && r.parent.group:
		return r.parent.allowedRetries()
	}
	return 0
}

func (r *taskRow) hasRetryLeft() bool {
	used := 0
	for _, o := range r.outcomes {
		if used++; !o.retried {
			used = 0
		}
	}
	return !r.ended && !r.group && !r.cancelRequested && used < r.allowedRetries()
}

// checkAttempts holds the rules about who starts a task's next attempt. p is nil if only time passed.
func (g *game) checkAttempts(was, r *taskRow, p *player, verb string) {
	if len(r.outcomes) > len(was.outcomes) {
		o := r.outcomes[len(was.outcomes)]
		failedByAssistant := o.status == board.Failed && verb == "finish" && p.assistant && o.by == p.name
		g.require(o.retried == (failedByAssistant && was.hasRetryLeft()), "exactly an assistant's failure with a retry left is retried", r)
		if o.retried {
			g.require(r.attempt == was.attempt+1 && !r.ended && !r.isHeld(), "a retried task is open and free", r)
			g.require(r.hasOpenSubtask() == was.hasOpenSubtask() && (r.parent == nil || !r.parent.ended), "a retry ends nothing", r)
			g.reach("retried")
			return
		}
	}
	g.require(r.attempt == was.attempt || (verb == "reopen" || verb == "retry steps") && !p.assistant && was.ended, "only a person reopens", r)
}

// playFailures is a run of moves that chance alone would seldom make.
func (g *game) playFailures(r *taskRow) {
	for range 1 + g.roll(3) {
		p := g.who(r, assistant)
		if c, _ := g.takeClaim(p, r, board.NewClaim{Task: r.key}); c.ClaimID != "" {
			g.tryFinish(p, r, board.Finish{Task: r.key, ClaimID: c.ClaimID, Status: board.Failed})
		}
	}
}

func (g *game) playRetrySteps(r *taskRow) {
	p, before := g.who(r, person), g.now
	if !g.act(p, "retry steps", r, func() (any, error) { return g.RetryFailedSteps(ctx, p.Actor, r.key) }) {
		return
	}
	group := g.now.byKey[r.key]
	g.require(!slices.ContainsFunc(group.subtasks, func(s *taskRow) bool { return s.status == board.Failed && !s.group && !s.carrier }),
		"no failed step is left", group)
	for _, was := range before.tasks {
		if slices.Contains(was.line(), r) && was.status == board.Completed {
			g.require(g.now.byKey[was.key].status == board.Completed, "retrying leaves completed steps", was)
		}
	}
}

// playReviewedGroup is a run of moves that chance alone would seldom make: a group's only step ends, and a person then decides
// the group's review or retries the step.
func (g *game) playReviewedGroup(*taskRow) {
	p := g.who(nil, person)
	n := board.NewTask{Project: "WEB", Title: g.title(), NeedsReview: true, Subtasks: []board.NewSubtask{{Title: g.title()}}}
	if !g.act(p, "create", nil, func() (any, error) { return g.CreateTask(ctx, p.Actor, n) }) {
		return
	}
	step := g.now.tasks[len(g.now.tasks)-1]
	if step.parent == nil {
		return
	}
	g.tryFinish(p, step, board.Finish{Task: step.key, Status: oneOf(g, board.Completed, board.Completed, board.Failed)})
	if group := g.now.byKey[step.parentKey]; group.ended {
		g.playRetrySteps(group)
	} else {
		g.playSettle(group)
	}
}
