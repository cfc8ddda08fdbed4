package a2a_test

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2asrv"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	agent "docket/web/a2a"
)

// hush is in the project's name and in every text of a task, and in no reply to a caller that may not see them.
const hush = "Hush"

// act is what a request does, which decides who may make it.
type act int

const (
	readsCard act = iota
	listsTasks
	startsTask
	readsTask
	changesTask
	readsPush
	removesPush
	acts
)

// accessRow is one request, in both bindings. Its texts hold the placeholders of [sentTask].
type accessRow struct {
	act
	// method and params are JSON-RPC's. route is HTTP+JSON's, where a POST has the params as its body.
	method, route, params string
}

const (
	firstMessage = `{"message": {"messageId": "{fresh}", "role": "ROLE_USER", "parts": [{"text": "More"}]}, "configuration": {"returnImmediately": true}}`
	laterMessage = `{"message": {"messageId": "{fresh}", "taskId": "{task}", "role": "ROLE_USER", "parts": [{"text": "More"}]}, "configuration": {"returnImmediately": true}}`
	pushesRoute  = "/tasks/{task}/pushNotificationConfigs"
)

// accessTable has the rows for each method of the SDK's handler.
var accessTable = map[string][]accessRow{
	"GetExtendedAgentCard": {
		{readsCard, "GetExtendedAgentCard", "GET /extendedAgentCard", `{}`},
	},
	"ListTasks": {{listsTasks, "ListTasks", "GET /tasks", `{}`}},
	"SendMessage": {
		{startsTask, "SendMessage", "POST /message:send", firstMessage},
		{changesTask, "SendMessage", "POST /message:send", laterMessage},
	},
	"SendStreamingMessage": {
		{startsTask, "SendStreamingMessage", "POST /message:stream", firstMessage},
		{changesTask, "SendStreamingMessage", "POST /message:stream", laterMessage},
	},
	"GetTask": {{readsTask, "GetTask", "GET /tasks/{task}", `{"id": "{task}"}`}},
	"SubscribeToTask": {
		{readsTask, "SubscribeToTask", "POST /tasks/{task}:subscribe", `{"id": "{task}"}`},
		{readsTask, "SubscribeToTask", "GET /tasks/{task}:subscribe", `{"id": "{task}"}`},
	},
	"CancelTask": {{changesTask, "CancelTask", "POST /tasks/{task}:cancel", `{"id": "{task}"}`}},

	"CreateTaskPushConfig": {{changesTask, "CreateTaskPushNotificationConfig", "POST " + pushesRoute, `{"taskId": "{task}", "id": "hook", "url": "{hook}"}`}},
	"GetTaskPushConfig":    {{readsPush, "GetTaskPushNotificationConfig", "GET " + pushesRoute + "/hook", `{"taskId": "{task}", "id": "hook"}`}},
	"ListTaskPushConfigs":  {{readsPush, "ListTaskPushNotificationConfigs", "GET " + pushesRoute, `{"taskId": "{task}"}`}},
	"DeleteTaskPushConfig": {{removesPush, "DeleteTaskPushNotificationConfig", "DELETE " + pushesRoute + "/hook", `{"taskId": "{task}", "id": "hook"}`}},
}

// verdict is what a caller gets.
type verdict string

const (
	served    verdict = "served"
	emptyList verdict = "served, but without the task"
	noPush    verdict = "kept from another token's push configuration"
	noToken   verdict = "refused with 401"
	readOnly  verdict = "refused with 403"
	noTask    verdict = "told what it is told of a task that does not exist"
	noProject verdict = "told what it is told of a project that does not exist"
)

// verdicts are for readsCard, listsTasks, startsTask, readsTask, changesTask, readsPush and removesPush.
type verdicts [acts]verdict

func always(v verdict) verdicts { return verdicts{v, v, v, v, v, v, v} }

var (
	sendersOtherToken = verdicts{served, served, served, served, served, noPush, noPush}
	notItsTask        = verdicts{served, emptyList, served, noTask, noTask, noTask, noTask}
)

// accessCallers each make a caller, after Ben's assistant has sent a task. Most are that same assistant, so that only the token's
// scope or Ben's rights keep them from the task.
var accessCallers = map[string]struct {
	gets verdicts
	// submitOnly is the kind of the assistant that sends the task.
	submitOnly bool
	header     func(*accessWorld, sentTask) http.Header
}{
	"the sender": {gets: always(served), header: func(_ *accessWorld, s sentTask) http.Header { return s.sender }},
	"no token":   {gets: always(noToken), header: func(*accessWorld, sentTask) http.Header { return http.Header{} }},
	"an admin's cookie": {gets: always(noToken), header: func(w *accessWorld, _ sentTask) http.Header {
		return withCookie(http.Header{}, w.ana)
	}},
	"a session as a token": {gets: always(noToken), header: func(w *accessWorld, _ sentTask) http.Header { return bearing(w.ana.Session) }},
	"a revoked token": {gets: always(noToken), header: func(w *accessWorld, s sentTask) http.Header {
		w.ok(w.Accounts.Revoke(w.t.Context(), w.ben.Actor, s.assistant))
		return s.sender
	}},
	"a read-only token": {gets: verdicts{served, served, readOnly, served, readOnly, noPush, noPush}, header: func(w *accessWorld, s sentTask) http.Header {
		return w.token(w.ben, account.NewToken{Assistant: s.assistant, ReadOnly: true})
	}},
	// It may still stop the pushes that it asked for.
	"a viewer's token": {gets: verdicts{served, served, readOnly, served, readOnly, served, served}, header: func(w *accessWorld, s sentTask) http.Header {
		w.ok(w.Accounts.UpdatePerson(w.t.Context(), w.ana.Actor, w.ben.Email, account.PersonChange{Role: board.Viewer}))
		return s.sender
	}},
	"the project's token": {gets: sendersOtherToken, header: func(w *accessWorld, s sentTask) http.Header {
		return w.token(w.ben, account.NewToken{Assistant: s.assistant, Scope: board.Scope{Project: "WEB"}})
	}},
	"another project's token": {gets: always(noProject), header: func(w *accessWorld, s sentTask) http.Header {
		return w.token(w.ben, account.NewToken{Assistant: s.assistant, Scope: board.Scope{Project: "OPS"}})
	}},
	"outside a private project": {gets: always(noProject), header: func(w *accessWorld, s sentTask) http.Header {
		w.ok(w.Accounts.SetPrivate(w.t.Context(), w.ana.Actor, "WEB", true))
		return s.sender
	}},
	"the task's token": {gets: sendersOtherToken, header: func(w *accessWorld, s sentTask) http.Header {
		return w.token(w.ben, account.NewToken{Assistant: s.assistant, Scope: board.Scope{Task: s.id}})
	}},
	"another task's token": {gets: notItsTask, header: func(w *accessWorld, s sentTask) http.Header {
		other, err := w.CreateTask(w.t.Context(), w.ana.Actor, board.NewTask{Project: "WEB", Title: "Elsewhere"})
		w.ok(err)
		return w.token(w.ben, account.NewToken{Assistant: s.assistant, Scope: board.Scope{Task: other.Key}})
	}},
	"the token of a claim on the task": {gets: notItsTask, header: func(w *accessWorld, s sentTask) http.Header {
		claimed, err := w.ClaimTask(w.t.Context(), w.worker.Actor, board.NewClaim{Task: s.id, WithToken: true})
		w.ok(err)
		return bearing(claimed.Token)
	}},
	"an admin's assistant that did not send it": {gets: notItsTask, header: func(w *accessWorld, _ sentTask) http.Header {
		return bearing(w.worker.Token)
	}},
	"submit-only, with its own task": {gets: always(served), submitOnly: true, header: func(_ *accessWorld, s sentTask) http.Header { return s.sender }},
	"submit-only, with another's task": {gets: notItsTask, submitOnly: true, header: func(w *accessWorld, _ sentTask) http.Header {
		return w.token(w.ben, account.NewToken{Assistant: "rival", SubmitOnly: true})
	}},
}

// accessWorld is a served board with the projects WEB and OPS, the admin Ana with her assistant worker, and the member Ben.
type accessWorld struct {
	*boardtest.Board
	t        *testing.T
	ana, ben boardtest.Person
	worker   boardtest.Assistant
	server   *httptest.Server
}

func newAccessWorld(t *testing.T) *accessWorld {
	t.Parallel()
	w := &accessWorld{Board: boardtest.New(t, board.Options{RateLimit: 100_000}), t: t}
	w.ana, w.ben = w.Person("Ana", board.Admin), w.Person("Ben", board.Member)
	w.Project(board.NewProject{Key: "WEB", Name: hush})
	w.Project(board.NewProject{Key: "OPS"})
	w.worker = w.Assistant(w.ana, account.NewToken{Assistant: "worker"})
	w.server = httptest.NewServer(agent.New(agent.Options{Board: w.Board.Board, PublicURL: "https://docket.test", Logger: slog.New(slog.NewTextHandler(t.Output(), nil))}))
	t.Cleanup(func() {
		w.Drain()
		w.server.Close()
	})
	return w
}

func (w *accessWorld) ok(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func bearing(token string) http.Header { return http.Header{"Authorization": {"Bearer " + token}} }

func withCookie(h http.Header, p boardtest.Person) http.Header {
	h.Set("Cookie", "docket_session="+p.Session+"; __Host-docket_session="+p.Session)
	h.Set("Docket-Proof", p.Proof)
	return h
}

func (w *accessWorld) token(owner boardtest.Person, n account.NewToken) http.Header {
	return bearing(w.Assistant(owner, n).Token)
}

// sentTask gives the placeholders their values.
type sentTask struct {
	project, id, assistant string
	sender                 http.Header
}

// accessReply holds a whole body, or a stream's first event.
type accessReply struct {
	status       int
	body, header string
}

func (r accessReply) isServed() bool {
	return r.status/100 == 2 && !strings.Contains(r.body, `"error":`)
}

var errorTime = regexp.MustCompile(`"timestamp":"[^"]*"`)

// blanked hides what a reply quotes from the request, and the time that the SDK puts in an error.
func (s sentTask) blanked(r accessReply) accessReply {
	r.body = strings.NewReplacer(s.id, "{task}", s.project, "{project}").Replace(errorTime.ReplaceAllString(r.body, ""))
	return r
}

var accessBindings = []string{"JSON-RPC", "HTTP+JSON"}

func (w *accessWorld) request(binding string, header http.Header, row accessRow, s sentTask) accessReply {
	w.t.Helper()
	verb, path, _ := strings.Cut(row.route, " ")
	body := row.params
	if binding == "JSON-RPC" {
		verb, path, body = http.MethodPost, "/jsonrpc", fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": %q, "params": %s}`, row.method, row.params)
	} else if verb != http.MethodPost {
		body = ""
	}
	fill := strings.NewReplacer("{task}", s.id, "{fresh}", rand.Text(), "{hook}", w.server.URL+"/"+hush).Replace
	r, err := http.NewRequestWithContext(w.t.Context(), verb, w.server.URL+"/a2a/projects/"+s.project+fill(path), strings.NewReader(fill(body)))
	w.ok(err)
	r.Header = header.Clone()
	r.Header.Set("A2A-Version", "1.0")
	r.Header.Set("Content-Type", "application/json")
	response, err := w.server.Client().Do(r)
	w.ok(err)
	defer response.Body.Close()
	response.Header.Del("Date")
	response.Header.Del("Content-Length")
	reply := accessReply{status: response.StatusCode, header: fmt.Sprint(response.Header)}
	if response.Header.Get("Content-Type") == "text/event-stream" {
		for lines := bufio.NewScanner(response.Body); reply.body == "" && lines.Scan(); {
			if data, found := strings.CutPrefix(lines.Text(), "data: "); found {
				reply.body = data
			}
		}
		if !reply.isServed() {
			w.t.Errorf("%s over %s opened a stream only to refuse: %v", row.method, binding, reply)
		}
		return reply
	}
	text, err := io.ReadAll(response.Body)
	w.ok(err)
	reply.body = string(text)
	return reply
}

// send has a new assistant send a task, with a push configuration.
func (w *accessWorld) send(owner boardtest.Person, n account.NewToken) sentTask {
	w.t.Helper()
	n.Assistant = "sender-" + rand.Text()[:8]
	s := sentTask{project: "WEB", assistant: n.Assistant, sender: w.token(owner, n)}
	row := accessTable["SendMessage"][0]
	row.params = strings.Replace(row.params, "More", hush, 1)
	r := w.request("HTTP+JSON", s.sender, row, s)
	var made struct{ Task struct{ ID string } }
	w.ok(json.Unmarshal([]byte(r.body), &made))
	s.id = made.Task.ID
	if pushed := w.request("HTTP+JSON", s.sender, accessTable["CreateTaskPushConfig"][0], s); !r.isServed() || !pushed.isServed() {
		w.t.Fatalf("sending a task: %v, %v", r, pushed)
	}
	return s
}

// wants makes a request and checks its verdict.
func (w *accessWorld) wants(want verdict, binding string, header http.Header, row accessRow, s sentTask) {
	w.t.Helper()
	var r accessReply
	changed := w.Changes(func() { r = w.request(binding, header, row, s) })
	shown := strings.Contains(r.body, hush)
	missing, right := s, false
	switch want {
	case served:
		right = r.isServed() && (shown || row.act == startsTask || row.act == changesTask || row.act == removesPush)
		right = right && (binding != "JSON-RPC" || strings.Contains(r.body, `"result":`))
	case noPush:
		right = r.isServed() || strings.Contains(r.body, "no push config")
	case emptyList:
		right = r.isServed() && !strings.Contains(r.body, s.id)
	case noToken:
		right = r.status == http.StatusUnauthorized && strings.Contains(r.header, "Www-Authenticate:[Bearer")
	case readOnly:
		right = r.status == http.StatusForbidden
	case noProject:
		missing.project = "NIL"
		fallthrough
	case noTask:
		missing.id = strings.Repeat("a", len(s.id))
		right = !r.isServed() && s.blanked(r) == missing.blanked(w.request(binding, header, row, missing))
	}
	if !right || want != served && (shown || changed) {
		w.t.Errorf("%s (%s) over %s: want it %s; got %v, and the database changed: %t", row.method, row.route, binding, want, r, changed)
	}
}

func TestEveryMethodOfTheSDKsHandlerIsInTheAccessTable(t *testing.T) {
	var methods []string
	for method := range reflect.TypeFor[a2asrv.RequestHandler]().Methods() {
		methods = append(methods, method.Name)
	}
	if listed := slices.Sorted(maps.Keys(accessTable)); !slices.Equal(methods, listed) {
		t.Errorf("the handler has %v, and the table %v", methods, listed)
	}
}

func TestEveryMethodGivesEachCallerOnlyWhatItMayHave(t *testing.T) {
	for name, caller := range accessCallers {
		t.Run(name, func(t *testing.T) {
			w := newAccessWorld(t)
			type trial struct {
				binding string
				row     accessRow
				task    sentTask
			}
			// Each request gets a task of its own, and all are sent before Ben loses any right.
			var trials []trial
			for _, row := range slices.Concat(slices.Collect(maps.Values(accessTable))...) {
				for _, binding := range accessBindings {
					trials = append(trials, trial{binding, row, w.send(w.ben, account.NewToken{SubmitOnly: caller.submitOnly})})
				}
			}
			for _, trial := range trials {
				header := caller.header(w, trial.task)
				// A token's first call is noted, which is not the change that is looked for.
				w.request("HTTP+JSON", header, accessTable["GetExtendedAgentCard"][0], trial.task)
				w.wants(caller.gets[trial.row.act], trial.binding, header, trial.row, trial.task)
			}
		})
	}
}

func TestTheCardsAddressTellsOfTheProjectOnlyToATokenThatSeesIt(t *testing.T) {
	row := accessRow{act: readsCard, route: "GET " + a2asrv.WellKnownAgentCardPath}
	for name, caller := range accessCallers {
		t.Run(name, func(t *testing.T) {
			w := newAccessWorld(t)
			s := w.send(w.ben, account.NewToken{SubmitOnly: caller.submitOnly})
			header := caller.header(w, s)
			public := w.request("HTTP+JSON", header, row, s)
			if header.Get("Authorization") != "" {
				w.wants(caller.gets[readsCard], "HTTP+JSON", header, row, s)
				return
			}
			missing := sentTask{project: "NIL", id: s.id}
			other := w.request("HTTP+JSON", header, row, missing)
			if !public.isServed() || strings.Contains(public.body, hush) || s.blanked(public).body != missing.blanked(other).body {
				t.Errorf("the public card is %v, and that of no project %v", public, other)
			}
		})
	}
}

// decisionParts are messages' parts that would answer another kind of question.
var decisionParts = []string{
	`{"text": "yes"}`,
	`{"text": "accept"}`,
	`{"text": "{\"decision\": \"accept\", \"question\": \"{question}\"}"}`,
	`{"data": true}`,
	`{"data": {"approved": true}}`,
	`{"data": {"question": "{question}"}}`,
	`{"data": {"question": "{question}", "value": "accept"}}`,
	`{"data": {"question": "{question}", "values": {"decision": "accept"}}}`,
	`{"data": {"question": "{question}", "decision": "accept"}}`,
	`{"data": {"question": "{question}", "decline": true, "note": "No"}}`,
	`{"text": "Approved"}, {"data": {"question": "{question}", "decline": false}}`,
	`{"text": "Approved", "metadata": {"question": "{question}", "decision": "accept"}}`,
	`{"raw": "eWVz", "filename": "{fresh}.txt"}`,
	`{"url": "https://docket.test/q/{question}"}`,
}

// decisions each open a question on a claimed task that only a signed-in person can settle, and return its id.
var decisions = map[string]func(w *accessWorld, task, claim string) string{
	"an approval": func(w *accessWorld, task, claim string) string {
		asked, err := w.Ask(w.t.Context(), w.worker.Actor, board.NewQuestion{Task: task, ClaimID: claim, Kind: board.Approval, Prompt: "Deploy?"})
		w.ok(err)
		return asked.Question.ID
	},
	"a review": func(w *accessWorld, task, claim string) string {
		w.ok(w.UpdateProject(w.t.Context(), w.ana.Actor, "WEB", board.ProjectChange{NeedsReview: new(true)}))
		finished, err := w.FinishTask(w.t.Context(), w.worker.Actor, board.Finish{Task: task, ClaimID: claim, Status: board.Completed, Result: "Unreviewed"})
		w.ok(err)
		return finished.Review.ID
	},
	"a permission prompt": func(w *accessWorld, task, _ string) string {
		ctx, cancel := context.WithCancel(w.t.Context())
		ended := make(chan error, 1)
		go func() {
			_, err := w.AskPermission(ctx, w.worker.Actor, board.NewPermission{Task: task, Prompt: "Run it?", ExactAction: "make deploy", Timeout: time.Hour})
			ended <- err
		}()
		w.t.Cleanup(func() {
			cancel()
			w.t.Log("the prompt's wait ended with:", <-ended)
		})
		for tick := time.Tick(5 * time.Millisecond); len(ended) == 0; <-tick {
			open, err := w.Questions(ctx, w.ana.Actor, task, board.Paging{})
			if w.ok(err); len(open.Items) > 0 {
				return open.Items[0].ID
			}
		}
		w.t.Fatal("the prompt ended before it was seen")
		return ""
	},
}

func TestNoMessageDecidesAnApprovalAReviewOrAPermissionPrompt(t *testing.T) {
	for name, open := range decisions {
		t.Run(name, func(t *testing.T) {
			w := newAccessWorld(t)
			s := w.send(w.ana, account.NewToken{MayAnswer: true})
			strongest := withCookie(s.sender, w.ana)
			claimed, err := w.ClaimTask(t.Context(), w.worker.Actor, board.NewClaim{Task: s.id})
			w.ok(err)
			id := open(w, s.id, claimed.ClaimID)
			for _, parts := range decisionParts {
				parts = strings.ReplaceAll(parts, "{question}", id)
				for _, row := range []accessRow{accessTable["SendMessage"][1], accessTable["SendStreamingMessage"][1]} {
					row.params = strings.Replace(row.params, `{"text": "More"}`, parts, 1)
					for _, binding := range accessBindings {
						// A message answers only a question that its sender was sent, so the task is read first.
						task := w.request(binding, strongest, accessTable["GetTask"][0], s)
						if !strings.Contains(task.body, "TASK_STATE_WORKING") || strings.Contains(task.body, "Unreviewed") {
							t.Fatalf("the task is %s", task.body)
						}
						r := w.request(binding, strongest, row, s)
						if !r.isServed() && !strings.Contains(r.body, "not one that you were sent") && !strings.Contains(r.body, "is under review") {
							t.Errorf("%s with %s was refused for another reason: %s", row.method, parts, r.body)
						}
						q, err := w.Question(t.Context(), w.ana.Actor, id)
						if w.ok(err); q.State != board.Unanswered {
							t.Fatalf("after %s with %s over %s, it is %s", row.method, parts, binding, q.State)
						}
					}
				}
			}
		})
	}
}
