package board_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"docket/board"
	"docket/board/account"
)

// call is an operation on a task, or on its question or comment, by name.
type call func(a board.Actor, ref string) error

func (w *world) reads() []call {
	return []call{
		func(a board.Actor, ref string) error { return try(w.Task(ctx, a, ref)).err },
		func(a board.Actor, ref string) error { return try(w.History(ctx, a, ref, board.Paging{})).err },
		func(a board.Actor, ref string) error { return try(w.Comments(ctx, a, ref, board.Paging{})).err },
		func(a board.Actor, ref string) error { return try(w.Runs.List(ctx, a, ref, board.Paging{})).err },
		func(a board.Actor, ref string) error { return try(w.Messages(ctx, a, ref)).err },
		func(a board.Actor, ref string) error { return try(w.Questions(ctx, a, ref, board.Paging{})).err },
		func(a board.Actor, ref string) error {
			return try(w.Wait(ctx, a, board.Wait{Tasks: []string{ref}})).err
		},
		func(a board.Actor, ref string) error {
			return try(w.ListTasks(ctx, a, board.TaskFilter{Parent: ref})).err
		},
	}
}

func (w *world) writes() []call {
	return []call{
		func(a board.Actor, ref string) error {
			return try(w.CreateTask(ctx, a, board.NewTask{Title: "New", Parent: ref})).err
		},
		func(a board.Actor, ref string) error { return w.block(a, "WEB-1", ref).err },
		func(a board.Actor, ref string) error {
			return try(w.UpdateTask(ctx, a, board.TaskChange{Task: ref, AddLinks: someLinks(1)})).err
		},
		func(a board.Actor, ref string) error {
			return try(w.UpdateTask(ctx, a, board.TaskChange{Task: ref, Title: "New"})).err
		},
		func(a board.Actor, ref string) error {
			return try(w.FinishTask(ctx, a, board.Finish{Task: ref, Status: board.Failed})).err
		},
		func(a board.Actor, ref string) error {
			return try(w.CancelTasks(ctx, a, board.Cancel{Tasks: []string{ref}})).err
		},
		func(a board.Actor, ref string) error {
			return w.comment(a, board.NewComment{Task: ref, Body: "Hello"}).err
		},
		func(a board.Actor, ref string) error { return try(w.Ask(ctx, a, approval(ref))).err },
		func(a board.Actor, ref string) error { return try(w.Reopen(ctx, a, ref, "")).err },
		func(a board.Actor, ref string) error { return try(w.TakeBack(ctx, a, ref)).err },
		func(a board.Actor, ref string) error { return try(w.Archive(ctx, a, ref, true)).err },
		func(a board.Actor, ref string) error { return w.DeleteTask(ctx, a, ref) },
	}
}

func (w *world) partCalls() []call {
	return []call{
		func(a board.Actor, id string) error { return try(w.Question(ctx, a, id)).err },
		func(a board.Actor, id string) error { return try(w.InboxItem(ctx, a, id)).err },
		func(a board.Actor, id string) error { return try(w.Wait(ctx, a, board.Wait{Question: id})).err },
		func(a board.Actor, id string) error { return w.answer(a, board.NewAnswer{Question: id}).err },
		func(a board.Actor, id string) error { return try(w.WithdrawQuestion(ctx, a, id, "")).err },
		func(a board.Actor, id string) error { return try(w.Comment(ctx, a, id)).err },
		func(a board.Actor, id string) error { return w.CollectMessages(ctx, a, []string{id}) },
	}
}

// alike checks that each call refuses what is hidden in the very words in which it refuses what is absent.
func alike(t *testing.T, a board.Actor, calls []call, hidden, absent string) {
	t.Helper()
	for _, call := range calls {
		err := call(a, hidden)
		refused(t, err, board.NotFound)
		equal(t, strings.Replace(err.Error(), hidden, absent, 1), call(a, absent).Error())
	}
}

func TestWhatIsOutOfScopeIsAsIfItDidNotExist(t *testing.T) {
	w := newWorld(t)
	mine := w.add()
	w.Project(board.NewProject{Key: "SEC", Private: true})
	secret := w.create(board.NewTask{Project: "SEC", Title: "Merger", Labels: []string{"hush"}})
	question, comment := w.ask(approval(secret)), w.comment(w.bot, board.NewComment{Task: secret, Body: "Merger"}).must(t).ID
	project := w.token(w.ana, account.NewToken{Assistant: "bot", Scope: board.Scope{Project: "WEB"}})
	address := try(w.Accounts.ActorForToken(ctx, try(w.Accounts.AddToken(ctx, w.ana, account.NewToken{Assistant: "bot"})).must(t), board.Scope{Project: "web"})).must(t)
	for _, a := range []board.Actor{w.ben, w.rival, project, address, w.scoped(mine)} {
		alike(t, a, append(w.reads(), w.writes()...), secret, "SEC-9")
		alike(t, a, w.reads(), w.get(secret).ID, strings.Repeat("0", 32))
		alike(t, a, w.partCalls(), question, "nothing")
		alike(t, a, w.partCalls(), comment, "nothing")
		alike(t, a, []call{
			func(a board.Actor, key string) error { return try(w.Lanes(ctx, a, key, 1)).err },
			func(a board.Actor, key string) error { return try(w.People(ctx, a, key)).err },
			func(a board.Actor, key string) error { return try(w.Overview(ctx, a, key)).err },
			func(a board.Actor, key string) error { return w.UpdateProject(ctx, a, key, board.ProjectChange{}) },
		}, "SEC", "NONE")
		same(t, w.list(a, board.TaskFilter{}), mine)
		for _, f := range []board.TaskFilter{{Query: "merger"}, {Query: secret}, {Label: "hush"}} {
			same(t, w.list(a, f))
		}
		same(t, append(w.inbox(a, board.ForMe), w.inbox(a, board.ForAnyone)...))
		o := try(w.Overview(ctx, a, "")).must(t)
		same(t, []int{len(o.Projects), o.QuestionCount, o.WaitingOnOwnerCount}, 1, 0, 0)
	}
}

func TestAnAddressOnlyNarrowsAToken(t *testing.T) {
	w := newWorld(t)
	w.Project(board.NewProject{Key: "OPS"})
	key, other := w.add(), w.add()
	token := try(w.Accounts.AddToken(ctx, w.ana, account.NewToken{Assistant: "bot", Scope: board.Scope{Task: key}})).must(t)
	try(w.Accounts.ActorForToken(ctx, token, board.Scope{Project: "OPS"})).refused(t, board.NotFound)
	try(w.Accounts.ActorForToken(ctx, token, board.Scope{Task: other})).refused(t, board.NotFound)
	same(t, w.list(try(w.Accounts.ActorForToken(ctx, token, board.Scope{Project: "WEB"})).must(t), board.TaskFilter{}), key)
}

func TestATasksScopeReadsItsBriefAndWorksBeneathIt(t *testing.T) {
	w := newWorld(t)
	parent, blocker, gate := w.create(board.NewTask{Description: "The whole"}), w.add(), w.add()
	w.finish(w.bot, board.Finish{Task: blocker, Status: board.Completed, Result: "42"})
	key := w.create(board.NewTask{Parent: parent, BlockedBy: []string{blocker}})
	scoped := w.scoped(key)
	brief := try(w.Task(ctx, scoped, "")).must(t)
	same(t, []string{brief.ParentDescription, brief.BlockedBy[0].Result}, "The whole", "42")
	alike(t, scoped, w.reads(), parent, "WEB-99")
	w.block(scoped, key, gate).refused(t, board.NotFound)

	made := try(w.CreateTask(ctx, scoped, board.NewTask{Title: "Part"})).must(t)
	same(t, []string{made.Parent, made.Assignee.Name}, key, "scoped")
	try(w.CreateTask(ctx, scoped, board.NewTask{Title: "Part", Assignee: "rival"})).refused(t, board.Forbidden)
	try(w.UpdateTask(ctx, scoped, board.TaskChange{Task: made.Key, Clear: []board.Property{board.PropAssignee}})).refused(t, board.Forbidden)
	equal(t, w.counts(scoped), map[string]int{"Ready": 2})

	w.block(w.ana, made.Key, gate).must(t)
	same(t, try(w.Task(ctx, scoped, made.Key)).must(t).BlockedBy)
	equal(t, w.history(scoped, made.Key)[0].After, "a task outside your scope")
	try(w.ClaimTask(ctx, scoped, board.NewClaim{Task: made.Key})).refused(t, board.Conflict, "outside your scope")
	same(t, w.drain(scoped, board.NewClaim{}))
}

func TestViewersTheirAssistantsAndReadOnlyTokensOnlyRead(t *testing.T) {
	w := newWorld(t)
	key, vic := w.add(), w.Person("Vic", board.Viewer).Actor
	for _, a := range []board.Actor{vic, w.token(vic, account.NewToken{Assistant: "vics"}), w.token(w.ana, account.NewToken{Assistant: "reader", ReadOnly: true})} {
		equal(t, a.ReadOnly(), true)
		for _, read := range w.reads() {
			ok(t, read(a, key))
		}
		for _, write := range w.writes() {
			refused(t, write(a, key), board.Forbidden, "read")
		}
		try(w.ClaimTask(ctx, a, board.NewClaim{})).refused(t, board.Forbidden, "read")
	}
	for _, call := range append(w.reads(), w.writes()...) {
		equal[error](t, call(board.Actor{}, key), board.ErrCredential)
	}
}

func TestLeavingAPrivateProjectHandsBackClaimsAndEndsWaits(t *testing.T) {
	w := newWorld(t)
	w.Project(board.NewProject{Key: "SEC", Private: true})
	key := w.create(board.NewTask{Project: "SEC"})
	try(w.UpdateTask(ctx, w.ana, board.TaskChange{Task: key, Assignee: "Ben"})).refused(t, board.NotFound)
	ok(t, w.Accounts.SetMembership(ctx, w.ana, "SEC", "ben@example.com", account.PlainMembership))
	w.claim(w.rival, key)
	wait := w.waiting(w.rival, board.Wait{Tasks: []string{key}})
	ok(t, w.Accounts.SetMembership(ctx, w.ana, "SEC", "ben@example.com", account.NoMembership))
	wait().refused(t, board.NotFound)
	equal(t, w.get(key).Ready, true)
	same(t, pluck(try(w.People(ctx, w.ana, "SEC")).must(t), func(who board.Who) string { return who.Name }), "Ana", "bot")
}

func TestTheActorOfSignedOutFlowsCanDoNothing(t *testing.T) {
	w := newWorld(t)
	key, nobody := w.add(), board.Anonymous()
	for i, call := range slices.Concat(w.reads(), w.writes()) {
		if call(nobody, key) == nil {
			t.Errorf("call %d went through", i)
		}
	}
	equal(t, len(try(w.Projects(ctx, nobody)).must(t)), 0)
	try(w.Accounts.Team(ctx, nobody)).refused(t, board.Forbidden)
	try(w.Accounts.Tokens(ctx, nobody)).refused(t, board.Forbidden)
	try(w.Accounts.AddToken(ctx, nobody, account.NewToken{Assistant: "new", Owner: "ana@example.com"})).refused(t, board.Forbidden)
	try(w.Accounts.Invite(ctx, nobody, "cy@example.com", board.Admin)).refused(t, board.Forbidden)
	try(w.Notifications.Channels(ctx, nobody, "")).refused(t, board.Forbidden)
	try(w.Import(ctx, nobody, board.PortableProject{}, board.Import{Project: "NEW"})).refused(t, board.Forbidden)
	try(0, w.Accounts.Revoke(ctx, nobody, "bot")).refused(t, board.Forbidden)
}

func TestARefusalNamesAToolOnlyToCallersThatHaveTools(t *testing.T) {
	w := newWorld(t)
	group, _, _ := w.group(board.NewTask{})
	held, claim := w.claimed(board.NewTask{})
	w.create(board.NewTask{Parent: held, Title: "Step"})
	lost, lostClaim := w.claimed(board.NewTask{})
	try(w.TakeBack(ctx, w.ana, lost)).must(t)
	finish := func(f board.Finish) error {
		f.Status = board.Completed
		return try(w.FinishTask(ctx, w.bot, f)).err
	}
	tool := regexp.MustCompile(`\b(get_board|(get|claim|list)_tasks?)\b`)
	for _, err := range []error{
		try(w.ClaimTask(ctx, w.bot, board.NewClaim{Task: group})).err,
		try(w.Handle(ctx, w.bot, "unknown")).err,
		finish(board.Finish{ClaimID: "unknown"}),
		finish(board.Finish{ClaimID: lostClaim}),
		finish(board.Finish{ClaimID: claim}),
		finish(board.Finish{Task: held}),
	} {
		if e := board.ErrorOf(err); tool.MatchString(e.Message) || !tool.MatchString(e.MessageForTools()) {
			t.Errorf("without tools: %s\nwith tools: %s", e.Message, e.MessageForTools())
		}
	}
}
