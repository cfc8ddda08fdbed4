package web_test

import (
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/runs"
)

func (m *team) log(claim, text string) {
	must(m.Runs.Append(m.t.Context(), m.claude.Actor, claim, nil, []byte(text)))
}

func (m *team) spend(claim string, dollars float64) {
	must(m.Runs.Describe(m.t.Context(), m.claude.Actor, claim, runs.Report{Usage: runs.UsageReport{Dollars: &dollars}}))
}

func logLines(from, to int) string {
	var text strings.Builder
	for n := from; n < to; n++ {
		fmt.Fprintf(&text, "line %d. %s\n", n, strings.Repeat("-", 40))
	}
	return text.String()
}

func TestATasksPageShowsItsLiveLogAsTextAndThenLeadsToTheRun(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Build"})
	claim := m.claim(key)
	const text = "<img src=x> &amp;\n▸ Run <b>make</b>\n  one\n  two\nDone\n  indented\n50%"
	m.log(claim, text)
	m.spend(claim, 1.5)
	m.Clock.Advance(65 * time.Second)
	p := m.tab.get("/t/"+key).shows("<img src=x> &amp;", "1 min 5 s", "$1.50 reported", "50%")
	if call := p.one(attr("class", "call")); call.has("open") || squeeze(call.text()) != "Run <b>make</b> one two" {
		t.Errorf("the tool call holds %q", call.text())
	}
	p.click("Stop").shows("Its holder is asked to stop")
	m.as(m.Person("Vera", board.Viewer)).get("/t/" + key).shows("Done").lacks("Stop")

	must(m.FinishTask(t.Context(), m.claude.Actor, board.Finish{ClaimID: claim, HandBack: true}))
	row := m.tab.get("/t/" + key).lacks("<img src=x>").one(attr("href", "/runs/"+claim))
	file := m.tab.get(row.get("href")).shows("Handed back", "<img src=x>").click("Download as text")
	if file.body != text || file.header.Get("Content-Type") != "text/plain; charset=utf-8" {
		t.Errorf("the download is %q, as %s", file.body, file.header.Get("Content-Type"))
	}
	m.tab.get("/runs/" + claim + "?from=x").is(http.StatusBadRequest)
}

// submitCommit has a run log a line and submit its work, with a commit unless that is empty. It returns the review's id.
func (m *team) submitCommit(key, commit string) string {
	claim := m.claim(key)
	m.log(claim, "Built "+commit+"\n")
	must(m.Runs.Describe(m.t.Context(), m.claude.Actor, claim, runs.Report{Commit: commit}))
	return must(m.FinishTask(m.t.Context(), m.claude.Actor, board.Finish{ClaimID: claim, Status: board.Completed, Result: "Done"})).Review.ID
}

func TestAReviewNamesItsOwnRunsBranchCommitAndLog(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Build", NeedsReview: true})
	decline := func(review string) {
		m.tab.get("/q/"+review).press("Decline", typing("note", "Again")).is(http.StatusSeeOther)
	}
	review := m.submit(key, "Without a claim")
	m.tab.get("/q/" + review).lacks("Log of this run")
	decline(review)
	review = m.submitCommit(key, "")
	m.tab.get("/t/" + key).shows("Log of this run").lacks("docket/")
	decline(review)
	first := m.submitCommit(key, "1111111aaaaa0000")
	decline(first)
	second := m.submitCommit(key, "2222222")
	m.tab.get("/q/"+first).shows("docket/"+key, "1111111aaaaa").click("Log of this run").shows("Built 1111111")
	for _, path := range []string{"/q/" + second, "/inbox?open=" + second, "/t/" + key} {
		m.tab.get(path).shows("docket/"+key, "2222222").lacks("1111111").click("Log of this run").shows("Built 2222222")
	}

	decline(second)
	for range 7 { // more than the task's page lists
		decline(m.submitCommit(key, ""))
	}
	m.tab.get("/t/"+key).shows("docket/"+key, "2222222")
}

func TestARunThatWentToReviewSaysWhatBecameOfIt(t *testing.T) {
	m := newTeam(t)
	says := func(key, want string) {
		t.Helper()
		run := must(m.Runs.List(t.Context(), m.ana.Actor, key, board.Paging{Limit: 1})).Items[0]
		for _, path := range []string{"/t/" + key, "/t/" + key + "/runs"} {
			if row := squeeze(m.tab.get(path).one(attr("id", "run-"+run.ClaimID)).text()); !strings.HasPrefix(row, want) {
				t.Errorf("%s lists the run as %q, want %s", path, row, want)
			}
		}
		m.tab.get("/runs/" + run.ClaimID).shows(want).lacks("Completed")
	}
	key := m.add(board.NewTask{Title: "Build", NeedsReview: true})
	review := m.submitCommit(key, "")
	says(key, "In review")
	m.tab.get("/q/"+review).press("Decline", typing("note", "Again"))
	says(key, "Declined")
	m.tab.get("/q/"+m.submitCommit(key, "")).press("Approve", nil)
	says(key, "Approved")

	key = m.add(board.NewTask{Title: "Drop", NeedsReview: true})
	m.submitCommit(key, "")
	must(m.FinishTask(t.Context(), m.ana.Actor, board.Finish{Task: key, Status: board.Cancelled}))
	says(key, "Not reviewed")
}

func TestALogThatIsScrolledBackStaysStillThroughManyUpdates(t *testing.T) {
	m := newTeam(t)
	claim := m.claim(m.add(board.NewTask{Title: "Build"}))
	m.log(claim, logLines(0, 100))
	ana := m.browse(m.ana, "/runs/"+claim)
	const place = `$(".log-text").getBoundingClientRect().top - $(".log").getBoundingClientRect().top`
	line := 100
	for _, scrollTop := range []int{-500, -900} {
		before := must(evaluate[float64](ana, fmt.Sprintf(`($(".log").scrollTop = %d, %s)`, scrollTop, place)))
		for range 10 {
			m.log(claim, logLines(line, line+2))
			line += 2
			ana.sees(".log", fmt.Sprintf("line %d.", line-1))
		}
		if moved := must(evaluate[float64](ana, place)) - before; math.Abs(moved) > 1 {
			t.Errorf("the text has moved by %.1f px", moved)
		}
	}
}

func TestPagesOfAFullLogStayLight(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Build"})
	claim := m.claim(key)
	m.log(claim, logLines(0, 220_000))
	task, end := m.tab.get("/t/"+key).shows("line 219999."), m.tab.get("/runs/"+claim).shows("line 219999.")
	start := end.click("Start").shows("line 0.")
	for _, p := range []page{task, end, start, end.click("Earlier"), start.click("Later").lacks("line 0.")} {
		if len(p.body) > 130_000 {
			t.Errorf("%s has %d bytes", p.path, len(p.body))
		}
	}
}

func TestALiveLogFollowsItsEndUnlessItIsScrolled(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Build"})
	claim := m.claim(key)
	ana := m.browse(m.ana, "/t/"+key)
	m.log(claim, logLines(0, 100)+"▸ Run tests\n  first\n10%")
	ana.sees(".unfinished", "10%")
	m.log(claim, "\r  second\nAfter\n")
	m.spend(claim, 0.42)
	ana.sees(".run-totals", "$0.42")
	ana.sees(".lines", "After")
	ana.until(`!$(".log", "second") && !$(".log", "10%%") && $(".log").scrollTop === 0 && $(".log").scrollHeight > 1000`)
	ana.click(".call summary", "Run tests")
	ana.sees(".call", "first\n  second")

	ana.until(`($(".log").scrollTop = -500, window.place = $(".log-text").offsetTop - $(".log").scrollTop, true)`)
	m.log(claim, logLines(100, 150))
	m.update(board.TaskChange{ClaimID: claim, StatusMessage: "Halfway"}) // a live update of the page leaves the log alone
	ana.sees(".log", "line 149.")
	ana.sees("#task", "Halfway")
	ana.until(`Math.abs($(".log-text").offsetTop - $(".log").scrollTop - place) < 2 && $(".call").open`)
	ana.until(`$(".log").textContent.split("line 120.").length === 2`)

	ana.until(`($(".log").scrollTop = 0, true)`)
	for n := 1; n <= 5; n++ {
		m.log(claim, logLines(1000*n, 1000*n+900))
		ana.sees(".log", fmt.Sprintf("line %d.", 1000*n+899))
	}
	ana.until(`$(".log").textContent.length <= 150_000 && $(".log").scrollTop === 0`)
	m.log(claim, logLines(10_000, 60_000))
	ana.sees(".log", "line 59999.")
}

func TestMoreTabsThanConnectionsEachFollowALog(t *testing.T) {
	m := newTeam(t)
	claim := m.claim(m.add(board.NewTask{Title: "Build"}))
	tab := m.browse(m.ana, "/runs/"+claim)
	for n := range 7 {
		tab = tab.newTab().open("/runs/" + claim)
		m.log(claim, logLines(n, n+1))
		tab.sees(".log", fmt.Sprintf("line %d.", n))
	}
}

func TestALogIsFollowedWhenItsRunStartsOnAnOpenPage(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Build"})
	ana := m.browse(m.ana, "/t/"+key)
	for _, line := range []string{"The first run", "The second run"} {
		claim := m.claim(key)
		ana.sees("#run", "Current run")
		m.log(claim, line+"\n")
		ana.sees(".log", line)
		must(m.FinishTask(t.Context(), m.claude.Actor, board.Finish{ClaimID: claim, HandBack: true}))
		ana.until(`!$("#run")`)
	}
}
