package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"docket/board"
)

func TestAGroupsFailedStepsAreRetriedInOneClickFromThreePages(t *testing.T) {
	m := newTeam(t)
	vera := m.as(m.Person("Vera", board.Viewer))
	group := m.addBatch(2)
	steps := m.task(group).Subtasks
	retryFrom := func(path string) {
		t.Helper()
		m.endStep(steps[0].Key, board.Failed, "")
		vera.get(path).lacks("Retry the failed steps")
		m.tab.get(path).press("Retry the failed steps", nil).follow().lacks("Retry the failed steps")
		if step := m.task(steps[0].Key); !step.Ready {
			t.Errorf("from %s, the step is %s", path, step.Status)
		}
	}
	retryFrom("/p/WEB/pipelines")
	m.endStep(steps[1].Key, board.Completed, "")
	retryFrom("/")
	retryFrom("/t/" + group)
}

func TestAPersonSetsRetriesAndASchemaAndSeesWhatARetrySpent(t *testing.T) {
	m := newTeam(t)
	group := m.addBatch(1)
	step := m.task(group).Subtasks[0].Key
	m.tab.post("/t/"+group+"/update", url.Values{"retries": {"2"}}).follow().shows("set the retries to")
	m.tab.get("/t/"+group+"/schema").press("Save", url.Values{"result_schema": {`{"type": "str"}`}}).shows("cannot be used", `{"type": "str"}`).
		press("Save", url.Values{"result_schema": {`{"type": "object"}`}}).follow().shows("added a result schema")

	approval := m.ask(board.NewQuestion{Task: step, Kind: board.Approval, Prompt: "Publish?"})
	must(m.AnswerQuestion(t.Context(), m.ana.Actor, board.NewAnswer{Question: approval}))
	m.endStep(step, board.Failed, "")
	m.endStep(step, board.Completed, `{"verdict":true}`)
	m.tab.get("/t/"+step).shows("Up to 2, as its group", "Has its group’s schema", "Retry 1 of 2", "Failed, and retried", "Spent", `"verdict": true`)
}

func TestAResultSchemaThatSomebodyElseHasChangedIsReplacedOnlyOnPurpose(t *testing.T) {
	m := newTeam(t)
	key, theirs, mine := m.addBatch(1), "{\r\n\"title\": \"theirs\"}", typing("result_schema", `{"title": "mine"}`)
	form := m.tab.get("/t/" + key + "/schema")
	must(m.SetResultSchema(t.Context(), m.Person("Omar", board.Member).Actor, key, "", theirs))
	form.press("Save", mine).is(http.StatusConflict).keeps(mine).shows("Somebody else has changed", "Replace their schema", `"theirs"`)
	if got := m.task(key).ResultSchema; !strings.Contains(got, "theirs") {
		t.Errorf("the schema became %s", got)
	}
	m.tab.get("/t/"+key+"/schema").press("Save", mine).follow().shows("changed the result schema")
}
