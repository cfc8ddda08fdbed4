package board_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"docket/board"
)

func (g *game) require(holds bool, rule string, about any) {
	g.t.Helper()
	if !holds {
		g.t.Fatalf("broken rule: %s\n%+v", rule, about)
	}
}

// checkState holds the rules that are true at every moment.
func (g *game) checkState() {
	counts := map[[2]string]int{}
	for _, r := range g.now.tasks {
		g.checkTask(r)
		if !r.archived {
			counts[[2]string{r.project, r.column}]++
		}
	}
	for _, c := range g.now.columns {
		g.require(c.count == counts[[2]string{c.project, c.name}], "counts are true", c)
	}
	for _, q := range g.now.questions {
		answered := q.state == board.Accepted || q.state == board.Declined
		g.require(answered == (q.endedBy != ""), "an answer has a person behind it", q)
		g.require(q.state != board.Unanswered || q.expires == 0 || q.expires > g.millis(), "a question expires on time", q)
	}
	g.require(g.now.canAllEnd(), "no tasks wait for each other", nil)
}

func (g *game) checkTask(r *taskRow) {
	g.require((r.status == board.InputRequired) == (len(r.open) > 0), "input is required exactly while a question is open", r)
	g.require(r.columnStatus == r.status && (r.status != board.Working || r.column == r.home), "the column follows the status", r)
	g.require(r.blocked == r.isBlocked() && r.ready == r.isReady(), "stored readiness is derived readiness", r)
	g.require(!r.isHeld() || !r.ended && !r.group && !r.carrier && !r.isUnderReview(), "only open work is claimed", r)
	g.require(!r.carrier || r.questions == 1 && r.ended == (len(r.open) == 0), "a question's own task ends with it", r)
	g.require(!r.isUnderReview() || len(r.open) == 1 && !r.hasOpenSubtask(), "a review stands alone", r)
	g.require(r.ended || !r.archived, "only ended tasks are archived", r)
	if r.ended {
		g.require(len(r.outcomes) == r.attempt && r.outcomes[r.attempt-1].status == r.status, "an ended task has its outcome", r)
	} else {
		g.require(len(r.outcomes) == r.attempt-1, "each earlier attempt has its outcome", r)
		doomed := slices.ContainsFunc(r.line(), func(a *taskRow) bool { return a.ended || a.cancelRequested })
		g.require(r.cancelRequested == doomed, "what is beneath an ended or cancelled task is asked to cancel", r)
	}
	if r.cancelRequested {
		g.require(r.isUnderReview() || r.isHeld() && len(r.open) == 0, "only a holder or a review delays a cancel", r)
	}
	if r.isHeld() {
		running := r.cancelRequested || len(r.open) == 0 && !r.hasOpenSubtask()
		g.require(running == (r.expires != 0), "a claim's clock stops for questions and subtasks", r)
		g.require(!running || r.expires > g.millis(), "a claim lapses on time", r)
		g.require(!g.revoked[r.holder], "a revoked assistant holds nothing", r)
	}
	g.require(r.lapses < 3 || len(r.open) > 0, "after three lapses a person is asked", r)
}

// checkStep holds the rules about what one step may change. p is nil if only time passed.
func (g *game) checkStep(before *stored, p *player, verb string) {
	for _, was := range before.tasks {
		r := g.now.byKey[was.key]
		if r == nil {
			g.require(verb == "delete" && p.isAdmin(), "only an admin's delete removes a task", was)
			continue
		}
		g.require(r.id == was.id, "a key always means the same task", r)
		g.require(r.parentKey == was.parentKey || verb == changeParent, "only a change of parent changes one", r)
		g.require(len(r.outcomes) >= len(was.outcomes) && slices.Equal(r.outcomes[:len(was.outcomes)], was.outcomes), "outcomes never change", r)
		g.checkAttempts(was, r, p, verb)
		g.require(r.taskFacts == was.taskFacts && r.status == was.status || r.lastEvent > was.lastEvent, "every change has its event", r)
		g.require(!was.needsReview || r.needsReview || !p.assistant, "no assistant turns review off", r)
		g.require(!was.isHeld() || !r.isHeld() || r.claim == was.claim, "a claim is exclusive", r)
		g.require(!was.cancelRequested || r.expires <= was.expires || verb == "restart", "a cancel request stops renewal", r)
		if r.ended && !was.ended {
			g.checkEnding(was, r, p)
		}
		if was.isHeld() && !r.isHeld() && r.ready {
			paused := slices.ContainsFunc(r.line(), func(a *taskRow) bool { return a.group && a.stage == board.BacklogStage })
			g.require(!paused, "work that comes back to a group in the backlog waits there", r)
		}
		if r.group && !r.ended && r.stage == board.BacklogStage && was.stage != board.BacklogStage {
			runs := slices.ContainsFunc(g.now.tasks, func(s *taskRow) bool { return s.ready && slices.Contains(s.line(), r) })
			g.require(!runs, "a group that goes to the backlog leaves no step ready", r)
		}
		if r.group && r.attempt == 1 && !r.ended && len(r.subtasks) > 0 {
			g.require(r.hasOpenSubtask() || len(r.open) > 0 || r.isBlocked(), "a group that is open waits for something", r)
		}
		if r.group && was.hasOpenSubtask() && !r.hasOpenSubtask() && len(r.subtasks) > 0 {
			g.require(r.ended || len(r.open) > 0 || r.isBlocked(), "a group ends with its subtasks, unless it waits", r)
		}
	}
	for _, r := range g.now.tasks {
		if before.byKey[r.key] == nil {
			g.require(!g.usedKeys[r.key] && r.lastEvent > 0 && p.sees(r), "a new task has a new key and an event, and is in scope", r)
			g.usedKeys[r.key] = true
		}
	}
	for _, was := range before.questions {
		if q := g.now.question(was.id); q != nil {
			g.checkQuestion(was, q, p)
			g.require(*q == *was || g.now.byKey[q.task].lastEvent > before.byKey[q.task].lastEvent, "every change has its event", q)
		} else {
			g.require(g.now.byKey[was.task] == nil, "a question goes only with its task", was)
		}
	}
}

func (g *game) checkEnding(was, r *taskRow, p *player) {
	by := r.outcomes[r.attempt-1].by
	if r.group && by == "" {
		want := board.Cancelled
		if r.hasSubtask(board.Failed) {
			want = board.Failed
		} else if r.hasSubtask(board.Completed) {
			want = board.Completed
		}
		g.require(r.status == want && !r.hasOpenSubtask(), "a group ends as its subtasks did", r)
		pastBlocker := slices.ContainsFunc(r.allBlockers(), func(b *taskRow) bool { return b.status != board.Completed })
		g.require(r.status != board.Completed || !pastBlocker, "a group completes only after its blockers", r)
		g.reach("group " + string(r.status))
	}
	if r.status == board.Completed && (p == nil || p.assistant || by == "") {
		g.require(!was.isReviewed(), "only a person completes past a review", r)
		unfinished := len(was.open) > 0 || was.hasOpenSubtask() || was.isBlocked()
		g.require(r.group || r.carrier || !unfinished, "no assistant completes unfinished work", r)
	}
	if was.isHeld() && p != nil && p.assistant {
		g.require(p.name == was.holder, "no other assistant ends a claimed task", r)
	}
	if was.cancelRequested {
		g.reach("cancel request, then " + string(r.status))
	}
}

func (g *game) checkQuestion(was, q *questionRow, p *player) {
	g.require(q.asked == was.asked, "a question never changes", q)
	g.require(was.state == board.Unanswered || q.ended == was.ended, "a question ends once", q)
	g.require(was.collected == 0 || q.collected == was.collected, "a receipt never changes", q)
	if q.state == was.state {
		return
	}
	if q.endedBy != "" {
		g.require(p != nil && !p.readOnly && q.endedBy == p.owner, "an answer is its giver's", q)
		g.require(!p.assistant || p.mayAnswer && q.relayedBy == p.name, "only may-answer relays, and is marked", q)
		g.require(!p.assistant || q.kind != board.Approval && q.kind != board.Review, "no assistant decides an approval or a review", q)
	}
	switch {
	case q.relayedBy != "":
		g.reach("relayed")
	case q.askedBy == "":
		g.reach("the board's " + string(q.kind) + " " + string(q.state))
	default:
		g.reach(string(q.kind) + " " + string(q.state))
	}
}

// checkReply looks for anything of a hidden task. A task's scope may know of its parent and its blockers.
func (g *game) checkReply(p *player, reply any) {
	text, err := json.Marshal(reply)
	noError(g.t, err)
	own := g.now.byKey[p.task]
	mayKnow := func(r *taskRow) bool {
		return p.sees(r) || own != nil && (own.parent == r || slices.Contains(own.blockers, r))
	}
	// A task that a template made has the title of the one that it was saved from.
	knownTitles := pluck(keep(g.now.tasks, mayKnow), func(r *taskRow) string { return r.title })
	for _, r := range g.now.tasks {
		if mayKnow(r) {
			continue
		}
		showsTitle := strings.Contains(string(text), r.title) && !slices.Contains(knownTitles, r.title)
		g.require(!showsTitle && !strings.Contains(string(text), `"`+r.key+`"`), "nothing outside a scope shows", string(text))
	}
}

// checkView compares all that one player can list with what it should see.
func (g *game) checkView(p *player) {
	projects, err := g.Projects(ctx, p.Actor)
	if !g.alive(p) {
		g.require(err != nil, "a dead credential opens nothing", p.name)
		return
	}
	noError(g.t, err)
	news, err := g.News(ctx, p.Actor, "", "2000-01-01")
	noError(g.t, err)
	g.checkReply(p, news)
	g.require(news.Changes.TaskCount == len(keep(g.now.tasks, p.sees)), "every task in a scope has changed, and no other", p.name)
	var want []string
	wantCounts, counts := map[[2]string]int{}, map[[2]string]int{}
	for _, r := range keep(g.now.tasks, p.sees) {
		if !r.archived {
			want = append(want, r.key)
			wantCounts[[2]string{r.project, r.column}]++
		}
	}
	for _, project := range projects {
		for _, c := range keep(project.Columns, func(c board.Column) bool { return c.Count != 0 }) {
			counts[[2]string{project.Key, c.Name}] = c.Count
		}
	}
	g.require(maps.Equal(counts, wantCounts), "counts keep to the scope", counts)
	list, err := g.ListTasks(ctx, p.Actor, board.TaskFilter{Paging: board.Paging{Limit: 100}})
	noError(g.t, err)
	g.require(slices.Equal(keys(list.Items), want[:min(len(want), 100)]), "a list is exactly the scope", keys(list.Items))
	overview, err := g.Overview(ctx, p.Actor, "")
	noError(g.t, err)
	inbox, err := g.Inbox(ctx, p.Actor, board.ForAnyone, board.Paging{})
	noError(g.t, err)
	g.checkReply(p, []any{list, overview, inbox})
}
