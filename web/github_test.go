package web_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-github/v93/github"

	"docket/board"
	"docket/board/boardtest"
	"docket/board/githubhook"
)

const githubSettings = "/p/WEB/settings/github"

// connectGitHub sets up WEB's webhook as an admin does, and returns its secret.
func (m *team) connectGitHub() string {
	shown := m.tab.get(githubSettings).press("Connect repository", typing("repository", boardtest.ExampleRepository))
	return shown.shows(m.public + "/hooks/github/WEB").one(attr("id", "signing-secret")).text()
}

// asGitHub is a sender of one delivery, which has no cookie.
func (m *team) asGitHub(secret, event, body string) tab {
	return m.stranger().with("Content-Type", "application/json").with("X-GitHub-Event", event).
		with("X-Hub-Signature-256", boardtest.GitHubSignature(secret, []byte(body)))
}

func (m *team) deliver(secret, event, body string) page {
	return m.asGitHub(secret, event, body).send(http.MethodPost, "/hooks/github/WEB", body)
}

func payloadOf[Event any](e *Event) string { return string(must(json.Marshal(e))) }

func TestAPullRequestShowsOnItsTaskItsCardAndItsReview(t *testing.T) {
	m := newTeam(t)
	key, secret := m.add(board.NewTask{Title: "Faster", NeedsReview: true}), m.connectGitHub()
	m.tab.get(githubSettings).shows("Nothing with the right signature").lacks(secret)
	e := boardtest.PullRequestOpened(t, "<b>Fix</b> the cache", "Closes WEB-1")
	m.deliver(secret, "pull_request", payloadOf(e)).is(http.StatusOK).shows("Linked to WEB-1")
	m.deliver(secret, "check_suite", string(boardtest.GitHubExamples(t)["check_suite"][0])).is(http.StatusOK)
	m.tab.get("/t/WEB-1").shows("<b>Fix</b> the cache", "Open", "Checks passing", "added the link")
	m.tab.get("/p/WEB").shows("#2", "Open", "Checks passing")

	// A webhook's default content type is a form.
	e.Action, e.PullRequest.Merged = new("closed"), new(true)
	form := url.Values{"payload": {payloadOf(e)}}.Encode()
	m.asGitHub(secret, "pull_request", form).postRaw("/hooks/github/WEB", form).is(http.StatusOK).shows("WEB-1 went to review")
	m.tab.get("/q/"+m.task(key).Asking.ID).shows("<b>Fix</b> the cache", "Merged", "Checks passing")
	m.tab.get(githubSettings).shows("Accepted", "pull_request", "WEB-1 went to review")

	if export := m.tab.get("/p/WEB/export.json").is(http.StatusOK).body; strings.Contains(export, secret) || !strings.Contains(export, `"merged"`) {
		t.Errorf("the export has the secret, or lacks the link: %s", export)
	}
}

func TestADeliveryWithoutTheRightSignatureLearnsAndChangesNothing(t *testing.T) {
	m := newTeam(t)
	m.Project(board.NewProject{Key: "OPS"})
	m.add(board.NewTask{Project: "WEB", Title: "Faster"})
	secret, body := m.connectGitHub(), payloadOf(boardtest.PullRequestOpened(t, "Fix WEB-1", ""))
	signed := m.asGitHub(secret, "pull_request", body)
	m.staysUnchanged(func() {
		want := m.deliver("wrong", "pull_request", body).is(http.StatusForbidden).shows("signature is missing or wrong").body
		for _, p := range []page{
			signed.with("X-Hub-Signature-256", "").send(http.MethodPost, "/hooks/github/WEB", body),
			signed.with("X-Hub-Signature-256", "sha256=zz").send(http.MethodPost, "/hooks/github/WEB", body),
			signed.send(http.MethodPost, "/hooks/github/WEB", body+" "),
			signed.send(http.MethodPost, "/hooks/github/OPS", body),
			signed.send(http.MethodPost, "/hooks/github/NONE", body),
			signed.send(http.MethodPost, "/hooks/github/%00%ff", body),
			m.asGitHub("", "pull_request", body).send(http.MethodPost, "/hooks/github/OPS", body),
		} {
			if p.is(http.StatusForbidden).body != want {
				t.Errorf("%s got another answer: %s", p.path, p.body)
			}
		}
		m.deliver(secret, "pull_request", body+strings.Repeat(" ", 2*githubhook.MaxBody)).is(http.StatusRequestEntityTooLarge).shows("5 MiB")
		signed.get("/hooks/github/WEB").is(http.StatusMethodNotAllowed)
	})
}

func TestASignedDeliveryThatCannotBeUsedSaysWhyHereAndInTheSettings(t *testing.T) {
	m := newTeam(t)
	key, secret := m.add(board.NewTask{Title: "Faster"}), m.connectGitHub()
	elsewhere := boardtest.PullRequestOpened(t, "Fix WEB-1", "")
	elsewhere.Repo.FullName = new("octo/other")
	for _, d := range []struct{ event, mediaType, body, says string }{
		{"pull_request", "application/json", payloadOf(elsewhere), "octo/other"},
		{"pull_request", "application/json", `{"action":`, "not the payload"},
		{"pull_request", "application/json", `null`, "not the payload"},
		{"status", "application/json; charset=utf-8", `{}`, "not the payload"},
		{"ping", "text/plain", `{}`, "content type"},
		{"", "application/json", `{}`, "header is missing"},
	} {
		m.asGitHub(secret, d.event, d.body).with("Content-Type", d.mediaType).send(http.MethodPost, "/hooks/github/WEB", d.body).
			is(http.StatusBadRequest).shows(d.says)
		m.tab.get(githubSettings).shows("Refused", d.says)
	}
	if links := m.task(key).Links; len(links) > 0 {
		t.Errorf("the task has the links %v", links)
	}
	ping := boardtest.GitHubExample[github.PingEvent](t, "ping")
	ping.Repo.FullName = new(boardtest.ExampleRepository)
	m.deliver(secret, "ping", payloadOf(ping)).is(http.StatusOK).shows("The webhook works.")
}

func TestTheErrorForABadLinkStandsBelowItsField(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Build"})
	ana := m.browse(m.ana, "/t/"+key)
	ana.click("[name=add_link]", "")
	ana.keys("example.com/a\r")
	ana.holds("[name=add_link]", "example.com/a")
	m.update(board.TaskChange{Task: key, Priority: board.Low})
	ana.holds("[name=priority]", "low")
	ana.until(`$("#add_link [role=alert]", "http").getBoundingClientRect().top >= $("[name=add_link]").getBoundingClientRect().bottom && !$(".toast")`)
	ana.keys(kb.Home + "https://\r")
	ana.until(`$(".link-row", "example.com/a") && !$("#add_link [role=alert]")`)
}

func TestLinksAreAddedAndRemovedOnTheTasksPage(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Faster"})
	add := func(typed url.Values) page {
		return m.tab.post(m.tab.get("/t/WEB-1").one(attr("id", "add_link")).get("action"), typed)
	}
	bad := typing("add_link", "javascript:alert(1)")
	add(bad).is(http.StatusBadRequest).shows("not a web address").keeps(bad)
	const address = `https://example.com/a?b="c"&d=<e>`
	task := add(typing("add_link", address)).follow()
	if link := task.one(attr("href", address)); link.get("rel") != "noreferrer" {
		t.Errorf("the page lacks the link: %s", task.body)
	}
	m.as(m.Person("Vic", board.Viewer)).get("/t/WEB-1").shows("example.com/a").lacks("remove_link", "add_link")
	remove := task.one(attr("aria-label", "Remove the link "+strings.TrimPrefix(address, "https://")))
	m.tab.post("/t/WEB-1/update", typing(remove.get("name"), remove.get("value"))).follow().shows("removed the link")
	if links := m.task("WEB-1").Links; len(links) > 0 {
		t.Errorf("the task has the links %v", links)
	}
}

// furnishLinks connects a project to GitHub, and links some tasks to a page and to a pull request with a failing check.
func (m *team) furnishLinks(project, word string, tasks ...string) {
	hook := must(m.GitHub.SetRepository(m.t.Context(), m.ana.Actor, project, "octo/site"))
	const repository, commit = `"repository": {"id": 1, "full_name": "octo/site"}`, "ec26c3e57ca3a959ca5aad62de7213c562f8c821"
	for event, body := range map[string]string{
		"status": fmt.Sprintf(`{%s, "sha": %q, "state": "failure"}`, repository, commit),
		"pull_request": fmt.Sprintf(`{%s, "pull_request": {"html_url": "https://github.com/octo/site/pull/7", "title": %s, "body": %q,
			"author_association": "OWNER", "updated_at": 1, "head": {"sha": %q, "repo": {"id": 1}}}}`, repository, jsString(word), strings.Join(tasks, " "), commit),
	} {
		m.asGitHub(hook.Secret, event, body).send(http.MethodPost, "/hooks/github/"+project, body).is(http.StatusOK)
	}
	for _, task := range tasks {
		must(m.UpdateTask(m.t.Context(), m.ana.Actor, board.TaskChange{Task: task, AddLinks: []string{"https://example.com/" + url.PathEscape(word)}}))
	}
}
