package board_test

import (
	"slices"

	"docket/board"
)

const changeParent = "change parent"

// holds are what a task's ancestors hold it to, so that only a person may take it out from under them.
type holds struct {
	// reviewers are the ancestors that need review, and awaited those that a person made an open task wait for.
	reviewers, awaited []string
	// blockers are the unmet ones that a person put on an ancestor.
	blockers []string
}

func (s *stored) holdsOn(r *taskRow) (h holds) {
	for _, a := range r.parent.line() {
		if a.needsReview {
			h.reviewers = append(h.reviewers, a.key)
		}
		if slices.ContainsFunc(s.tasks, func(d *taskRow) bool { return d.isOpen() && slices.Contains(d.personsBlockers, a) }) {
			h.awaited = append(h.awaited, a.key)
		}
		for _, b := range keep(a.personsBlockers, func(b *taskRow) bool { return b.status != board.Completed }) {
			h.blockers = append(h.blockers, b.key)
		}
	}
	return h
}

// isGuarded picks the steps that an assistant should mostly be unable to move.
func (r *taskRow) isGuarded() bool {
	return r.isOpen() && r.parent != nil && (r.parent.needsReview || len(r.parent.personsBlockers) > 0 || r.parent.group && len(r.parent.subtasks) == 1)
}

func (r *taskRow) isWithin(top *taskRow) bool { return slices.Contains(r.line(), top) }

func hasTaskScope(p *player) bool { return p.task != "" }

// playParent has anybody give a task another parent, or none.
func (g *game) playParent(r *taskRow) {
	p, claim := g.worker(r)
	switch g.roll(6) {
	case 0:
		r, p = g.stepInScope(r, p)
		claim = ""
	case 1:
		r, claim = g.heldByPerson(r), ""
		p = g.who(r, assistant)
	case 2:
		p, claim = g.who(r, person), ""
	}
	c := board.TaskChange{Task: r.key, ClaimID: claim}
	to := likely(g, g.now.tasks, func(to *taskRow) bool {
		return to.project == r.project && p.sees(to) && to.isOpen() && !to.carrier && !to.isWithin(r) && to != r.parent
	})
	if r.parent != nil && g.chance(20) {
		to, c.Clear = nil, []board.Property{board.PropParent}
	} else {
		c.Parent = to.key
	}
	before := g.now
	var refusal error
	g.reach("tried to move")
	allowed := g.act(p, changeParent, r, func() (reply any, _ error) {
		reply, refusal = g.UpdateTask(ctx, p.Actor, c)
		return reply, refusal
	})
	switch {
	case allowed && to != r.parent:
		g.checkMove(before, p, r, to)
	case !allowed && p.assistant && !p.readOnly && board.ErrorOf(refusal).Code == board.Forbidden:
		g.reach("a guard refused a move")
	}
}

// stepInScope has a task's token add two steps, which chance alone would seldom give it, and returns one with that token.
func (g *game) stepInScope(r *taskRow, other *player) (*taskRow, *player) {
	p := oneOf(g, keep(g.players, func(p *player) bool { return hasTaskScope(p) && g.alive(p) })...)
	if p == nil {
		return r, other
	}
	c := board.TaskChange{Task: p.task, AddSubtasks: []board.NewSubtask{{Title: g.title()}, {Title: g.title()}}}
	if !g.act(p, "update", g.now.byKey[p.task], func() (any, error) { return g.UpdateTask(ctx, p.Actor, c) }) {
		return g.now.byKey[r.key], other
	}
	return g.now.tasks[len(g.now.tasks)-2], p
}

// heldByPerson has a person put a blocker on r's parent, or make another task wait for that.
func (g *game) heldByPerson(r *taskRow) *taskRow {
	if r.parent == nil {
		return r
	}
	waiting, blocker := r.parent, likely(g, g.now.tasks, func(b *taskRow) bool { return b.project == r.project && b.isOpen() && b.line()[0] != r.line()[0] })
	if g.chance(50) {
		waiting, blocker = blocker, waiting
	}
	p, c := g.who(waiting, person), board.TaskChange{Task: waiting.key, AddBlockedBy: []string{blocker.key}}
	g.act(p, "update", waiting, func() (any, error) { return g.UpdateTask(ctx, p.Actor, c) })
	return g.now.byKey[r.key]
}

// checkMove holds the rules of a change of parent that was made. was and to are from before it, and to is nil for no parent.
func (g *game) checkMove(before *stored, p *player, was, to *taskRow) {
	r := g.now.byKey[was.key]
	g.require(to == nil && r.parent == nil || to != nil && r.parentKey == to.key, "a task gets the parent that was asked for", r)
	g.require(p.sees(r) && (to == nil || p.sees(to)), "whoever moves a task reaches both it and its new parent", r)
	g.require(to == nil || to.project == r.project && to.isOpen() && !to.cancelRequested && !to.isUnderReview(), "a new parent can take a subtask", to)
	for _, s := range g.now.tasks {
		g.require(len(s.line()) <= 9, "a tree has at most 8 levels of subtasks", s)
		g.require(s == r || s.parentKey == before.byKey[s.key].parentKey, "only the task that was named moves", s)
	}
	if p.assistant {
		g.checkAssistantsMove(before, p, was, r)
	} else if g.policies[r.project].IsSet() {
		kept := isSubset(before.holdsOn(was).reviewers, g.now.holdsOn(r).reviewers)
		accepted := !slices.ContainsFunc(was.parent.line(), func(a *taskRow) bool { return a.needsReview && a.status != board.Completed })
		g.require(kept || accepted || r.needsReview, "under a policy nobody moves work out of a review", r)
	}
	g.checkReach(was, r)
	problems, err := g.Check(ctx)
	noError(g.t, err)
	g.require(len(problems) == 0, "docket check finds nothing after a move", problems)

	g.reach("moved")
	for state, reached := range map[string]bool{
		"moved by a person": !p.assistant, "moved by an assistant": p.assistant, "moved by a task's token": hasTaskScope(p),
		"moved under a newer task": to != nil && to.id > r.id, "moved while claimed": r.isHeld(),
	} {
		if reached {
			g.reach(state)
		}
	}
}

func (g *game) checkAssistantsMove(before *stored, p *player, was, r *taskRow) {
	g.require(was.isOpen() && !was.isUnderReview() && (!was.isHeld() || was.holder == p.name), "an assistant moves only open work that is free or its own", was)
	// Read from the rows as they were, with the new parent, since a move that ends a group can also meet a blocker.
	moved := *was
	moved.parent = before.byKey[r.parentKey]
	had, has := before.holdsOn(was), before.holdsOn(&moved)
	g.require(isSubset(had.reviewers, has.reviewers), "no assistant moves work out of a review", r)
	g.require(isSubset(had.blockers, has.blockers), "no assistant moves work out from behind a person's blocker", r)
	g.require(isSubset(had.awaited, has.awaited), "no assistant moves work out of what a person made a task wait for", r)
	if was.parent != nil && was.parent.group {
		g.require(g.now.byKey[was.parentKey].hasOpenSubtask(), "no assistant moves a group's last open step out", r)
	}
	for _, s := range before.tasks {
		g.require(g.now.byKey[s.key].claim == s.claim, "no assistant's move ends a claim", s)
	}
}

// checkReach has each task's token that gained or lost the task read all that it can, and checks that every holder still reaches its work.
func (g *game) checkReach(was, r *taskRow) {
	for _, p := range keep(g.players, func(p *player) bool { return hasTaskScope(p) && g.alive(p) }) {
		if p.sees(was) == p.sees(r) {
			continue
		}
		g.reach(map[bool]string{true: "moved into a token's scope", false: "moved out of a token's scope"}[p.sees(r)])
		_, err := g.Task(ctx, p.Actor, r.key)
		g.require(p.sees(r) && err == nil || !p.sees(r) && board.ErrorOf(err).Code == board.NotFound, "a token's reach follows the tree", p.name)
		events, err := g.Events(ctx, p.Actor, board.Feed{Project: r.project, Paging: board.Paging{Limit: 100}})
		noError(g.t, err)
		g.checkReply(p, keep(events.Items, func(e board.TaskEvent) bool { return e.Kind == board.EventChanged }))
		g.checkView(p)
	}
	for _, s := range keep(g.now.tasks, (*taskRow).isHeld) {
		reaches := func(p *player) bool { return p.name == s.holder && p.claims == nil && !p.dead && p.sees(s) }
		g.require(slices.ContainsFunc(g.players, reaches), "a holder reaches its task with a token that a person made", s)
	}
}

func (g *game) playPlace(r *taskRow) {
	p, claim := g.worker(r)
	other := likely(g, g.now.tasks, func(o *taskRow) bool { return o != r && o.parent == r.parent })
	c := board.TaskChange{Task: r.key, ClaimID: claim, Before: other.key}
	if !g.act(p, "place", r, func() (any, error) { return g.UpdateTask(ctx, p.Actor, c) }) {
		return
	}
	g.require(p.sees(other), "nobody places a task by one that they do not see", other)
	if r.parent != nil && other.parent == r.parent {
		steps := pluck(g.get(r.parentKey).Subtasks, func(s board.Subtask) string { return s.Key })
		g.require(slices.Index(steps, r.key)+1 == slices.Index(steps, other.key), "a step goes just above the one that was named", steps)
	}
}

func (g *game) playSend(r *taskRow) {
	tree := keep(g.now.tasks, func(s *taskRow) bool { return s.isWithin(r) })
	// The copy of a reopened group waits for a person in its first attempt, which the rules about groups do not expect.
	if slices.ContainsFunc(tree, func(s *taskRow) bool { return s.group && s.attempt > 1 }) {
		return
	}
	p, to := g.who(r, person), map[string]string{"WEB": "SEC", "SEC": "WEB"}[r.project]
	var made board.Task
	allowed := g.act(p, "send", r, func() (_ any, err error) {
		made, err = g.SendTree(ctx, p.Actor, r.key, to)
		return made, err
	})
	if !allowed {
		return
	}
	g.require(!p.assistant && p.seesProject(to) && (p.isAdmin() || !g.policies[r.project].IsSet()), "a person sends, and under a policy an admin", p.name)
	copies := keep(g.now.tasks, func(s *taskRow) bool { return s.isWithin(g.now.byKey[made.Key]) })
	g.require(len(copies) == len(keep(tree, func(s *taskRow) bool { return !s.carrier })), "a whole tree is sent", made.Key)
	g.require(g.now.byKey[r.key].archived, "what was sent is archived", r)
}
