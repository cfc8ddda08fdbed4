package board_test

import (
	"testing"

	"docket/board"
	"docket/board/account"
)

func TestOnlyAdminsManagePeopleAndProjects(t *testing.T) {
	w := newWorld(t)
	cat := account.NewPerson{Email: "Cat@Example.com", Name: "Cat", Password: password}
	for _, a := range []board.Actor{w.ben, w.bot} {
		refused(t, w.Accounts.AddPerson(ctx, a, cat), board.Forbidden)
		refused(t, w.Accounts.UpdatePerson(ctx, a, "ben@example.com", account.PersonChange{Role: board.Admin}), board.Forbidden)
		refused(t, w.UpdateProject(ctx, a, "WEB", board.ProjectChange{NeedsReview: new(false)}), board.Forbidden)
		refused(t, w.Accounts.SetMembership(ctx, a, "WEB", "ben@example.com", account.ReviewerMembership), board.Forbidden)
		try(w.AddProject(ctx, a, board.NewProject{Key: "OPS", Name: "Ops"})).refused(t, board.Forbidden)
		try(w.Accounts.Changes(ctx, a, board.Paging{})).refused(t, board.Forbidden)
	}
	ok(t, w.Accounts.AddPerson(ctx, board.Operator(), cat))
	refused(t, w.Accounts.AddPerson(ctx, w.ana, cat), board.Conflict)
	try(w.AddProject(ctx, w.ana, board.NewProject{Key: "web", Name: "Again"})).refused(t, board.Conflict)
	change := try(w.Accounts.Changes(ctx, w.ana, board.Paging{})).must(t).Items[0]
	equal(t, change, account.Change{What: "added cat@example.com as member", At: w.Clock.Now()})
}

func TestAnAccountNeedsAnAddressANameAndAPassword(t *testing.T) {
	w := newWorld(t)
	for _, n := range []account.NewPerson{
		{Email: "cat", Name: "Cat", Password: password},
		{Email: "cat@example.com", Name: "Me", Password: password},
		{Email: "cat@example.com", Name: "Cat", Password: "short"},
		{Email: "cat@example.com", Name: "Cat", Password: password, Role: "owner"},
	} {
		refused(t, w.Accounts.AddPerson(ctx, w.ana, n), board.Invalid)
	}
}

func TestTheLastAdminStaysOne(t *testing.T) {
	w := newWorld(t)
	for _, c := range []account.PersonChange{{Role: board.Member}, {Disabled: new(true)}} {
		refused(t, w.Accounts.UpdatePerson(ctx, w.ana, "ana@example.com", c), board.Conflict)
	}
	ok(t, w.Accounts.UpdatePerson(ctx, w.ana, "ben@example.com", account.PersonChange{Role: board.Admin}))
	ok(t, w.Accounts.UpdatePerson(ctx, w.ben, "ana@example.com", account.PersonChange{Role: board.Member}))
	try(w.Accounts.Changes(ctx, w.ana, board.Paging{})).refused(t, board.Forbidden)
}

func TestDisablingAPersonStopsThemAndTheirAssistants(t *testing.T) {
	w := newWorld(t)
	key := w.add()
	w.claim(w.rival, key)
	wait := w.waiting(w.rival, board.Wait{Tasks: []string{key}})
	ok(t, w.Accounts.UpdatePerson(ctx, w.ana, "ben@example.com", account.PersonChange{Disabled: new(true)}))
	equal[error](t, wait().err, board.ErrCredential)
	equal[error](t, try(w.Task(ctx, w.ben, key)).err, board.ErrCredential)
	w.signIn("ben@example.com", password, "").refused(t, board.Forbidden)
	equal(t, w.get(key).Ready, true)
	ok(t, w.Accounts.UpdatePerson(ctx, w.ana, "ben@example.com", account.PersonChange{Disabled: new(false)}))
	w.claim(w.rival, key)
}

func TestNamesakesAreToldApartByEmail(t *testing.T) {
	w := newWorld(t)
	ok(t, w.Accounts.AddPerson(ctx, w.ana, account.NewPerson{Email: "other@example.com", Name: "BEN", Password: password}))
	key := w.add()
	try(w.UpdateTask(ctx, w.bot, board.TaskChange{Task: key, Assignee: "ben"})).refused(t, board.Invalid, "ben@example.com, other@example.com")
	equal(t, w.update(w.bot, board.TaskChange{Task: key, Assignee: "Other@example.com"}).Assignee.Name, "BEN")
}

func TestAFailedAccessCheckComesBeforeAPasswordIsLookedAt(t *testing.T) {
	w := newWorld(t)
	try(0, w.Accounts.AddPerson(ctx, w.ben, account.NewPerson{Email: "cy@example.com", Name: "Cy", Password: "short"})).refused(t, board.Forbidden)
	try(0, w.Accounts.UpdatePerson(ctx, w.ben, "ana@example.com", account.PersonChange{Password: new("short")})).refused(t, board.Forbidden)
}
