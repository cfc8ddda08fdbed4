package board_test

import (
	"testing"

	"docket/board"
	"docket/board/account"
	"docket/board/form"
)

func TestNoTokenDecidesAnApprovalOrAReview(t *testing.T) {
	w := newWorld(t)
	relay := w.token(w.ana, account.NewToken{Assistant: "bot", MayAnswer: true})
	_, review := w.submitted()
	ids := []string{w.ask(approval(w.add())), w.ask(approval("")), review}
	w.unchanged(func() {
		for _, id := range ids {
			for _, a := range []board.Actor{w.bot, relay, board.Operator()} {
				w.answer(a, board.NewAnswer{Question: id}).refused(t, board.Forbidden)
				w.answer(a, board.NewAnswer{Question: id, Decline: true, Note: "No"}).refused(t, board.Forbidden)
				equal(t, try(w.Question(ctx, a, id)).must(t).MayAnswer, false)
			}
		}
	})
	try(w.Accounts.ActorForSession(ctx, try(w.Accounts.AddToken(ctx, w.ana, account.NewToken{Assistant: "bot"})).must(t))).refused(t, board.Forbidden)
}

func TestOfTwoWhoAnswerTogetherOneWinsAndTheOtherSeesWho(t *testing.T) {
	w := newWorld(t)
	id, people := w.ask(approval(w.add())), []board.Actor{w.ana, w.ben}
	replies := together(2, func(i int) (board.Question, error) {
		return w.AnswerQuestion(ctx, people[i], board.NewAnswer{Question: id, Decline: i == 1, Note: "Mine"})
	})
	winner := oneWins(t, replies, board.Conflict)
	contains(t, replies[1-winner].err.Error(), people[winner].Who().Name)
	equal(t, w.question(id).State, []board.QuestionState{board.Accepted, board.Declined}[winner])
}

func TestAnApprovalKeepsItsActionWhateverBecomesOfTheTask(t *testing.T) {
	w := newWorld(t)
	n := approval(w.create(board.NewTask{Title: "Deploy to staging"}))
	n.ExactAction = "deploy staging"
	id := w.ask(n)
	w.answer(w.ana, board.NewAnswer{Question: id, ExactAction: new("deploy production")}).refused(t, board.Invalid)
	w.approve(id)
	approved := w.question(id).Answer
	w.update(w.bot, board.TaskChange{Task: n.Task, Title: "Deploy to production"})
	w.cancel(n.Task)
	equal(t, w.question(id).Answer, approved)
	equal(t, approved.ExactAction, "deploy staging")
}

func TestAnEditableActionIsKeptAsApproved(t *testing.T) {
	w := newWorld(t)
	key := w.add()
	edit := func(original, sent string) reply[board.Question] {
		n := approval(key)
		n.ExactAction, n.Editable = original, true
		return w.answer(w.ana, board.NewAnswer{Question: w.ask(n), ExactAction: &sent})
	}
	for _, c := range []struct{ original, sent, want string }{
		{"rm a", "rm b", "rm b"},
		{`{"n": 1}`, `{"n": 2}`, `{"n": 2}`},
		{"a\nb", "a\r\nb", "a\nb"},
		{"a\nb", "a\r\nc", "a\nc"},
		{"a\r\nb", "a\r\nc", "a\r\nc"},
	} {
		q := edit(c.original, c.sent).must(t)
		same(t, []string{q.ExactAction, q.Answer.ExactAction}, c.original, c.want)
		equal(t, q.Answer.Edited, c.want != c.original)
	}
	edit(`{"n": 1}`, `{"n": `).refused(t, board.Invalid, "JSON")
	edit("rm a", " ").refused(t, board.Invalid)
}

func TestADeclinesNoteReachesTheAssistantEveryWay(t *testing.T) {
	w := newWorld(t)
	n := approval(w.add())
	n.ExactAction = "drop table"
	id := w.ask(n)
	w.answer(w.ana, board.NewAnswer{Question: id, Decline: true, Note: " "}).refused(t, board.Invalid, "note")
	w.decline(id, "Back it up first")
	for _, q := range []board.Question{
		*try(w.Wait(ctx, w.bot, board.Wait{Question: id})).must(t).Question,
		try(w.Task(ctx, w.bot, n.Task)).must(t).Questions[0],
		try(w.ClaimTask(ctx, w.rival, board.NewClaim{})).must(t).Task.Questions[0],
	} {
		same(t, []string{string(q.State), q.Answer.Note, q.Answer.ExactAction}, "declined", "Back it up first", "")
	}
}

func TestChoicesAndTextsAreChecked(t *testing.T) {
	w := newWorld(t)
	key := w.add()
	colour, text := w.ask(choice(key)), w.ask(board.NewQuestion{Task: key, Kind: board.Text, Prompt: "Name?"})
	w.answer(w.ben, board.NewAnswer{Question: colour, Value: "Green"}).refused(t, board.Invalid, `"Red", "Blue"`)
	w.answer(w.ben, board.NewAnswer{Question: text, Value: " "}).refused(t, board.Invalid)
	w.answer(w.ben, board.NewAnswer{Question: text, Values: map[string]form.Value{"a": "1"}}).refused(t, board.Invalid)
	equal(t, w.answer(w.ben, board.NewAnswer{Question: colour, Value: "BLUE"}).must(t).Answer.Value, "Blue")
	equal(t, w.answer(w.ben, board.NewAnswer{Question: text, Value: "007"}).must(t).Answer.Value, "007")
}

func TestAnAssistantRelaysOnlyWhatItsOwnerCouldAnswer(t *testing.T) {
	w := newWorld(t)
	relay, n := w.token(w.ben, account.NewToken{Assistant: "relay", MayAnswer: true}), choice(w.add())
	anyones := w.ask(n)
	n.To = []string{"Ana"}
	w.answer(relay, board.NewAnswer{Question: w.ask(n), Value: "Red"}).refused(t, board.Forbidden)
	w.answer(w.rival, board.NewAnswer{Question: anyones, Value: "Red"}).refused(t, board.Forbidden, "may-answer")
	answer := w.answer(relay, board.NewAnswer{Question: anyones, Value: "Red"}).must(t).Answer
	same(t, []string{answer.By.Name, answer.RelayedBy.Name}, "Ben", "relay")
	ok(t, w.Accounts.UpdatePerson(ctx, w.ana, "ben@example.com", account.PersonChange{Role: board.Viewer}))
	w.answer(relay, board.NewAnswer{Question: w.ask(choice(n.Task)), Value: "Red"}).refused(t, board.Forbidden)
}
