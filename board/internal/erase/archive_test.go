package erase_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/approval"
	"docket/board/boardtest"
	"docket/board/delegation"
	"docket/board/githubhook"
	"docket/board/notify"
	"docket/board/policy"
	"docket/board/runs"
	"docket/board/schedule"
)

func TestAnArchivedProjectRefusesEveryWriteAndSaysWhy(t *testing.T) {
	m := newTeam(t, board.Options{})
	m.furnish()
	ctx, ana, claude := t.Context(), m.ana.Actor, m.claude.Actor
	secret := must(m.GitHub.ReplaceSecret(ctx, ana, "WEB")).Secret
	limited := m.Assistant(m.bob, account.NewToken{Assistant: "limited", Scope: board.Scope{Project: "WEB"}}).Actor
	m.wantRefusal("a member", m.ArchiveProject(ctx, m.bob.Actor, "WEB", true), board.Forbidden, "Only an admin")
	m.archive(true)
	m.archive(true)
	events := m.count(`SELECT count(*) FROM events`)
	ping := []byte(`{}`)
	for what, err := range map[string]error{
		"create":             errOf(m.CreateTask(ctx, ana, board.NewTask{Project: "WEB", Title: "x"})),
		"create in scope":    errOf(m.CreateTask(ctx, limited, board.NewTask{Title: "x"})),
		"subtask":            errOf(m.CreateTask(ctx, claude, board.NewTask{Parent: m.ready, Title: "x"})),
		"update":             errOf(m.UpdateTask(ctx, claude, board.TaskChange{Task: m.ready, Title: "x"})),
		"comment":            errOf3(m.AddComment(ctx, ana, board.NewComment{Task: m.ready, Body: "x"})),
		"attach":             errOf3(m.Attach(ctx, ana, board.NewAttachment{Task: m.ready, Name: "x", Content: strings.NewReader("x")})),
		"detach":             errOf(m.RemoveAttachment(ctx, ana, m.held, m.file)),
		"claim":              errOf(m.ClaimTask(ctx, claude, board.NewClaim{Task: m.held})),
		"claim in a project": errOf(m.ClaimTask(ctx, claude, board.NewClaim{Project: "WEB"})),
		"claim in scope":     errOf(m.ClaimTask(ctx, limited, board.NewClaim{})),
		"finish":             errOf(m.FinishTask(ctx, ana, board.Finish{Task: m.ready, Status: board.Completed})),
		"reopen":             errOf(m.Reopen(ctx, ana, m.ended, "")),
		"dismiss":            errOf(m.Dismiss(ctx, ana, m.ended, board.StuckFailed)),
		"delete a task":      m.DeleteTask(ctx, ana, m.ready),
		"ask":                errOf(m.Ask(ctx, claude, board.NewQuestion{Project: "WEB", Kind: board.Text, Prompt: "x"})),
		"permission":         errOf(m.AskPermission(ctx, claude, board.NewPermission{Project: "WEB", Prompt: "x", ExactAction: "x", Timeout: time.Minute})),
		"approve":            errOf(m.AnswerQuestion(ctx, ana, board.NewAnswer{Question: m.approval})),
		"withdraw":           errOf(m.WithdrawQuestion(ctx, claude, m.question, "")),
		"settings":           m.UpdateProject(ctx, ana, "WEB", board.ProjectChange{Name: "x"}),
		"policy":             m.SetPolicy(ctx, ana, "WEB", approval.NewPolicy{Policy: policy.Policy{Needed: 1}}),
		"label":              m.DeleteLabel(ctx, ana, "WEB", doomed),
		"template":           errOf(m.CreateTask(ctx, ana, board.NewTask{Project: "WEB", Template: "Release"})),
		"add a schedule":     errOf(m.Schedules.Add(ctx, ana, schedule.NewSchedule{Project: "WEB", Template: "Release", Cron: "0 9 * * *"})),
		"pause a schedule":   errOf(m.Schedules.Pause(ctx, ana, m.schedule)),
		"remove a schedule":  m.Schedules.Remove(ctx, ana, m.schedule),
		"add a channel":      errOf(m.Notifications.AddChannel(ctx, ana, notify.NewChannel{Kind: notify.WebhookChannel, Project: "WEB", Address: "https://example.com/x"})),
		"remove a channel":   m.Notifications.RemoveChannel(ctx, ana, m.channel),
		"disconnect GitHub":  m.GitHub.Disconnect(ctx, ana, "WEB"),
		"GitHub's hook": errOf(m.GitHub.Deliver(ctx, githubhook.Delivery{
			Project: "WEB", Event: "ping", MediaType: "application/json", Body: ping, Signature: boardtest.GitHubSignature(secret, ping),
		})),
		"A2A task":    errOf(m.Delegate(ctx, claude, message("", "second"), delegation.Parts{})),
		"A2A message": errOf(m.Delegate(ctx, claude, message(m.sent, "third"), delegation.Parts{})),
		"A2A cancel":  errOf(m.CancelDelegation(ctx, claude, m.sent)),
		"import":      errOf(m.Import(ctx, ana, board.PortableProject{Source: "CSV"}, board.Import{Project: "WEB"})),
		"dry run":     errOf(m.Import(ctx, ana, board.PortableProject{Source: "CSV"}, board.Import{Project: "WEB", DryRun: true})),
		"wait":        errOf(m.Wait(ctx, claude, board.Wait{Question: m.question, Timeout: time.Minute})),
		"handle":      errOf(m.WaitWithHandle(ctx, claude, board.Wait{Question: m.question})),
	} {
		m.wantRefusal(what, err, board.Conflict, "The project WEB is archived")
	}
	for what, err := range map[string]error{
		"the holder's finish":  errOf(m.FinishTask(ctx, claude, board.Finish{ClaimID: m.claim, Status: board.Completed})),
		"the holder's comment": errOf3(m.AddComment(ctx, claude, board.NewComment{Task: m.held, ClaimID: m.claim, Body: "x"})),
	} {
		m.wantRefusal(what, err, board.ClaimLost, "archived")
	}
	if now := m.count(`SELECT count(*) FROM events`); now != events {
		t.Errorf("there were %d events, and now there are %d", events, now)
	}
	m.mustBeValid()

	// An outsider is not told that it exists.
	check(m.Accounts.SetPrivate(ctx, ana, "WEB", true))
	outsider := m.Person("Omar", board.Member).Actor
	m.wantRefusal("an outsider", errOf(m.CreateTask(ctx, outsider, board.NewTask{Project: "WEB", Title: "x"})), board.NotFound, "There is no project")
	m.wantRefusal("an outsider", errOf(m.Reopen(ctx, outsider, m.ended, "")), board.NotFound, "There is no task")
	if listed := must(m.ArchivedProjects(ctx, outsider)); len(listed) > 0 {
		t.Errorf("an outsider lists %v", listed)
	}

	m.archive(false)
	must(m.AnswerQuestion(ctx, ana, board.NewAnswer{Question: m.approval}))
	must(m.ClaimTask(ctx, claude, board.NewClaim{Task: m.held}))
	m.mustBeValid()
}

func TestAnArchivedProjectLeavesCurrentWorkAndCanStillBeRead(t *testing.T) {
	m := newTeam(t, board.Options{})
	m.furnish()
	ctx, ana, bob, claude := t.Context(), m.ana.Actor, m.bob.Actor, m.claude.Actor
	current := func() []int {
		return []int{
			len(must(m.Overview(ctx, claude, "")).Projects) - 1, len(must(m.Projects(ctx, ana))) - 1,
			must(m.InboxCount(ctx, bob, board.ForMe)), must(m.Pulse(ctx, bob)).Waiting, len(must(m.Mentions(ctx, bob, board.Paging{})).Items),
			len(must(m.ListTasks(ctx, ana, board.TaskFilter{Assignee: "Ana"})).Items), len(must(m.Stuck(ctx, ana, "", board.Paging{})).Items),
		}
	}
	before := current()
	m.archive(true)
	if archived := current(); slices.Contains(before, 0) || slices.Max(archived) != 0 {
		t.Errorf("the lists had %v, and now have %v", before, archived)
	}
	exported := 0
	check(m.Export(ctx, ana, board.Export{
		Begin: func(board.PortableProject) error { return nil }, Task: func(board.PortableTask) error { exported++; return nil },
	}))
	for what, n := range map[string]int{
		"export":    exported,
		"search":    len(must(m.ListTasks(ctx, bob, board.TaskFilter{Query: doomed})).Items),
		"list":      len(must(m.ListTasks(ctx, claude, board.TaskFilter{Project: "WEB"})).Items),
		"archived":  len(must(m.ArchivedProjects(ctx, bob))),
		"questions": len(must(m.AllQuestions(ctx, claude, board.QuestionFilter{})).Items),
	} {
		if n == 0 {
			t.Errorf("%s has nothing", what)
		}
	}
	if q := must(m.Question(ctx, bob, m.approval)); q.MayAnswer || q.State != board.Unanswered {
		t.Errorf("the question is %+v", q)
	}
	if w := must(m.Wait(ctx, claude, board.Wait{Question: m.decided})); w.Question.Answer == nil {
		t.Errorf("an earlier answer cannot be read: %+v", w)
	}
	m.archive(false)
	if after := current(); !slices.Equal(after, before) {
		t.Errorf("the lists had %v, and after coming back %v", before, after)
	}
}

func TestWritesAcrossProjectsGoOnBesideAnArchivedOne(t *testing.T) {
	m := newTeam(t, board.Options{})
	m.furnish()
	ctx := t.Context()
	m.archive(true)
	other := must(m.CreateTask(ctx, m.claude.Actor, board.NewTask{Title: "In the only active project"})).Key
	if got := must(m.ClaimTask(ctx, m.claude.Actor, board.NewClaim{})).Task.Key; got != other {
		t.Errorf("claimed %s, want %s", got, other)
	}
	must(m.Runs.Append(ctx, m.claude.Actor, m.claim, nil, []byte("its last words\n")))
	check(m.BlankDecision(ctx, m.ana.Actor, m.decided))
	m.Assistant(m.bob, account.NewToken{Assistant: "claude", Scope: board.Scope{Project: "WEB"}, ReadOnly: true})
	check(m.Accounts.RevokeToken(ctx, m.bob.Actor, "claude", account.TokenID(m.claude.Token)))
	if q := must(m.Question(ctx, m.ana.Actor, m.approval)); q.State != board.Withdrawn {
		t.Errorf("the question of a revoked token is %s", q.State)
	}
	check(m.Accounts.UpdatePerson(ctx, m.ana.Actor, m.bob.Email, account.PersonChange{Disabled: new(true)}))
	if s := must(m.Schedules.Get(ctx, m.ana.Actor, m.schedule)); s.State != schedule.Stopped {
		t.Errorf("the schedule of a disabled person is %s", s.State)
	}
	m.mustBeValid()
}

func TestArchivingTellsHoldersAndHeldWaitsAtOnce(t *testing.T) {
	m := newTeam(t, board.Options{})
	m.furnish()
	ctx, claude := t.Context(), m.claude.Actor
	handle := must(m.WaitWithHandle(ctx, claude, board.Wait{Question: m.approval})).ID
	lost, refused := make(chan string), make(chan error)
	go func() {
		lost <- must(m.Wait(ctx, claude, board.Wait{Tasks: []string{m.held}, ClaimID: m.claim, Timeout: 4 * time.Minute})).ClaimLost
	}()
	waits := []func() error{
		func() error {
			return errOf(m.Wait(ctx, claude, board.Wait{Question: m.question, Timeout: 4 * time.Minute}))
		},
		func() error {
			return errOf(m.ClaimTask(ctx, claude, board.NewClaim{Project: "WEB", Label: "none", Timeout: 4 * time.Minute}))
		},
		func() error {
			return m.FollowDelegation(ctx, claude, m.sent, func(delegation.View) bool { return true })
		},
	}
	for _, wait := range waits {
		go func() { refused <- wait() }()
	}
	m.until(func() bool { load := m.Load(); return load.Waits+load.Streams == len(waits)+1 })
	m.archive(true)
	if why := <-lost; !strings.Contains(why, "archived") {
		t.Errorf("the holder was told %q", why)
	}
	for range waits {
		m.wantRefusal("a held wait", <-refused, board.Conflict, "WEB is archived")
	}
	if h := must(m.Handle(ctx, claude, handle)); h.Status != board.Completed || h.Reply.Waited.Ended {
		t.Errorf("the handle is %+v", h)
	}
}

func TestNothingFiresOrRemindsInAnArchivedProjectNorCatchesUpAfterwards(t *testing.T) {
	m := newTeam(t, board.Options{SweepEvery: 5 * time.Millisecond})
	ctx := t.Context()
	must(m.Notifications.AddChannel(ctx, m.bob.Actor, notify.NewChannel{Kind: notify.NtfyChannel, Address: "https://example.com/bob"}))
	m.furnish()
	must(m.SaveTemplate(ctx, m.ana.Actor, m.add(board.NewTask{Project: "OPS", Title: "Tick"}), "Tick"))
	must(m.Schedules.Add(ctx, m.ana.Actor, schedule.NewSchedule{Project: "OPS", Template: "Tick", Cron: "0 * * * *"}))
	// OPS's schedule is due with WEB's and comes after it, so its firing shows that a sweep has passed.
	pass := func(d time.Duration) (firings, notices int) {
		const ofProject = `SELECT count(*) FROM firings f JOIN schedules s ON s.id = f.schedule_id JOIN projects p ON p.id = s.project_id WHERE p.key = `
		before := m.count(ofProject + `'OPS'`)
		m.Clock.Advance(d)
		m.until(func() bool { return d < time.Hour || m.count(ofProject+`'OPS'`) > before })
		for range 3 {
			must(m.Notifications.TakeDeliveries(ctx, 0))
		}
		return m.count(ofProject + `'WEB'`), m.count(`SELECT count(*) FROM deliveries WHERE reason IN ('asked', 'reminder', 'escalated', 'stuck')`)
	}
	m.archive(true)
	if firings, notices := pass(72 * time.Hour); firings+notices > 0 {
		t.Errorf("while archived there were %d firings and %d notices", firings, notices)
	}
	if due := m.count(`SELECT (SELECT count(remind_at) FROM questions WHERE state = 'open') + (SELECT count(notify_at) FROM stuck)`); due > 0 {
		t.Errorf("%d notices stay due, so each look would find them again", due)
	}
	m.archive(false)
	if s := must(m.Schedules.Get(ctx, m.ana.Actor, m.schedule)); !s.Next[0].After(m.Clock.Now()) {
		t.Errorf("the schedule is next due at %v", s.Next[0])
	}
	if firings, notices := pass(0); firings+notices > 0 {
		t.Errorf("on coming back there were %d firings and %d notices", firings, notices)
	}
	if firings, notices := pass(time.Hour); firings != 1 || notices == 0 {
		t.Errorf("an hour later there were %d firings and %d notices", firings, notices)
	}
}

func TestUnfinishedSessionsAreListedOnceTheirTaskOrProjectIsGone(t *testing.T) {
	m := newTeam(t, board.Options{})
	ctx, ana, claude := t.Context(), m.ana.Actor, m.claude.Actor
	run := func(session string, f board.Finish) string {
		key := m.add(board.NewTask{})
		f.ClaimID = must(m.ClaimTask(ctx, claude, board.NewClaim{Task: key})).ClaimID
		must(m.Runs.Describe(ctx, claude, f.ClaimID, runs.Report{Session: session, Checkpoint: "a2a:"}))
		must(m.FinishTask(ctx, claude, f))
		return key
	}
	want := func(a board.Actor, want ...string) {
		t.Helper()
		var got []string
		for _, s := range must(m.Runs.Abandoned(ctx, a, board.Paging{})).Items {
			got = append(got, s.Session)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s is given %q, want %q", a.Who().Name, got, want)
		}
	}
	other := m.Assistant(m.ana, account.NewToken{Assistant: "other"}).Actor
	elsewhere := m.Assistant(m.bob, account.NewToken{Assistant: "claude", Scope: board.Scope{Project: "OPS"}}).Actor
	check(m.DeleteTask(ctx, ana, run("finished", board.Finish{Status: board.Completed})))
	check(m.DeleteTask(ctx, ana, run("deleted", board.Finish{HandBack: true})))
	archived := run("archived", board.Finish{HandBack: true})
	must(m.FinishTask(ctx, ana, board.Finish{Task: archived, Status: board.Completed}))
	must(m.Archive(ctx, ana, archived, true))
	open := run("open", board.Finish{HandBack: true})
	want(other, "deleted", "archived")
	m.archive(true)
	want(other, "deleted", "archived", "open")
	want(elsewhere)
	if r := must(m.Runs.List(ctx, claude, open, board.Paging{})).Items[0]; !r.Abandoned {
		t.Errorf("the run is %+v", r)
	}
	check(m.DeleteProject(ctx, ana, "WEB", "WEB"))
	check(m.FinishDeleting(ctx))
	want(claude, "deleted", "archived", "open")
	want(other)
	m.Clock.Advance(31 * 24 * time.Hour)
	want(claude)
}
