package api

import (
	"context"
	"net/http"
	"strings"

	"docket/board/wire/args"
)

// routes lists every route. Tests check that each is described in openapi.json and covered by the access test.
var routes = []route{
	{method: http.MethodGet, path: "/openapi.json", public: true, run: getDocument},
	get("/board", getBoard),
	get("/projects", listProjects),
	get("/projects/{project}", getProject),
	get("/projects/{project}/events", listEvents),
	get("/projects/{project}/views", listViews),
	get("/projects/{project}/templates", listTemplates),
	get("/projects/{project}/templates/{template}", getTemplate),
	get("/projects/{project}/schedules", listSchedules),

	get("/tasks", listTasks),
	post("/tasks", createTask),
	get("/tasks/{task}", getTask),
	withBody(http.MethodPatch, "/tasks/{task}", updateTask),
	post("/tasks/{task}/finish", finishTask),
	post("/tasks/{task}/cancel", cancelTask),
	get("/tasks/{task}/history", listHistory),
	get("/tasks/{task}/results.csv", getResults),

	post("/claims", claimTask),
	post("/claims/finish", finishBatch),
	post("/claims/{claim}/renew", renewClaim),

	get("/tasks/{task}/runs", listRuns),
	withBody(http.MethodPatch, "/claims/{claim}/run", describeRun),
	get("/claims/{claim}/log", getLog),
	withQuery(http.MethodPost, "/claims/{claim}/log", appendToLog),

	get("/tasks/{task}/comments", listComments),
	post("/tasks/{task}/comments", addComment),
	get("/comments/{comment}", getComment),
	withBody(http.MethodPatch, "/comments/{comment}", editComment),
	withQuery(http.MethodDelete, "/comments/{comment}", deleteComment),

	get("/tasks/{task}/questions", listQuestions),
	get("/questions", listAllQuestions),
	post("/questions", ask),
	get("/questions/{question}", getQuestion),
	post("/questions/{question}/answer", answerQuestion),
	post("/questions/{question}/withdraw", withdrawQuestion),

	get("/tasks/{task}/attachments", listAttachments),
	withQuery(http.MethodPost, "/tasks/{task}/attachments", attach),
	get("/attachments/{attachment}", getAttachment),

	post("/claims/{claim}/deferred-finish", deferFinish),
	get("/claims/{claim}/deferred-finish", getDeferredFinish),
	get("/tasks/{task}/base-commits", listBaseCommits),
	get("/abandoned-sessions", listAbandonedSessions),
}

type route struct {
	method, path string
	// public is for a route that needs no token.
	public bool
	run    func(context.Context, *call) error
	// query and body describe what the route reads from each, for the OpenAPI document.
	query, body *args.OpenAPISchema
}

// handler takes arguments described by the struct A.
type handler[A any] func(context.Context, *call, A) error

// none is the arguments of a route that has none.
type none struct{}

func get[A any](path string, h handler[A]) route { return withQuery(http.MethodGet, path, h) }

func post[A any](path string, h handler[A]) route { return withBody(http.MethodPost, path, h) }

func withQuery[A any](method, path string, h handler[A]) route {
	reader := readerFor[A](path)
	return route{method: method, path: path, query: reader.OpenAPI(components), run: func(ctx context.Context, c *call) error {
		a, err := readQuery(c.r, reader)
		if err != nil {
			return err
		}
		return h(ctx, c, a)
	}}
}

func withBody[A any](method, path string, h handler[A]) route {
	reader := readerFor[A](path)
	return route{method: method, path: path, body: reader.OpenAPI(components), run: func(ctx context.Context, c *call) error {
		a, err := readBody(c.r, reader)
		if err != nil {
			return err
		}
		return h(ctx, c, a)
	}}
}

// readerFor returns the reader for A without the arguments that HTTP carries elsewhere: those
// in the path, and request_id, which is the Idempotency-Key header.
func readerFor[A any](path string) args.Reader[A] {
	reader := args.For[A]().Without("request_id")
	for segment := range strings.SplitSeq(path, "/") {
		if name, ok := strings.CutPrefix(segment, "{"); ok {
			reader = reader.Without(strings.TrimSuffix(name, "}"))
		}
	}
	return reader
}
