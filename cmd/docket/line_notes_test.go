package main

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
)

// The notes come to 200 KB, far more than a tool's reply or an event's note holds.
func TestNotesOnLinesReachTheNextRunWhole(t *testing.T) {
	s := newShop(t)
	s.planner.call("create_task", object{"title": "Cart", "needs_review": true})
	w := s.work(`cat > brief; printf -- '--- a/a.go\n+++ b/a.go\n@@ -1 +1 @@\n-a\n+b\n' > "$DOCKET_OUT/changes.diff"
		if grep -q "sent back" brief; then cp brief copy; mv copy second; fi; echo Done`)
	w.log.await(t, "waits for review at")
	form, want := url.Values{"decision": {"decline"}}, "Notes on lines of the diff:"
	for i := range 200 {
		place, note := fmt.Sprintf("장바구니/a.go, line %d", i+1), "Try this:\n```go\n"+strings.Repeat("x", 950)+"\n```"
		form.Add("line_place", place)
		form.Add("line_quote", "+\tb := <-c")
		form.Add("line_note", note)
		want += "\n\n" + place + ":\n> +\tb := <-c\n" + note
	}
	signInAna(t, s.server).answer("Review: Cart", form)
	if brief := s.file("second"); !strings.Contains(brief, "\n````\n"+want+"\n````") {
		t.Errorf("the brief has %d bytes, and lacks some of the notes' %d:\n%.2000s", len(brief), len(want), brief)
	}
}
