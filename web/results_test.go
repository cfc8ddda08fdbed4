package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"docket/board"
)

// addCheckedClaims makes a batch of 60, WEB-2 to WEB-61, of which the last has failed.
func (m *team) addCheckedClaims() string {
	batch := m.addBatch(60)
	m.endStep("WEB-2", board.Completed, `{"verdict": "<b>참</b>", "score": 0.10, "id": 12345678901234567890, "sources": ["a"], "note": "Fifth"}`)
	m.endStep("WEB-3", board.Completed, "nope, not json")
	m.endStep("WEB-61", board.Failed, "")
	return batch
}

// hasRow wants the cells in an element to end as given, with | between them.
func (p page) hasRow(id, tag, want string) {
	p.tab.site.t.Helper()
	var cells []string
	for _, cell := range p.partOf(id).all(func(e element) bool { return e.Data == tag }) {
		cells = append(cells, squeeze(cell.text()))
	}
	if got := strings.Join(cells, "|"); !strings.HasSuffix(got, want) {
		p.tab.site.t.Errorf("%s has %s, want %s", id, got, want)
	}
}

func TestABatchsPageHasAColumnForEachPropertyAFilterAndPages(t *testing.T) {
	m := newTeam(t)
	p := m.tab.get("/t/" + m.addCheckedClaims())
	p.partOf("results").shows("Item 60").lacks("Item 50")
	p.hasRow("results", "th", "Subtask|Status|verdict|score|id|sources|Summary")
	p.hasRow("step-WEB-2", "td", `claude|<b>참</b>|0.10|12345678901234567890|["a"]|note: Fifth`)
	p.partOf("step-WEB-3").shows("nope, not json")
	p.click("Next subtasks").shows("Item 50", "Item 59", "First subtasks").lacks("Next subtasks").partOf("results").lacks("Item 60", "Item 49")
	p.click("Download results as CSV").is(http.StatusOK).shows("Who,verdict,score,id,sources,note,Result", "WEB-60,Item 59")

	failed := p.click("Failed 1")
	failed.partOf("results").shows("Item 60").lacks("Item 1", "verdict")
	failed.partOf("step-WEB-61").press("Retry", nil).follow().shows("No subtasks match", "Failed 0", "Open 58")
	m.tab.get("/t/WEB-1?status=broken").is(http.StatusBadRequest)
}

func TestASmallGroupWithAResultSchemaHasATableInTheSchemasOrder(t *testing.T) {
	m := newTeam(t)
	group := m.add(board.NewTask{Title: "Claims", ResultSchema: `{"properties": {"verdict": {}, "because": {}}}`, Subtasks: []board.NewSubtask{{Title: "One"}}})
	m.endStep("WEB-2", board.Completed, `{"because": "Seen", "verdict": true}`)
	p := m.tab.get("/t/" + group)
	p.hasRow("results", "th", "verdict|because|Summary")
	p.hasRow("step-WEB-2", "td", "true|Seen|")
}

func TestABatchsFilterOutlastsLiveUpdatesAndItsTableFitsAPhone(t *testing.T) {
	m := newTeam(t)
	batch := m.addCheckedClaims()
	m.endStep("WEB-4", board.Completed, fmt.Sprintf(`{"verdict": %q}`, strings.Repeat("w", 300)))
	ana := m.browse(m.ana, "/t/"+batch)
	ana.audit("a batch")
	ana.click("#results-of-failed", "Failed")
	ana.until(`$("#results").tBodies[0].rows.length === 1`)
	m.endStep("WEB-5", board.Failed, "")
	ana.until(`$("#results").tBodies[0].rows.length === 2`)

	ana.tab.Resize(390, 800)
	ana.open("/t/"+batch).sees("#results", "www")
	ana.until(`$("#results-scroll").scrollWidth <= $("#results-scroll").clientWidth && document.documentElement.scrollWidth <= 390`)
}
