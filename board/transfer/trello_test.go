package transfer_test

import (
	"fmt"
	"strings"
	"testing"

	"docket/board"
)

func TestTrelloListsBecomeColumns(t *testing.T) {
	p := read(t, fixture(t, "trello/board.json"))
	mustEqual(t, "names", p.Source+", "+p.Name, "Trello, Café fit-out")
	mustEqual(t, "columns", columnLines(p), []string{
		"Ideas: backlog", "Ideas (2): backlog", "Doing: active", "Done: completed", "Spring: cancelled", "Marked complete: completed",
	})
	mustEqual(t, "limit", p.Columns[2].Limit, 3)
	mustEqual(t, "cards", cardLines(p), []string{
		"Order the crêpe pan | Ideas", "Pick tiles | Ideas", "Plant the boxes | Spring | archived",
		"Sign the lease | Done", "Paint | Marked complete", "Name it | Ideas (2) | archived",
	})
	mustEqual(t, "a fraction orders the cards", p.Tasks[1].Place < p.Tasks[0].Place, true)
	mustEqual(t, "ending", utcMinute(p.Tasks[3].Ending.At)+" "+p.Tasks[3].Ending.By.Name, "2024-03-27 12:00 Ada Okafor")
	mustEqual(t, "the list of a complete card", keptLines(p.Tasks[4])[1], "List: Doing")
}

func TestTrelloCardKeepsAllButItsEmail(t *testing.T) {
	p := read(t, fixture(t, "trello/board.json"))
	card := p.Tasks[0]
	mustEqual(t, "fields", []string{card.Description, card.Due, string(card.Priority), card.Assignee.String(), card.CreatedBy.String(), utcMinute(card.CreatedAt)},
		[]string{"Cast iron.", "2024-04-02", "high", "Ada Okafor", "Cy Left", "2024-03-24 10:27"})
	mustEqual(t, "labels", card.Labels, []string{"Kitchen", "green"})
	mustEqual(t, "labels by id", p.Tasks[1].Labels, []string{"Kitchen"})
	mustEqual(t, "comments", commentLines(card), []string{"2024-03-27 10:00 Ada Okafor: First", "2024-03-28 10:00 Cy Left: Second"})
	mustEqual(t, "checklist", card.Checklist, []board.ChecklistItem{{Text: "Before: Measure", Done: true}, {Text: "Before: Compare"}, {Text: "After: Measure"}})
	mustEqual(t, "kept", keptLines(card), []string{
		"Number: 1", "ID: 660000010000000000000c01", "Link: https://trello.example/c/aaa", "Due at: 2024-04-02 23:30 UTC", "Also assigned: bo",
		"Cost: 45", "Attachment: quote.pdf https://trello.example/quote.pdf", "start: 2024-03-30T08:00:00.000Z",
	})
	mustWarnOnly(t, p, `card 1, "Order the crêpe pan": The file has 2 of its 3 comments`, `"Orphan"`, "not in the file are left out: 1", "uploaded files (1)", "history")
}

func TestTrelloOriginsOutlastEdits(t *testing.T) {
	text := fixture(t, "trello/board.json")
	card := read(t, text).Tasks[1]
	edited := strings.NewReplacer("Pick tiles", "Lay tiles", "Café fit-out", "Café").Replace(text)
	mustEqual(t, "edited", shareOrigin(card, read(t, edited).Tasks[1]), true)
	mustEqual(t, "a copy of the board", shareOrigin(card, read(t, strings.ReplaceAll(text, "0c0", "0d0")).Tasks[1]), false)
}

func TestTrelloFieldThatCannotBeReadIsKept(t *testing.T) {
	p := read(t, `{"lists": [], "cards": [{"name": "Sweep", "idList": "gone", "due": "03/04/2025"}]}`)
	mustEqual(t, "cards", cardLines(p), []string{"Sweep | Backlog"})
	mustEqual(t, "due", p.Tasks[0].Due, "")
	mustEqual(t, "kept", keptLines(p.Tasks[0]), []string{"due: 03/04/2025"})
	mustWarnOnly(t, p, "list is not in the file", `"due" could not be read`)
}

func TestTrelloSeparatorsAndTemplatesAreNotTasks(t *testing.T) {
	p := read(t, `{"lists": [{"id": "l", "name": "Ideas"}], "checklists": [{"idCard": "t", "name": "Steps"}], "cards": [
		{"name": "---", "idList": "l", "cardRole": "separator"}, {"name": "=======", "idList": "l"},
		{"id": "t", "name": "Bug report", "idList": "l", "isTemplate": true}, {"name": "Work", "idList": "l", "cardRole": null, "isTemplate": false},
		{"name": "----", "idList": "l", "desc": "Kept"}, {"name": "=== Later ===", "idList": "l"}, {"name": "Other", "idList": "l", "cardRole": "mirror"}]}`)
	mustEqual(t, "cards", titles(p), "Work|----|=== Later ===|Other")
	mustWarnOnly(t, p, `"Bug report": It is a template`, `"----": It looks like a separator`, "Later", "only shows another", "separate others are left out: 2")
}

func TestTrelloListsOfFinishedWork(t *testing.T) {
	for name, want := range map[string]string{
		"Done - March": "completed, completed", "✅ Done (Q1 2026)": "completed, completed", "Sprint 12 done": "completed, completed",
		"3월 완료": "completed, completed", "Won't do 2025": "cancelled, cancelled",
		"Erledigt März": "completed, warned", "Website: done": "completed, warned",
		"Not done - March": "cancelled, ", "Done by Friday": "cancelled, ", "To be done": "cancelled, ", "Definition of done": "cancelled, ", "March": "cancelled, ",
	} {
		var got []string
		for _, archived := range []bool{true, false} {
			p := read(t, fmt.Sprintf(`{"lists": [{"id": "l", "name": %q, "closed": %t}], "cards": [{"name": "A", "idList": "l"}]}`, name, archived))
			got = append(got, string(p.Columns[0].Ends)+strings.Repeat("warned", len(p.Warnings)))
			mustEqual(t, name+" is archived", p.Tasks[0].Archived, archived)
		}
		mustEqual(t, name+", archived and open", strings.Join(got, ", "), want)
	}
}
