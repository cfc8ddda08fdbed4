package board_test

import (
	"io"
	"strings"
	"testing"

	"docket/board"
)

func TestReworkingATaskReplacesAnAssistantsFileOfTheSameName(t *testing.T) {
	w := newWorld(t)
	attach := func(a board.Actor, key, name, content string) {
		_, _, err := w.Attach(ctx, a, board.NewAttachment{Task: key, Name: name, Content: strings.NewReader(content)})
		ok(t, err)
	}
	contents := func(files []board.Attachment) []string {
		return pluck(files, func(f board.Attachment) string {
			return string(try(io.ReadAll(try(w.OpenAttachment(ctx, w.ana, f.ID)).must(t).Content)).must(t))
		})
	}
	for name, interrupt := range map[string]func(key, claim string){
		"sent back": func(_, claim string) {
			w.decline(w.finish(w.bot, board.Finish{ClaimID: claim, Status: board.Completed}).Review.ID, "Wrong total")
		},
		"approval declined": func(key, _ string) {
			w.decline(try(w.Ask(ctx, w.bot, approval(key))).must(t).Question.ID, "Wrong total")
		},
		"handed back": func(_, claim string) { w.finish(w.bot, board.Finish{ClaimID: claim, HandBack: true}) },
		"reopened": func(key, claim string) {
			w.finish(w.bot, board.Finish{ClaimID: claim, Status: board.Failed})
			w.reopen(key)
		},
	} {
		t.Log(name)
		key, claim := w.claimed(board.NewTask{NeedsReview: true})
		attach(w.ana, key, "data.csv", "input")
		attach(w.bot, key, "report.csv", "rejected")
		attach(w.bot, key, "notes.txt", "unchanged")
		interrupt(key, claim)

		attach(w.bot, key, "report.csv", "corrected")
		attach(w.bot, key, "data.csv", "output")
		attach(w.bot, key, "notes.txt", "unchanged")
		finish := board.Finish{Task: key, Status: board.Completed}
		if w.get(key).Claim != nil {
			finish.ClaimID = claim
		}
		review := w.finish(w.bot, finish).Review.ID
		same(t, contents(try(w.InboxItem(ctx, w.ana, review)).must(t).Attachments), "input", "unchanged", "corrected", "output")
		same(t, contents(w.get(key).Attachments), "input", "unchanged", "corrected", "output")
		same(t, contents(w.get(key).ReplacedAttachments), "rejected")

		w.decline(review, "The first was right")
		attach(w.bot, key, "report.csv", "rejected")
		attach(w.bot, key, "report.csv", "appendix")
		same(t, contents(w.get(key).Attachments), "input", "unchanged", "output", "rejected", "appendix")

		w.decline(w.finish(w.bot, board.Finish{Task: key, Status: board.Completed}).Review.ID, "Only the appendix")
		attach(w.bot, key, "report.csv", "appendix")
		same(t, contents(w.get(key).Attachments), "input", "unchanged", "output", "appendix")
	}
	w.sound()
}
