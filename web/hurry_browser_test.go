package web_test

import (
	"testing"

	"github.com/chromedp/chromedp"

	"docket/board"
)

func TestCtrlZUndoesAChangeThatIsStillOnItsWay(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "First"})
	m.add(board.NewTask{Title: "Second"})
	ana, gate := m.browseThroughGate("/p/WEB")
	ana.tabTo("#card-WEB-2 [data-stop]", "")
	release := m.hold(&gate.postReplies)
	ana.keys("K")
	gate.waitFor("/t/WEB-2/move")
	ana.keys("z", chromedp.ModifierCtrl)
	release()
	ana.sees("#toasts", "Undone.")
	ana.order("Ready", "WEB-1", "WEB-2")
}

func TestEveryKeyThatMovesAStepCounts(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Launch", Subtasks: []board.NewSubtask{{Title: "Plan"}, {Title: "Draft"}, {Title: "Edit"}, {Title: "Publish"}}})
	ana, gate := m.browseThroughGate("/t/WEB-1")
	ana.tabTo("#move-WEB-5-up", "")
	release := m.hold(&gate.posts)
	ana.keys("\r\r\r\r\t\r") // up once more than there is room for, and then down
	release()
	ana.until(`$("#step-WEB-2 + #step-WEB-5 + #step-WEB-3") && ` + nothingPending)
	if got := m.task("WEB-1").Subtasks; got[0].Title != "Plan" || got[1].Title != "Publish" {
		t.Errorf("the steps are %+v", got)
	}
}

func TestARefusedCommentIsKeptWhenItsBoxGoes(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Archived before the sending"})
	m.add(board.NewTask{Title: "Deleted during the sending"})
	ana, gate := m.browseThroughGate("/t/WEB-2")
	ana.click("#field-body", "")
	ana.keys("Some words")
	release := m.hold(&gate.posts)
	ana.keys("\r", chromedp.ModifierCtrl)
	check(m.DeleteTask(t.Context(), m.ana.Actor, "WEB-2"))
	ana.until(`$("#task", "was deleted") && !$("#comment")`)
	release()
	ana.until(nothingPending)
	ana.holds("#field-body", "Some words")

	ana.open("/t/WEB-1").click("#field-body", "")
	ana.keys("More words")
	check(m.ArchiveProject(t.Context(), m.ana.Actor, "WEB", true))
	ana.until(`!$("#add_subtask")`)
	ana.keys("\r", chromedp.ModifierCtrl)
	ana.sees("#toasts", "is archived")
	ana.until(nothingPending)
	ana.holds("#field-body", "More words")
}

func TestSendingATreeOutlivesALostReply(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Audit"})
	m.Project(board.NewProject{Key: "OPS", Name: "Operations"})
	ana, network := m.browseBadly("/t/WEB-1")
	ana.click("#more-actions", "")
	ana.click("#action-send", "")
	ana.choose("#prompt [name=project]", "Operations")
	network.set(networkLosesReply)
	ana.click("#prompt button", "Send")
	ana.sees("#prompt .unsaved", "Not saved")
	network.set(networkUp)
	// The page may find out by itself first.
	ana.until(`($("#prompt[open] button", "Retry")?.click(), location.pathname === "/t/OPS-1")`)
	m.lacksTask("OPS-2")
}
