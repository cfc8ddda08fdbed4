package main

import (
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
	"github.com/a2aproject/a2a-go/v2/a2asrv/taskstore"
)

// delegating is a shop whose worker hands its tasks to a remote agent.
type delegating struct {
	*shop
	remote remoteSide
	worker runningWorker
	ana    person
}

func (s *shop) delegateTo(remote remoteSide) *delegating {
	d := &delegating{shop: s, remote: remote, ana: signInAna(s.t, s.server)}
	_, token := remote.address()
	s.env = append(s.env, "DOCKET_A2A_TOKEN="+token)
	d.startWorker()
	return d
}

func (d *delegating) startWorker() {
	card, _ := d.remote.address()
	d.worker = d.workWith("--a2a", card, "--lease", "3s")
}

func (d *delegating) stopWorker(signal syscall.Signal) {
	must(0, d.worker.Process.Signal(signal))
	_ = receive(d.t, d.worker.exited, "the worker to stop")
}

// hand adds a task, and waits until the remote agent has it and the board knows.
func (d *delegating) hand(title string) string {
	d.t.Helper()
	key := d.add(title)
	wantIn(d.t, d.remote.take(), title)
	d.until("the remote task is recorded", func() bool { return strings.Contains(d.logOf(key), "has it as task") })
	return key
}

func (d *delegating) awaitQuestion(key string) {
	d.t.Helper()
	d.until(key+" has a question", func() bool { return d.card(key).Status == "input_required" })
}

func (d *delegating) finish(key string) {
	d.t.Helper()
	d.remote.complete("Result of "+key, nil)
	wantIn(d.t, d.ends(key, "completed").Result, "Result of "+key)
}

// delegations are run in order against each kind of remote agent. tasks is how many remote tasks a case may start.
var delegations = []struct {
	name  string
	tasks int
	run   func(*delegating)
}{
	{"files and a blocker's result", 2, func(d *delegating) {
		first := d.hand("Draw")
		second := d.planner.call("create_task", object{"title": "Print", "description": "Not " + d.token, "blocked_by": first}).Task.Key
		d.attach(second, "paper.txt", "A4")
		d.remote.report("Mixing the paint")
		d.until("the status is on the card", func() bool { return strings.Contains(d.card(first).StatusMessage, "Mixing the paint") })
		large := strings.Repeat("0123456789", 900_000)
		d.remote.complete("A heron", map[string]string{"heron.txt": "grey"})
		sent := d.remote.take()
		wantIn(d.t, sent, "Print", "A heron", "heron.txt=grey", "paper.txt=A4")
		for _, unwanted := range []string{d.token, d.server.url, "get_task", "ask_human", "DOCKET_"} {
			if strings.Contains(sent, unwanted) {
				d.t.Errorf("the remote agent got %q in %s", unwanted, sent)
			}
		}
		d.remote.complete("Printed", map[string]string{"large.txt": large})
		if result := d.ends(second, "completed").Result; result != "Printed" || d.filesOf(second)["large.txt"] != large {
			d.t.Errorf("the result is %q, with the files %v", result, d.card(second).Attachments)
		}
		wantIn(d.t, d.logOf(first), "Mixing the paint")
	}},
	{"a question", 1, func(d *delegating) {
		key := d.hand("Name it")
		d.remote.ask("Which name?")
		d.awaitQuestion(key)
		d.ana.answer("Which name?", url.Values{"value": {"Juniper"}})
		wantIn(d.t, d.remote.answer(), "Juniper")
		d.finish(key)
	}},
	{"an answer for another worker", 1, func(d *delegating) {
		key := d.hand("Colour it")
		d.remote.ask("Which colour?")
		d.worker.log.await(d.t, key+" waits for an answer")
		d.stopWorker(syscall.SIGTERM)
		d.ana.answer("Which colour?", url.Values{"value": {"Teal"}})
		d.token = d.home.token("second worker")
		d.startWorker()
		wantIn(d.t, d.remote.answer(), "Teal")
		d.finish(key)
	}},
	{"a cancel", 1, func(d *delegating) {
		key := d.hand("Not needed")
		d.planner.call("cancel_task", object{"task": key})
		d.remote.awaitCancel()
		d.ends(key, "cancelled")
	}},
	{"a cancel during a question", 1, func(d *delegating) {
		key := d.hand("Not needed either")
		d.remote.ask("Really?")
		d.awaitQuestion(key)
		d.planner.call("cancel_task", object{"task": key})
		d.remote.awaitCancel()
		d.ends(key, "cancelled")
	}},
	{"a failure and its retry", 2, func(d *delegating) {
		key := d.planner.call("create_task", object{"title": "Build", "retries": 1}).Task.Key
		d.remote.take()
		d.remote.fail("No compiler")
		wantIn(d.t, d.remote.take(), "No compiler")
		d.remote.fail("No linker")
		wantIn(d.t, d.ends(key, "failed").Summary, "The remote agent failed.", "No linker")
	}},
	{"a declined review", 2, func(d *delegating) {
		key := d.planner.call("create_task", object{"title": "Write", "needs_review": true}).Task.Key
		d.remote.take()
		d.remote.complete("Draft one", nil)
		d.worker.log.await(d.t, key+" waits for review")
		d.ana.submit("/q/"+d.read(key).Questions[0].ID, url.Values{"decision": {"decline"}, "note": {"Shorter"}})
		wantIn(d.t, d.remote.take(), "Draft one", "Shorter")
		d.remote.complete("Draft two", nil)
		d.until("the second draft is in review", func() bool { return len(d.read(key).Questions) == 2 })
	}},
	{"a remote that is down", 2, func(d *delegating) {
		running := d.hand("Long")
		d.remote.setDown(true)
		d.until("the card says so", func() bool { return strings.Contains(d.card(running).StatusMessage, "Waiting for the remote agent") })
		d.stopWorker(syscall.SIGTERM)
		waiting := d.add("Later")
		d.startWorker()
		d.worker.log.await(d.t, "Claiming nothing until the remote agent is back")
		if runs := runsOn(d.server, d.token, waiting); len(runs) > 0 {
			d.t.Errorf("it was claimed: %+v", runs)
		}
		d.remote.setDown(false)
		d.finish(running)
		d.remote.take()
		d.finish(waiting)
	}},
	{"a killed worker", 1, func(d *delegating) {
		key := d.hand("Once")
		d.stopWorker(syscall.SIGKILL)
		d.startWorker()
		d.until("the next run goes on with it", func() bool { return strings.Contains(d.logOf(key), "Going on with the remote task") })
		d.finish(key)
	}},
}

func TestA2AWorkerDelegates(t *testing.T) {
	t.Parallel()
	for name, newRemote := range map[string]func(*testing.T) remoteSide{
		"sdk streaming": func(t *testing.T) remoteSide { return newSDKRemote(t, a2a.TransportProtocolJSONRPC, true) },
		"sdk polling":   func(t *testing.T) remoteSide { return newSDKRemote(t, a2a.TransportProtocolHTTPJSON, false) },
		"docket":        func(t *testing.T) remoteSide { return newDocketRemote(t) },
	} {
		t.Run(name, func(t *testing.T) {
			d := newShop(t).delegateTo(newRemote(t))
			for _, c := range delegations {
				t.Log(c.name)
				before := d.remote.started()
				c.run(d)
				if n := d.remote.started() - before; n != c.tasks {
					t.Errorf("%s: %d remote tasks were started, want %d", c.name, n, c.tasks)
				}
			}
		})
	}
}

func TestA2AWorkerPassesOnADeclineAMessageAndALateCancel(t *testing.T) {
	s := newShop(t)
	remote := newDocketRemote(t)
	d := s.delegateTo(remote)
	key := d.hand("Paint")
	remote.ask("Which shade?")
	d.awaitQuestion(key)
	d.ana.answer("Which shade?", url.Values{"decision": {"decline"}, "note": {"Any"}})
	wantIn(t, remote.answer(), `"state":"declined"`, "Any")
	remote.ask("Which brush?")
	d.awaitQuestion(key)
	signInAna(t, remote.server).answer("Which brush?", url.Values{"value": {"Wide"}})
	remote.answer()
	d.until("the question is withdrawn", func() bool { return d.card(key).Status == "working" })
	d.ana.submit("/t/"+key+"/comment", url.Values{"body": {"@worker use blue"}})
	d.until("the message is there", func() bool {
		comments := remote.read(remote.key).Comments
		return len(comments) == 1 && strings.Contains(comments[0].Body, "use blue")
	})
	d.until("the log says so", func() bool { return strings.Contains(d.logOf(key), "A message was passed on") })
	d.stopWorker(syscall.SIGTERM)
	d.planner.call("cancel_task", object{"task": key})
	d.startWorker()
	remote.awaitCancel()

	key = d.hand("Done by hand")
	d.stopWorker(syscall.SIGTERM)
	d.planner.call("finish_task", object{"claim_id": d.planner.call("claim_task", object{"task": key}).ClaimID, "outcome": "completed"})
	d.startWorker()
	remote.awaitCancel()
}

func TestA2AWorkerCancelsTheRemoteTasksOfWhatIsDeletedOrArchived(t *testing.T) {
	s := newShop(t)
	remote := newSDKRemote(t, a2a.TransportProtocolJSONRPC, true)
	d := s.delegateTo(remote)
	key := d.hand("Deleted")
	d.stopWorker(syscall.SIGTERM)
	d.ana.submit("/t/"+key+"/delete", url.Values{})
	d.startWorker()
	remote.awaitCancel()

	key = d.hand("In an archived project")
	d.run("project", "archive", "WEB")
	remote.awaitCancel()
	d.run("project", "unarchive", "WEB")
	wantIn(t, remote.take(), "In an archived project") // a new remote task, since the first was cancelled
	d.finish(key)

	d.hand("In a deleted project")
	d.stopWorker(syscall.SIGTERM)
	d.run("project", "archive", "WEB")
	d.run("project", "delete", "WEB", "--confirm", "WEB")
	d.startWorker()
	remote.awaitCancel()
}

func TestA2AWorkerReadsEachKindOfOutput(t *testing.T) {
	s := newShop(t)
	remote := newSDKRemote(t, a2a.TransportProtocolJSONRPC, true)
	elsewhere := untouched(t)
	remote.others.HandleFunc("/own", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "fetched") })
	remote.others.Handle("/moved", http.RedirectHandler(elsewhere, http.StatusFound))
	d := s.delegateTo(remote)
	wantIn(t, d.ends(d.add("Quick one"), "completed").Result, "At once")

	key := d.hand("Files")
	if session := runsOn(d.server, d.token, key)[0].Session; session != string(remote.turn.TaskID) {
		t.Errorf("the session is %q, want %q", session, remote.turn.TaskID)
	}
	remote.report("Your token is " + sdkToken)
	remote.completeWith(a2a.NewTextPart("One "), a2a.NewTextPart("text "+sdkToken),
		&a2a.Part{Content: a2a.Raw("up"), Filename: "../../a\x00.txt"}, &a2a.Part{Content: a2a.Raw("twin"), Filename: `C:\a.txt`},
		&a2a.Part{Content: a2a.URL(remote.URL + "/own"), Filename: "own.txt"}, &a2a.Part{Content: a2a.URL(remote.URL + "/moved"), Filename: "moved.txt"},
		&a2a.Part{Content: a2a.URL(elsewhere + "/far"), Filename: "far.txt"}, &a2a.Part{Content: a2a.URL("s3://bucket/key")})
	result := d.ends(key, "completed").Result
	if want := map[string]string{"a.txt": "up", key + "-1-a.txt": "twin", "own.txt": "fetched"}; !maps.Equal(d.filesOf(key), want) {
		t.Errorf("the files are %v", d.filesOf(key))
	}
	wantIn(t, result, "One text xxxx")
	wantIn(t, string(readAPI(d.server, d.token, "/tasks/"+key)), `"url":"`+remote.URL+`/moved"`, `"url":"`+elsewhere+`/far"`, "s3://bucket/key")
	if said := result + d.logOf(key) + d.worker.log.String(); strings.Contains(said, sdkToken) {
		t.Errorf("the token is in %s", said)
	}

	key = d.planner.call("create_task", object{"title": "Count", "retries": 1, "result_schema": `{"type":"object","required":["n"]}`}).Task.Key
	wantIn(t, remote.take(), `"required"`)
	remote.complete("Three", nil)
	remote.take()
	remote.completeWith(a2a.NewTextPart("Here it is"), a2a.NewDataPart(object{"n": 3}))
	wantIn(t, d.ends(key, "completed").Result, `{"n":3}`)

	key = d.hand("Refused")
	remote.setState(a2a.TaskStateRejected, "Not my trade")
	wantIn(t, d.ends(key, "failed").Summary, "rejected the task. Not my trade")
}

func TestA2AWorkerRelaysDeclinesAndAuthorization(t *testing.T) {
	s := newShop(t)
	remote := newSDKRemote(t, a2a.TransportProtocolJSONRPC, true)
	d := s.delegateTo(remote)
	key := d.hand("Book")
	remote.ask("Which day?")
	d.awaitQuestion(key)
	d.ends(d.add("Quick, in the only slot"), "completed")
	d.ana.submit("/t/"+key+"/comment", url.Values{"body": {"@worker by train"}})
	d.ana.answer("Which day?", url.Values{"decision": {"decline"}, "note": {"You choose"}})
	wantIn(t, remote.answer(), "Ana declined to answer", "You choose", "by train")
	remote.setState(a2a.TaskStateAuthRequired, "Sign in to the calendar")
	d.awaitQuestion(key)
	d.ana.answer("The remote agent needs authorization", url.Values{})
	// The SDK's server takes no message in this state, and goes on by itself.
	d.until("the agent has been told", func() bool { return strings.Contains(d.logOf(key), "did not take the answer") })
	remote.setState(a2a.TaskStateAuthRequired, "And to the bank")
	d.awaitQuestion(key)
	d.ana.answer("The remote agent needs authorization", url.Values{"decision": {"decline"}, "note": {"Never"}})
	remote.awaitCancel()
	wantIn(t, d.ends(key, "failed").Summary, "Ana declined to authorize", "Never")
}

func TestA2AWorkerDoesNotRepeatATaskWhoseReplyWasLost(t *testing.T) {
	t.Parallel()
	t.Run("it finds the task", func(t *testing.T) {
		s := newShop(t)
		listing := taskstore.NewInMemory(&taskstore.InMemoryStoreConfig{Authenticator: func(context.Context) (string, error) { return "docket", nil }})
		remote := newSDKRemote(t, a2a.TransportProtocolJSONRPC, true, a2asrv.WithTaskStore(listing))
		remote.loseReply.Store(true)
		d := s.delegateTo(remote)
		d.finish(d.hand("Pay"))
		if n := remote.started(); n != 1 {
			t.Errorf("it was started %d times", n)
		}
	})
	t.Run("it asks if the agent cannot list tasks", func(t *testing.T) {
		s := newShop(t)
		remote := newSDKRemote(t, a2a.TransportProtocolJSONRPC, true)
		remote.loseReply.Store(true)
		d := s.delegateTo(remote)
		key := d.add("Pay")
		remote.take()
		first := remote.turn.Message.ID
		d.worker.log.await(t, key+" waits for an answer")
		d.stopWorker(syscall.SIGKILL)
		if n := remote.started(); n != 1 {
			t.Errorf("it was started %d times", n)
		}
		d.ana.answer("The remote agent may have this task already", url.Values{})
		d.startWorker()
		if remote.take(); remote.turn.Message.ID != first {
			t.Errorf("the messageId was %s, and is now %s", first, remote.turn.Message.ID)
		}
		d.finish(key)
	})
}

// untouched is the address of a server that nothing may call.
func untouched(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("another origin was asked for %s", r.URL) }))
	t.Cleanup(server.Close)
	return server.URL
}

func TestA2AWorkerRefusesWhatCannotWork(t *testing.T) {
	s := newShop(t)
	key := s.add("Stays ready")
	remote, elsewhere := newSDKRemote(t, a2a.TransportProtocolJSONRPC, true), untouched(t)
	remote.others.Handle("/moved", http.RedirectHandler(elsewhere, http.StatusFound))
	remote.others.Handle("/foreign", a2asrv.NewStaticAgentCardHandler(&a2a.AgentCard{
		SupportedInterfaces: []*a2a.AgentInterface{a2a.NewAgentInterface(elsewhere, a2a.TransportProtocolJSONRPC)},
	}))
	env := slices.Clip(s.env)
	for _, c := range []struct{ token, args, says string }{
		{sdkToken, remote.URL + " -- cat", "takes no command"},
		{sdkToken, remote.URL + " --worktree", "are for a command"},
		{sdkToken, remote.URL + " --acp", "are for a command"},
		{sdkToken, "agent.json", "must be the address of an agent card"},
		{s.token, remote.URL, "must not get the worker's own token"},
		{"wrong", remote.URL, "HTTP 401"},
		{sdkToken, remote.URL + "/moved", "not its card's origin"},
		{sdkToken, remote.URL + "/foreign", "its card names the endpoint"},
	} {
		s.env = append(env, "DOCKET_TOKEN="+s.token, "DOCKET_A2A_TOKEN="+c.token) //nolint:gocritic // each case starts from env
		_, said, err := s.try(append([]string{"work", "--url", s.server.url, "--a2a"}, strings.Fields(c.args)...)...)
		if wantIn(t, said, c.says); err == nil {
			t.Errorf("%s exited with 0", c.args)
		}
	}
	if runs := runsOn(s.server, s.token, key); len(runs) > 0 {
		t.Errorf("it was claimed: %+v", runs)
	}
}
