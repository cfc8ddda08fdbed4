package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient"
	"github.com/a2aproject/a2a-go/v2/a2aclient/agentcard"

	"docket/board/boardtest"
)

// errand is what an official client does: it sends "Name the release", answers "Juniper" when asked, and follows the task to its end.
// It reports each event, and then the task as GetTask gives it.
type errand struct {
	binding     a2a.TransportProtocol
	token, card string
	// spare is the card on another node, where the client subscribes once its first stream is cut.
	spare  string
	report func(a2a.Event)
}

func cardOfWEB(server *process) string {
	return server.url + "/a2a/projects/WEB/.well-known/agent-card.json"
}

func (e errand) connect(ctx context.Context, address string) (*a2aclient.Client, error) {
	web := &http.Client{Transport: bearer(e.token)}
	card, err := agentcard.NewResolver(web).Resolve(ctx, address)
	if err != nil {
		return nil, err
	}
	transport := a2aclient.WithJSONRPCTransport(web)
	if e.binding == a2a.TransportProtocolHTTPJSON {
		transport = a2aclient.WithRESTTransport(web)
	}
	return a2aclient.NewFromCard(ctx, card, a2aclient.WithDefaultsDisabled(), transport)
}

func (e errand) inGo(ctx context.Context) error {
	agent, err := e.connect(ctx, e.card)
	if err != nil {
		return err
	}
	var id a2a.TaskID
	say := func(text string) iter.Seq2[a2a.Event, error] {
		message := a2a.NewMessage(a2a.MessageRoleUser, a2a.NewTextPart(text))
		message.TaskID = id
		return agent.SendStreamingMessage(ctx, &a2a.SendMessageRequest{Message: message})
	}
	follow := func(events iter.Seq2[a2a.Event, error]) error {
		for event, err := range events {
			if err != nil {
				return err
			}
			e.report(event)
			id = event.TaskInfo().TaskID
			if statusIn(event).State == a2a.TaskStateInputRequired {
				break
			}
		}
		return nil
	}

	err = follow(say("Name the release"))
	if e.spare != "" {
		if agent, err = e.connect(ctx, e.spare); err != nil {
			return err
		}
		err = follow(agent.SubscribeToTask(ctx, &a2a.SubscribeToTaskRequest{ID: id}))
	}
	if err != nil {
		return err
	}
	if err := follow(say("Juniper")); err != nil {
		return err
	}
	task, err := agent.GetTask(ctx, &a2a.GetTaskRequest{ID: id})
	if err == nil {
		e.report(task)
	}
	return err
}

func (e errand) inJavaScript(ctx context.Context) error {
	log := new(output)
	cmd := exec.CommandContext(ctx, "node", "testdata/a2a-client.js", string(e.binding), e.card, e.spare)
	cmd.Env, cmd.Stderr = append(os.Environ(), "DOCKET_TOKEN="+e.token), log
	lines := bufio.NewScanner(must(cmd.StdoutPipe()))
	must(0, cmd.Start())
	for lines.Scan() {
		var line a2a.StreamResponse
		must(0, json.Unmarshal(lines.Bytes(), &line))
		e.report(line.Event)
	}
	if err := cmd.Wait(); err != nil {
		return fmt.Errorf("%w\n%s", err, log)
	}
	return nil
}

func statusIn(event a2a.Event) a2a.TaskStatus {
	switch event := event.(type) {
	case *a2a.Task:
		return event.Status
	case *a2a.TaskStatusUpdateEvent:
		return event.Status
	}
	return a2a.TaskStatus{}
}

// onErrand is a client that is under way.
type onErrand struct {
	t      *testing.T
	events chan a2a.Event
	// err is set before events is closed.
	err  error
	seen []a2a.Event
}

// eachA2AClient runs a test for each official client over each binding, with a function that starts the client.
func eachA2AClient(t *testing.T, test func(t *testing.T, start func(errand) *onErrand)) {
	for language, run := range map[string]func(errand, context.Context) error{"Go": errand.inGo, "JavaScript": errand.inJavaScript} {
		for _, binding := range []a2a.TransportProtocol{a2a.TransportProtocolJSONRPC, a2a.TransportProtocolHTTPJSON} {
			t.Run(language+" "+string(binding), func(t *testing.T) {
				if language == "JavaScript" {
					needNode(t)
				}
				test(t, func(e errand) *onErrand {
					c := &onErrand{t: t, events: make(chan a2a.Event, 100)}
					e.binding, e.report = binding, func(event a2a.Event) { c.events <- event }
					go func() {
						c.err = run(e, t.Context())
						close(c.events)
					}()
					return c
				})
			})
		}
	}
}

func (c *onErrand) next(what string) a2a.Event {
	c.t.Helper()
	event := receive(c.t, c.events, what)
	if event == nil {
		c.t.Fatalf("the client ended before %s, with %v, after %s", what, c.err, must(json.Marshal(c.seen)))
	}
	c.seen = append(c.seen, event)
	return event
}

// sees reads on until a status has a state and some text. Only statuses of a working task may come first.
func (c *onErrand) sees(state a2a.TaskState, text string) {
	c.t.Helper()
	for {
		status := statusIn(c.next(fmt.Sprintf("%s with %q", state, text)))
		shown := string(must(json.Marshal(status.Message)))
		if status.State == state && strings.Contains(shown, text) {
			return
		}
		if status.State != "" && status.State != a2a.TaskStateWorking {
			c.t.Fatalf("the task is %s with %s, want %s with %q", status.State, shown, state, text)
		}
	}
}

// answersAndGetsTheArtifacts has the holder of a claim ask for a name and finish with it.
func (c *onErrand) answersAndGetsTheArtifacts(worker script, key, claim string) {
	t := c.t
	asked := worker.do(t, apiCall{path: "/questions", body: object{"claim_id": claim, "task": key, "kind": "text", "prompt": "Which name?"}}).Question
	c.sees(a2a.TaskStateInputRequired, "Which name?")
	c.sees(a2a.TaskStateWorking, "")
	answer := worker.do(t, apiCall{path: "/questions/" + asked.ID}).Question.Answer
	if answer == nil || answer.Value != "Juniper" || answer.By != "Ana" || answer.RelayedBy != "outsider" {
		t.Fatalf("the worker got the answer %+v", answer)
	}
	worker.do(t, apiCall{path: "/tasks/" + key + "/attachments?name=release.json", body: object{"name": answer.Value}})
	worker.do(t, apiCall{path: "/tasks/" + key + "/finish", body: object{"claim_id": claim, "outcome": "completed", "result": "It is " + answer.Value}})
	c.sees(a2a.TaskStateCompleted, "")

	var streamed []*a2a.Artifact
	for _, event := range c.seen {
		if update, ok := event.(*a2a.TaskArtifactUpdateEvent); ok {
			streamed = append(streamed, update.Artifact)
		}
	}
	want := []string{"It is Juniper", `release.json: {"name":"Juniper"}`}
	for from, artifacts := range map[string][]*a2a.Artifact{"the stream": streamed, "GetTask": c.next("the task").(*a2a.Task).Artifacts} {
		if got := contentsOf(artifacts); !slices.Equal(got, want) {
			t.Errorf("%s gave the artifacts %q, want %q", from, got, want)
		}
	}
	if event := receive(t, c.events, "the client to end"); event != nil || c.err != nil {
		t.Errorf("the client ended with %v, %v", event, c.err)
	}
}

// contentsOf gives each part's text, or its file's name and content, sorted.
func contentsOf(artifacts []*a2a.Artifact) (contents []string) {
	for _, artifact := range artifacts {
		for _, part := range artifact.Parts {
			if part.Filename == "" {
				contents = append(contents, part.Text())
			} else {
				contents = append(contents, part.Filename+": "+string(part.Raw()))
			}
		}
	}
	slices.Sort(contents)
	return contents
}

func TestBothOfficialA2AClientsSeeATaskWorkedAndPausedAnswerItsQuestionAndGetItsArtifacts(t *testing.T) {
	t.Parallel()
	h := newTeam(t)
	server, token := h.serve(), h.token("outsider", "--submit-only", "--may-answer")
	worker, ana := script{server.url, h.token("claude")}, signInAna(t, server)
	eachA2AClient(t, func(t *testing.T, start func(errand) *onErrand) {
		sender := start(errand{token: token, card: cardOfWEB(server)})
		sender.sees(a2a.TaskStateSubmitted, "")
		claimed := worker.do(t, apiCall{path: "/claims", body: object{}})
		if claimed.Task.Title != "Name the release" {
			t.Fatalf("the task is called %q", claimed.Task.Title)
		}
		sender.sees(a2a.TaskStateWorking, "")

		// The sender cannot decide an approval, so for it the task is still working.
		worker.do(t, apiCall{path: "/questions", body: object{"claim_id": claimed.ClaimID, "task": claimed.Task.Key, "kind": "approval", "prompt": "Rename it?"}})
		sender.sees(a2a.TaskStateWorking, server.url)
		ana.t = t
		ana.answer("Rename it?", url.Values{})

		sender.answersAndGetsTheArtifacts(worker, claimed.Task.Key, claimed.ClaimID)
	})
}

func TestAnA2AStreamThatIsCutByAKillIsTakenUpOnAnotherNode(t *testing.T) {
	t.Parallel()
	h := newHome(t).on(boardtest.Postgres(t)).withTeam()
	spare, token := h.serve(), h.token("outsider", "--submit-only", "--may-answer")
	worker := script{spare.url, h.token("claude")}
	eachA2AClient(t, func(t *testing.T, start func(errand) *onErrand) {
		first := h.serve()
		sender := start(errand{token: token, card: cardOfWEB(first), spare: cardOfWEB(spare)})
		sender.sees(a2a.TaskStateSubmitted, "")
		claimed := worker.do(t, apiCall{path: "/claims", body: object{}})
		sender.sees(a2a.TaskStateWorking, "")

		first.kill()
		task, ok := sender.next("the task from the other node").(*a2a.Task)
		if !ok || task.ID != sender.seen[0].TaskInfo().TaskID || task.Status.State != a2a.TaskStateWorking {
			t.Fatalf("the new stream began with %+v", task)
		}
		sender.answersAndGetsTheArtifacts(worker, claimed.Task.Key, claimed.ClaimID)
	})
}
