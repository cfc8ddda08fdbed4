package web_test

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"docket/board"
)

// approved asks for an approval that Ana gives.
func (m *team) approved(n board.NewQuestion) string {
	n.Kind = board.Approval
	id := m.ask(n)
	must(m.AnswerQuestion(m.t.Context(), m.ana.Actor, board.NewAnswer{Question: id}))
	return id
}

// decisionRows reads the CSV, with the parts of a long text joined.
func (b tab) decisionRows(query string) (rows []map[string]string) {
	text, hasMark := strings.CutPrefix(b.get("/decisions.csv"+query).is(http.StatusOK).body, "\uFEFF")
	if !hasMark {
		b.site.t.Error("Excel would not read it as UTF-8")
	}
	table := must(csv.NewReader(strings.NewReader(text)).ReadAll())
	for _, cells := range table[1:] {
		row := map[string]string{}
		for i, heading := range table[0] {
			if len([]rune(cells[i])) > 32_767 {
				b.site.t.Errorf("%s is too long for Excel", heading)
			}
			row[strings.TrimSuffix(heading, " (continued)")] += cells[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func TestADeletedTasksDecisionIsReachedByItsOldLinkAndBlanked(t *testing.T) {
	m := newTeam(t)
	m.tab.get("/decisions").shows("No decisions yet").lacks("Download as CSV")
	key := m.add(board.NewTask{Title: "Release"})
	id := m.approved(board.NewQuestion{Task: key, Prompt: "Ship <b>it</b>?", ExactAction: "make \u202eship"})
	other := m.ask(board.NewQuestion{Task: key, Kind: board.Text, Prompt: "When?"})
	hash := must(m.Decisions.Get(t.Context(), m.ana.Actor, id)).SHA256
	m.tab.get("/q/"+id).click("See it in Decisions").shows("Open the question", hash)

	m.tab.get("/t/"+key+"/delete").shows("stay in Decisions").press("Delete", nil).is(http.StatusSeeOther)
	m.tab.get("/q/" + other).is(http.StatusNotFound)
	kept := m.tab.get("/q/"+id).follow().shows("Ship <b>it</b>?", "U+202E", "Release", "Task deleted", "ana@example.com", hash)

	ben := m.as(m.Person("Ben", board.Member))
	ben.get(kept.path).shows(hash).lacks("Blank its text")
	m.staysUnchanged(func() { ben.post(kept.path+"/blank", nil).is(http.StatusForbidden) })
	kept.click("Blank its text").press("Blank the text", nil).follow().shows("The text is blanked", "Blanked decision", hash).lacks("Ship", "Release")
	m.tab.get("/account-changes").shows("blanked the decision " + id)
	if row := m.tab.decisionRows("")[0]; row["Blanked by"] != "Ana <ana@example.com>" || row["SHA-256"] != hash || row["Prompt"]+row["Approved"] != "" {
		t.Errorf("the row is %q", row)
	}
}

func TestTheListOfDecisionsSaysWhyOneWasWithdrawn(t *testing.T) {
	m := newTeam(t)
	id := m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Deploy?"})
	must(m.WithdrawQuestion(t.Context(), m.claude.Actor, id, "The build went red"))
	m.tab.get("/decisions").shows("The build went red")
	check(m.BlankDecision(t.Context(), m.ana.Actor, id))
	m.tab.get("/decisions").lacks("The build went red")
}

func TestDecisionsArePagedAndFilteredAndKeepToTheReadersProjects(t *testing.T) {
	m := newTeam(t)
	m.Project(board.NewProject{Key: "SEC", Private: true})
	hidden := m.approved(board.NewQuestion{Project: "SEC", Prompt: "Hush"})
	check(m.DeleteTask(t.Context(), m.ana.Actor, "SEC-1"))
	for i := range 31 {
		m.approved(board.NewQuestion{Project: "WEB", Prompt: fmt.Sprintf("Step %02d", i)})
	}
	m.tab.get("/decisions?project=WEB").shows("Step 30", "Step 01").lacks("Step 00").click("Show earlier decisions").shows("Step 00").lacks("Step 01", "Hush")
	m.tab.get("/decisions?outcome=declined").shows("No decisions match")
	m.tab.get("/decisions?from=soon").is(http.StatusBadRequest).shows("is not a day", "Clear")
	m.tab.get("/decisions.csv?kind=vote").is(http.StatusBadRequest)

	vera := m.as(m.Person("Vera", board.Viewer))
	if all, one, hers := m.tab.decisionRows(""), m.tab.decisionRows("?project=SEC"), vera.decisionRows(""); len(all) != 32 || len(one) != 1 || len(hers) != 31 {
		t.Errorf("the files have %d, %d and %d rows", len(all), len(one), len(hers))
	}
	for _, path := range []string{"/q/" + hidden, "/decisions/" + hidden, "/decisions/" + hidden + "/blank", "/decisions?project=SEC", "/decisions.csv?project=SEC"} {
		vera.get(path).is(http.StatusNotFound).lacks("Hush")
	}
	m.stranger().get("/decisions.csv").is(http.StatusSeeOther)
}

func TestUsersTextStaysTextInTheDecisionsCSV(t *testing.T) {
	m := newTeam(t)
	long := strings.Repeat("긴 글", 20_000)
	for text, want := range map[string]string{
		`=HYPERLINK("https://example.com")`: `'=HYPERLINK("https://example.com")`, "+82 10": "'+82 10", "-rf": "'-rf", "@ana": "'@ana", "＝1": "'＝1",
		"\t=1": "'\t=1", "'=1": "''=1", "007": "'007", "1e5": "'1e5", "3/4": "'3/4", "2 files": "2 files",
		"a,\"b\"\nc\r\nd\re": "a,\"b\"\nc\nd\ne", "배포할까요?": "배포할까요?", long: long,
	} {
		id := m.ask(board.NewQuestion{Project: "WEB", Kind: board.Approval, Prompt: "=1+1", Details: text, ExactAction: text})
		must(m.AnswerQuestion(t.Context(), m.ana.Actor, board.NewAnswer{Question: id, Note: "0012"}))
		row := m.tab.decisionRows("")[0]
		for heading, want := range map[string]string{
			"Details": want, "Proposed": want, "Approved": want, "Prompt": "'=1+1", "Task title": "'=1+1", "Note": "'0012",
			"Asked by": "claude", "Assistant of": "Ana", "Decided by": "Ana <ana@example.com>", "Outcome": "accepted",
		} {
			if row[heading] != want {
				t.Errorf("%s is %.60q; want %.60q", heading, row[heading], want)
			}
		}
	}
}

func TestDecisionsAreLiveFilteredAsYouChooseAndInThePhonesMenu(t *testing.T) {
	m := newTeam(t)
	ana := m.browse(m.ana, "/")
	ana.click(".places a", "Decisions")
	ana.sees("h2", "No decisions yet")
	ana.audit("no decisions")
	m.approved(board.NewQuestion{Project: "WEB", Prompt: "Ship?", ExactAction: "make ship"})
	ana.sees(".decision-row", "make ship")
	ana.audit("decisions")
	ana.do(chromedp.SendKeys("select[name=outcome]", "D"))
	ana.sees("h2", "No decisions match")
	ana.until(`location.search === "?outcome=declined"`)

	ana.tab.Resize(390, 800)
	ana.open("/")
	ana.click(".me", "")
	ana.click("#person-menu a", "Decisions")
	ana.click(".decision-row", "Ship?")
	ana.sees("h2", "Proposed and approved")
	ana.audit("a decision")
}
