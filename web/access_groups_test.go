package web_test

import (
	"net/http"
	"testing"

	"docket/board"
	"docket/board/account"
)

// addSecretPipeline makes a group in HUSH with a finished step, and a held one that has a message and a question with a file.
func (m *team) addSecretPipeline() (group, held, question, file string) {
	group = m.add(board.NewTask{Project: "HUSH", Title: secret + " pipeline", Subtasks: []board.NewSubtask{
		{Ref: "a", Title: secret + " research"}, {Title: secret + " draft", BlockedBy: []string{"a"}},
	}})
	steps := m.task(group).Subtasks
	m.endStep(steps[0].Key, board.Completed, secret+" result")
	held = steps[1].Key
	m.claim(held)
	_, _, err := m.AddComment(m.t.Context(), m.ana.Actor, board.NewComment{Task: held, To: secret + "-bot", Body: secret + " message"})
	check(err)
	file = m.attachText(held, secret+".txt", secret+" file")
	return group, held, m.ask(board.NewQuestion{Task: held, Kind: board.Approval, Prompt: secret, Attachments: []string{file}}), file
}

func TestEveryViewOfAGroupShowsEachVisitorOnlyWhatIsTheirs(t *testing.T) {
	m, _, visitors := privateTeam(t)
	group, held, question, file := m.addSecretPipeline()
	for _, v := range visitors {
		v.tab.get("/") // a visit to the overview is stored, but not again within a minute
	}
	m.showsEachTheirs(visitors, []guardedPage{
		{"/", outsider, 0, "zebra-bot", viewer},
		{"/", outsider, 0, "zebra research", viewer},
		{"/p/HUSH", viewer, 404, "1 of 2 done", viewer},
		{"/p/HUSH?subtasks=yes", viewer, 404, "zebra research", viewer},
		{"/p/HUSH/list?open=" + group, viewer, 404, "zebra research", viewer},
		{"/p/HUSH/list?parent=" + group, viewer, 404, "zebra research", viewer},
		{"/p/HUSH/pipelines", viewer, 404, "zebra research", viewer},
		{"/t/" + group, viewer, 404, "After “zebra research”", viewer},
		{"/t/" + group + "/results.csv", viewer, 404, "zebra result", viewer},
		{"/t/" + held, viewer, 404, "zebra message", viewer},
		{"/q/" + question, viewer, 404, "zebra file", viewer},
		{"/attachments/" + file, viewer, 404, "zebra file", viewer},
		{"/inbox?kind=approval&open=" + question, outsider, 0, "zebra file", viewer},
		{"/inbox?assistant=claude", outsider, 0, "zebra project", viewer},
	})
}

func TestAPrivateProjectLeavesNoTraceInTheSidebarTheInboxOrAnotherProjectsViews(t *testing.T) {
	m := newTeam(t)
	omar := m.Person("Omar", board.Member)
	m.addArticle("Tea")
	m.claim("WEB-2")
	m.ask(board.NewQuestion{Task: "WEB-2", Kind: board.Approval, Prompt: "May I?", To: []string{omar.Email}})
	paths := []string{
		"/", "/my-tasks", "/assistants", "/inbox", "/inbox?project=HUSH", "/inbox?kind=approval", "/inbox?assistant=zebra-bot",
		"/p/WEB", "/p/WEB?parent=HUSH-1", "/p/WEB/list?open=WEB-1+HUSH-1", "/p/WEB/list?parent=HUSH-1", "/p/WEB/pipelines",
		"/t/WEB-1", "/t/WEB-1/results.csv", "/p/HUSH/pipelines", "/t/HUSH-1/results.csv",
	}
	before := map[string]string{}
	for _, path := range paths {
		before[path] = m.as(omar).get(path).withoutKeys()
	}

	// Omar was a member, so a question for him and a task of his are left behind there.
	m.Project(board.NewProject{Key: "HUSH", Name: secret, Private: true})
	check(m.Accounts.SetMembership(t.Context(), m.ana.Actor, "HUSH", omar.Email, account.PlainMembership))
	m.claude = m.Assistant(m.ana, account.NewToken{Assistant: secret + "-bot", Scope: board.Scope{Project: "HUSH"}})
	m.addSecretPipeline()
	his := m.add(board.NewTask{Project: "HUSH", Title: secret, Assignee: omar.Email, Due: "2020-01-01"})
	m.ask(board.NewQuestion{Task: his, Kind: board.Approval, Prompt: secret, To: []string{omar.Email, m.ana.Email}})
	m.as(omar).get("/my-tasks").is(http.StatusOK).shows(his)
	check(m.Accounts.SetMembership(t.Context(), m.ana.Actor, "HUSH", omar.Email, account.NoMembership))

	for _, path := range paths {
		if now := m.as(omar).get(path).withoutKeys(); now != before[path] {
			t.Errorf("%s:\nwas %s\nnow %s", path, before[path], now)
		}
	}
}
