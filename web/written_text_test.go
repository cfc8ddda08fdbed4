package web_test

import (
	"slices"
	"testing"

	"docket/board"
	"docket/board/account"
)

func TestAMentionInADescriptionIsMarkedAndInTheInbox(t *testing.T) {
	m := newTeam(t)
	ben := m.as(m.Person("Ben", board.Member))
	key := m.add(board.NewTask{Title: "Plan", Description: "Run `@Ben`, then ask @Ben"})
	m.tab.get("/t/" + key).one(attr("class", "mention"))
	ben.get("/inbox").shows("Mentions this week", "Mention in the description", "WEB-1 Plan", "then ask @Ben").one(attr("class", "mention"))
}

func TestPagesSplitLabelsAtCommasUnlessTheyNameAStoredOne(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Old", Labels: []string{"old"}})
	db := m.Raw()
	defer db.Close()
	must(db.Exec(`UPDATE labels SET name = 'Smith, Jo', name_key = 'smith, jo'`)) // as an earlier release allowed
	has := func(want ...string) {
		t.Helper()
		if got := must(m.Task(t.Context(), m.ana.Actor, "WEB-2")).Labels; !slices.Equal(got, want) {
			t.Errorf("the labels are %q, want %q", got, want)
		}
	}
	m.tab.post("/p/WEB/new", typing("title", "New", "labels", "infra, login,")).follow()
	has("infra", "login")
	m.tab.post("/t/WEB-2/update", typing("add_label", "Smith, Jo")).follow()
	has("Smith, Jo", "infra", "login")
	m.tab.post("/t/WEB-2/update", typing("remove_label", "Smith, Jo")).follow()
	has("infra", "login")
	m.tab.post("/p/WEB/settings/labels/rename?label=infra", typing("name", "a,b")).is(400).shows("cannot hold a comma")
}

// rightToLeft has its halves swapped, and its mark on the wrong side, where it is laid out as part of English text.
const rightToLeft = "תיקון API بالعربية!"

// misplacedText lists the elements in which the parts of a text do not run from right to left.
const misplacedText = `((text) => {
	const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), wrong = [];
	let seen = 0;
	while (walker.nextNode()) {
		const node = walker.currentNode, start = node.data.indexOf(text);
		if (start < 0) continue;
		const boxes = [0, text.indexOf("API"), text.length - 2, text.length - 1].map((at) => {
			const range = new Range();
			range.setStart(node, start + at);
			range.setEnd(node, start + at + 1);
			return range.getBoundingClientRect();
		});
		if (boxes.some((box) => !box.width)) continue;
		seen++;
		if (boxes.some((box, i) => i && Math.abs(box.top - boxes[i - 1].top) < 8 && box.left > boxes[i - 1].left)) wrong.push(node.parentElement.outerHTML);
	}
	return seen ? wrong : ["the text is not on the page"];
})`

// stageRightToLeft puts that text in every field, and returns the pages that show it.
func stageRightToLeft(m *team) []string {
	const x = rightToLeft
	ctx := m.t.Context()
	m.Project(board.NewProject{Key: "RTL", Name: x})
	m.claude = m.Assistant(m.ana, account.NewToken{Assistant: "writer"})
	failed := m.add(board.NewTask{Project: "WEB", Title: x})
	must(m.FinishTask(ctx, m.ana.Actor, board.Finish{Task: failed, Status: board.Failed, Summary: x, Result: x}))
	key := m.add(board.NewTask{
		Project: "WEB", Title: "Old", Labels: []string{x}, Checklist: []string{x},
		Description: "# " + x + "\n\n@Ana " + x + " `run()`\nEnglish.\n" + x + "\n\n- " + x + "\n- English\n\n> " + x + "\n\n" + x + "|b\n-|-\n1|" + x,
	})
	claim := must(m.ClaimTask(ctx, m.claude.Actor, board.NewClaim{Task: key})).ClaimID
	must(m.UpdateTask(ctx, m.claude.Actor, board.TaskChange{ClaimID: claim, Title: x, StatusMessage: x, AddBlockedBy: []string{failed}}))
	group := m.add(board.NewTask{Project: "WEB", Title: x, Subtasks: []board.NewSubtask{{Ref: "a", Title: x, Assignee: "Ana"}, {Title: x, BlockedBy: []string{"a"}}}})
	question := m.ask(board.NewQuestion{Task: m.add(board.NewTask{Project: "WEB", Title: x}), Kind: board.Choice, Prompt: x, Details: x, Options: []string{x, "No"}})
	return []string{
		"/p/WEB", "/p/WEB/list", "/t/" + key, "/t/" + group, "/inbox", "/", "/t/" + failed, "/q/" + question, "/my-tasks", "/search?q=API", "/p/RTL",
		"/t/" + key + "/move", "/t/" + key + "/cancel", "/t/" + key + "/reassign", "/p/WEB/settings/labels", "/p/WEB/pipelines", "/connect",
	}
}

func TestArabicAndHebrewReadFromTheRightOnEveryPage(t *testing.T) {
	m := newTeam(t)
	paths := stageRightToLeft(m)
	ana := m.browse(m.ana, "/")
	for _, path := range paths {
		for _, element := range must(evaluate[[]string](ana.open(path), misplacedText+"("+jsString(rightToLeft)+")")) {
			t.Errorf("%s: %s", path, element)
		}
	}
}
