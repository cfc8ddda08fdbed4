package notify_test

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	agent "docket/web/a2a"
)

// agentWorld serves WEB over A2A. Ben owns the outside agent, and log holds what the sender logged.
type agentWorld struct {
	*world
	ben     boardtest.Person
	outside outsider
	log     *bytes.Buffer
	claims  map[a2a.TaskID]string
}

// outsider is a token with the official client.
type outsider struct {
	*a2aclient.Client
	boardtest.Assistant
	w *agentWorld
}

func withAgent(w *world) *agentWorld {
	a := &agentWorld{world: w, ben: w.Person("Ben", board.Member), log: new(bytes.Buffer), claims: map[a2a.TaskID]string{}}
	a.options.Calls, a.options.Logger = agent.Pushes(w.Board.Board, site), slog.New(slog.NewTextHandler(a.log, nil))
	a.outside = a.connect(account.NewToken{Assistant: "outside"}, a2a.TransportProtocolJSONRPC)
	return a
}

func (w *agentWorld) connect(n account.NewToken, binding a2a.TransportProtocol) outsider {
	n.SubmitOnly, n.MayAnswer, n.Scope = true, true, board.Scope{Project: "WEB"}
	token, handler := w.Assistant(w.ben, n), agent.New(agent.Options{Board: w.Board.Board, PublicURL: site})
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		r.Header.Set("Authorization", "Bearer "+token.Token)
		handler.ServeHTTP(rw, r)
	}))
	w.t.Cleanup(server.Close)
	address := server.URL + "/a2a/projects/WEB"
	if binding == a2a.TransportProtocolJSONRPC {
		address += "/jsonrpc"
	}
	return outsider{must(a2aclient.NewFromEndpoints(w.t.Context(), []*a2a.AgentInterface{a2a.NewAgentInterface(address, binding)})), token, w}
}

func (o outsider) send(task a2a.TaskID, text string, config *a2a.PushConfig) (*a2a.Task, error) {
	m := &a2a.Message{ID: rand.Text(), Role: a2a.MessageRoleUser, TaskID: task, Parts: a2a.ContentParts{a2a.NewTextPart(text)}}
	result, err := o.SendMessage(o.w.t.Context(), &a2a.SendMessageRequest{
		Message: m, Config: &a2a.SendMessageConfig{ReturnImmediately: true, PushConfig: config},
	})
	sent, _ := result.(*a2a.Task)
	return sent, err
}

// start sends a task whose changes go to an address.
func (o outsider) start(address string) a2a.TaskID {
	return must(o.send("", "Translate", &a2a.PushConfig{URL: address, Token: "xyzzy"})).ID
}

func (o outsider) configs(task a2a.TaskID) []*a2a.PushConfig {
	return must(o.ListTaskPushConfigs(o.w.t.Context(), &a2a.ListTaskPushConfigRequest{TaskID: task}))
}

func (w *agentWorld) claim(task a2a.TaskID) {
	w.claims[task] = must(w.ClaimTask(w.t.Context(), w.bot, board.NewClaim{Task: string(task)})).ClaimID
}

func (w *agentWorld) question(task a2a.TaskID, n board.NewQuestion) string {
	n.Task, n.ClaimID = string(task), w.claims[task]
	return must(w.Ask(w.t.Context(), w.bot, n)).Question.ID
}

func (w *agentWorld) finish(task a2a.TaskID, result string) {
	must(w.FinishTask(w.t.Context(), w.bot, board.Finish{
		Task: string(task), ClaimID: w.claims[task], Status: board.Completed, Summary: "Done", Result: result, Confirmed: true,
	}))
}

func (w *agentWorld) count(query string) (n int) {
	db := w.Raw()
	defer db.Close()
	must(0, db.QueryRowContext(w.t.Context(), `SELECT count(*) FROM `+query).Scan(&n))
	return n
}

// eventOf reads a push with the SDK's types.
func eventOf(r request) a2a.Event {
	var response a2a.StreamResponse
	must(0, json.Unmarshal([]byte(r.body), &response))
	return response.Event
}

// wantPushes sends what is due, and wants exactly these to arrive, such as "task working" or "update working".
func (w *agentWorld) wantPushes(r receiver, want ...string) []request {
	w.t.Helper()
	w.flush()
	all := next(w.t, r.got, len(want))
	for i, push := range all {
		var got string
		switch e := eventOf(push).(type) {
		case *a2a.Task:
			got = "task " + string(e.Status.State)
		case *a2a.TaskStatusUpdateEvent:
			got = "update " + string(e.Status.State)
		}
		if got = strings.ToLower(strings.Replace(got, "TASK_STATE_", "", 1)); got != want[i] {
			w.t.Fatalf("push %d is %q, want %q", i, got, want[i])
		}
	}
	return all
}

func (w *agentWorld) want(what string, holds bool) {
	w.t.Helper()
	if !holds {
		w.t.Error("not so: " + what)
	}
}
