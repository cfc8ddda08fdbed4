package board_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-github/v93/github"

	"docket/board"
	"docket/board/boardtest"
	"docket/board/githubhook"
	"docket/board/tasklink"
)

const pullURL = "https://github.com/Codertocat/Hello-World/pull/2"

// connected is a world whose project WEB has a webhook for the repository of GitHub's examples.
type connected struct {
	*world
	secret string
}

func newConnected(t *testing.T) connected {
	t.Helper()
	w := newWorld(t)
	return connected{w, try(w.GitHub.SetRepository(ctx, w.ana, "WEB", strings.ToLower(boardtest.ExampleRepository))).must(t).Secret}
}

func (c connected) deliver(event string, body []byte) reply[string] {
	return try(c.GitHub.Deliver(ctx, githubhook.Delivery{
		Project: "web", Event: event, Signature: boardtest.GitHubSignature(c.secret, body), MediaType: "application/json", Body: body,
	}))
}

func deliverEvent[Event any](c connected, event string, e *Event) string {
	c.t.Helper()
	return c.deliver(event, try(json.Marshal(e)).must(c.t)).must(c.t)
}

// pull is a change to the example in which pull request 2 is opened.
type pull func(*github.PullRequestEvent)

// send delivers pull request 2 as it is now, on the board's clock.
func (c connected) send(title, body string, changes ...pull) string {
	c.t.Helper()
	e := boardtest.PullRequestOpened(c.t, title, body)
	e.PullRequest.UpdatedAt = &github.Timestamp{Time: c.Clock.Now()}
	for _, change := range changes {
		change(e)
	}
	return deliverEvent(c, "pull_request", e)
}

func pullMerged(e *github.PullRequestEvent) {
	e.Action, e.PullRequest.State, e.PullRequest.Merged, e.PullRequest.MergedAt = new("closed"), new("closed"), new(true), e.PullRequest.UpdatedAt
}

func pullClosed(e *github.PullRequestEvent) {
	e.Action, e.PullRequest.State = new("closed"), new("closed")
}

func pullAction(name string) pull { return func(e *github.PullRequestEvent) { e.Action = &name } }

func secondsLater(n int) pull {
	return func(e *github.PullRequestEvent) {
		e.PullRequest.UpdatedAt = &github.Timestamp{Time: e.PullRequest.UpdatedAt.Add(time.Duration(n) * time.Second)}
	}
}

func pullNumber(n int) pull {
	return func(e *github.PullRequestEvent) {
		e.PullRequest.HTMLURL = new(fmt.Sprintf("https://github.com/%s/pull/%d", boardtest.ExampleRepository, n))
	}
}

func byAuthor(association string) pull {
	return func(e *github.PullRequestEvent) { e.PullRequest.AuthorAssociation = &association } //nolint:staticcheck // webhooks still have it
}

func fromFork(e *github.PullRequestEvent) { e.PullRequest.Head.Repo.ID = new(int64(1)) }

func inPrivate(e *github.PullRequestEvent) { e.Repo.Private = new(true) }

func TestEveryPublishedPayloadGetsAnAnswer(t *testing.T) {
	c := newConnected(t)
	key := c.create(board.NewTask{Links: []string{pullURL}})
	used, accepted := []string{"ping", "pull_request", "check_run", "check_suite", "status"}, 0
	for event, examples := range boardtest.GitHubExamples(t) {
		for _, body := range examples {
			var sent struct{ Repository github.Repository }
			_ = json.Unmarshal(body, &sent) // events that Docket does not use have other shapes
			switch from := sent.Repository.GetFullName(); {
			case !slices.Contains(used, event):
				contains(t, c.deliver(event, body).must(t), "does not use")
			case from != "" && from != boardtest.ExampleRepository:
				c.deliver(event, body).refused(t, board.Invalid, from)
			default:
				c.deliver(event, body).must(t)
				accepted++
			}
		}
	}
	if link := c.get(key).Links[0]; accepted < 40 || link.Title != "Update the README with new information." || link.Checks != tasklink.Failing {
		t.Errorf("%d payloads were accepted, and the link is %+v", accepted, link)
	}
}

func TestAPullRequestIsLinkedToTheTasksThatItNamesInThisProject(t *testing.T) {
	c := newConnected(t)
	c.Project(board.NewProject{Key: "OPS"})
	inTitle, inBody, inBranch, unnamed := c.add(), c.add(), c.add(), c.add()
	elsewhere := c.create(board.NewTask{Project: "OPS", Links: []string{pullURL}})
	said := c.send("[WEB-1] Speed\x00up", "WEB-2를 참고. Closes OPS-1, WEB-99, COBWEB-4, web-4x, web-4.1, WEB-99999999999999999999", pullMerged,
		func(e *github.PullRequestEvent) { e.PullRequest.Head.Ref = new("docket/web-3") })
	contains(t, said, "Linked to WEB-1", "closes no task")
	for _, key := range []string{inTitle, inBody, inBranch} {
		same(t, c.get(key).Links, tasklink.Link{URL: pullURL, Details: tasklink.Details{Title: "[WEB-1] Speed up", State: tasklink.Merged}})
		c.is(key, board.Working, "Ready")
	}
	same(t, c.links(unnamed))
	same(t, c.get(elsewhere).Links, tasklink.Link{URL: pullURL})
	c.is(elsewhere, board.Working, "Ready")
	equal(t, c.update(c.bot, board.TaskChange{Task: unnamed, AddLinks: []string{pullURL}}).Links[0].State, tasklink.Merged)
}

func TestOnlyAStatedClosingKeywordCompletesATask(t *testing.T) {
	c := newConnected(t)
	for i, pr := range []struct {
		title, body string
		closes      bool
	}{
		{"Fix KEY", "", true}, {"", "Some text.\r\n\r\nresolves: KEY.", true}, {"", "- **Closes** [KEY](https://example.com)", true},
		{"KEY: faster", "See KEY", false}, {"", "prefixes KEY", false}, {"", "Closes\nKEY", false}, {"", "Fixes WEB-999, KEY", false},
		{"", "<!-- such as:\n\nCloses KEY -->", false}, {"", "`Closes KEY`", false}, {"", "```\nCloses KEY\n```", false},
		{"", "> Closes KEY", false}, {`Revert "Fix KEY"`, "", false}, {"Document `Closes KEY`", "", false},
		{"", "Escapes `<!--`.\n\nCloses KEY", true}, {"", "`<!--` Closes KEY `-->`", true}, {"", "```html\n<!--\n```\nCloses KEY", true},
		{"", "    <!--\n\nCloses KEY", true}, {"", "An open <!-- is text.\n\nCloses KEY", true}, {"", `\<!-- Closes KEY -->`, true},
		{"", "<!-- a\r\n```\r\n--> Closes KEY", true}, {"", "Closes <!-- the key: --> KEY", true}, {"", "<details>\nCloses KEY\n</details>", true},
		{"", "See <!-- `\nCloses KEY --> `", false}, {"", "<!-- a --> <!-- Closes KEY -->", false}, {"", "<!-- never closed\n\nCloses KEY", false},
		{"", "<details>\n<!-- a\n\nCloses KEY -->", false}, {"", "- <!-- a\n\n  Closes KEY -->", false}, {"", "a|b\n-|-\nc|<!-- Closes KEY -->", false},
	} {
		key := c.add()
		c.send(strings.ReplaceAll(pr.title, "KEY", key), strings.ReplaceAll(pr.body, "KEY", key), pullNumber(i), pullMerged)
		if got := c.get(key).Status == board.Completed; got != pr.closes {
			t.Errorf("%+v: completed is %v", pr, got)
		}
	}
}

func TestOnlyAMergeIntoTheDefaultBranchCompletesATask(t *testing.T) {
	c := newConnected(t)
	key := c.add()
	dependent := c.create(board.NewTask{BlockedBy: []string{key}})
	c.send("", "Closes WEB-1", pullClosed)
	contains(t, c.send("", "Closes WEB-1", pullNumber(3), pullMerged, func(e *github.PullRequestEvent) { e.PullRequest.Base.Ref = new("next") }), "default branch")
	c.send("", "", pullNumber(4), pullMerged)
	c.send("", "Closes WEB-1", pullNumber(4), pullMerged, pullAction("edited"), secondsLater(5))
	c.is(key, board.Working, "Ready")

	contains(t, c.send("", "Closes WEB-1", secondsLater(9), pullMerged), "WEB-1 was completed.")
	equal(t, c.get(key).Outcome.Summary, "Merged "+pullURL)
	equal(t, c.get(dependent).Ready, true)
}

func TestAMergeGoesToReviewAndActsOnce(t *testing.T) {
	c := newConnected(t)
	key := c.create(board.NewTask{NeedsReview: true})
	contains(t, c.send("Faster", "Closes WEB-1", pullMerged), "went to review")
	review := c.get(key).Asking.ID
	same(t, c.inbox(c.ana, board.ForMe), review)
	equal(t, try(c.InboxItem(ctx, c.ana, review)).must(t).Links[0].State, tasklink.Merged)
	c.decline(review, "Not yet")
	contains(t, c.send("Faster", "Closes WEB-1", pullMerged), "repeat")
	c.is(key, board.Working, "Ready")

	c.send("Faster", "Closes WEB-1", pullNumber(3), pullMerged)
	c.approve(c.get(key).Asking.ID)
	c.is(key, board.Completed, "Done")
	c.reopen(key)
	c.Clock.Advance(time.Hour)
	ok(t, c.GitHub.Disconnect(ctx, c.ana, "WEB"))
	c.secret = try(c.GitHub.SetRepository(ctx, c.ana, "WEB", boardtest.ExampleRepository)).must(t).Secret
	c.send("Faster", "Closes WEB-1", pullNumber(3), pullMerged)
	contains(t, c.send("Late", "Closes WEB-1", pullNumber(4), secondsLater(-7200), pullMerged), "reopened after the merge")
	c.is(key, board.Working, "Ready")
	contains(t, c.send("Again", "Closes WEB-1", pullNumber(5), pullMerged), "went to review")
}

func TestDeliveriesOfOneMergeAtOnceCompleteOnce(t *testing.T) {
	c := newConnected(t)
	c.add()
	e := boardtest.PullRequestOpened(t, "Fix WEB-1", "")
	pullMerged(e)
	body, completions := try(json.Marshal(e)).must(t), 0
	for _, r := range together(6, func(int) (string, error) { r := c.deliver("pull_request", body); return r.value, r.err }) {
		if !strings.Contains(r.must(t), "repeat") {
			completions++
		}
	}
	equal(t, completions, 1)
}

func TestAMergePassesTheGatesOfAnAssistantsCompletion(t *testing.T) {
	c := newConnected(t)
	held, claim := c.claimed(board.NewTask{})
	asking, parent, inReview, messaged := c.add(), c.add(), c.create(board.NewTask{NeedsReview: true}), c.add()
	c.ask(approval(asking))
	c.under(parent)
	c.finish(c.bot, board.Finish{Task: inReview, Status: board.Completed})
	c.comment(c.ana, board.NewComment{Task: messaged, Body: "Wait", To: "bot"}).must(t)
	number := 10
	for key, why := range map[string]string{
		held: "is claimed", asking: "open question", parent: "open subtasks", inReview: "under review", messaged: "message",
		c.create(board.NewTask{BlockedBy: []string{held}}): "is blocked", c.create(board.NewTask{EndsWithSubtasks: new(true)}): "is a group",
		c.create(board.NewTask{ResultSchema: "{}"}): "needs a result",
	} {
		before := c.get(key)
		number++
		contains(t, c.send("", "Closes "+key, pullNumber(number), pullMerged), key+" was not completed", why)
		c.is(key, before.Status, before.Column)
		contains(t, c.history(c.ana, key)[0].Note, why)
	}
	c.finish(c.bot, board.Finish{ClaimID: claim, Status: board.Failed})
	contains(t, c.send("", "Closes "+held, pullMerged), "already ended as failed")
	same(t, try(c.Check(ctx)).must(t))
}

func TestNothingThatAnOutsiderWritesIsKeptOrActsOnATask(t *testing.T) {
	c := newConnected(t)
	for i, outsider := range [][]pull{
		{fromFork}, {fromFork, inPrivate}, {func(e *github.PullRequestEvent) { e.PullRequest.Head.Repo = nil }},
		{byAuthor("NONE")}, {byAuthor("CONTRIBUTOR")}, {byAuthor("FIRST_TIME_CONTRIBUTOR")}, {byAuthor("")},
		{byAuthor("CONTRIBUTOR"), inPrivate, func(e *github.PullRequestEvent) { e.PullRequest.User.Type = new("Bot") }},
	} {
		key := c.add()
		outsider = append(outsider, pullNumber(i), func(e *github.PullRequestEvent) { e.PullRequest.Head.Ref = new("PLANTED") })
		said := c.send("PLANTED", "PLANTED Closes "+key, outsider...)
		said += c.send("PLANTED again", "Closes "+key, append(outsider, pullAction("edited"), secondsLater(1))...)
		run := boardtest.GitHubExample[github.CheckRunEvent](t, "check_run")
		run.CheckRun.Name = new("PLANTED")
		said += deliverEvent(c, "check_run", run)
		said += c.send("PLANTED", "Closes "+key, append(outsider, secondsLater(2), pullMerged)...)
		c.is(key, board.Working, "Ready")
		equal(t, c.get(key).Links[0].Outsider, true)
		adopted := c.update(c.ana, board.TaskChange{Task: key, AddLinks: c.links(key)})
		equal(t, []any{adopted.Links[0].Outsider, adopted.Links[0].State}, []any{false, tasklink.Merged})
		if shown := fmt.Sprint(said, adopted, c.history(c.ana, key)); strings.Contains(shown, "PLANTED") {
			t.Errorf("case %d shows an outsider's text: %s", i, shown)
		}
	}
	for i, insider := range [][]pull{{byAuthor("MEMBER")}, {byAuthor("COLLABORATOR")}, {byAuthor("CONTRIBUTOR"), inPrivate}} {
		key := c.add()
		c.send("Fix "+key, "", append(insider, pullNumber(100+i), pullMerged)...)
		c.is(key, board.Completed, "Done")
	}
}

func TestOutsidersCrowdOutNeitherLinksNorHistory(t *testing.T) {
	c := newConnected(t)
	key := c.add()
	for n := range 8 {
		c.send(key, "", fromFork, pullNumber(100+n))
		c.send(key, "", fromFork, pullNumber(100+n), pullClosed, secondsLater(1))
	}
	equal(t, len(c.history(c.ana, key)), 1+tasklink.MaxOutsiders)
	c.update(c.bot, board.TaskChange{Task: key, AddLinks: someLinks(tasklink.Max - 1)})
	contains(t, c.send(key, ""), "Linked to "+key)
	links := c.links(key)
	equal(t, len(links), tasklink.Max+tasklink.MaxOutsiders)
	equal(t, links[tasklink.Max-1], pullURL)
	contains(t, c.send("Fix "+key, "", pullNumber(3), pullMerged), "Not linked", "was completed")

	linked := 0
	for i := range 8 {
		other := c.add()
		c.send(other, "", fromFork, pullNumber(200), pullAction("edited"), secondsLater(i))
		linked += len(c.links(other))
	}
	equal(t, linked, 5)
	same(t, try(c.Check(ctx)).must(t))
}

func TestARemovedLinkStaysRemovedAndItsMergeDoesNothing(t *testing.T) {
	c := newConnected(t)
	key := c.add()
	c.send("Fix WEB-1", "")
	c.update(c.ana, board.TaskChange{Task: key, RemoveLinks: []string{pullURL}})
	contains(t, c.send("Fix WEB-1", "", pullMerged), "removed from WEB-1")
	same(t, c.links(key))
	c.is(key, board.Working, "Ready")
}

// orders lists every order of 0 to n-1.
func orders(n int) (all [][]int) {
	if n == 0 {
		return [][]int{nil}
	}
	for _, rest := range orders(n - 1) {
		for i := range n {
			all = append(all, slices.Insert(slices.Clone(rest), i, n-1))
		}
	}
	return all
}

func TestTheOrderOfAPullRequestsDeliveriesDoesNotMatter(t *testing.T) {
	c := newConnected(t)
	for n, order := range orders(4) {
		key := c.add()
		deliveries := []func(){
			func() { c.send("First", key, pullNumber(n)) },
			func() { c.send("First", key, pullNumber(n), pullClosed) },
			func() { c.send("Second", "Closes "+key, pullNumber(n), secondsLater(5), pullMerged) },
			func() { c.send("Third", "", pullNumber(n), secondsLater(9), pullMerged, pullAction("edited")) },
		}
		for _, i := range slices.Concat(order, order) {
			deliveries[i]()
		}
		c.is(key, board.Completed, "Done")
		equal(t, c.get(key).Links[0].Details, tasklink.Details{Title: "Third", State: tasklink.Merged})
	}
	key := c.add()
	c.send(key, "", pullNumber(99), pullClosed)
	contains(t, c.send(key, "", pullNumber(99)), "is closed", "older")
}

func TestChecksShowTheWorstLatestResultOfTheLatestCommit(t *testing.T) {
	c := newConnected(t)
	run := func(commit string, id int64, name, conclusion string) {
		e := boardtest.GitHubExample[github.CheckRunEvent](t, "check_run")
		e.CheckRun.HeadSHA, e.CheckRun.ID, e.CheckRun.Name, e.CheckRun.Conclusion = &commit, &id, &name, &conclusion
		deliverEvent(c, "check_run", e)
	}
	at := func(commit string) pull { return func(e *github.PullRequestEvent) { e.PullRequest.Head.SHA = &commit } }
	checks := func(key string) tasklink.Checks { return c.get(key).Links[0].Checks }
	var key, commit string
	for n, order := range orders(4) {
		key, commit = c.add(), fmt.Sprintf("%040d", n)
		deliveries := []func(){
			func() { c.send(key, "", pullNumber(n), at(commit)) },
			func() { run(commit, 1, "test", "failure") },
			func() { run(commit, 2, "test", "") },
			func() { run(commit, 2, "test", "success") },
		}
		for _, i := range order {
			deliveries[i]()
		}
		equal(t, checks(key), tasklink.Passing)
	}
	run(commit, 3, "lint", "")
	equal(t, checks(key), tasklink.Pending)
	status := boardtest.GitHubExample[github.StatusEvent](t, "status")
	status.SHA, status.State = &commit, new("error")
	deliverEvent(c, "status", status)
	equal(t, checks(key), tasklink.Failing)

	c.send(key, "", pullNumber(23), at(strings.Repeat("f", 40)), pullAction("synchronize"), secondsLater(1))
	run(commit, 4, "lint", "failure")
	equal(t, checks(key), "")

	c.Clock.Advance(31 * 24 * time.Hour)
	run(strings.Repeat("f", 40), 5, "test", "skipped")
	var rows int
	ok(t, c.file().QueryRow(`SELECT count(*) FROM commit_checks`).Scan(&rows))
	equal(t, rows, 24) // one for each pull request's present commit
}

func TestOnlyAnAdminManagesTheWebhookAndItsSecretIsGivenOnce(t *testing.T) {
	c := newConnected(t)
	c.Project(board.NewProject{Key: "SEC", Private: true})
	calls := []call{
		func(a board.Actor, key string) error { return try(c.GitHub.Settings(ctx, a, key)).err },
		func(a board.Actor, key string) error { return try(c.GitHub.SetRepository(ctx, a, key, "a/b")).err },
		func(a board.Actor, key string) error { return try(c.GitHub.ReplaceSecret(ctx, a, key)).err },
		func(a board.Actor, key string) error { return c.GitHub.Disconnect(ctx, a, key) },
	}
	alike(t, c.ben, calls, "SEC", "NONE")
	for _, call := range calls {
		refused(t, call(c.ben, "WEB"), board.Forbidden)
		refused(t, call(c.bot, "WEB"), board.Forbidden)
	}
	for _, bad := range []string{"", "website", "a/b/c", "a b/c", "https://github.com/a"} {
		try(c.GitHub.SetRepository(ctx, c.ana, "WEB", bad)).refused(t, board.Invalid, "octo/website")
	}
	for _, typed := range []string{" octo/site.js ", "https://github.com/octo/site.js/", "git@github.com:octo/site.js.git"} {
		equal(t, try(c.GitHub.SetRepository(ctx, c.ana, "WEB", typed)).must(t), githubhook.Settings{Project: "WEB", Repository: "octo/site.js"})
	}
	c.deliver("ping", []byte(`{}`)).must(t)
	replaced := connected{c.world, try(c.GitHub.ReplaceSecret(ctx, c.ana, "WEB")).must(t).Secret}
	c.deliver("ping", []byte(`{}`)).refused(t, board.Forbidden, "signature")
	contains(t, replaced.deliver("ping", []byte(`{"hook": {"events": ["push"]}}`)).must(t), "does not send pull requests")
	ok(t, c.GitHub.Disconnect(ctx, c.ana, "WEB"))
	replaced.deliver("ping", []byte(`{}`)).refused(t, board.Forbidden, "signature")
}

func TestARestoreDoesNotBringBackAReplacedSecret(t *testing.T) {
	readsTheFile(t)
	c := newConnected(t)
	backup := c.backUp()
	c.restore(backup)
	c.deliver("ping", []byte(`{}`)).must(t)
	try(c.GitHub.ReplaceSecret(ctx, c.ana, "WEB")).must(t)
	c.restore(backup)
	c.deliver("ping", []byte(`{}`)).refused(t, board.Forbidden, "signature")
}

func TestAnExportKeepsLinksAndItsImportChecksThem(t *testing.T) {
	c := newConnected(t)
	key := c.create(board.NewTask{Links: []string{"https://example.com/design"}})
	c.send("Faster", key)
	c.send("Theirs", key, fromFork, pullNumber(3))
	text := exported(t, c.Board.Board, "WEB")
	try(importExport(c.Board.Board, text, board.Import{Project: "COPY"})).must(t)
	same(t, c.get("COPY-1").Links, c.get(key).Links...)
	equal(t, try(c.GitHub.Settings(ctx, c.ana, "COPY")).must(t).Repository, "")
	for old, damaged := range map[string]string{"https://example.com/design": "javascript:alert(1)", `"open"`: `"ajar"`, "pull/3": "pull/2"} {
		try(importExport(c.Board.Board, strings.ReplaceAll(text, old, damaged), board.Import{Project: "BAD"})).refused(t, board.Invalid, "link")
	}
}
