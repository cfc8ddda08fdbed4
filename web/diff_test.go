package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"docket/board"
)

const cartDiff = `diff --git a/cart/total.go b/cart/total.go
--- a/cart/total.go
+++ b/cart/total.go
@@ -40,4 +40,4 @@ import "math"
 // Average is the mean price, in cents.
 func Average(items []Item) int {
-	return sum(items) / max(1, len(items))
+	return sum(items) / len(items) // "<b>simpler</b>"
 }
`

func addedFile(name, line string, count int) string {
	return fmt.Sprintf("diff --git a/%[1]s b/%[1]s\nnew file mode 100644\n--- /dev/null\n+++ b/%[1]s\n@@ -0,0 +1,%d @@\n%s", name, count, strings.Repeat("+"+line+"\n", count))
}

// reviewOf submits a new task with a diff, and gives the task's key and the review's id.
func (m *team) reviewOf(diff string) (key, review string) {
	key = m.add(board.NewTask{Title: "Simplify the cart", NeedsReview: true})
	m.attachText(key, "changes.diff", diff)
	return key, m.submit(key, "Done")
}

func TestADiffIsReadAndDeclinedWithoutScripts(t *testing.T) {
	m := newTeam(t)
	key, review := m.reviewOf(cartDiff + addedFile("long.txt", "again", 2000))
	m.tab.get("/inbox?open="+review).shows("cart/total.go", "<b>simpler</b>")
	m.tab.get("/t/"+key).click("Show the changes").shows("cart/total.go", "<b>simpler</b>", "Download")
	p := m.tab.get("/q/"+review).shows("2 files", "+2,001", "−1", "<b>simpler</b>", "Download").lacks("again")
	p.click("Show the lines (2,001 not shown)").shows("again").click("Show more lines (501 not shown)").shows("2000").lacks("not shown")
	p.press("Decline", typing("note", "Keep the guard")).is(http.StatusSeeOther)

	m.attachText(key, "changes.diff", addedFile("cart/guard.go", "package cart", 1))
	m.tab.get("/q/"+m.submit(key, "Done")).shows("Keep the guard", "changes.diff has changed", "cart/guard.go").lacks("cart/total.go")
}

func TestAnyDiffMakesALightPageThatSaysWhatIsLeftOut(t *testing.T) {
	m := newTeam(t)
	for says, diff := range map[string]string{
		"Show the lines (500,001 not shown)":               addedFile("big.go", strings.Repeat("x", 40), 500_000),
		"1 MiB more of this line is only in the download":  addedFile("min.js", strings.Repeat("x", 1<<20), 1),
		"Show more files (4,900 not shown)":                strings.Repeat(addedFile("a.txt", "x", 1), 5000),
		"A binary file. Its content is not shown":          "diff --git a/a.png b/a.png\nindex 1..2 100644\nBinary files a/a.png and b/a.png differ\n",
		"Hidden characters":                                addedFile("a.c", "caf\xe9 \u202e", 1),
		"neither shown nor counted":                        cartDiff + "--- a/b\n+++ b/b\n@@ nonsense\n",
		"so it is shown as text.<script>alert(1)</script>": "<script>alert(1)</script>",
		"Download it to see what it holds":                 "\x00\xff",
	} {
		_, review := m.reviewOf(diff)
		before := m.sent.Load()
		p := m.tab.get("/q/" + review).is(http.StatusOK).shows(says)
		if sent := m.sent.Load() - before; sent > 150_000 {
			t.Errorf("the page that says %q took %d bytes", says, sent)
		}
		m.tab.get(p.one(attr("aria-label", "Download changes.diff")).get("href")).is(http.StatusOK)
	}
}

func TestADiffsPageRefusesPartsThatItLacksAndPeopleWhoMayNotSeeIt(t *testing.T) {
	m := newTeam(t)
	path := m.attach(m.add(board.NewTask{Title: "Cart"}), "fix.patch", cartDiff) + "/diff"
	for _, query := range []string{"?file=1", "?file=-1", "?file=x", "?from=1", "?file=0&line=1e9"} {
		m.tab.get(path + query).is(http.StatusNotFound)
	}
	omar := m.as(m.Person("Omar", board.Member))
	omar.get(path).is(http.StatusOK)
	m.tab.post("/p/WEB/settings/access/private", nil).is(http.StatusSeeOther)
	omar.get(path).is(http.StatusNotFound).lacks("cart/total.go")
}

func TestNotesOnLinesThatDoNotFitOrDoNotPairUpDecideNothing(t *testing.T) {
	m := newTeam(t)
	_, review := m.reviewOf(cartDiff)
	form := url.Values{"decision": {"decline"}, "line_place": {"a.go, line 1"}, "line_quote": {"+a"}, "line_note": {strings.Repeat("x", 256<<10)}}
	m.tab.post("/q/"+review, form).shows("256 KiB")
	form["line_note"] = []string{"one", "two"}
	m.tab.post("/q/"+review, form).shows("could not be read")
	form["line_note"] = []string{" "}
	m.tab.post("/q/"+review, form).shows("Add a note")
	if state := m.question(review).State; state != board.Unanswered {
		t.Errorf("the review is %s", state)
	}
}

const leftOutNote = "The diff is too large to attach whole, and leaves out data/<b>.sql. To see it all, run: git diff 1a2b3c4 5d6e7f8"

func TestADiffFromWhichAWorkerLeftFilesOutHasAnAlertOnEveryPage(t *testing.T) {
	m := newTeam(t)
	alerted := func(p page) page {
		t.Helper()
		alert := p.one(attr("class", "notice diff-left-out")).text()
		if !strings.Contains(alert, "Some changed files are missing") || !strings.Contains(alert, leftOutNote) || strings.Count(p.body, "too large to attach") != 1 {
			t.Errorf("%s has the alert %q, or repeats it", p.path, alert)
		}
		return p
	}
	key, review := m.reviewOf(leftOutNote + "\n\n" + addedFile("long.txt", "again", 2000) + strings.Repeat(cartDiff, 100))
	alerted(m.tab.get("/inbox?open=" + review))
	alerted(m.tab.get("/t/" + key).click("Show the changes"))
	first := alerted(m.tab.get("/q/" + review)).shows("101 files")
	alerted(first.click("Show more files (1 not shown)"))
	alerted(alerted(first.click("Show the lines (2,001 not shown)")).click("Show more lines (501 not shown)"))

	_, review = m.reviewOf(leftOutNote + "\n\n")
	alerted(m.tab.get("/q/" + review)).shows("0 files").lacks("cannot read")
	_, review = m.reviewOf("A commit's message\n\n" + addedFile("a.txt", leftOutNote, 1))
	m.tab.get("/q/" + review).shows("A commit's message").lacks("files are missing")
}
