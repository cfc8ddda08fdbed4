package web_test

import (
	"fmt"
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
