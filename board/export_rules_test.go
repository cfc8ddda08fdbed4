package board_test

import (
	"strings"
	"testing"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/board/wire/record"
)

// busyExport is an export of WEB with an approval that Ana gave, a question for Ben, a comment and a file.
func busyExport(w *world) (text, approved, open string) {
	key, _ := w.claimed(board.NewTask{})
	approved = w.ask(approval(key))
	w.approve(approved)
	forBen := choice(key)
	forBen.To = []string{"Ben"}
	open = w.ask(forBen)
	w.comment(w.ben, board.NewComment{Task: key, Body: "Hello"}).must(w.t)
	_, _, err := w.Attach(ctx, w.ana, board.NewAttachment{Task: key, Name: "a.txt", Content: strings.NewReader("abc")})
	ok(w.t, err)
	return exported(w.t, w.Board.Board, "WEB"), approved, open
}

func TestAnExportMakesNoWayInAndItsAnswersAreMarked(t *testing.T) {
	w := newWorld(t)
	ok(t, w.Accounts.SetMembership(ctx, w.ana, "WEB", "ben@example.com", account.ReviewerMembership))
	token := try(w.Accounts.AddToken(ctx, w.ana, account.NewToken{Assistant: "bot"})).must(t)
	text, approved, open := busyExport(w)
	rows := try(w.file().QueryContext(ctx, `SELECT hash FROM tokens UNION SELECT hash FROM sessions UNION SELECT id FROM claims
		UNION SELECT password_hash FROM actors WHERE password_hash IS NOT NULL`)).must(t)
	defer rows.Close()
	for rows.Next() {
		var secret string
		ok(t, rows.Scan(&secret))
		equal(t, strings.Contains(text, secret), false)
	}
	ok(t, rows.Err())

	there := &world{Board: boardtest.New(t, board.Options{}), t: t}
	try(importExport(there.Board.Board, text, board.Import{Project: "WEB"})).must(t)
	same(t, try(there.Accounts.Team(ctx, board.Operator())).must(t))
	equal(t, len(try(there.Accounts.Tokens(ctx, board.Operator())).must(t)), 0)
	try(there.Accounts.ActorForToken(ctx, token, board.Scope{})).refused(t, board.Forbidden)
	_, err := there.Accounts.SignIn(ctx, account.Credentials{Email: "ana@example.com", Password: password})
	refused(t, err, board.Forbidden)
	try(there.Accounts.AddToken(ctx, board.Operator(), account.NewToken{Assistant: "bot", Owner: "ana@example.com"})).refused(t, board.NotFound)

	// An account that is made later takes over nothing that the file said of its address.
	there.ana, there.ben = there.Person("Ana", board.Admin).Actor, there.Person("Ben", board.Member).Actor
	equal(t, try(there.Accounts.Memberships(ctx, there.ana, "WEB")).must(t)[1].Membership, account.NoMembership)
	answer := there.question(approved).Answer
	equal(t, answer.Imported && answer.By.StandIn && answer.By.Name == "Ana", true)
	equal(t, w.question(approved).Answer.Imported, false)

	there.answer(there.ben, board.NewAnswer{Question: open, Decline: true}).refused(t, board.Forbidden, "somebody else")
	same(t, there.inbox(there.ana, board.ForMe), open)
	equal(t, there.answer(there.ana, board.NewAnswer{Question: open, Decline: true}).must(t).Answer.Imported, false)
}

func TestAnApprovalIsMarkedAsImportedEvenIfItsPersonIsHere(t *testing.T) {
	w := newWorld(t)
	ok(t, w.Accounts.SetMembership(ctx, w.ana, "WEB", "ben@example.com", account.ReviewerMembership))
	text, _, _ := busyExport(w)
	same(t, try(importExport(w.Board.Board, text, board.Import{Project: "COPY"})).must(t).Warnings[1:], "The export makes ben@example.com a reviewer of COPY.")
	contains(t, try(w.Accounts.Changes(ctx, w.ana, board.Paging{})).must(t).Items[1].What, "reviewer of COPY, by an import")
	copied := w.get("COPY-1")
	answer := copied.Questions[0].Answer
	equal(t, answer.Imported && answer.By.Email == "ana@example.com", true)
	equal(t, *record.Whole("").Question(copied.Questions[0]).Approved, false)
	equal(t, copied.ID == w.get("WEB-1").ID, false)
	same(t, copied.SourceFields, board.SourceField{Name: "Earlier key", Value: "WEB-1"})
	for _, key := range []string{"WEB", "COPY"} {
		equal(t, try(importExport(w.Board.Board, exported(t, w.Board.Board, "COPY"), board.Import{Project: key})).must(t).Tasks, 0)
	}
}

func TestAnImportedApprovalIsMarkedAsABlockersResultToo(t *testing.T) {
	w := newWorld(t)
	id := w.ask(approval(""))
	w.approve(id)
	w.create(board.NewTask{BlockedBy: []string{w.question(id).Task}})
	try(importExport(w.Board.Board, exported(t, w.Board.Board, "WEB"), board.Import{Project: "COPY"})).must(t)
	equal(t, w.get("WEB-2").BlockedBy[0].Summary, "")
	contains(t, w.get("COPY-2").BlockedBy[0].Summary, "imported file")
}

func TestADamagedExportIsRefusedAndChangesNothing(t *testing.T) {
	w := newWorld(t)
	text, _, _ := busyExport(w)
	for _, c := range []struct{ old, edited, says string }{
		{text[len(text)/2:], "", "cut off"},
		{`"version":1,"projects"`, `"version":2,"projects"`, "newer Docket"},
		{`"status":"input_required"`, `"status":"completed"`, "WEB-1"},
		{`"status":"input_required"`, `"status":"paused"`, `"paused"`},
		{`"answered_by":{`, `"answered_by":{"assistant":"bot",`, "no person behind it"},
		{`"answered_by":{`, `"other":{`, "no person behind it"},
		{`"answered_by":{`, `"relayed_by":{"name":"Ana","assistant":"bot"},"answered_by":{`, "An assistant passed on"},
		{`"content":"YWJj"`, `"content":"YWJk"`, "does not match"},
		{`"kind":"commented"`, `"kind":"asked"`, "lacks"},
		{`"kind":"created"`, `"kind":"invented"`, `"invented"`},
		{`"column":"In progress"`, `"column":"Nowhere"`, `"Nowhere"`},
		{`"stage":"ready"`, `"stage":"backlog"`, "a ready"},
		{`"number":1,`, `"number":-1,`, "number"},
		{`"number":1,`, `"number":"one",`, "line 3"},
	} {
		contains(t, text, c.old)
		w.unchanged(func() {
			try(importExport(w.Board.Board, strings.Replace(text, c.old, c.edited, 1), board.Import{Project: "NEW"})).refused(t, board.Invalid, c.says)
		})
	}
}

func TestWhoMayExport(t *testing.T) {
	w := newWorld(t)
	w.Project(board.NewProject{Key: "SEC", Private: true})
	var seen []string
	export := func(a board.Actor, project string, whole bool) error {
		return w.Export(ctx, a, board.Export{Project: project, Whole: whole, Begin: func(p board.PortableProject) error {
			seen = append(seen, p.Key)
			return nil
		}})
	}
	refused(t, export(w.bot, "WEB", false), board.Forbidden)
	refused(t, export(w.ben, "WEB", true), board.Forbidden, "admin")
	refused(t, export(w.ben, "SEC", true), board.NotFound)
	ok(t, export(w.ben, "", false))
	same(t, seen, "WEB")
}
