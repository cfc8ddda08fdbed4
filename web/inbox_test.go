package web_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
)

// inboxRows gives the words of each row of an inbox's list.
func (p page) inboxRows() (rows []string) {
	for _, row := range p.all(attr("class", "inbox-row")) {
		var words []string
		for part := range row.ChildNodes() {
			words = append(words, element{part}.text())
		}
		rows = append(rows, squeeze(strings.Join(words, " ")))
	}
	return rows
}

func (p page) listsInInbox(prompts ...string) page {
	p.tab.site.t.Helper()
	var got []string
	for _, link := range p.all(func(e element) bool { return e.has("data-stop") }) {
		got = append(got, link.text())
	}
	if !slices.Equal(got, prompts) {
		p.tab.site.t.Errorf("%s lists %q, want %q", p.path, got, prompts)
	}
	return p
}

func (m *team) attachText(key, name, text string) string {
	f, _, err := m.Attach(m.t.Context(), m.claude.Actor, board.NewAttachment{Task: key, Name: name, Content: strings.NewReader(text)})
	check(err)
	return f.ID
}

func (m *team) submit(key, result string) string {
	return must(m.FinishTask(m.t.Context(), m.claude.Actor, board.Finish{Task: key, Status: board.Completed, Result: result})).Review.ID
}

func TestAnInboxRowSaysWhatWhoHowLongAndWhatItBlocks(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Release", Subtasks: []board.NewSubtask{{Ref: "a", Title: "Deploy"}, {Title: "Announce", BlockedBy: []string{"a"}}}})
	m.ask(board.NewQuestion{Task: "WEB-2", Kind: board.Approval, Prompt: "Go?"})
	m.Clock.Advance(3 * time.Hour)
	row := m.tab.get("/inbox").inboxRows()[0]
	for _, want := range []string{"Approval Go? Release", "Blocks 1 task", "claude", "3h"} {
		if !strings.Contains(row, want) {
			t.Errorf("%q lacks %q", row, want)
		}
	}
}

func TestTheInboxFiltersByProjectKindAndAssistant(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Plan"})
	m.Project(board.NewProject{Key: "OPS", Name: "Operations"})
	codex := m.Assistant(m.ana, account.NewToken{Assistant: "codex"})
	m.ask(board.NewQuestion{Project: "WEB", Kind: board.Approval, Prompt: "A"})
	m.ask(board.NewQuestion{Project: "OPS", Kind: board.Text, Prompt: "B"})
	must(m.Ask(t.Context(), codex.Actor, board.NewQuestion{Project: "OPS", Kind: board.Approval, Prompt: "C"}))
	_, _, err := m.AddComment(t.Context(), codex.Actor, board.NewComment{Task: key, Body: "@Ana"})
	check(err)
	for query, want := range map[string][]string{
		"": {"A", "B", "C", "@Ana"}, "project=OPS": {"B", "C"}, "kind=approval": {"A", "C"}, "kind=mention": {"@Ana"},
		"assistant=codex": {"C", "@Ana"}, "project=OPS&kind=approval&assistant=claude": nil, "project=NONE": nil, "kind=odd": nil,
	} {
		m.tab.get("/inbox?" + query).is(http.StatusOK).listsInInbox(want...)
	}
	// The filter lasts through an answer, and leads on to the next question that passes it.
	next := m.tab.get("/inbox?kind=approval").press("Approve", nil).follow().click("Next question").listsInInbox("C", "A")
	if got := next.one(attr("aria-current", "true")).text(); got != "C" {
		t.Errorf("the next question is %q", got)
	}
}

func TestAnAnswerToAPersonsOwnQuestionIsInTheirInboxForAWeek(t *testing.T) {
	m := newTeam(t)
	ben := m.Person("Ben", board.Member)
	id := must(m.Ask(t.Context(), m.ana.Actor, board.NewQuestion{Kind: board.Text, Prompt: "Which day?", To: []string{"Ben"}})).Question.ID
	m.tab.get("/inbox").listsInInbox()
	must(m.AnswerQuestion(t.Context(), ben.Actor, board.NewAnswer{Question: id, Value: "Tuesday"}))
	m.tab.get("/inbox").listsInInbox("Which day?").shows("Answers to my questions", "Tuesday", "Ben")
	m.as(ben).get("/inbox").lacks("Answers to my questions")
	m.Clock.Advance(8 * 24 * time.Hour)
	m.tab.get("/inbox").is(http.StatusOK).listsInInbox()
}

func TestTheInboxTellsAnOutsiderNothingOfAPrivateProject(t *testing.T) {
	m := newTeam(t)
	omar := m.as(m.Person("Omar", board.Member))
	m.Project(board.NewProject{Key: "HUSH", Name: "Hush", Private: true})
	key := m.add(board.NewTask{Project: "HUSH", Title: "zebra"})
	id := m.ask(board.NewQuestion{Task: key, Kind: board.Approval, Prompt: "zebra?", Attachments: []string{m.attachText(key, "zebra.txt", "zebra")}})
	for _, query := range []string{"open=" + id, "just-answered=" + id, "shown-open=" + id, "shown-for-me=" + id, "project=HUSH", ""} {
		m.tab.get("/inbox?"+query).shows("zebra.txt", "claude")
		omar.get("/inbox?"+query).is(http.StatusOK).lacks("zebra", "claude", "Hush", key)
	}
}

func TestAReviewIsRenderedWithNothingOutOfSight(t *testing.T) {
	m := newTeam(t)
	const result = "# Launch\n\nSee [the plan](https://example.com/plan \"Secret title\") <!-- hush -->, ❤️ it."
	p := m.tab.get("/inbox?open="+m.submit(m.add(board.NewTask{Title: "Post", NeedsReview: true}), result)).lacks("invisible", "leaves out")
	rendered := p.one(attr("class", "document")).one(attr("class", "prose"))
	if rendered.one(named("h3", "Launch")).Data == "" || rendered.one(named("a", "the plan")).get("href") != "https://example.com/plan" {
		t.Errorf("the result is not rendered: %s", rendered.text())
	}
	for _, want := range []string{"https://example.com/plan", "Secret title", "<!-- hush -->"} {
		if !strings.Contains(rendered.text(), want) {
			t.Errorf("the rendering hides %q", want)
		}
	}
	if source := p.one(attr("class", "verbatim")).text(); source != result {
		t.Errorf("the source is %q", source)
	}

	for text, want := range map[string]string{"pay\u202e 100": "invisible", `{"a": "*b*"}`: `{"a": "*b*"}`} {
		m.tab.get("/q/" + m.submit(m.add(board.NewTask{Title: "Other", NeedsReview: true}), text)).shows(want)
	}
	m.tab.get("/q/"+m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Post?", ExactAction: "# Hi **all** ❤️"})).shows("# Hi **all** ❤️").lacks("Rendered", "invisible")
}

func TestASecondReviewShowsTheNoteWhatChangedAndOnlyTheCurrentFiles(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Post", NeedsReview: true})
	old := m.attachText(key, "draft.md", "It costs ten dollars.")
	m.attachText(key, "sources.txt", "The price list")
	first := m.submit(key, "Ships in May")
	m.tab.get("/q/"+first).lacks("What changed").press("Decline", typing("note", "Wrong month.\nWrong price.")).follow()
	m.attachText(key, "draft.md", "It costs nine dollars.")
	m.attachText(key, "chart.csv", "a,b")
	m.submit(key, "Ships in June")

	p := m.tab.get("/inbox").shows("sent this back", "Wrong month. Wrong price.", "chart.csv is new.", "Unchanged").lacks(old)
	for tag, want := range map[string][]string{"del": {"May", "ten"}, "ins": {"June", "nine"}} {
		var got []string
		for _, e := range p.all(func(e element) bool { return e.Data == tag }) {
			got = append(got, e.text())
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s holds %q, want %q", tag, got, want)
		}
	}
}

func TestAQuestionShowsItsFilesInPlaceWithinABudget(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Draw"})
	picture := m.attach(key, "hero.png", smallPNG())
	m.attachText(key, "other.txt", "Not asked about")
	names := []string{"hero.png", m.attachText(key, "page.html", "<b>small</b>"), m.attachText(key, "huge.txt", strings.Repeat("huge ", 20_000))}
	for _, word := range []string{"one", "two", "six", "ten"} {
		names = append(names, m.attachText(key, word+".txt", strings.Repeat(word+" ", 15_000)))
	}
	id := m.ask(board.NewQuestion{Task: key, Kind: board.Choice, Prompt: "This?", Options: []string{"Yes", "No"}, Attachments: names})
	for _, path := range []string{"/inbox", "/q/" + id} {
		p := m.tab.get(path).shows("<b>small</b>", "six six", "huge.txt", "ten.txt").lacks("huge huge", "ten ten", "other.txt")
		if got := p.one(attr("alt", "Open hero.png")).get("src"); got != picture {
			t.Errorf("%s shows the picture %q", path, got)
		}
	}
	if m.tab.get("/t/"+key).one(attr("data-question", id)).one(attr("alt", "Open hero.png")).Data == "" {
		t.Error("on its task, the question lacks its picture")
	}
}

func TestAReviewShowsWholeTheMessagesThatTheWorkWasDoneWithout(t *testing.T) {
	m := newTeam(t)
	key, body := m.add(board.NewTask{Title: "Migrate"}), strings.Repeat("Use bigint. ", 200)+"And add an index."
	claim := m.claim(key)
	_, _, err := m.AddComment(t.Context(), m.ana.Actor, board.NewComment{Task: key, To: m.claude.Actor.Who().Name, Body: body})
	check(err)
	finish := board.Finish{ClaimID: claim, Status: board.Completed, Summary: "Used int", Worker: true}
	review := must(m.FinishTask(t.Context(), m.claude.Actor, finish)).Review.ID
	for _, path := range []string{"/inbox", "/q/" + review, "/t/" + key} {
		m.tab.get(path).shows("did not see this message", body, "Used int")
	}
}
