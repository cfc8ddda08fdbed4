package board_test

import (
	"cmp"
	"slices"

	"docket/board"
)

// playClaimBatch claims several tasks, and may repeat the request.
func (g *game) playClaimBatch(near *taskRow) {
	p := g.who(near, assistant)
	n := board.NewBatch{NewClaim: board.NewClaim{Project: near.project, RequestID: g.title()}, Count: 1 + g.roll(4)}
	want := keep(g.now.tasks, func(r *taskRow) bool {
		return r.project == near.project && p.sees(r) && r.isReady() && (r.assignee == "" || r.assignee == p.name)
	})
	slices.SortStableFunc(want, func(a, b *taskRow) int {
		return cmp.Or(cmp.Compare(a.priority, b.priority), cmp.Compare(a.rank, b.rank))
	})
	wantKeys := pluck(want[:min(len(want), n.Count)], func(r *taskRow) string { return r.key })
	for range 1 + g.roll(2) {
		var batch board.Batch
		allowed := g.act(p, "claim", nil, func() (_ any, err error) {
			batch, err = g.ClaimBatch(ctx, p.Actor, n)
			return batch, err
		})
		if !allowed {
			return
		}
		g.require(slices.Equal(claimedKeys(batch), wantKeys), "a batch is the best ready tasks, also when it is repeated", claimedKeys(batch))
		for _, c := range batch.Claims {
			g.require(g.now.byKey[c.Key].claim == c.ClaimID, "a batch's claims are held", c)
			g.oldClaims = append(g.oldClaims, c.ClaimID)
		}
		if len(batch.Claims) > 1 {
			g.reach("several claimed at once")
		}
	}
}

// playFinishBatch finishes some claims of r's holder, and perhaps one that is somebody else's. None of the tasks depends on
// another, since the rules compare only the states before and after a call.
func (g *game) playFinishBatch(r *taskRow) {
	p, _ := g.worker(r)
	var items []board.FinishItem
	var tasks []*taskRow
	for _, held := range keep(g.now.tasks, (*taskRow).isHeld) {
		independent := !held.hasOpenSubtask() && !held.isBlocked() && !slices.ContainsFunc(held.line()[1:], (*taskRow).isHeld)
		if independent && (held.holder == p.name || g.chance(30)) {
			ending := oneOf(g, "completed", "completed", "failed", "cancelled", board.HandedBack, "nonsense")
			items, tasks = append(items, board.FinishItem{ClaimID: held.claim, Ending: ending, Summary: g.title()}), append(tasks, held)
		}
	}
	items = append(items, board.FinishItem{ClaimID: "unknown", Ending: board.HandedBack})
	var done []board.FinishedItem
	allowed := g.act(p, "finish", nil, func() (_ any, err error) {
		done, err = g.FinishBatch(ctx, p.Actor, items)
		return done, err
	})
	if !allowed {
		return
	}
	for i, was := range tasks {
		now := g.now.byKey[was.key]
		if done[i].Refusal != nil {
			g.require(now.claim == was.claim && now.lastEvent == was.lastEvent, "an item that is refused changes nothing", now)
			continue
		}
		g.require(p.sees(was) && p.name == was.holder, "only its holder finishes an item", was)
		g.require(done[i].Status == now.status && now.isHeld() == done[i].Deferred, "an item says how its task stands", now)
		g.reach("an item refused beside one that stood")
	}
}
