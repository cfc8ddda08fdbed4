package board_test

import (
	"encoding/json"
	"io"
	"maps"
	"slices"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/transfer"
)

// bustle makes a group with a bit of everything that the overview, the inbox and a pipeline show, and returns its key. Its
// messages are for the assistant named to.
func (w *world) bustle(n board.NewTask, to string) string {
	w.t.Helper()
	group, failed, held := w.group(n)
	w.create(board.NewTask{Parent: group, BlockedBy: []string{failed}, Due: "2020-01-01", Assignee: "Ana", Priority: board.Urgent})
	w.fail(failed)
	w.end(w.under(group), board.Completed)
	w.update(w.bot, board.TaskChange{ClaimID: w.claim(w.bot, held), StatusMessage: "Halfway"})
	w.send(held, to, "Use bigint")
	w.ask(showing(held, w.attached(held, "plan.md")))
	w.answer(w.ana, board.NewAnswer{Question: w.ask(choice(held)), Value: "Red"}).must(w.t)
	ok(w.t, w.DeleteTask(ctx, w.ana, w.under(group)))
	return group
}

// sights holds, by name and as JSON, all that an actor can read of the news, the lists and the group with this key.
func (w *world) sights(a board.Actor, group string) map[string]string {
	w.t.Helper()
	t, all := w.t, board.Paging{Limit: 100}
	overview, lanes := try(w.Overview(ctx, a, "")).must(t), try(w.FilteredLanes(ctx, a, board.TaskFilter{Project: "WEB", TopLevel: true, IncludeOutlines: true})).must(t)
	outlines := func(cards []board.Card) []board.Outline {
		return pluck(cards, func(c board.Card) board.Outline { return c.Outline })
	}
	read := map[string]any{
		"news":       try(w.News(ctx, a, "", "24h")).must(t),
		"stuck":      try(w.Stuck(ctx, a, "", all)).must(t),
		"working":    try(w.Working(ctx, a, "", all)).must(t),
		"ended":      try(w.Ended(ctx, a, "", w.Clock.Now().Add(-time.Hour))).must(t),
		"overview":   []any{overview.Messages, overview.Questions, overview.WaitingOnOwner, overview.WaitingOnOwnerCount, overview.ClaimCount},
		"askers":     try(w.InboxAssistants(ctx, a)).must(t),
		"plan":       try(w.Plan(ctx, a, group)).must(t),
		"results":    try(w.StepResults(ctx, a, group, "", all)).must(t),
		"board":      []any{lanes.Matches, lanes.Nested, lanes.Loads, lanes.Cards},
		"card steps": pluck(lanes.Cards, func(p board.Page[board.Card]) []board.Outline { return outlines(p.Items) }),
	}
	for name, part := range map[string]board.InboxPart{"mine": board.ForMe, "anyone's": board.ForAnyone, "answered": board.Answered, "replies": board.Replies} {
		read["inbox, "+name] = pluck([]board.InboxFilter{{}, {Project: "SEC"}, {Assistant: "bot"}, {Kind: board.Approval}}, func(f board.InboxFilter) board.InboxList {
			return try(w.FilteredInbox(ctx, a, part, f, all)).must(t)
		})
	}
	for name, f := range map[string]board.TaskFilter{
		"updated": {UpdatedSince: "1h", Sort: board.ByUpdate}, "due": {Sort: board.ByDue}, "priority": {Sort: board.ByPriority},
		"top": {TopLevel: true}, "groups": {OpenGroups: true}, "steps": {Parent: group}, "Ana's": {Assignee: "Ana"},
	} {
		f.IncludeOutlines, f.Paging = true, all
		list := try(w.ListTasks(ctx, a, f)).must(t)
		read["list, "+name] = []any{list, outlines(list.Items)}
	}
	sights := map[string]string{}
	for name, value := range read {
		sights[name] = string(try(json.Marshal(value)).must(t))
	}
	return sights
}

// noticesNothing checks that each actor's sights stay exactly the same while work goes on.
func (w *world) noticesNothing(group string, actors []board.Actor, work func()) {
	w.t.Helper()
	before := pluck(actors, func(a board.Actor) map[string]string { return w.sights(a, group) })
	work()
	for i, a := range actors {
		for name, now := range w.sights(a, group) {
			if now != before[i][name] {
				w.t.Errorf("actor %d, %s:\nwas %s\nnow %s", i, name, before[i][name], now)
			}
		}
	}
}

// changedSights names what an actor sees change while work goes on.
func (w *world) changedSights(a board.Actor, group string, work func()) []string {
	before := w.sights(a, group)
	work()
	after := w.sights(a, group)
	maps.DeleteFunc(after, func(name, now string) bool { return now == before[name] })
	return slices.Sorted(maps.Keys(after))
}

func TestWorkInAPrivateProjectChangesNothingThatAnOutsiderReads(t *testing.T) {
	w := newWorld(t)
	group := w.bustle(board.NewTask{}, "bot")
	outsiders := []board.Actor{w.ben, w.rival, w.token(w.ana, account.NewToken{Assistant: "bot", Scope: board.Scope{Project: "WEB"}})}
	w.noticesNothing(group, outsiders, func() {
		w.Project(board.NewProject{Key: "SEC", Private: true})
		same(t, w.changedSights(w.bot, group, func() { w.bustle(board.NewTask{Project: "SEC"}, "bot") }),
			"ended", "inbox, answered", "inbox, mine", "list, Ana's", "list, due", "list, groups", "list, priority", "list, top", "list, updated",
			"news", "overview", "stuck", "working")
	})
}

func TestWorkBesideAndAboveItsTaskChangesNothingThatATasksTokenReads(t *testing.T) {
	w := newWorld(t)
	epic := w.create(board.NewTask{Title: "Epic", EndsWithSubtasks: new(true)})
	group := w.bustle(board.NewTask{Parent: epic}, "bot")
	tokens := []board.Actor{w.scoped(group), w.token(w.ana, account.NewToken{Assistant: "bot", Scope: board.Scope{Task: group}})}
	w.noticesNothing(group, tokens, func() {
		w.bustle(board.NewTask{Parent: epic}, "scoped")
		w.bustle(board.NewTask{}, "bot")
		w.update(w.ana, board.TaskChange{Task: epic, Title: "Renamed", Due: "2020-01-01"})
		w.send(epic, "scoped", "For the whole")
		try(w.Ask(ctx, w.rival, approval(epic))).must(t)
		w.create(board.NewTask{BlockedBy: []string{w.get(group).Subtasks[1].Key}})
	})
	for _, a := range tokens {
		alike(t, a, []call{
			func(a board.Actor, key string) error { return try(w.Plan(ctx, a, key)).err },
			func(a board.Actor, key string) error { return try(w.StepResults(ctx, a, key, "", board.Paging{})).err },
			func(a board.Actor, key string) error {
				return transfer.WriteResults(ctx, io.Discard, w.Board.Board, a, key)
			},
			func(a board.Actor, key string) error {
				return try(w.ListTasks(ctx, a, board.TaskFilter{Parent: key})).err
			},
			func(a board.Actor, key string) error {
				return try(w.FilteredLanes(ctx, a, board.TaskFilter{Project: "WEB", Parent: key})).err
			},
		}, epic, "WEB-999")
	}
}
