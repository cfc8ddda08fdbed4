package web_test

import (
	"strings"
	"testing"

	"docket/board"
)

func TestTwoPeopleApproveFromTheirInboxes(t *testing.T) {
	c := newTeam(t).withCommittee()
	first := c.askToDeploy()
	second := c.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Restart?", ExactAction: "restart"})
	ben, cat := c.browse(c.ben, "/inbox"), c.browse(c.cat, "/inbox")
	cat.sees("#row-"+first, "0 of 2")

	ben.click("[name=note]", "")
	ben.keys("Staging is green")
	at := ben.find(".decision button", "Approve")
	ben.click(".decision button", "Approve")
	ben.sees(".settlement", "Not decided yet")
	ben.until(`!` + decisionNear(at) + ` && !$(".question", "Approved") && !$("[name=note]")`)
	ben.sees("#row-"+first, "Agreed")
	ben.focuses(`[data-next="` + second + `"]`)
	ben.audit("an approval that is one of two")
	c.hasApprovals(first, board.Unanswered, 1)

	cat.sees("#row-"+first, "1 of 2")
	cat.sees(".approvals", "Staging is green")
	cat.tabTo(".decision button", "Approve")
	cat.keys("\r")
	cat.sees(".settlement", "Approved")
	ben.sees(".settlement", "Approved")
	c.hasApprovals(first, board.Accepted, 2)
	c.browse(c.ana, policyPage).audit("a policy")
}

func TestNoTapApprovesAnEditThatArrivedUnderTheReader(t *testing.T) {
	c := newTeam(t).withCommittee()
	id := c.askToDeploy()
	ben, cat := c.browse(c.ben, "/q/"+id), c.browse(c.cat, "/t/WEB-1")
	approvesNothing := func(text string) {
		t.Helper()
		cat.until(`$(".question > .verbatim")?.innerText.trim() === %s`, text)
		cat.until(`$("[name=shown]")?.checked === false`)
		cat.tabTo(".decision button", "Approve")
		cat.keys("\r")
		cat.focuses("[name=shown]:invalid")
		c.hasApprovals(id, board.Unanswered, 1)
	}

	ben.click(".opener", "Edit the action")
	ben.click("[name=exact_action]", "")
	ben.keys(" --force")
	ben.click(".decision button", "Approve")
	ben.sees(".settlement", "Not decided yet")
	approvesNothing("deploy staging --force")
	cat.sees(".revision ins", "force")
	cat.audit("an edited action")

	// A form with a tick and a note in it is left alone by live updates, but the tick is for the earlier text.
	cat.click("[name=shown]", "")
	cat.click("[name=note]", "")
	cat.keys("Fine")
	for _, text := range []string{"deploy staging", "deploy production"} { // the first puts it back as it was asked
		c.edit(c.ben, id, text)
		approvesNothing(text)
	}
	cat.holds("[name=note]", "Fine")

	cat.click(".opener", "Edit the action")
	cat.holds("[name=exact_action]", "deploy production")
	cat.click("[name=shown]", "")
	cat.click(".decision button", "Approve")
	ben.sees(".settlement", "Approved with edits")
	if a := c.question(id).Answer; a.ExactAction != "deploy production" || a.Note != "Fine" {
		t.Errorf("the answer is %+v", a)
	}
}

func TestALongStatusMessageLeavesTheDetailsInSight(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Write"})
	m.update(board.TaskChange{ClaimID: m.claim(key), StatusMessage: strings.Repeat("Sent back with a long note. ", 17)})
	m.browse(m.ana, "/t/"+key).until(`(e => e?.scrollHeight > e.clientHeight && e.clientHeight < 70)($(".status-message"))`)
}
