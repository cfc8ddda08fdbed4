package web_test

import (
	"net/http"
	"strings"
	"testing"

	"docket/board"
	"docket/board/transfer"
)

func TestAPersonAndAnAssistantOfOneNameAreNeverConfused(t *testing.T) {
	m := newTeam(t)
	ctx := t.Context()
	person := m.Person("Claude", board.Member)
	_, err := m.CreateTask(ctx, m.claude.Actor, board.NewTask{Title: "Plan", Assignee: "Claude"})
	if err == nil || !strings.Contains(err.Error(), "claude@assistant, claude@example.com") {
		t.Fatalf("assigning by the shared name gave %v", err)
	}
	m.tab.get("/p/WEB/list?assignee=claude").is(http.StatusBadRequest)

	for label, isAssistant := range map[string]bool{"Claude": false, "claude (Ana’s)": true} {
		key := m.add(board.NewTask{Title: "For " + label})
		p := m.tab.get("/t/" + key)
		value := p.one(named("option", label)).get("value")
		m.tab.post("/t/"+key+"/update", typing("assignee", value)).follow().keeps(typing("assignee", value))
		if got := m.task(key).Assignee; got.IsAssistant() != isAssistant {
			t.Errorf("choosing %s assigned %+v", label, got)
		}
		if rows := m.tab.get("/p/WEB/list?" + typing("assignee", value).Encode()).shows(key).all(attr("name", "task")); len(rows) != 1 {
			t.Errorf("filtering by %s found %d tasks", label, len(rows))
		}

		mention := p.one(attr("id", "mentionable")).one(named("option", label)).get("value")
		comment, _, err := m.AddComment(ctx, m.ana.Actor, board.NewComment{Task: key, Body: "@" + mention + " see " + key})
		if err != nil || len(comment.Mentions) != 1 {
			t.Errorf("@%s mentions %v: %v", mention, comment.Mentions, err)
		}
	}
	for _, who := range []board.Actor{person.Actor, m.claude.Actor} {
		if got := must(m.Mentions(ctx, who, board.Paging{})).Items; len(got) != 1 {
			t.Errorf("%s has %d mentions", who.Who().Name, len(got))
		}
	}
}

func TestAnImportGivesNobodyTheTasksOfASharedName(t *testing.T) {
	m := newTeam(t)
	m.Person("Claude", board.Member)
	csv := strings.NewReader("Title,Assignee\nPlan,claude\n")
	file := must(transfer.Read(csv, csv.Size(), transfer.Options{}))
	must(m.Import(t.Context(), m.ana.Actor, file, board.Import{Project: "WEB"}))
	if got := m.task("WEB-1").Assignee; !got.StandIn {
		t.Errorf("it went to %+v", got)
	}
}
