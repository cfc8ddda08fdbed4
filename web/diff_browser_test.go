package web_test

import (
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"docket/board"
)

const (
	inlineNote = ".diff .line-note textarea"
	listedNote = "form .line-note textarea"
)

func (w window) noteOn(line, text string) {
	w.site.t.Helper()
	w.sees(".add-note", "")
	w.click(line+" > span:nth-child(3)", "")
	w.focuses(inlineNote)
	w.keys(text)
}

func TestNotesOnLinesOutliveUpdatesReloadsAndBackAndGoWithTheDecline(t *testing.T) {
	m := newTeam(t)
	key, review := m.reviewOf(cartDiff + addedFile("long.txt", "a\u202eb", 600))
	ana := m.browse(m.ana, "/inbox?open="+review)
	ana.noteOn(".diff-line.added", "Empty carts divide by zero")
	m.ask(board.NewQuestion{Kind: board.Text, Prompt: "Is it live?"})
	ana.sees(".inbox-row", "Is it live?")
	ana.keys("!")
	ana.holds(listedNote, "Empty carts divide by zero!")

	ana.keys(kb.Escape + kb.ArrowUp + kb.Enter + "Keep this")
	ana.holds(listedNote, "Keep this")
	ana.click(".diff-file summary", "long.txt")
	ana.noteOn(`[data-file="1"] [data-line="600"]`, "Why?")
	ana.noteOn(`[data-file="1"] [data-line="599"]`, "Never mind")
	ana.click(`[data-line="599"] + .line-note button`, "Remove")
	ana.sees(".decision", "3 notes on lines. Decline sends notes to the next run. Approve only records them.")

	ana.tab.Reload()
	ana.holds(inlineNote, "Keep this")
	ana.audit("a diff with notes")
	ana.click("textarea.note", "")
	ana.keys("Nearly")
	ana.click(".question .subject", "")
	ana.sees("#task .decision", "3 notes")
	ana.holds("#task "+inlineNote, "Keep this")
	ana.click(inlineNote, "")
	ana.keys(kb.End + " guard")
	ana.until(`(history.back(), true)`)
	ana.holds("#inbox "+listedNote, "Keep this guard")
	ana.holds("textarea.note", "Nearly")

	ana.tabTo(".decision button", "Decline")
	ana.keys(kb.Enter)
	ana.sees(".settlement", "Declined")
	ana.until(`!$(".line-note") && !$(".line-notes") && !$(".add-note")`)
	want := "Nearly\n\nNotes on lines of the diff:\n\n" +
		"cart/total.go, removed line 42:\n> -\treturn sum(items) / max(1, len(items))\nKeep this guard\n\n" +
		"cart/total.go, line 42:\n> +\treturn sum(items) / len(items) // \"<b>simpler</b>\"\nEmpty carts divide by zero!\n\n" +
		"long.txt, line 600:\n> +a‹U+202E›b\nWhy?"
	if got := m.task(key).Questions[0].Answer.Note; got != want {
		t.Errorf("the note is:\n%s", got)
	}
}

func TestNotesOnLinesOutliveARefusalAndSomebodyElsesAnswer(t *testing.T) {
	m := newTeam(t)
	_, review := m.reviewOf(cartDiff)
	ana := m.browse(m.ana, "/q/"+review)
	ana.noteOn(".diff-line.added", "Mine")
	ana.until(`$("textarea.note").value = "x".repeat(256 << 10)`)
	ana.tabTo(".decision button", "Decline")
	ana.keys(kb.Enter)
	ana.sees("[role=alert]", "256 KiB")
	ana.holds(listedNote, "Mine")

	must(m.AnswerQuestion(t.Context(), m.Person("Omar", board.Member).Actor, board.NewAnswer{Question: review}))
	ana.sees(".settlement", "Approved")
	ana.holds(listedNote, "Mine")
	ana.tab.Reload()
	ana.sees(".line-notes", "were not sent")
	ana.holds(".line-note textarea", "Mine")
}

func TestOnAPhoneATapTakesANoteWhichAnApprovalRecords(t *testing.T) {
	m := newTeam(t)
	key, review := m.reviewOf(cartDiff)
	ana := m.browse(m.ana, "/p/WEB")
	ana.do(chromedp.EmulateViewport(390, 800, chromedp.EmulateTouch))
	ana.open("/t/" + key)
	ana.sees(".add-note", "")
	ana.until(`($(".diff-line.added").scrollIntoView({block: "center"}), true)`)
	at := ana.find(".diff-line.added code", "")
	must(chromedp.Call(ana.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: "touchStart", TouchPoints: []*input.TouchPoint{{X: at.X, Y: at.Y}}}))
	must(chromedp.Call(ana.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: "touchEnd", TouchPoints: []*input.TouchPoint{}}))
	ana.focuses(inlineNote)
	ana.keys("For later")
	ana.sees(".decision", "only records them")
	ana.tabTo(".decision button", "Approve")
	ana.keys(kb.Enter)
	ana.sees(".settlement", "Approved")
	if note := m.question(review).Answer.Note; !strings.HasSuffix(note, "\nFor later") {
		t.Errorf("the note is %q", note)
	}
}

func TestATasksDiffOpensInItsPanelAndStaysThroughAnUpdate(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Cart"})
	m.attachText(key, "fix.patch", strings.Repeat(addedFile("a.txt", "x", 1), 100)+cartDiff)
	ana := m.browse(m.ana, "/p/WEB")
	ana.click(".card a", "Cart")
	ana.click("#panel .file-diff summary", "Changes")
	ana.click(".diff-more", "Show more files")
	ana.sees(".diff-line .keyword", "return")
	m.attachText(key, "notes.txt", "Hello")
	ana.sees("#panel .file-name", "notes.txt")
	ana.until(`$(".diff-line .keyword", "return") && !$(".add-note")`)
}

func TestANoteOnTheLastLineInSightIsNotHiddenByThePinnedButtons(t *testing.T) {
	m := newTeam(t)
	_, review := m.reviewOf(addedFile("long.txt", "a", 100))
	ana := m.browse(m.ana, "/p/WEB")
	ana.tab.Resize(390, 800)
	ana.open("/q/" + review)
	ana.sees(".add-note", "")
	const line = `[data-line="50"]`
	ana.until(`(scrollBy(0, $('` + line + `').getBoundingClientRect().bottom - $(".decision").getBoundingClientRect().top), true)`)
	ana.until(`($('` + line + ` > span').click(), true)`)
	ana.focuses(inlineNote)
	const inSight = `document.activeElement.getBoundingClientRect().bottom <= $(".decision").getBoundingClientRect().top`
	ana.until(inSight)
	ana.keys("One" + kb.Enter + "Two" + kb.Enter + "Three")
	ana.sees(".decision", "1 note on a line.")
	ana.until(inSight)
}

func TestALongNoteLeavesTheReceiptShortAndWholeOverTheDiff(t *testing.T) {
	m := newTeam(t)
	_, review := m.reviewOf(addedFile("a.go", "x := 1", 100))
	m.tab.get("/q/"+review).press("Decline", typing("note", strings.Repeat("Keep the guard.\n", 60)+"The last word"))
	ana := m.browse(m.ana, "/q/"+review)
	ana.tab.Resize(390, 800)
	ana.until(`$(".settlement", "Declined").offsetHeight < 100 && $(".settlement .receipt").getBoundingClientRect().bottom < innerHeight`)
	ana.until(`(scrollTo(0, 1e6), $(".typed", "The last word").getBoundingClientRect().bottom <= $(".settlement").getBoundingClientRect().top)`)
}
