package api_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
)

func TestACreatedTaskIsAcceptedAndItsLocationGivesTheOutcome(t *testing.T) {
	w := newWorld(t)
	created := w.bot.post("/tasks", `{"title": "Ship <it> & go", "priority": "High", "labels": ["ops"], "due": "2027-04-01", "checklist": ["Tag"]}`).
		is(http.StatusAccepted).hasHeader("Retry-After", "1").has("ended", "false").has("task.url", site+"/t/WEB-1").has("task.priority", "high")
	w.bot.get(created.location()).is(http.StatusOK).hasHeader("Retry-After", "1").has("task.title", "Ship <it> & go")

	claim := w.bot.post("/claims", "").is(http.StatusOK).has("task.column", "In progress").at("claim_id")
	w.bot.patch("/tasks/web-1", fill(`{"claim_id": %q, "progress": 40, "check": [1]}`, claim)).has("task.progress", "40").has("task.checklist.0.done", "true")
	wait := w.held(func() reply { return w.bot.get(created.location() + "?wait=240") })
	w.bot.post("/tasks/WEB-1/finish", fill(`{"claim_id": %q, "outcome": "completed", "result": {"n":1}}`, claim)).is(http.StatusOK).has("ended", "true")
	wait().is(http.StatusOK).hasHeader("Retry-After", "").has("ended", "true").has("task.status", "completed").has("task.result", `{"n":1}`)
}

func TestCommasSeparateLabels(t *testing.T) {
	w := newWorld(t)
	w.bot.post("/tasks", `{"title": "Job", "labels": "infra,login"}`).has("task.labels.0", "infra").has("task.labels.1", "login")
	w.bot.patch("/tasks/WEB-1", `{"add_labels": ["a, b"], "remove_labels": "login,infra"}`).has("task.labels.0", "a").has("task.labels.1", "b")
}

func TestAWaitThatRunsOutOrMeetsAStoppingServerIsNoError(t *testing.T) {
	w := newWorld(t)
	task := "/tasks/" + w.bot.create(`{"title": "Slow"}`)
	began := time.Now()
	w.bot.get(task+"?wait=1").is(http.StatusOK).has("ended", "false")
	if took := time.Since(began); took < time.Second {
		t.Errorf("a wait of a second took %v", took)
	}
	wait := w.held(func() reply { return w.bot.get(task + "?wait=99999999999") })
	w.Drain()
	wait().is(http.StatusOK).has("ended", "false").hasHeader("Retry-After", "7")
}

func TestWorkThatNeedsReviewPointsToItsDecision(t *testing.T) {
	w := newWorld(t)
	task := w.bot.create(`{"title": "Draft", "needs_review": true}`)
	submitted := w.bot.post("/tasks/"+task+"/finish", `{"outcome": "completed", "result": "Text"}`).is(http.StatusAccepted).has("ended", "false")
	w.bot.patch("/tasks/"+task, `{"needs_review": false}`).refused(http.StatusForbidden, board.Forbidden, "under review")
	w.answer(board.NewAnswer{Question: submitted.at("question.id")})
	w.bot.get(submitted.location()).has("question.kind", "review").has("question.approved", "true")
	w.bot.get("/tasks/"+task).has("task.status", "completed")
}

func TestCancellingAClaimedTaskIsARequestToItsHolder(t *testing.T) {
	w := newWorld(t)
	boss := w.client(w.ana, account.NewToken{Assistant: "boss"})
	free, task := boss.create(`{"title": "Free"}`), boss.create(`{"title": "Held"}`)
	boss.post("/tasks/"+free+"/cancel", "").is(http.StatusOK).has("ended", "true").has("tasks.0.status", "cancelled")

	claim := w.bot.claim(task)
	wait := w.held(func() reply { return w.bot.get("/tasks/" + task + "?wait=240&claim_id=" + claim) })
	asked := boss.post("/tasks/"+task+"/cancel", `{"reason": "Too late"}`).is(http.StatusAccepted).has("ended", "false").has("tasks.0.status", "working")
	wait().has("cancel_requested", "true").has("task.cancel_reason", "Too late")
	w.bot.post("/claims/"+claim+"/renew", "").has("task.cancel_requested", "true")
	w.bot.post("/tasks/"+task+"/comments", `{"body": "Half done"}`).has("cancel_requested", "true")
	w.bot.post("/tasks/"+task+"/finish", fill(`{"outcome": "cancelled", "claim_id": %q}`, claim)).is(http.StatusOK)
	boss.get(asked.location()).has("task.status", "cancelled")
}

func TestAClaimIsExclusiveAndLapsesUnlessRenewed(t *testing.T) {
	w := newWorld(t)
	rival := w.client(w.ana, account.NewToken{Assistant: "rival"})
	w.bot.post("/claims", "").is(http.StatusNoContent).hasHeader("Retry-After", "1")
	wait := w.held(func() reply { return w.bot.post("/claims", `{"timeout_seconds": 240}`) })
	task := rival.create(`{"title": "One"}`)
	claim := wait().is(http.StatusOK).has("task.key", task).at("claim_id")
	rival.post("/claims", fill(`{"task": %q}`, task)).refused(http.StatusConflict, board.Conflict, "claimed by bot")
	rival.get("/tasks/"+task).has("task.claim_id", "")

	for range 2 {
		w.Clock.Advance(20 * time.Minute)
		w.bot.post("/claims/"+claim+"/renew", "").is(http.StatusOK)
	}
	w.bot.get("/board").has("claims.0.claim_id", claim)
	w.Clock.Advance(31 * time.Minute)
	w.bot.post("/claims/"+claim+"/renew", "").refused(http.StatusConflict, board.ClaimLost)
	w.bot.get("/tasks/"+task+"?wait=240&claim_id="+claim).has("claim_lost", "true")
}

func TestAStaleEditIsAConflictThatGivesTheVersion(t *testing.T) {
	w := newWorld(t)
	task := "/tasks/" + w.bot.create(`{"title": "Plan", "description": "First"}`)
	w.bot.patch(task, `{"description": "Second", "version": 1}`).is(http.StatusOK)
	w.bot.patch(task, `{"description": "Third", "version": 1}`).refused(http.StatusConflict, board.Conflict).has("version", "2")
	w.bot.get(task).has("task.description", "Second")
}

func TestListsArePagedByCursor(t *testing.T) {
	w := newWorld(t)
	w.bot.create(`{"title": "Plan", "subtasks": [{"ref": "a", "title": "A"}, {"title": "B", "blocked_by": ["a"]}]}`)
	for _, text := range []string{"One", "Two"} {
		w.bot.post("/tasks/WEB-2/comments", fill(`{"body": %q}`, text)).is(http.StatusCreated)
		w.bot.ask(fill(`{"task": "WEB-2", "kind": "text", "prompt": %q}`, text))
	}
	for _, l := range []struct{ path, field, first, second string }{
		{"/tasks?parent=WEB-1&limit=1", "tasks.0.title", "A", "B"},
		{"/tasks/WEB-2/comments?limit=1", "comments.0.body", "Two", "One"},
		{"/tasks/WEB-2/questions?limit=1", "questions.0.prompt", "Two", "One"},
		{"/tasks/WEB-2/history?limit=4", "events.0.kind", "asked", "created"},
	} {
		cursor := w.bot.get(l.path).has(l.field, l.first).at("next_cursor")
		w.bot.get(l.path+"&cursor="+cursor).has(l.field, l.second).has("next_cursor", "")
	}
	w.bot.get("/tasks?status=failed").has("tasks", "[]")
	w.bot.get("/tasks/WEB-1/comments").has("comments", "[]")
	w.bot.get("/projects").has("projects.#", "1")
	w.bot.get("/projects/web").has("project.key", "WEB").has("project.columns.1.count", "2")
}

func TestLongTextsComeWholeAndWhatIsLeftOutIsMarked(t *testing.T) {
	w := newWorld(t)
	long := strings.Repeat("é", 100_000)
	w.bot.create(fill(`{"title": "Plan", "description": %q, "subtasks": [{"ref": "a", "title": "A"}, {"title": "B", "blocked_by": ["a"]}]}`, long))
	w.bot.post("/tasks/WEB-2/finish", fill(`{"outcome": "completed", "result": %q}`, long)).has("task.result", long).has("cut", "")
	w.bot.post("/questions", fill(`{"kind": "approval", "prompt": "Run?", "exact_action": %q}`, long)).has("question.exact_action", long)

	start := strings.Repeat("é", 24_000) + "…[cut]"
	w.bot.get("/tasks/WEB-1").has("task.description", long).has("task.subtasks.0.result", start).has("cut.0.task", "WEB-2")
	w.bot.get("/tasks/WEB-3").has("task.blocked_by.0.result", start)
	w.bot.get("/tasks?status=completed&include_results=true").has("tasks.0.result", start)

	var posted reply
	for range 11 {
		posted = w.bot.post("/tasks/WEB-2/comments", `{"body": "Again"}`)
	}
	w.bot.get(posted.location()).has("comment.id", posted.at("comment.id"))
	w.bot.get("/tasks/WEB-2").has("task.comments.#", "10").has("cut.0.part", "comments")
}

func TestATaskChangesItsParentAndPlace(t *testing.T) {
	w := newWorld(t)
	parent, key := w.bot.create(`{"title": "Launch", "subtasks": [{"title": "Draft"}]}`), w.bot.create(`{"title": "Plan"}`)
	w.bot.patch("/tasks/"+key, fill(`{"parent": %q, "before": "WEB-2"}`, parent)).has("task.parent", parent)
	w.bot.get("/tasks/"+parent).has("task.subtasks.0.key", key)
	w.bot.patch("/tasks/"+key, `{"clear": ["parent"]}`).is(http.StatusOK)
	w.bot.get("/tasks/"+parent).has("task.subtasks.0.key", "WEB-2")
}
