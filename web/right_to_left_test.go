package web_test

import (
	"strings"
	"testing"

	"docket/board"
	"docket/board/account"
)

func TestAMentionsRowTakesItsDirectionFromTheWordsAfterTheName(t *testing.T) {
	m := newTeam(t)
	author := m.as(m.Person("Max", board.Member))
	key := m.add(board.NewTask{Title: "Plan"})
	author.post("/t/"+key+"/comment", typing("body", "@Ana `run()` "+rightToLeft)).follow()
	ana := m.browse(m.ana, "/inbox")
	for _, element := range must(evaluate[[]string](ana, misplacedText+"("+jsString(rightToLeft)+")")) {
		t.Error(element)
	}
}

// cutAtTheStart lists the elements that show a later part of a text, but not its first letter.
const cutAtTheStart = `((text) => {
	const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), wrong = [];
	const shows = (node, at) => {
		const range = new Range();
		range.setStart(node, at);
		range.setEnd(node, at + 1);
		const letter = range.getBoundingClientRect();
		for (let e = node.parentElement; e !== document.body; e = e.parentElement) {
			const box = e.getBoundingClientRect();
			if (getComputedStyle(e).overflowX === "hidden" && (letter.left > box.right || letter.right < box.left || letter.top >= box.bottom)) return false;
		}
		return letter.width > 0;
	};
	while (walker.nextNode()) {
		const node = walker.currentNode, start = node.data.indexOf(text);
		if (start >= 0 && !shows(node, start) && node.data.split("").some((_, at) => at > start && shows(node, at))) wrong.push(node.parentElement.parentElement.outerHTML);
	}
	return wrong;
})`

func TestALongRightToLeftTextLosesItsEndAndNotItsStart(t *testing.T) {
	m := newTeam(t)
	long := rightToLeft + strings.Repeat(" מילה נוספת", 12)
	m.claude = m.Assistant(m.ana, account.NewToken{Assistant: "writer"})
	for _, status := range []board.Status{board.Failed, board.Completed} {
		must(m.FinishTask(t.Context(), m.ana.Actor, board.Finish{Task: m.add(board.NewTask{Title: long}), Status: status, Summary: long}))
	}
	step := m.add(board.NewTask{Title: long, Parent: m.add(board.NewTask{Title: long, Assignee: "Ana"}), Assignee: "Ana"})
	m.ask(board.NewQuestion{Task: step, Kind: board.Text, Prompt: long})
	ana := m.browse(m.ana, "/")
	for _, width := range []int{1440, 390} {
		ana.tab.Resize(width, 900)
		for _, path := range []string{"/", "/p/WEB", "/p/WEB/list?q=API", "/inbox", "/my-tasks", "/t/" + step, "/search?q=API"} {
			ana.open(path).sees("body", rightToLeft)
			for _, element := range must(evaluate[[]string](ana, cutAtTheStart+"("+jsString(rightToLeft)+")")) {
				t.Errorf("%s at %d: %.150s", path, width, element)
			}
		}
	}
}
