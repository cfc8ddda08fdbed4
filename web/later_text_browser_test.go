package web_test

import (
	"slices"
	"testing"

	"github.com/chromedp/chromedp"

	"docket/board"
)

// startNewTask leaves the dialog open with a title in it.
func (w window) startNewTask(title string) {
	w.site.t.Helper()
	w.click("a[data-prompt]", "New task")
	w.click("#new-title", "")
	w.keys(title)
}

func (m *team) lacksTask(key string) {
	m.t.Helper()
	if _, err := m.Task(m.t.Context(), m.ana.Actor, key); err == nil {
		m.t.Fatalf("%s was added", key)
	}
}

func TestANewTaskThatIsEditedAfterALostReplyIsNotAddedTwiceUnasked(t *testing.T) {
	m := newTeam(t)
	ana, network := m.browseBadly("/p/WEB")
	ana.startNewTask("Plan")
	network.set(networkLosesReply)
	ana.click("#prompt button", "Add task")
	ana.until(`$("#prompt .unsaved", "Not saved") && $("#connection", "Reconnecting")`)
	ana.choose("#prompt [name=priority]", "High")
	ana.click("#prompt button", "Retry") // in vain
	ana.until(`$("#prompt .unsaved", "Not saved") && !$("[aria-busy]")`)
	network.set(networkCarriesOnlyPosts)
	ana.click("#prompt button", "Retry")
	ana.until(`!$(".unsaved", "Not saved") && !$("[aria-busy]")`)
	m.lacksTask("WEB-2")
	ana.sees("#prompt .unsaved", "saved as WEB-1")
	ana.holds("#prompt [name=priority]", "high")

	ana.click("#prompt button", "Add task")
	ana.sees(".toast", "Added WEB-2")
}

func TestADraftWhoseEarlierVersionArrivedSaysSoAfterAReload(t *testing.T) {
	m := newTeam(t)
	ana, network := m.browseBadly("/p/WEB")
	ana.startNewTask("Plan")
	network.set(networkLosesReply)
	ana.click("#prompt button", "Add task")
	ana.sees("#prompt .unsaved", "Not saved")
	ana.tab.Open("about:blank")
	network.set(networkUp)
	ana.open("/p/WEB").startNewTask(" more")
	ana.click("#prompt button", "Add task")
	ana.until(`$("#prompt .unsaved", "saved as WEB-1") || $(".toast", "Added")`)
	m.lacksTask("WEB-2")
	ana.holds("#new-title", "Plan more")
}

func TestTheDialogStaysOpenOverWhatWasTypedAfterSending(t *testing.T) {
	for name, state := range map[string]networkState{"lost reply": networkLosesReply, "slow reply": networkHangs} {
		t.Run(name, func(t *testing.T) {
			m := newTeam(t)
			ana, network := m.browseBadly("/p/WEB")
			ana.startNewTask("Plan")
			network.set(state)
			ana.click("#prompt button", "Add task")
			ana.sees("#prompt .unsaved", "")
			ana.click("#new-description", "")
			ana.keys("Later")
			network.set(networkUp)
			close(network.release)
			ana.until(`$("#card-WEB-1") && !$("[aria-busy]") && !$(".unsaved", "Not saved")`)
			if !must(evaluate[bool](ana, `!!$("#prompt .unsaved", "saved as WEB-1")`)) {
				t.Fatal("the dialog does not say what was saved")
			}
			ana.holds("#new-description", "Later")
			ana.click("#prompt button", "Discard")
			ana.until(`!$("#prompt")`)
			ana.startNewTask("Next")
			ana.until(`$("#new-title").value === "Next" && $("#new-description").value === "" && !$(".unsaved")`)
		})
	}
}

func TestACommentThatIsEditedAfterALostReplyKeepsItsText(t *testing.T) {
	for name, resent := range map[string]bool{"left alone": false, "sent again": true} {
		t.Run(name, func(t *testing.T) {
			m := newTeam(t)
			ana, network := m.browseBadly("/t/" + m.add(board.NewTask{Title: "Plan"}))
			ana.click("#field-body", "")
			network.set(networkLosesReply)
			ana.keys("Refund 10")
			ana.keys("\r", chromedp.ModifierCtrl)
			ana.until(`$("#comment", "Not saved") && $("#connection", "Reconnecting")`)
			ana.keys("0 euros ")
			if resent {
				network.set(networkCarriesOnlyPosts)
				ana.click("#comment button", "Add comment")
			} else {
				network.set(networkUp)
			}
			ana.until(`!$(".unsaved", "Not saved") && !$("[aria-busy]")`)
			if text, saved := must(evaluate[string](ana, `$("#field-body").value`)), m.comments(); text != "Refund 100 euros " || !slices.Equal(saved, []string{"Refund 10"}) {
				t.Fatalf("the field holds %q, and the comments are %q", text, saved)
			}
			ana.sees("#comment .unsaved", "The earlier version was saved")
		})
	}
}

func TestACorrectionIsSentIfTheEarlierVersionNeverArrived(t *testing.T) {
	m := newTeam(t)
	ana, network := m.browseBadly("/t/" + m.add(board.NewTask{Title: "Plan"}))
	network.set(networkDown)
	ana.click("#field-body", "")
	ana.keys("Refund 10")
	ana.keys("\r", chromedp.ModifierCtrl)
	ana.sees("#comment", "Not saved")
	ana.keys("0")
	network.set(networkUp)
	ana.click("#comment button", "Retry")
	ana.until(`$(".timeline", "Refund 100") && !$(".unsaved") && $("#field-body").value === ""`)
	if got := m.comments(); len(got) != 1 {
		t.Errorf("the comments are %q", got)
	}
}
