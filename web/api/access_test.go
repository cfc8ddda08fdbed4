package api_test

import (
	"cmp"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/web/api"
)

// secret is in every text of a fixture, and in no reply to a caller that may not see it.
const secret = "Hush"

// need is what a caller must see for a request to succeed.
type need int

const (
	needsNothing need = iota
	needsToken
	needsProject
	needsTask
	needsWholeProject // which a task's token does not see
)

type access struct {
	needs need
	// query and body may hold the same placeholders as a path.
	query, body string
	allowed     int
	// unseen is the status for a caller that does not see what it needs, if that is not 404.
	unseen int
}

var accessTable = map[string]access{
	"GET /openapi.json":              {needs: needsNothing, allowed: 200},
	"GET /board":                     {needs: needsToken, allowed: 200},
	"GET /projects":                  {needs: needsToken, allowed: 200},
	"GET /projects/{project}":        {needs: needsProject, allowed: 200},
	"GET /projects/{project}/events": {needs: needsProject, allowed: 200},

	"GET /projects/{project}/views":                {needs: needsProject, allowed: 200},
	"GET /projects/{project}/templates":            {needs: needsProject, allowed: 200},
	"GET /projects/{project}/templates/{template}": {needs: needsWholeProject, allowed: 200},

	"GET /tasks":                {needs: needsToken, query: "?query=" + secret, allowed: 200},
	"POST /tasks":               {needs: needsTask, body: `{"title": "More", "parent": "{task}"}`, allowed: 202},
	"GET /tasks/{task}":         {needs: needsTask, allowed: 200},
	"PATCH /tasks/{task}":       {needs: needsTask, body: `{"progress": 50, "claim_id": "{claim}"}`, allowed: 200},
	"POST /tasks/{task}/finish": {needs: needsTask, body: `{"outcome": "failed", "claim_id": "{claim}"}`, allowed: 200},
	"POST /tasks/{task}/cancel": {needs: needsTask, allowed: 202},
	"GET /tasks/{task}/history": {needs: needsTask, allowed: 200},

	"GET /tasks/{task}/results.csv": {needs: needsTask, allowed: 200},

	"POST /claims":               {needs: needsTask, body: `{"parent": "{task}"}`, allowed: 200},
	"POST /claims/finish":        {needs: needsToken, body: `{"items": [{"claim_id": "{claim}", "outcome": "failed"}]}`, allowed: 200},
	"POST /claims/{claim}/renew": {needs: needsTask, allowed: 200, unseen: 409},

	"GET /projects/{project}/schedules": {needs: needsProject, allowed: 200},

	"GET /tasks/{task}/runs":    {needs: needsTask, allowed: 200},
	"PATCH /claims/{claim}/run": {needs: needsTask, body: `{"usage": {"cost_usd": 0.25}}`, allowed: 200},
	"GET /claims/{claim}/log":   {needs: needsTask, allowed: 200},
	"POST /claims/{claim}/log":  {needs: needsTask, body: "More", allowed: 200},

	"GET /tasks/{task}/comments":  {needs: needsTask, allowed: 200},
	"POST /tasks/{task}/comments": {needs: needsTask, body: `{"body": "Noted"}`, allowed: 201},
	"GET /comments/{comment}":     {needs: needsTask, allowed: 200},

	"PATCH /comments/{comment}":  {needs: needsTask, body: `{"body": "Changed"}`, allowed: 200},
	"DELETE /comments/{comment}": {needs: needsTask, allowed: 200},

	"GET /tasks/{task}/questions":         {needs: needsTask, allowed: 200},
	"GET /questions":                      {needs: needsToken, allowed: 200},
	"POST /questions":                     {needs: needsTask, body: `{"kind": "text", "prompt": "Why?", "task": "{task}"}`, allowed: 202},
	"GET /questions/{question}":           {needs: needsTask, allowed: 200},
	"POST /questions/{question}/answer":   {needs: needsTask, body: `{"value": "Because"}`, allowed: 200},
	"POST /questions/{question}/withdraw": {needs: needsTask, allowed: 200},

	"GET /tasks/{task}/attachments":  {needs: needsTask, allowed: 200},
	"POST /tasks/{task}/attachments": {needs: needsTask, query: "?name=more.txt", body: "More", allowed: 201},
	"GET /attachments/{attachment}":  {needs: needsTask, allowed: 200},

	"POST /claims/{claim}/deferred-finish": {needs: needsTask, allowed: 200, unseen: 409},
	"GET /claims/{claim}/deferred-finish":  {needs: needsTask, allowed: 200},
	"GET /tasks/{task}/base-commits":       {needs: needsTask, allowed: 200},
	"GET /abandoned-sessions":              {needs: needsToken, allowed: 200},
}

// fixture holds the value of each placeholder.
type fixture map[string]string

// fixture makes a task that bot holds, with one of everything on it.
func (w *world) fixture() fixture {
	task := w.bot.create(fill(`{"project": "WEB", "title": %q}`, secret))
	claim := w.bot.claim(task)
	w.bot.post("/claims/"+claim+"/log", secret).is(http.StatusOK)
	w.bot.create(fill(`{"parent": %q, "title": %q}`, task, secret))
	if _, err := w.Templates.Get(w.t.Context(), w.ana.Actor, "WEB", secret); err != nil { // one serves all of a test's fixtures
		_, err = w.SaveTemplate(w.t.Context(), w.ana.Actor, task, secret)
		w.ok(err)
	}
	saved, err := w.Templates.Get(w.t.Context(), w.ana.Actor, "WEB", secret)
	w.ok(err)
	return fixture{
		"{template}": saved.ID,
		"{project}":  "WEB", "{task}": task, "{claim}": claim,
		"{comment}":    w.bot.post("/tasks/"+task+"/comments", fill(`{"body": %q}`, secret)).at("comment.id"),
		"{attachment}": w.bot.post("/tasks/"+task+"/attachments?name="+secret, secret).at("attachment.id"),
		"{question}":   w.bot.ask(fill(`{"kind": "text", "task": %q, "prompt": %q}`, task, secret)),
	}
}

func (f fixture) request(c client, route string) reply {
	method, path, _ := strings.Cut(route, " ")
	path, body := path+accessTable[route].query, accessTable[route].body
	for placeholder, value := range f {
		path, body = strings.ReplaceAll(path, placeholder, value), strings.ReplaceAll(body, placeholder, value)
	}
	return c.do(method, path, body)
}

// blanked is a reply's body with the placeholders put back where it quotes the request.
func (f fixture) blanked(r reply) string {
	for placeholder, value := range f {
		r.body = strings.ReplaceAll(r.body, `\"`+value+`\"`, placeholder)
	}
	return r.body
}

func (w *world) unchangedBy(requests func()) {
	w.t.Helper()
	if w.Changes(requests) {
		w.t.Error("the database changed")
	}
}

func TestEveryRouteHasARowInTheAccessTable(t *testing.T) {
	sameKeys(t, "the routes", api.Routes(), "the access table", accessTable)
}

func TestEveryRouteServesATokenWhoseScopeHoldsTheTask(t *testing.T) {
	w := newWorld(t)
	for route, row := range accessTable {
		for _, scope := range []func(fixture) board.Scope{
			func(fixture) board.Scope { return board.Scope{} },
			func(fixture) board.Scope { return board.Scope{Project: "WEB"} },
			func(f fixture) board.Scope { return board.Scope{Task: f["{task}"]} },
		} {
			f := w.fixture()
			if scope(f).Task != "" && row.needs == needsWholeProject {
				continue
			}
			f.request(w.client(w.ana, account.NewToken{Assistant: "bot", Scope: scope(f), MayAnswer: true}), route).is(row.allowed)
		}
	}
}

func TestNoRouteServesACallerWithoutALiveToken(t *testing.T) {
	w := newWorld(t)
	ben := w.Person("Ben", board.Member)
	handedBack := w.bot.post("/claims", fill(`{"task": %q, "with_token": true}`, w.bot.create(`{"title": "Over"}`)))
	callers := map[string]client{
		"no token":             w.stranger(),
		"an unknown token":     w.bearer("dkt_unknown"),
		"a session cookie":     w.stranger().with("Cookie", "docket_session="+w.ana.Session+"; __Host-docket_session="+w.ana.Session),
		"a session as a token": w.bearer(w.ana.Session),
		"a revoked token":      w.client(w.ana, account.NewToken{Assistant: "revoked"}),
		"an expired token":     w.client(w.ana, account.NewToken{Assistant: "bot", ExpiresIn: time.Second}),
		"a disabled owner's":   w.client(ben, account.NewToken{Assistant: "orphan"}),
		"an ended claim's":     w.bearer(handedBack.at("token")),
	}
	w.ok(w.Accounts.Revoke(t.Context(), w.ana.Actor, "revoked"))
	w.ok(w.Accounts.UpdatePerson(t.Context(), w.ana.Actor, ben.Email, account.PersonChange{Disabled: new(true)}))
	w.bot.post("/tasks/WEB-1/finish", fill(`{"outcome": "handed_back", "claim_id": %q}`, handedBack.at("claim_id"))).is(http.StatusOK)
	w.Clock.Advance(time.Second)
	f := w.fixture()
	w.unchangedBy(func() {
		for name, c := range callers {
			for route, row := range accessTable {
				r := f.request(c, route)
				if r.request += " with " + name; row.needs == needsNothing {
					r.is(row.allowed)
				} else {
					r.refused(http.StatusUnauthorized, board.Forbidden).hasHeader("WWW-Authenticate", `Bearer realm="Docket"`)
				}
			}
		}
	})
}

func TestATokenThatCanOnlyReadReadsEverythingAndChangesNothing(t *testing.T) {
	w := newWorld(t)
	f := w.fixture()
	callers := map[string]client{
		"a read-only token": w.client(w.ana, account.NewToken{Assistant: "bot", ReadOnly: true}),
		"a viewer's token":  w.client(w.Person("Vic", board.Viewer), account.NewToken{Assistant: "onlooker"}),
	}
	w.unchangedBy(func() {
		for name, c := range callers {
			for route, row := range accessTable {
				r := f.request(c, route)
				if r.request += " with " + name; strings.HasPrefix(route, http.MethodGet) {
					r.is(row.allowed)
				} else {
					r.refused(http.StatusForbidden, board.Forbidden, "read")
				}
			}
		}
	})
}

func TestOnEveryRouteWhatIsOutOfScopeIsAsIfItDidNotExist(t *testing.T) {
	w := newWorld(t)
	w.Project(board.NewProject{Key: "OPS"})
	elsewhere, f := w.bot.create(`{"project": "WEB", "title": "Elsewhere"}`), w.fixture()
	id := func(letter string) string { return strings.Repeat(letter, len(f["{question}"])) }
	missing := fixture{"{project}": "NIL", "{task}": "WEB-999", "{claim}": id("a"), "{comment}": id("b"), "{attachment}": id("c"), "{question}": id("d")}
	missing["{template}"] = id("e")
	// The first two are bot's own, so that only their scopes keep them from its claim and its question.
	callers := map[string]struct {
		client
		sees need
	}{
		"another task's token":    {w.client(w.ana, account.NewToken{Assistant: "bot", MayAnswer: true, Scope: board.Scope{Task: elsewhere}}), needsProject},
		"another project's token": {w.client(w.ana, account.NewToken{Assistant: "bot", MayAnswer: true, Scope: board.Scope{Project: "OPS"}}), needsToken},
		"a non-member's token":    {w.client(w.Person("Ben", board.Member), account.NewToken{Assistant: "outsider", MayAnswer: true}), needsToken},
	}
	w.ok(w.Accounts.SetPrivate(t.Context(), w.ana.Actor, "WEB", true))
	w.unchangedBy(func() {
		for name, c := range callers {
			for route, row := range accessTable {
				r := f.request(c.client, route)
				if r.request += " with " + name; strings.Contains(r.body, secret) {
					t.Errorf("%s shows the task: %s", r.request, r.body)
				}
				if row.needs > c.sees {
					missing := maps.Clone(missing)
					if row.needs == needsWholeProject && c.sees == needsProject {
						missing["{project}"] = f["{project}"]
					}
					r.is(cmp.Or(row.unseen, http.StatusNotFound))
					if got, want := f.blanked(r), missing.blanked(missing.request(c.client, route)); got != want {
						t.Errorf("%s: got %s; what does not exist gets %s", r.request, got, want)
					}
				} else if r.is(row.allowed); row.needs == needsToken && c.sees == needsToken && strings.Contains(r.body, "WEB") {
					t.Errorf("%s shows the project: %s", r.request, r.body)
				}
			}
		}
	})
}

func TestNoTokenDecidesAnApprovalOrAReviewByAnyRoute(t *testing.T) {
	w := newWorld(t)
	strongest := w.client(w.ana, account.NewToken{Assistant: "bot", MayAnswer: true}).with("Cookie", "docket_session="+w.ana.Session)
	for route := range accessTable {
		reviewed := w.bot.create(`{"title": "Reviewed", "needs_review": true}`)
		claim := w.bot.claim(reviewed)
		review := w.bot.post("/tasks/"+reviewed+"/finish", fill(`{"outcome": "completed", "claim_id": %q}`, claim)).is(http.StatusAccepted)
		approval := w.bot.post("/questions", fill(`{"kind": "approval", "prompt": %q}`, route)).is(http.StatusAccepted)
		for _, asked := range []reply{review, approval} {
			task, question := asked.at("task.key"), asked.at("question.id")
			fixture{"{project}": "WEB", "{task}": task, "{claim}": claim, "{question}": question}.request(strongest, route)
			strongest.post("/tasks/"+task+"/finish", `{"outcome": "completed"}`)
			strongest.post("/questions/"+question+"/answer", `{"decision": "accept"}`).refused(http.StatusForbidden, board.Forbidden, "no token can")
			strongest.post("/questions/"+question+"/answer", `{"decision": "decline", "note": "No"}`).refused(http.StatusForbidden, board.Forbidden)
			if state := w.bot.get("/questions/" + question).at("question.state"); state != "open" && state != "withdrawn" {
				t.Errorf("after %s the %s is %s", route, asked.at("question.kind"), state)
			}
			if w.bot.get("/tasks/"+task).at("task.status") == "completed" {
				t.Errorf("after %s the task of the %s is completed", route, asked.at("question.kind"))
			}
		}
	}
}

func TestEveryRouteWithATokenCountsAgainstItsRate(t *testing.T) {
	const rate = 10
	w := newWorldWith(t, board.Options{RateLimit: rate})
	f, other := w.fixture(), w.client(w.ana, account.NewToken{Assistant: "other"})
	w.Clock.Advance(time.Second)
	for range rate {
		w.bot.get("/projects").is(http.StatusOK)
	}
	for route, row := range accessTable {
		if row.needs != needsNothing {
			f.request(w.bot, route).refused(http.StatusTooManyRequests, board.RateLimited, "10 requests").hasHeader("Retry-After", "1")
		}
	}
	other.get("/projects").is(http.StatusOK)
	w.Clock.Advance(time.Second)
	w.bot.get("/projects").is(http.StatusOK)
}

func TestRevokingATokenEndsItsWaits(t *testing.T) {
	w := newWorld(t)
	question := w.bot.ask(`{"kind": "approval", "prompt": "Go?"}`)
	var waits []func() reply
	for _, path := range []string{"/questions/" + question + "?wait=240", "/tasks/WEB-1?wait=240", "/projects/WEB/events?cursor=now&wait=240"} {
		waits = append(waits, w.held(func() reply { return w.bot.get(path) }))
	}
	waits = append(waits, w.held(func() reply { return w.bot.post("/claims", `{"timeout_seconds": 240}`) }))
	w.ok(w.Accounts.Revoke(t.Context(), w.ana.Actor, "bot"))
	for _, wait := range waits {
		wait().refused(http.StatusUnauthorized, board.Forbidden, "revoked")
	}
}
