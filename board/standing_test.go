package board_test

import (
	"crypto/rand"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"docket/board"
	"docket/board/account"
	"docket/board/policy"
	"docket/board/standing"
)

// running is the prompt for a command in /srv/site. Without a task it is asked in WEB.
func running(task, command string) board.NewPermission {
	a := policy.ReadAction(policy.Bash, policy.Input{"command": json.RawMessage(strconv.Quote(command))}, policy.Place{Folder: "/srv/site"})
	n := board.NewPermission{Task: task, Prompt: "Run?", ExactAction: command, Action: &a, Timeout: time.Hour, RequestID: rand.Text()}
	if task == "" {
		n.Project = "WEB"
	}
	return n
}

// newStandingWorld has stopped waiting, so a prompt that no permission covers stays open and its call returns at once.
func newStandingWorld(t *testing.T) *world {
	w := newWorld(t)
	w.Drain()
	return w
}

func (w *world) allows(a board.Actor, n board.NewPermission) bool {
	w.t.Helper()
	q, err := w.AskPermission(ctx, a, n)
	if err != nil {
		refused(w.t, err, board.Unavailable, "stopping")
	}
	return q.State == board.Accepted
}

// openPrompt asks as Ben's assistant, and returns the prompt.
func (w *world) openPrompt(n board.NewPermission) board.Question {
	w.t.Helper()
	equal(w.t, w.allows(w.rival, n), false)
	open := try(w.Inbox(ctx, w.ben, board.ForMe, board.Paging{Limit: 100})).must(w.t).Items
	return open[len(open)-1].Question
}

func exactly(q board.Question, scope standing.Scope) board.NewAnswer {
	return board.NewAnswer{Question: q.ID, Standing: standing.Choice{Scope: scope, Rule: q.Standing.Action.Offers()[0].ID(), Life: time.Hour}}
}

// permit has Ben make a permission for his assistant, and returns its id.
func (w *world) permit(task, command string, scope standing.Scope) string {
	w.t.Helper()
	return w.answer(w.ben, exactly(w.openPrompt(running(task, command)), scope)).must(w.t).Answer.StandingPermission
}

func (w *world) permissionOf(id string) standing.Permission {
	w.t.Helper()
	p, _, err := w.Permissions.Uses(ctx, board.Operator(), id, board.Paging{})
	ok(w.t, err)
	return p
}

func TestAUseAsksAndTellsNobodyAndIsRecordedOnce(t *testing.T) {
	w := newListeners(t)
	w.Drain()
	key := w.add()
	id := w.permit(key, "npm test", standing.ForProject)
	w.told()
	cursor := try(w.Events(ctx, w.ana, board.Feed{Project: "WEB", Paging: board.Paging{Cursor: "now"}})).must(t).Next
	onTask, alone := running(key, "npm test"), running("", "npm 'test'")
	for range 2 {
		same(t, []bool{w.allows(w.rival, onTask), w.allows(w.rival, alone)}, true, true)
	}
	w.told()
	events := try(w.Events(ctx, w.ana, board.Feed{Project: "WEB", Paging: board.Paging{Cursor: cursor}})).must(t).Items
	same(t, pluck(events, func(e board.TaskEvent) string {
		return strings.Join([]string{string(e.Kind), e.Task, e.By.Name, e.Before, e.After, e.Note}, "|")
	}), "permission.used|"+key+"|rival|"+id+"|Ben|npm test", "permission.used||rival|"+id+"|Ben|npm test")
	p, uses, err := w.Permissions.Uses(ctx, w.ben, id, board.Paging{})
	ok(t, err)
	equal(t, p.UseCount, 2)
	same(t, pluck(uses.Items, func(u standing.Use) string { return u.Task }), "", key)

	other := running("", "npm publish")
	other.RequestID = alone.RequestID
	try(w.AskPermission(ctx, w.rival, other)).refused(t, board.Conflict)
	ok(t, w.Permissions.Revoke(ctx, w.ben, id))
	try(w.AskPermission(ctx, w.rival, alone)).refused(t, board.Conflict)
	same(t, try(w.Check(ctx)).must(t))
}

func TestAUseKeepsAClaimAliveAndStopsAtACancel(t *testing.T) {
	w := newStandingWorld(t)
	key := w.add()
	w.claim(w.rival, key)
	w.permit(key, "make", standing.ForTask)
	for range 3 {
		w.Clock.Advance(lease - time.Second)
		equal(t, w.allows(w.rival, running(key, "make")), true)
	}
	equal(t, w.get(key).Claim != nil, true)
	w.cancel(key)
	try(w.AskPermission(ctx, w.rival, running(key, "make"))).refused(t, board.Conflict, "Cancelling")
}

func TestOnlyTheOwnerMakesAPermissionAndOnlyOneThatWasOffered(t *testing.T) {
	w := newStandingWorld(t)
	q, key := w.openPrompt(running("", "npm test")), w.add()
	good := exactly(q, standing.ForProject)
	approval := try(w.Ask(ctx, w.rival, board.NewQuestion{Task: key, Kind: board.Approval, Prompt: "Run?", ExactAction: "npm test"})).must(t).Question.ID
	publish := w.openPrompt(running(key, "npm publish"))
	w.unchanged(func() {
		w.answer(w.ana, good).refused(t, board.Forbidden)
		w.answer(w.rival, good).refused(t, board.Forbidden)
		for _, change := range []func(*board.NewAnswer){
			func(n *board.NewAnswer) { n.Question = approval },
			func(n *board.NewAnswer) { n.Question = publish.ID },
			func(n *board.NewAnswer) { n.Standing.Scope = standing.ForTask },
			func(n *board.NewAnswer) { n.Standing.Scope = "everywhere" },
			func(n *board.NewAnswer) { n.Standing.Life = 0 },
			func(n *board.NewAnswer) { n.Standing.Life = standing.MaxLife + 1 },
		} {
			bad := good
			change(&bad)
			w.answer(w.ben, bad).refused(t, board.Invalid)
		}
	})
	declined := exactly(publish, standing.ForProject)
	declined.Decline, declined.Note = true, "No"
	equal(t, w.answer(w.ben, declined).must(t).Answer.StandingPermission, "")
	w.answer(w.ben, good).must(t)
	equal(t, w.question(approval).State, board.Unanswered)

	w.Project(board.NewProject{Key: "OPS"})
	elsewhere, question := running("", "npm test"), running("", "npm test")
	elsewhere.Project = "OPS"
	question.ExactAction, question.Options = "", []string{"Yes", "No"}
	same(t, []bool{
		w.allows(w.rival, running(key, "npm test")), w.allows(w.rival, running(key, "npm publish")), w.allows(w.rival, elsewhere), w.allows(w.rival, question),
		w.allows(w.token(w.ben, account.NewToken{Assistant: "second"}), running(key, "npm test")),
	}, true, false, false, false, false)
}

func TestANewPermissionCoversThePromptsThatAreWaiting(t *testing.T) {
	w := newWorld(t)
	key := w.add()
	ask := func(n board.NewPermission) func() reply[board.Question] {
		return held(w, func() (board.Question, error) { return w.AskPermission(ctx, w.rival, n) })
	}
	twin := running(key, "make")
	calls := []func() reply[board.Question]{ask(running(key, "make")), ask(twin), ask(running("", "make"))}
	other := ask(running(key, "make clean"))
	open := w.inbox(w.ben, board.ForMe)
	id := w.answer(w.ben, exactly(w.question(open[0]), standing.ForProject)).must(t).Answer.StandingPermission
	for _, ended := range calls {
		equal(t, ended().must(t).State, board.Accepted)
	}
	equal(t, w.allows(w.rival, twin), true)
	equal(t, w.permissionOf(id).UseCount, 2)
	equal(t, w.question(open[1]).State, board.Withdrawn) // nobody decided it
	same(t, w.inbox(w.ben, board.ForMe), open[3])
	w.answer(w.ben, board.NewAnswer{Question: open[3], Decline: true, Note: "No"}).must(t)
	equal(t, other().must(t).State, board.Declined)
	same(t, try(w.Check(ctx)).must(t))
}

func TestAPermissionThatHasEndedStaysEnded(t *testing.T) {
	const ben = "ben@example.com"
	change := func(w *world, changes ...account.PersonChange) {
		for _, c := range changes {
			ok(w.t, w.Accounts.UpdatePerson(ctx, w.ana, ben, c))
		}
	}
	for name, c := range map[string]struct {
		ending standing.Ending
		end    func(w *world, key, id string)
	}{
		"expiry": {standing.Expired, func(w *world, _, _ string) { w.Clock.Advance(standing.TaskLife) }},
		"sweep":  {standing.Expired, func(w *world, _, _ string) { w.Clock.Advance(standing.TaskLife); ok(w.t, w.Tidy(ctx)) }},
		"revoke": {standing.Revoked, func(w *world, _, id string) { ok(w.t, w.Permissions.Revoke(ctx, w.ana, id)) }},
		"task":   {standing.TaskEnded, func(w *world, key, _ string) { w.end(key, board.Failed); w.reopen(key) }},
		"role": {standing.LostAccess, func(w *world, _, _ string) {
			change(w, account.PersonChange{Role: board.Viewer}, account.PersonChange{Role: board.Member})
		}},
		"disabled": {standing.LostAccess, func(w *world, _, _ string) {
			change(w, account.PersonChange{Disabled: new(true)}, account.PersonChange{Disabled: new(false)})
		}},
		"private": {standing.LostAccess, func(w *world, _, _ string) {
			ok(w.t, w.Accounts.SetPrivate(ctx, w.ana, "WEB", true))
			ok(w.t, w.Accounts.SetPrivate(ctx, w.ana, "WEB", false))
		}},
		"assistant": {standing.LostAccess, func(w *world, _, _ string) {
			ok(w.t, w.Accounts.Revoke(ctx, w.ben, "rival"))
			w.rival = w.token(w.ben, account.NewToken{Assistant: "rival"})
		}},
		"password": {standing.NewPassword, func(w *world, _, _ string) {
			try(w.Accounts.ResetPassword(ctx, account.PasswordReset{Secret: try(w.Accounts.NewResetLink(ctx, w.ana, ben)).must(w.t).Secret, Password: newPassword})).must(w.t)
		}},
		"restore": {standing.Restored, func(w *world, _, _ string) { readsTheFile(w.t); w.restore(w.backUp()) }},
	} {
		t.Run(name, func(t *testing.T) {
			w := newStandingWorld(t)
			key := w.add()
			id := w.permit(key, "make", standing.ForTask)
			equal(t, w.allows(w.rival, running(key, "make")), true)
			c.end(w, key, id)
			equal(t, w.allows(w.rival, running(key, "make")), false)
			equal(t, w.permissionOf(id).Ending, c.ending)
			same(t, try(w.Permissions.List(ctx, board.Operator(), standing.InForce, board.Paging{})).must(t).Items)
			equal(t, len(try(w.Permissions.List(ctx, board.Operator(), standing.Ended, board.Paging{})).must(t).Items), 1)
			same(t, try(w.Check(ctx)).must(t))
		})
	}
}

func TestOnlyItsMakerAndTheAdminsSeeAPermission(t *testing.T) {
	w := newStandingWorld(t)
	id, cy := w.permit("", "make", standing.ForProject), w.Person("Cy", board.Member).Actor
	count := func(a board.Actor, part standing.Part) int {
		return len(try(w.Permissions.List(ctx, a, part, board.Paging{})).must(t).Items)
	}
	calls := []call{
		func(a board.Actor, id string) error { return w.Permissions.Revoke(ctx, a, id) },
		func(a board.Actor, id string) error {
			_, _, err := w.Permissions.Uses(ctx, a, id, board.Paging{})
			return err
		},
	}
	same(t, []int{count(w.ben, standing.InForce), count(w.ana, standing.InForce), count(cy, standing.InForce)}, 1, 1, 0)
	alike(t, cy, calls, id, "nothing")
	refused(t, w.Permissions.Revoke(ctx, w.bot, id), board.Forbidden)
	ok(t, w.Accounts.SetPrivate(ctx, w.ana, "WEB", true))
	alike(t, w.ben, calls, id, "nothing")
	same(t, []int{count(w.ben, standing.Ended), count(w.ana, standing.Ended)}, 0, 1)
}

func TestAnExportHasTheUsesAndNoPermission(t *testing.T) {
	w := newStandingWorld(t)
	key := w.add()
	id := w.permit(key, "make", standing.ForProject)
	same(t, []bool{w.allows(w.rival, running(key, "make")), w.allows(w.rival, running("", "make"))}, true, true)
	try(importExport(w.Board.Board, exported(t, w.Board.Board, "WEB"), board.Import{Project: "COPY"})).must(t)
	use := w.history(w.ana, "COPY-1")[0]
	equal(t, use.Kind == board.EventPermissionUsed && use.Imported && !w.history(w.ana, key)[0].Imported, true)
	equal(t, w.allows(w.rival, running("COPY-1", "make")), false)
	_, uses, err := w.Permissions.Uses(ctx, w.ben, id, board.Paging{})
	ok(t, err)
	equal(t, len(uses.Items), 2)

	ok(t, w.DeleteTask(ctx, w.ana, key))
	equal(t, w.allows(w.rival, running("", "make")), false)
	same(t, try(w.Check(ctx)).must(t))
}

func TestTheCheckFindsAPermissionThatNoApprovalMade(t *testing.T) {
	w := newStandingWorld(t)
	w.permit(w.add(), "make", standing.ForProject)
	try(w.file().Exec(`UPDATE questions SET state = 'declined'`)).must(t)
	contains(t, try(w.Check(ctx)).must(t)[0].String(), "standing permission")
}

func TestACallIsAllowedExactlyWhileAPermissionHolds(t *testing.T) {
	t.Parallel()
	type held struct {
		id, task, command string
		until             time.Time
	}
	allowed := 0
	rapid.Check(t, func(rt *rapid.T) {
		w := openWorld(t, board.Options{})
		w.Drain()
		tasks := []string{w.add(), w.add()}
		var model []held
		rt.Repeat(map[string]func(*rapid.T){"step": func(rt *rapid.T) {
			key, command := rapid.SampledFrom(tasks).Draw(rt, "task"), rapid.SampledFrom([]string{"make", "make all"}).Draw(rt, "command")
			switch step := rapid.IntRange(0, 9).Draw(rt, "step"); {
			case step == 9:
				w.Clock.Advance(rapid.SampledFrom([]time.Duration{30 * time.Minute, standing.TaskLife / 7}).Draw(rt, "time"))
			case step == 8:
				w.end(key, board.Failed)
				w.reopen(key)
				model = slices.DeleteFunc(model, func(h held) bool { return h.task == key })
			case step == 7 && len(model) > 0:
				noError(rt, w.Permissions.Revoke(ctx, w.ben, model[0].id))
				model = model[1:]
			case slices.ContainsFunc(model, func(h held) bool {
				return h.command == command && (h.task == "" || h.task == key) && w.Clock.Now().Before(h.until)
			}):
				equal(t, w.allows(w.rival, running(key, command)), true)
				allowed++
			case step%2 == 0:
				model = append(model, held{w.permit(key, command, standing.ForTask), key, command, w.Clock.Now().Add(standing.TaskLife)})
			default:
				model = append(model, held{w.permit(key, command, standing.ForProject), "", command, w.Clock.Now().Add(time.Hour)})
			}
		}})
		same(t, try(w.Check(ctx)).must(t))
	})
	equal(t, allowed > 0, true)
}
