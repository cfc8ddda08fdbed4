package board_test

import (
	"database/sql"
	"slices"

	"pgregory.net/rapid"

	"docket/board"
	"docket/board/deferral"
)

func (s *stored) loadDeferred(t *rapid.T, db *sql.DB) {
	s.deferred = map[string]deferral.Finish{}
	eachRow(t, db, `SELECT claim_id, outcome, summary, result FROM deferred_finishes`, func(scan func(...any)) {
		var claim string
		var f deferral.Finish
		scan(&claim, &f.Outcome, &f.Summary, &f.Result)
		s.deferred[claim] = f
	})
}

// playDefer turns deferral on for a claim. Often its command then finishes, and sometimes its worker does too.
func (g *game) playDefer(r *taskRow) {
	p, claim := g.worker(r)
	if !g.act(p, "defer", nil, func() (any, error) { return g.DeferFinish(ctx, p.Actor, claim) }) {
		return
	}
	g.require(slices.ContainsFunc(g.now.tasks, func(t *taskRow) bool { return t.claim == claim && t.holder == p.name && p.sees(t) }),
		"only its holder defers a claim's finish", p.name)
	f := board.Finish{Task: r.key, ClaimID: claim, Summary: g.title(), Status: oneOf(g, board.Completed, board.Completed, board.Failed)}
	if g.chance(80) {
		g.tryFinish(p, r, f)
	}
	if f.Worker = true; g.chance(35) {
		g.tryFinish(p, r, f)
	}
}

// checkDeferredFinish holds the rules for a finish that was not refused.
func (g *game) checkDeferredFinish(before *stored, p *player, f board.Finish, done board.Finished) {
	was, r := before.byKey[f.Task], g.now.byKey[f.Task]
	if !was.isHeld() || !p.assistant || f.ClaimID != was.claim {
		return
	}
	stored, on := before.deferred[was.claim]
	byWorker := f.Worker && (len(p.claims) == 0 || p.claims[len(p.claims)-1] != was.claim)
	g.require(done.Deferred == (on && !byWorker), "with deferral on, only the worker's finish takes effect", f)
	if done.Deferred {
		g.require(r.taskFacts == was.taskFacts && r.status == was.status, "a deferred finish leaves the task as it was", r)
		g.require(g.now.deferred[r.claim].Outcome != "", "a deferred finish is stored", r)
		g.reach("finish deferred")
		return
	}
	_, unsaved := g.now.deferred[was.claim]
	g.require(!r.isHeld() && !unsaved, "the worker's finish ends the claim, and leaves nothing to wait for", r)
	if stored.Outcome != "" {
		g.reach("deferred finish applied")
	}
}

// checkDeferred holds the rules about what one step may do with stored finishes. p is nil if only time passed.
func (g *game) checkDeferred(before *stored, p *player, verb string) {
	for _, was := range before.tasks {
		stored, on := before.deferred[was.claim]
		r := g.now.byKey[was.key]
		if !on || r == nil {
			continue
		}
		now, kept := g.now.deferred[was.claim]
		if r.claim == was.claim {
			g.require(kept && (now == stored || stored.Outcome == "" && verb == "finish" && p.name == was.holder), "the holder's first finish stands", now)
			continue
		}
		g.require(now == deferral.Finish{}, "no finish waits for a claim that has ended", now)
		if verb == "finish" && p.assistant && p.name == was.holder {
			continue
		}
		g.require(kept, "a claim that is lost stays marked as unsaved", r)
		if stored.Outcome != "" {
			g.require(r.comments > was.comments, "the finish of a lost claim becomes a comment", r)
			g.require(r.status != board.Completed || p != nil && !p.assistant, "the finish of a lost claim is not applied", r)
			g.reach("deferred finish lost")
		}
	}
}
