package board_test

import (
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
)

func TestGuessingTheCurrentPasswordIsThrottledWithSignIns(t *testing.T) {
	w := newWorld(t)
	change := func(current string) (account.Session, error) {
		return w.Accounts.ChangePassword(ctx, w.ben, account.PasswordChange{Current: current, New: newPassword, Address: "192.0.2.1"})
	}
	codes := map[board.Code]int{}
	for _, r := range together(12, func(int) (account.Session, error) { return change("guess") }) {
		codes[board.ErrorOf(r.err).Code]++
	}
	equal(t, codes, map[board.Code]int{board.Forbidden: 10, board.RateLimited: 2})
	try(change(password)).refused(t, board.RateLimited)
	w.signIn("ben@example.com", password, "192.0.2.1").refused(t, board.RateLimited)
	w.Clock.Advance(15 * time.Minute)
	session := try(change(password)).must(t)
	equal[error](t, try(w.Projects(ctx, w.ben)).err, board.ErrCredential)
	try(w.Accounts.ActorForSession(ctx, session.Secret)).must(t)
}

func TestAPersonSignsOutOnlyTheirOwnBrowsers(t *testing.T) {
	w := newWorld(t)
	anas := try(w.Accounts.Browsers(ctx, w.ana)).must(t)[0].ID
	w.unchanged(func() { refused(t, w.Accounts.SignOutBrowser(ctx, w.ben, anas), board.NotFound) })
	equal[error](t, try(w.Accounts.ActorForSession(ctx, anas)).err, board.ErrCredential)

	session := try(w.Accounts.SignIn(ctx, account.Credentials{Email: "ben@example.com", Password: password, UserAgent: "a\x00b\xff"})).must(t)
	equal(t, try(w.Accounts.Browsers(ctx, w.ben)).must(t)[1].UserAgent, "a b")
	wait := w.waiting(try(w.Accounts.ActorForSession(ctx, session.Secret)).must(t), board.Wait{Tasks: []string{w.add()}})
	ok(t, w.Accounts.SignOutOtherBrowsers(ctx, w.ben))
	equal[error](t, wait().err, board.ErrCredential)
	equal(t, len(try(w.Accounts.Browsers(ctx, w.ben)).must(t)), 1)
	equal(t, len(try(w.Accounts.Browsers(ctx, w.ana)).must(t)), 1)
}

func TestANewNameIsTheOneThatFindsThePerson(t *testing.T) {
	w := newWorld(t)
	key := w.add()
	refused(t, w.Accounts.ChangeName(ctx, w.ben, "owner"), board.Invalid)
	ok(t, w.Accounts.ChangeName(ctx, w.ben, " 김민준 "))
	try(w.UpdateTask(ctx, w.bot, board.TaskChange{Task: key, Assignee: "Ben"})).refused(t, board.NotFound)
	equal(t, w.update(w.bot, board.TaskChange{Task: key, Assignee: "김민준"}).Assignee.Email, "ben@example.com")
}

func TestTwoAdminsWhoStepDownTogetherLeaveOne(t *testing.T) {
	w := newWorld(t)
	admins := []board.Actor{w.ana, w.Person("Dan", board.Admin).Actor}
	changes := []account.PersonChange{{Role: board.Viewer}, {Disabled: new(true)}}
	oneWins(t, together(2, func(i int) (struct{}, error) {
		return struct{}{}, w.Accounts.UpdatePerson(ctx, admins[i], admins[i].Who().Email, changes[i])
	}), board.Conflict)
}
