package web_test

import (
	"net/http"
	"strings"
	"testing"

	"docket/board"
	"docket/board/account"
	"docket/board/approval"
	"docket/board/boardtest"
	"docket/board/policy"
)

const policyPage = "/p/WEB/settings/approvals"

// committee is a team whose project needs two of Ana, Ben and Cat, but not the asker's owner. So what claude asks needs Ben and Cat.
type committee struct {
	*team
	ben, cat boardtest.Person
}

func (m *team) withCommittee() committee {
	c := committee{m, m.Person("Ben", board.Member), m.Person("Cat", board.Member)}
	c.needs(2, "Ana", "Ben", "Cat")
	return c
}

func (c committee) needs(n int, approvers ...string) {
	check(c.SetPolicy(c.t.Context(), board.Operator(), "WEB", approval.NewPolicy{Policy: policy.Policy{Needed: n, NotOwn: true}, Approvers: approvers}))
}

func (c committee) askToDeploy() string {
	return c.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Deploy?", ExactAction: "deploy staging", Editable: true})
}

func (c committee) edit(by boardtest.Person, id, text string) {
	must(c.AnswerQuestion(c.t.Context(), by.Actor, board.NewAnswer{Question: id, ExactAction: &text, Shown: c.question(id).TextID}))
}

func (c committee) hasApprovals(id string, state board.QuestionState, n int) {
	c.t.Helper()
	if q := c.question(id); q.State != state || len(q.Approvals) != n {
		c.t.Fatalf("it is %s with the approvals %+v; want %s with %d", q.State, q.Approvals, state, n)
	}
}

func TestAnAdminSetsAndRemovesAPolicy(t *testing.T) {
	m := newTeam(t)
	ben := m.Person("Ben", board.Member)
	m.Person("Cat", board.Member)
	m.Person("Vera", board.Viewer)
	form := m.tab.get("/p/WEB/settings").click("Approvals").shows("No policy", "No passkey · ben@example.com").lacks("Vera", "Remove the policy")

	typed := typing("needed", "3", "approver", "ben@example.com", "approver", "cat@example.com", "not_own", "on")
	m.staysUnchanged(func() {
		form.press("Save policy", typed).is(http.StatusBadRequest).shows("No policy").keeps(typed)
		for _, needed := range []string{"", "0", "-1", "11", "two"} {
			form.press("Save policy", typing("needed", needed)).is(http.StatusBadRequest)
		}
		m.as(ben).get(policyPage).is(http.StatusForbidden)
		m.as(ben).post(policyPage, form.fields()).is(http.StatusForbidden)
	})
	typed.Set("needed", "2")
	form = form.press("Save policy", typed).follow().keeps(typed).
		shows("The policy is saved", "Each approval and review needs Ben and Cat to agree. Nobody approves what they or their own assistant asked.")

	check(m.Accounts.UpdatePerson(t.Context(), m.ana.Actor, ben.Email, account.PersonChange{Role: board.Viewer}))
	m.tab.get(policyPage).shows("Can no longer approve · ben@example.com")
	form.click("Remove the policy").press("Remove the policy", nil).follow().shows("The policy is removed", "No policy")
}

func TestAnAdminNeverReplacesOrRemovesAPolicyThatTheyHaveNotSeen(t *testing.T) {
	c := newTeam(t).withCommittee()
	form := c.tab.get(policyPage)
	removal := form.click("Remove the policy")
	c.as(c.Person("Ada", board.Admin)).get(policyPage).press("Save policy", typing("approver", "ben@example.com", "approver", "cat@example.com")).follow()

	c.staysUnchanged(func() {
		removal.press("Remove the policy", nil).is(http.StatusConflict).shows("Somebody else", "needs Ben and Cat")
		form = form.press("Save policy", typing("needed", "1")).is(http.StatusConflict).shows("needs Ben and Cat").keeps(typing("needed", "1"))
		form = form.press("Save policy", nil).is(http.StatusConflict)
	})
	theirs := form.one(attr("name", "accepted_policy")).get("value")
	form.press("Save policy", typing("accepted_policy", theirs)).follow().shows("needs Ana, Ben or Cat")
}

func TestAQuestionShowsWhoHasAgreedAndWhoIsAwaited(t *testing.T) {
	c := newTeam(t).withCommittee()
	id := c.askToDeploy()
	path, ben, cat := "/q/"+id, c.as(c.ben), c.as(c.cat)
	c.tab.get(path).shows("0 of 2 approvals", "Waiting for Ben and Cat.", policy.OwnRequest.Message()).lacks(`value="accept"`, `value="decline"`)
	c.as(c.Person("Omar", board.Member)).get(path).shows(policy.NotApprover.Message()).lacks(`value="accept"`)

	ben.get(path).press("Approve", typing("note", "<b>Checked</b>")).follow().
		shows("Not decided yet", "You agreed, which makes 1 of 2.", "Waiting for Cat.").lacks("Approved", `value="accept"`, "See it in Decisions")
	cat.get(path).shows("An edit starts the count again: yours will be the first of 2 approvals.")
	cat.get(path).partOf("question-"+id+"-approvals").shows("1 of 2 approvals", "Ben", "agreed", "<b>Checked</b>")
	cat.get("/inbox").partOf("row-" + id).shows("1 of 2")
	cat.get("/").partOf("needs-" + id).shows("1 of 2")
	cat.get("/p/WEB").partOf("card-WEB-1").shows("1 of 2")
	cat.get("/t/WEB-1").partOf("activity").shows("Ben agreed", "<b>Checked</b>")

	cat.get(path).press("Approve", nil).follow().shows("Approved", "2 of 2 approvals", "<b>Checked</b>").lacks("Waiting for").
		click("See it in Decisions").is(http.StatusOK)
	c.hasApprovals(id, board.Accepted, 2)
}

func TestSomebodyWhoHasAgreedCanDeclineOrConfirm(t *testing.T) {
	c := newTeam(t).withCommittee()
	ben := c.as(c.ben)
	agreed := ben.get("/q/"+c.askToDeploy()).press("Approve", nil).follow()
	agreed.press("Decline", nil).is(http.StatusBadRequest).shows("Add a note").press("Decline", typing("note", "Wrong day")).follow().shows("Declined", "Wrong day")

	id := c.askToDeploy()
	ben.get("/q/"+id).press("Approve", nil).follow()
	c.needs(1)
	ben.get("/q/"+id).shows("The policy has changed").press("Approve", nil).follow().shows("Approved")
}

func TestAPageFromBeforeAnEditApprovesNothing(t *testing.T) {
	c := newTeam(t).withCommittee()
	id := c.askToDeploy()
	page := c.as(c.cat).get("/q/" + id)
	for _, text := range []string{"deploy production", "deploy staging"} {
		shown := page.one(attr("name", "shown")).get("value") // the box is ticked, but for the text before
		c.edit(c.ben, id, text)
		c.staysUnchanged(func() {
			page = page.press("Approve", typing("note", "Fine", "shown", shown)).is(http.StatusConflict).
				shows("Ben last edited the action").keeps(typing("note", "Fine", "exact_action", text))
		})
		if held := page.fields(); held.Has("shown") || held.Has("editing") {
			t.Errorf("the form holds %v", held)
		}
	}
	page.press("Approve", typing("shown", page.one(attr("name", "shown")).get("value"))).follow()
	c.hasApprovals(id, board.Accepted, 2)

	id = c.askToDeploy()
	page = c.as(c.cat).get("/q/" + id)
	c.edit(c.ben, id, "deploy production")
	page.press("Decline", typing("note", "Not today")).follow()
	const bens = "Ben, with an approval that no longer counts: Edited to this, which was not approved:\ndeploy production"
	if note := c.question(id).Answer.Note; note != "Cat: Not today\n\n"+bens {
		t.Errorf("the note is %q", note)
	}
}

func TestAQuestionWhosePolicyCannotBeMetLeadsToThePolicy(t *testing.T) {
	c := newTeam(t).withCommittee()
	id := c.askToDeploy()
	check(c.Accounts.UpdatePerson(t.Context(), c.ana.Actor, c.ben.Email, account.PersonChange{Disabled: new(true)}))
	for _, p := range []page{c.tab.get("/").partOf("stuck"), c.tab.get("/q/" + id), c.tab.get("/q/" + id + "/readdress")} {
		p.shows("Too few people").lacks(">Readdress<").click("Change the policy").shows("Can no longer approve")
	}
	for _, path := range []string{"/", "/q/" + id} {
		c.as(c.cat).get(path).shows("Too few people").lacks(policyPage)
	}
}

func TestAQuestionThatWasAskedOfTooFewIsReaddressed(t *testing.T) {
	c := newTeam(t).withCommittee()
	dan := c.Person("Dan", board.Member)
	c.needs(2)
	id := c.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Deploy?", To: []string{"Ben", "Cat"}})
	check(c.Accounts.UpdatePerson(t.Context(), c.ana.Actor, c.ben.Email, account.PersonChange{Role: board.Viewer}))
	c.tab.get("/").partOf("stuck").shows("of whom too few can approve").lacks("Change the policy").click("Readdress").shows("Also ask")
	c.tab.get("/q/"+id).press("Readdress", typing("to", dan.Email)).follow().shows("Waiting for Cat and Dan.")
}

func TestAnApproverWithoutAPasskeyCanOnlyDecline(t *testing.T) {
	c := newTeam(t).withCommittee()
	key := c.Passkey(c.ben)
	check(c.SetPolicy(t.Context(), board.Operator(), "WEB", approval.NewPolicy{Policy: policy.Policy{Needed: 2, Passkey: true}}))
	id := c.askToDeploy()
	check(key.Confirm(c.ben.Actor, func(a board.Actor) error {
		_, err := c.AnswerQuestion(t.Context(), a, board.NewAnswer{Question: id})
		return err
	}))
	c.tab.get(policyPage).shows("needs any 2 members to agree, with a passkey.", "Has a passkey · ben@example.com")
	c.as(c.cat).get("/q/"+id).shows("By passkey", "To approve you need a passkey").lacks(`value="accept"`).
		press("Decline", typing("note", "No")).follow().shows("Declined")
}

func TestTheNextReviewerIsShownTheEditedResult(t *testing.T) {
	c := newTeam(t).withCommittee()
	key := c.add(board.NewTask{Title: "Write", NeedsReview: true})
	id := must(c.FinishTask(t.Context(), c.claude.Actor, board.Finish{Task: key, Status: board.Completed, Result: "First draft"})).Task.Asking.ID
	c.edit(c.ben, id, "Final text")
	for _, path := range []string{"/q/" + id, "/inbox", "/t/" + key} {
		p := c.as(c.cat).get(path).shows("I have read the result as Ben edited it").keeps(typing("exact_action", "Final text"))
		if shown := p.one(attr("class", "document")).text(); !strings.Contains(shown, "Final text") || strings.Contains(shown, "First") {
			t.Errorf("%s shows the result as %q", path, shown)
		}
	}
}

func TestWhatAPolicyForbidsIsNotOffered(t *testing.T) {
	c := newTeam(t).withCommittee()
	reviewed, plain := c.add(board.NewTask{Title: "Reviewed", NeedsReview: true}), c.add(board.NewTask{Title: "Plain"})
	c.tab.get("/t/"+reviewed).lacks(`name="needs_review"`).click("Send to review").press("Send to review", nil).follow().shows("0 of 2 approvals")
	for _, offer := range []struct{ path, html string }{
		{"", `/complete"`}, {"", `name="needs_review"`}, {"", `<option value="Done"`}, {"/move", `value="Done"`}, {"/complete", `class="button primary"`},
	} {
		c.tab.get("/t/" + reviewed + offer.path).lacks(offer.html)
		if p := c.tab.get("/t/" + plain + offer.path); !strings.Contains(p.body, offer.html) {
			t.Errorf("%s lacks %s", p.path, offer.html)
		}
	}

	check(c.UpdateProject(t.Context(), c.ana.Actor, "WEB", board.ProjectChange{NeedsReview: new(true)}))
	settings := c.tab.get("/p/WEB/settings")
	if !settings.one(attr("id", "field-needs_review")).has("disabled") {
		t.Error("the project's review can be unticked")
	}
	settings.press("Save settings", typing("name", "Site")).follow().shows("The settings are saved")
}
