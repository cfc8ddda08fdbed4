package board_test

import (
	"testing"

	"docket/board"
	"docket/board/account"
)

// taskInEachState makes one task in each state that the rules for actions tell apart.
func taskInEachState(w *world) map[string]board.Task {
	w.t.Helper()
	keys := map[string]string{"open": w.add(), "parent": w.add(), "asking": w.add(), "ended": w.add(), "archived": w.add()}
	w.under(keys["parent"])
	w.ask(approval(keys["asking"]))
	w.end(keys["ended"], board.Completed)
	w.end(keys["archived"], board.Failed)
	try(w.Archive(ctx, w.ana, keys["archived"], true)).must(w.t)
	keys["held"], _ = w.claimed(board.NewTask{})
	keys["stopping"], _ = w.claimed(board.NewTask{})
	w.cancel(keys["stopping"])
	keys["in review"] = w.create(board.NewTask{NeedsReview: true})
	w.finish(w.bot, board.Finish{Task: keys["in review"], Status: board.Completed})
	keys["question only"] = try(w.Ask(ctx, w.bot, board.NewQuestion{Project: "WEB", Kind: board.Text, Prompt: "Why?"})).must(w.t).Task.Key

	tasks := map[string]board.Task{}
	for state, key := range keys {
		tasks[state] = w.get(key)
	}
	return tasks
}

func TestATaskOffersTheActionsThatSuitItsStateAndThePerson(t *testing.T) {
	w := newWorld(t)
	viewer, tasks := w.Person("Vera", board.Viewer).Actor, taskInEachState(w)
	for state, want := range map[string][]board.TaskAction{
		"open":          {board.ActionComplete, board.ActionCancel, board.ActionFail, board.ActionDuplicate},
		"parent":        {board.ActionComplete, board.ActionCancel, board.ActionFail, board.ActionGroup, board.ActionDuplicate},
		"held":          {board.ActionComplete, board.ActionTakeBack, board.ActionCancel, board.ActionForceCancel, board.ActionFail, board.ActionDuplicate},
		"stopping":      {board.ActionComplete, board.ActionForceCancel, board.ActionFail, board.ActionDuplicate},
		"in review":     {board.ActionCancel, board.ActionFail, board.ActionDuplicate},
		"question only": {board.ActionCancel},
		"ended":         {board.ActionReopen, board.ActionArchive, board.ActionDuplicate},
		"archived":      {board.ActionReopen, board.ActionRestore, board.ActionDuplicate},
	} {
		t.Run(state, func(t *testing.T) {
			task := tasks[state]
			same(t, task.ActionsFor(w.ben), want...)
			same(t, task.ActionsFor(w.ana), append(want, board.ActionDelete)...)
			same(t, task.ActionsFor(viewer))
			for _, action := range want {
				equal(t, task.ObstacleTo(action), board.NoObstacle)
			}
		})
	}
}

func TestTheMainActionIsNoneWhereSomethingElseIsToBeDoneFirst(t *testing.T) {
	w := newWorld(t)
	tasks := taskInEachState(w)
	for state, want := range map[string]board.TaskAction{
		"open": board.ActionComplete, "stopping": board.ActionForceCancel, "ended": board.ActionReopen, "archived": board.ActionRestore,
		"held": "", "parent": "", "asking": "", "in review": "",
	} {
		if got := tasks[state].MainActionFor(w.ben); got != want {
			t.Errorf("the %s task has %q; want %q", state, got, want)
		}
	}
	group, first, second := w.group(board.NewTask{})
	equal(t, w.get(group).MainActionFor(w.ben), "")
	w.drag(first, "In progress")
	equal(t, w.get(group).MainActionFor(w.ben), board.ActionPause)
	for _, step := range []string{first, second} {
		w.end(step, board.Failed)
		equal(t, w.get(group).MainActionFor(w.ben), "")
	}
}

func TestAnActionFromAStalePageMeetsAnObstacle(t *testing.T) {
	tasks := taskInEachState(newWorld(t))
	for _, c := range []struct {
		state   string
		want    board.ActionObstacle
		actions []board.TaskAction
	}{
		{"ended", board.ObstacleEnded, []board.TaskAction{board.ActionComplete, board.ActionFail, board.ActionCancel, board.ActionForceCancel, board.ActionTakeBack}},
		{"open", board.ObstacleStillOpen, []board.TaskAction{board.ActionReopen, board.ActionArchive, board.ActionRestore}},
		{"question only", board.ObstacleQuestionOnly, []board.TaskAction{board.ActionComplete, board.ActionFail}},
		{"open", board.ObstacleNotHeld, []board.TaskAction{board.ActionTakeBack}},
		{"stopping", board.ObstacleCancelRequested, []board.TaskAction{board.ActionCancel}},
	} {
		for _, action := range c.actions {
			if got := tasks[c.state].ObstacleTo(action); got != c.want {
				t.Errorf("%s on the %s task meets obstacle %d; want %d", action, c.state, got, c.want)
			}
		}
	}
}

func TestAMovePromptsWhereItNeedsMoreOrCouldLoseWork(t *testing.T) {
	w := newWorld(t)
	viewer, tasks := w.Person("Vera", board.Viewer).Actor, taskInEachState(w)
	for _, c := range []struct {
		state      string
		to         board.Status
		drag, menu board.MovePrompt
	}{
		{"open", board.Working, board.NoPrompt, board.NoPrompt},
		{"open", board.InputRequired, board.PromptForQuestion, board.PromptForQuestion},
		{"open", board.Completed, board.NoPrompt, board.PromptToComplete},
		{"open", board.Cancelled, board.NoPrompt, board.PromptToCancel},
		{"open", board.Failed, board.NoPrompt, board.PromptToFail},
		{"parent", board.Cancelled, board.PromptToCancel, board.PromptToCancel},
		{"asking", board.Failed, board.PromptToFail, board.PromptToFail},
		{"asking", board.InputRequired, board.NoPrompt, board.NoPrompt},
		{"ended", board.Cancelled, board.NoPrompt, board.NoPrompt},
		{"question only", board.Cancelled, board.NoPrompt, board.NoPrompt},
	} {
		t.Run(c.state+" to "+string(c.to), func(t *testing.T) {
			task := tasks[c.state]
			equal(t, task.PromptBefore(board.MoveAttempt{By: w.ben, To: c.to}), c.drag)
			equal(t, task.PromptBefore(board.MoveAttempt{By: w.ben, To: c.to, FromStatusMenu: true}), c.menu)
			equal(t, task.PromptBefore(board.MoveAttempt{By: viewer, To: c.to, FromStatusMenu: true}), board.NoPrompt)
		})
	}
}

func TestARefusedCompletionOfOpenWorkCanBeConfirmed(t *testing.T) {
	w := newWorld(t)
	tasks, toDone := taskInEachState(w), board.MoveAttempt{By: w.ben, To: board.Completed}
	parent, archived := tasks["parent"], tasks["archived"]

	_, err := w.MoveTask(ctx, w.ben, board.Move{Task: parent.Key, Column: "Done"})
	equal(t, parent.PromptAfter(toDone, err), board.PromptToComplete)
	equal(t, parent.PromptAfter(toDone, nil), board.NoPrompt)
	equal(t, parent.NeedsConfirmation(board.ActionComplete, board.ErrorOf(err)), true)
	equal(t, parent.NeedsConfirmation(board.ActionFail, board.ErrorOf(err)), false)
	equal(t, parent.NeedsConfirmation(board.ActionComplete, board.ErrChanged), false)
	equal(t, parent.NeedsConfirmation(board.ActionComplete, nil), false)

	_, err = w.MoveTask(ctx, w.ben, board.Move{Task: archived.Key, Column: "Done"})
	refused(t, err, board.Conflict)
	equal(t, archived.PromptAfter(toDone, err), board.NoPrompt)
	equal(t, archived.NeedsConfirmation(board.ActionComplete, board.ErrorOf(err)), false)
}

func TestANewQuestionStopsACompletionButNotACancellation(t *testing.T) {
	w := newWorld(t)
	task := w.get(w.add())
	w.ask(approval(task.Key))

	completing := board.WithSeen(ctx, task.SeenFor(board.ActionComplete))
	try(w.FinishTask(completing, w.ana, board.Finish{Task: task.Key, Status: board.Completed, Confirmed: true})).refused(t, board.Conflict, "new question")
	cancelling := board.WithSeen(ctx, task.SeenFor(board.ActionCancel))
	try(w.CancelTasks(cancelling, w.ana, board.Cancel{Tasks: []string{task.Key}})).must(t)
}

func TestANewClaimStopsACancellationButNotOneInBulk(t *testing.T) {
	w := newWorld(t)
	task := w.get(w.add())
	w.claim(w.bot, task.Key)

	cancel := board.Cancel{Tasks: []string{task.Key}}
	try(w.CancelTasks(board.WithSeen(ctx, task.SeenFor(board.ActionCancel)), w.ana, cancel)).refused(t, board.Conflict, "claimed")
	try(w.CancelTasks(board.WithSeen(ctx, task.Seen().ForBulkCancel()), w.ana, cancel)).must(t)
}

func TestARemovedColumnsTasksGoWhereWasPredicted(t *testing.T) {
	w := newWorld(t)
	key, ready := w.add(), board.Column{Name: "Ready", Stage: board.ReadyStage}
	predict := func() (board.Column, bool) {
		return try(w.ProjectSettings(ctx, w.ana, "WEB")).must(t).ColumnAfterRemoving(ready)
	}
	_, found := predict()
	equal(t, found, false)
	refused(t, w.RemoveColumn(ctx, w.ana, "WEB", "Ready"), board.Invalid)

	for _, name := range []string{"Next", "Later"} {
		ok(t, w.AddColumn(ctx, w.ana, "WEB", board.ColumnPlan{Name: name, Stage: board.ReadyStage}))
	}
	next, found := predict()
	equal(t, found, true)
	ok(t, w.RemoveColumn(ctx, w.ana, "WEB", "Ready"))
	w.is(key, board.Working, next.Name)
}

func TestOnlyALowerRoleLosesAnything(t *testing.T) {
	losses := map[[2]board.Role]account.RoleLoss{
		{board.Admin, board.Member}:  {Administration: true},
		{board.Admin, board.Viewer}:  {Administration: true, Writing: true},
		{board.Member, board.Viewer}: {Writing: true},
	}
	for _, from := range []board.Role{board.Admin, board.Member, board.Viewer} {
		for _, to := range []board.Role{board.Admin, board.Member, board.Viewer, "unknown"} {
			want, loses := losses[[2]board.Role{from, to}]
			if got := account.LostByRoleChange(from, to); got != want || got.Any() != loses {
				t.Errorf("going from %s to %s loses %+v; want %+v", from, to, got, want)
			}
		}
	}
}

func TestAProjectMadePrivateIsKeptByThoseWhoWerePredicted(t *testing.T) {
	w := newWorld(t)
	vera := w.Person("Vera", board.Viewer).Actor
	ok(t, w.Accounts.SetMembership(ctx, w.ana, "WEB", vera.Who().Email, account.PlainMembership))
	ok(t, w.Accounts.SetPrivate(ctx, w.ana, "WEB", true))
	for person, membership := range map[*board.Actor]account.Membership{&w.ana: account.NoMembership, &w.ben: account.NoMembership, &vera: account.PlainMembership} {
		sees := len(try(w.Projects(ctx, *person)).must(t)) == 1
		equal(t, account.SeesPrivateProject(person.Role(), membership), sees)
	}
}
