package board_test

import (
	"fmt"
	"slices"
	"time"

	"pgregory.net/rapid"

	"docket/board"
)

// die is even, where rapid's own integers favour small ones and would starve most moves.
var die = rapid.Custom(func(t *rapid.T) (n int) {
	for range 10 {
		if n *= 2; rapid.Bool().Draw(t, "bit") {
			n++
		}
	}
	return n
})

func (g *game) roll(sides int) int      { return die.Draw(g.t, "die") % sides }
func (g *game) chance(percent int) bool { return g.roll(100) < percent }

// oneOf gives the zero value if there is nothing to choose from.
func oneOf[T any](g *game, all ...T) (chosen T) {
	if len(all) > 0 {
		chosen = all[g.roll(len(all))]
	}
	return chosen
}

// likely mostly chooses what suits a move, so that games go deep, and otherwise anything, so that guards are tried.
func likely[T any](g *game, all []T, suits func(T) bool) T {
	if suited := keep(all, suits); len(suited) > 0 && g.chance(85) {
		all = suited
	}
	return oneOf(g, all...)
}

func (g *game) who(r *taskRow, suits func(*player) bool) *player {
	return likely(g, g.players, func(p *player) bool { return g.alive(p) && !p.readOnly && (r == nil || p.sees(r)) && suits(p) })
}

func anybody(*player) bool     { return true }
func person(p *player) bool    { return !p.assistant }
func assistant(p *player) bool { return p.assistant }

// worker chooses who acts on a task, mostly its holder, and the claim that they give.
func (g *game) worker(r *taskRow) (p *player, claim string) {
	p = g.who(r, func(p *player) bool { return !r.isHeld() || p.name == r.holder })
	switch {
	case g.chance(5):
		return p, oneOf(g, g.oldClaims...)
	case p.assistant && g.chance(90):
		return p, r.claim
	}
	return p, ""
}

func (g *game) step() {
	moves := []struct {
		weight int
		suits  func(*taskRow) bool
		play   func(*taskRow)
	}{
		{10, (*taskRow).isOpen, g.playCreate},
		{8, (*taskRow).isOpen, g.playUpdate},
		{10, (*taskRow).isOpen, g.playParent},
		{6, (*taskRow).isGuarded, g.playParent},
		{3, func(r *taskRow) bool { return r.parent != nil && r.isHeld() }, g.playParent},
		{2, func(r *taskRow) bool { return r.parent != nil }, g.playPlace},
		{1, func(r *taskRow) bool { return len(r.subtasks) > 0 }, g.playSend},
		{2, func(r *taskRow) bool { return r.ended }, g.playUpdate},
		{8, (*taskRow).isReady, g.playClaim},
		{6, (*taskRow).isReady, g.playClaimNext},
		{3, (*taskRow).isReady, g.playClaimBatch},
		{4, (*taskRow).isHeld, g.playFinishBatch},
		{4, (*taskRow).isReady, g.playLapses},
		{10, (*taskRow).isHeld, g.playFinish},
		{10, func(r *taskRow) bool { return r.isOpen() && r.parent != nil && r.parent.group }, g.playFinish},
		{4, func(r *taskRow) bool { return r.cancelRequested || r.isReady() && r.isReviewed() }, g.playFinish},
		{5, (*taskRow).isHeld, g.playCancel},
		{8, (*taskRow).isOpen, g.playAsk},
		{20, func(r *taskRow) bool { return len(r.open) > 0 }, g.playSettle},
		{5, func(r *taskRow) bool { return r.ended }, g.playReopen},
		{2, (*taskRow).isHeld, g.playTakeBack},
		{2, (*taskRow).isHeld, g.playRevoke},
		{3, (*taskRow).isOpen, g.playGroup},
		{2, func(r *taskRow) bool { return r.parent == nil }, g.playTemplate},
		{2, func(r *taskRow) bool { return r.parent != nil }, g.playRemove},
		{4, func(r *taskRow) bool { return r.questions > 0 }, g.playRead},
		{4, (*taskRow).isOpen, g.playTime},
		{5, (*taskRow).isHeld, g.playMessage},
		{3, (*taskRow).isOpen, g.playMerge},
		{3, (*taskRow).isOpen, g.playDelegate},
		{6, func(r *taskRow) bool { return g.sent[r.key] != nil }, g.playFollowUp},
		{6, (*taskRow).isHeld, g.playDefer},
		{2, func(r *taskRow) bool { return r.isReady() && r.hasRetryLeft() }, g.playFailures},
		{2, func(r *taskRow) bool { return r.group && r.hasSubtask(board.Failed) }, g.playRetrySteps},
		{3, (*taskRow).isOpen, g.playReviewedGroup},
	}
	var weighted []int
	for i, move := range moves {
		weighted = append(weighted, slices.Repeat([]int{i}, move.weight)...)
	}
	move := moves[oneOf(g, weighted...)]
	switch {
	case len(keep(g.now.tasks, (*taskRow).isReady)) == 0 && g.chance(50), len(g.now.tasks) == 0:
		g.playCreate(nil)
	case slices.ContainsFunc(g.now.tasks, move.suits) || g.chance(15):
		move.play(likely(g, g.now.tasks, move.suits))
	default:
		g.step()
	}
}

func (g *game) somePlan() []board.NewSubtask {
	steps := make([]board.NewSubtask, 1+g.roll(2))
	for i := range steps {
		steps[i] = board.NewSubtask{Ref: "ab"[i : i+1], Title: g.title(), NeedsReview: g.chance(15)}
		if g.chance(25) {
			steps[i].BlockedBy = []string{oneOf(g, "a", "a", "b")}
		}
	}
	return steps
}

func (g *game) someBlocker(project string) []string {
	if r := likely(g, g.now.tasks, func(r *taskRow) bool { return r.project == project }); r != nil {
		return []string{r.key}
	}
	return nil
}

func (g *game) playCreate(parent *taskRow) {
	n := board.NewTask{
		Title: g.title(), Project: oneOf(g, "WEB", "WEB", "SEC"), NeedsReview: g.chance(30), Column: oneOf(g, "", "Ready"),
		Priority: oneOf(g, board.High, board.Normal), Assignee: oneOf(g, "", "", "", "", "me", "owner"),
		Retries: oneOf(g, nil, nil, nil, new(0), new(1), new(2)),
	}
	if parent != nil && g.chance(40) {
		n.Project, n.Parent = parent.project, parent.key
	} else {
		parent = nil
	}
	if g.chance(45) {
		n.Subtasks, n.EndsWithSubtasks = g.somePlan(), oneOf(g, nil, nil, nil, new(false))
	}
	if g.chance(20) {
		n.BlockedBy = g.someBlocker(n.Project)
	}
	p := g.who(parent, anybody)
	g.act(p, "create", parent, func() (any, error) { return g.CreateTask(ctx, p.Actor, n) })
}

func (g *game) playUpdate(r *taskRow) {
	p, claim := g.worker(r)
	c := oneOf(g,
		board.TaskChange{Title: g.title(), Priority: board.Urgent, Retries: oneOf(g, nil, new(0), new(1))},
		board.TaskChange{Column: oneOf(g, "Backlog", "Ready", "In progress", "Done")},
		board.TaskChange{NeedsReview: new(g.chance(50)), Assignee: oneOf(g, "", "rival")},
		board.TaskChange{AddBlockedBy: g.someBlocker(r.project)},
		board.TaskChange{RemoveBlockedBy: pluck(r.blockers, func(b *taskRow) string { return b.key })},
		board.TaskChange{AddSubtasks: g.somePlan()},
		board.TaskChange{AddLinks: someLinks(g.roll(3)), RemoveLinks: someLinks(g.roll(3))},
	)
	c.Task, c.ClaimID = r.key, claim
	if g.act(p, "update", r, func() (any, error) { return g.UpdateTask(ctx, p.Actor, c) }) && p.assistant && r.ended {
		g.require(g.now.byKey[r.key].taskFacts == r.taskFacts, "an assistant only labels and links what has ended", r)
	}
}

func (g *game) takeClaim(p *player, r *taskRow, n board.NewClaim) (c board.Claimed, allowed bool) {
	allowed = g.act(p, "claim", r, func() (_ any, err error) {
		c, err = g.ClaimTask(ctx, p.Actor, n)
		return c, err
	})
	if c.ClaimID != "" {
		g.oldClaims = append(g.oldClaims, c.ClaimID)
	}
	return c, allowed
}

func (g *game) playClaim(r *taskRow) {
	p := g.who(r, assistant)
	c, allowed := g.takeClaim(p, r, board.NewClaim{Task: r.key, WithToken: g.chance(30)})
	mine := r.assignee == "" || r.assignee == p.name || r.assignee == p.owner
	g.require(!allowed || p.assistant && mine && r.status == board.Working && !r.isBlocked(), "only free work can be claimed", r)
	if c.Token != "" {
		a, err := g.Accounts.ActorForToken(ctx, c.Token, board.Scope{})
		noError(g.t, err)
		g.reach("claim's token")
		g.players = append(g.players, &player{
			Actor: a, name: p.name, owner: p.owner, assistant: true, task: r.key, claims: append(slices.Clone(p.claims), c.ClaimID),
		})
	}
}

func (g *game) playClaimNext(near *taskRow) {
	p := g.who(near, assistant)
	var want *taskRow
	for _, r := range g.now.tasks {
		free := r.project == near.project && p.sees(r) && r.isReady() && (r.assignee == "" || r.assignee == p.name)
		if free && (want == nil || r.priority < want.priority || r.priority == want.priority && r.rank < want.rank) {
			want = r
		}
	}
	if c, allowed := g.takeClaim(p, nil, board.NewClaim{Project: near.project}); allowed {
		g.require(want == nil && c.ClaimID == "" || want != nil && c.Task.Key == want.key, "the next task is the best ready one", want)
	}
}

// playLapses is a run of moves that chance alone would seldom make.
func (g *game) playLapses(r *taskRow) {
	for range 2 + g.roll(2) {
		g.takeClaim(g.who(r, assistant), r, board.NewClaim{Task: r.key, Lease: time.Second})
		g.Clock.Advance(time.Second)
		g.settle("time")
	}
	g.playSettle(g.now.byKey[r.key]) // after three lapses the board has asked whether to go on
}

func (g *game) playFinish(r *taskRow) {
	p, claim := g.worker(r)
	f := board.Finish{
		Task: r.key, ClaimID: claim, Summary: g.title(), HandBack: r.isHeld() && g.chance(20), Confirmed: g.chance(50),
		Status: oneOf(g, board.Completed, board.Completed, board.Completed, board.Completed, board.Failed, board.Cancelled),
	}
	f.Worker = p.assistant && g.chance(30)
	if p.assistant && g.chance(50) {
		f.Usage = costing(float64(g.roll(1000)) / 100)
	}
	g.tryFinish(p, r, f)
}

func (g *game) tryFinish(p *player, r *taskRow, f board.Finish) {
	var done board.Finished
	before := g.now
	allowed := g.act(p, "finish", r, func() (_ any, err error) {
		done, err = g.FinishTask(ctx, p.Actor, f)
		return done, err
	})
	if allowed {
		g.checkDeferredFinish(before, p, f, done)
	}
	if len(done.Unseen) > 0 {
		g.reach("refused for a message")
		g.collect(p, r, done.Unseen)
	}
}

func (g *game) playCancel(r *taskRow) {
	r = oneOf(g, r.line()...)
	p, c := g.who(r, anybody), board.Cancel{Tasks: []string{r.key}, Force: g.chance(25)}
	if g.act(p, "cancel", r, func() (any, error) { return g.CancelTasks(ctx, p.Actor, c) }) {
		after := g.now.byKey[r.key]
		g.require(!c.Force || !p.assistant, "only a person forces a cancel", p.name)
		g.require(after.ended == (c.Force || !r.isHeld()) && (after.ended || after.cancelRequested), "cancelling is cooperative", after)
		if c.Force && r.isHeld() {
			g.reach("forced")
		}
	}
}

func (g *game) playAsk(r *taskRow) {
	p, claim := g.worker(r)
	n := oneOf(g, approval(r.key), choice(r.key))
	n.ClaimID, n.ExpiresIn, n.To = claim, oneOf(g, 0, 10*time.Minute), oneOf(g, nil, nil, nil, []string{"Ben"})
	if g.chance(15) {
		n.Task, n.ClaimID, n.Project, n.Prompt, r = "", "", r.project, g.title(), nil
	}
	g.tryAsk(p, r, n)
}

func (g *game) playSettle(r *taskRow) {
	q := likely(g, keep(g.now.questions, func(q *questionRow) bool { return q.task == r.key }),
		func(q *questionRow) bool { return q.state == board.Unanswered })
	if q == nil {
		return
	}
	if g.chance(20) {
		p := g.who(r, func(p *player) bool { return p.name == q.askedBy })
		if g.act(p, "withdraw", r, func() (any, error) { return g.WithdrawQuestion(ctx, p.Actor, q.id, "") }) {
			g.require(q.kind != board.Review && q.askedBy != "", "nobody withdraws what the board asked", q)
		}
		return
	}
	p := g.who(r, func(p *player) bool { return !p.assistant || p.mayAnswer })
	n := board.NewAnswer{Question: q.id, Decline: g.chance(40), Note: "Because"}
	if q.kind == board.Choice {
		n.Value = "Red"
	}
	v := vote{NewAnswer: n}
	if b := g.ballots[q.id]; b != nil {
		v.saw = b.texts[0].text
	}
	g.tryAnswer(p, r, v)
}

func (g *game) playReopen(r *taskRow) {
	p := g.who(r, person)
	if g.act(p, "reopen", r, func() (any, error) { return g.Reopen(ctx, p.Actor, r.key, "") }) && r.parent != nil && r.parent.ended {
		g.reach("ancestor reopened")
	}
}

func (g *game) playTakeBack(r *taskRow) {
	p := g.who(r, person)
	g.act(p, "take back", r, func() (any, error) { return g.TakeBack(ctx, p.Actor, r.key) })
}

func (g *game) playGroup(r *taskRow) {
	p, on := g.who(r, person), g.roll(3) > 0
	if g.roll(2) == 0 {
		g.act(p, fmt.Sprint("pause ", on), r, func() (any, error) { return g.SetPaused(ctx, p.Actor, r.key, on) })
	} else {
		g.act(p, fmt.Sprint("group ", on), r, func() (any, error) { return g.SetGroup(ctx, p.Actor, r.key, on) })
	}
}

// playRevoke gives the assistant new tokens afterwards. The old ones stay in the game, to be refused.
func (g *game) playRevoke(r *taskRow) {
	if !r.isHeld() {
		return
	}
	tokens := keep(g.players, func(p *player) bool { return p.name == r.holder && g.alive(p) })
	g.revoked[r.holder] = true
	g.require(g.act(g.players[0], "revoke", nil, func() (any, error) { return nil, g.Accounts.Revoke(ctx, g.ana, r.holder) }), "an admin can revoke", r)
	for _, p := range tokens {
		if p.dead = true; p.claims == nil {
			g.enrol(*p)
		}
	}
}

func (g *game) playRemove(r *taskRow) {
	p := g.who(r, func(p *player) bool { return p.name == "Ana" })
	if r.ended && g.chance(50) {
		g.act(p, "archive", r, func() (any, error) { return g.Archive(ctx, p.Actor, r.key, !r.archived) })
		return
	}
	g.act(p, "delete", r, func() (any, error) { return nil, g.DeleteTask(ctx, p.Actor, r.key) })
}

func (g *game) playRead(r *taskRow) {
	p := oneOf(g, g.players...)
	allowed := g.act(p, "read", r, func() (any, error) {
		task, err := g.Task(ctx, p.Actor, r.key)
		if err != nil {
			return nil, err
		}
		history, err := g.History(ctx, p.Actor, r.key, board.Paging{})
		return []any{task, history}, err
	})
	g.require(allowed == (g.alive(p) && p.sees(r)), "what is in scope can be read", r)
	g.checkView(p)
}

func (g *game) playTime(*taskRow) {
	d := oneOf(g, time.Minute, 10*time.Minute, lease)
	if g.chance(75) {
		g.Clock.Advance(d)
		g.settle("time")
		return
	}
	held := keep(g.now.tasks, (*taskRow).isHeld)
	g.Restart(d)
	g.settle("restart")
	for _, was := range held {
		r := g.now.byKey[was.key]
		g.require(r.claim == was.claim, "downtime loses no claim", r)
	}
}

// settle makes a call that meets whatever deadlines are due. It is a refused write, since a read waits only two seconds for them:
// on a busy machine they would then be settled during some later move.
func (g *game) settle(verb string) {
	err := g.DeleteTask(ctx, g.ana, "NONE-1")
	g.require(err != nil && board.ErrorOf(err).Code == board.NotFound, "deadlines are settled", err)
	g.t.Logf("%s: now %s", verb, g.Clock.Now())
	g.reach(verb)
	g.observe(nil, verb)
}
