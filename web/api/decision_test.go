package api_test

import (
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"docket/board"
)

func TestAllQuestionsAreListedWithTheDecisionsOfDeletedTasks(t *testing.T) {
	w := newWorld(t)
	task := w.bot.create(`{"title": "Release"}`)
	approved := w.bot.ask(fill(`{"task": %q, "kind": "approval", "prompt": "Ship?", "exact_action": "make ship"}`, task))
	open := w.bot.ask(`{"kind": "text", "prompt": "Why?"}`)
	w.answer(board.NewAnswer{Question: approved})
	w.ok(w.DeleteTask(t.Context(), w.ana.Actor, task))

	first := w.bot.get("/questions?limit=1").is(http.StatusOK).has("questions.0.id", open).has("questions.0.decision", "")
	last := w.bot.get("/questions?cursor="+first.at("next_cursor")).has("questions.#", "1").has("next_cursor", "")
	for path, want := range map[string]string{
		"id": approved, "project": "WEB", "task": task, "task_title": "Release", "asked_by": "bot", "asker_owner": "Ana", "approved": "true",
		"answer.exact_action": "make ship", "decision.task_deleted": "true", "decision.approvals.0.by": "Ana",
	} {
		last.has("questions.0."+path, want)
	}
	for query, count := range map[string]string{
		"project=WEB": "2", "kind=review": "0", "kind=text&state=open": "1", "since=24h": "2", "since=" + url.QueryEscape(last.at("questions.0.changed_at")): "1",
	} {
		w.bot.get("/questions?"+query).is(http.StatusOK).has("questions.#", count)
	}
	w.bot.get("/questions?since=lately").refused(http.StatusBadRequest, board.Invalid)
	w.bot.get("/questions?project=OPS").refused(http.StatusNotFound, board.NotFound)
}

func TestABlankedApprovalIsNotApproved(t *testing.T) {
	w := newWorld(t)
	id := w.bot.ask(`{"kind": "approval", "prompt": "Ship?", "exact_action": "make ship", "editable": true}`)
	w.answer(board.NewAnswer{Question: id, ExactAction: new("make ship -n")})
	w.ok(w.BlankDecision(t.Context(), w.ana.Actor, id))
	w.bot.get("/questions/"+id).has("question.approved", "false").has("question.blanked", "true").has("question.answer.exact_action", "")
	w.bot.get("/questions").has("questions.0.approved", "false").has("questions.0.decision.blanked_by", "Ana")
}

func TestTheManualsRecipeGivesADecisionsHash(t *testing.T) {
	w := newWorld(t)
	manual, err := os.ReadFile("../../docs/reference/decisions.md")
	w.ok(err)
	recipe := regexp.MustCompile("(?s)## The hash.*?```sh\n(.*?)```").FindSubmatch(manual)[1]
	task := w.bot.create(`{"title": "Release"}`)
	for _, name := range []string{"a", "b", "c"} {
		w.bot.post("/tasks/"+task+"/attachments?name="+name, "file "+name).is(http.StatusCreated)
	}
	ask := func(more string) string {
		return w.bot.ask(`{"task": "` + task + `", "kind": "approval", "prompt": "배포?", "exact_action": "a\r\n\tb\n\n", "editable": true` + more + `}`)
	}
	w.answer(board.NewAnswer{Question: ask(`, "details": "<\\>", "attachments": ["a", "b", "c"]`), ExactAction: new("c"), Note: "Slowly"})
	w.answer(board.NewAnswer{Question: ask(""), Decline: true, Note: "No"})
	w.answer(board.NewAnswer{Question: ask("")})
	ask("")
	w.ok(w.DeleteTask(t.Context(), w.ana.Actor, task))
	list := w.bot.get("/questions")
	for _, i := range []string{"0", "1", "2", "3"} {
		shell := exec.CommandContext(t.Context(), "sh", "-c", string(recipe))
		shell.Dir = t.TempDir()
		w.ok(os.WriteFile(shell.Dir+"/question.json", []byte(list.at("questions."+i)), 0o600))
		out, err := shell.CombinedOutput()
		w.ok(err)
		list.has("questions."+i+".decision.sha256", strings.Fields(string(out))[0])
	}
}
