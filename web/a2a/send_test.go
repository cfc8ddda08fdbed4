package a2a_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"docket/board"
	"docket/board/account"
	"docket/board/form"
)

func TestAFirstMessageMakesOneTask(t *testing.T) {
	onBothBindings(t, func(t *testing.T, w *world) {
		m := first(text("\n가격 page\nKeep <b>."), a2a.NewDataPart(object{"to": "<ko>"}), file("../page.html", "<p>"),
			a2a.NewFileURLPart(a2a.URL(w.url+"/style.css"), "text/css"))
		task := w.post(m).must(t)
		equal(t, task.Status.State, a2a.TaskStateSubmitted)
		made := w.onBoard(task)
		equal(t, made.Title, "가격 page")
		equal(t, made.Description, "\n가격 page\nKeep <b>.\n\n```json\n{\"to\":\"<ko>\"}\n```")
		equal(t, made.Attachments[0].Name, "page.html")
		equal(t, made.Links[0].URL, w.url+"/style.css")
		equal(t, task.History[0].ID, m.ID)
		_, _, content := w.raw(w.sender.Token, "GET", strings.TrimPrefix(string(task.History[0].Parts[2].URL()), w.url), "")
		equal(t, content, "<p>")

		equal(t, w.post(m).must(t), task)
		m.Parts = m.Parts[:1]
		w.post(m).refused(t, a2a.ErrInvalidParams, "other arguments")
		w.post(first(text(" "))).refused(t, a2a.ErrInvalidParams, "empty")
		w.post(first(text("a\x00"))).refused(t, a2a.ErrInvalidParams, "NUL")
		w.post(first(text(strings.Repeat("a", 300<<10)))).refused(t, a2a.ErrInvalidParams, "256 KiB")
		w.post(first(text("A"), file("a.txt", "a"), a2a.NewFileURLPart("javascript:alert(1)", ""))).refused(t, a2a.ErrInvalidParams, "not a web address")
		w.post(a2a.NewMessage(a2a.MessageRoleAgent, text("A"))).refused(t, a2a.ErrInvalidParams, "ROLE_USER")
		equal(t, len(try(w.ListTasks(t.Context(), w.ana.Actor, board.TaskFilter{})).must(t).Items), 1)
		equal(t, w.onBoard(w.post(first(file("", "a"))).must(t)).Title, "A task from sender")
	})
}

func TestLongIntegersKeepTheirDigits(t *testing.T) {
	w := onOneBinding(t)
	const send = `{"configuration":{"returnImmediately":true},
		"message":{"messageId":"m","role":"ROLE_USER","parts":[{"text":"A"},{"data":{"order":[9007199254740993],"copies":3.0}}]}}`
	const want = `{"copies":3,"order":[9007199254740993]}`
	for path, body := range map[string]string{"message:send": send, "jsonrpc": `{"jsonrpc":"2.0","id":1,"method":"SendMessage","params":` + send + `}`} {
		_, _, reply := w.raw(w.sender.Token, "POST", "/a2a/projects/WEB/"+path, body)
		contains(t, reply, want)
	}
	contains(t, w.onBoard(&a2a.Task{ID: "WEB-1"}).Description, want)
}

func TestALaterMessageReachesTheHolderOnce(t *testing.T) {
	onBothBindings(t, func(t *testing.T, w *world) {
		m := first(text("Translate"))
		m.ContextID = "launch"
		task := w.post(m).must(t)
		equal(t, task.ContextID, "launch")
		claim := w.claim()
		_, _, err := w.AddComment(t.Context(), w.ana.Actor, board.NewComment{Task: "WEB-1", Body: "Between us"})
		equal(t, err, nil)
		later := to(task, text("Formally, please"))
		later.ContextID = "other"
		w.post(later).refused(t, a2a.ErrInvalidParams, "launch")
		later.ContextID = ""
		w.post(later).must(t)
		equal(t, len(w.post(later).must(t).History), 2)
		latest := try(w.client.GetTask(t.Context(), &a2a.GetTaskRequest{ID: task.ID, HistoryLength: new(1)})).must(t).History
		equal(t, latest, []*a2a.Message{{ID: later.ID, Role: later.Role, TaskID: task.ID, ContextID: "launch", Parts: later.Parts}})
		equal(t, try(w.client.GetTask(t.Context(), &a2a.GetTaskRequest{ID: task.ID, HistoryLength: new(0)})).must(t).History, nil)

		done, err := w.FinishTask(t.Context(), w.worker.Actor, board.Finish{ClaimID: claim, Status: board.Completed})
		equal(t, errors.Is(err, board.ErrUnseenMessage), true)
		equal(t, len(done.Unseen), 1)
		equal(t, done.Unseen[0].Body, "Formally, please")
		w.finish(claim, board.Failed, "")
		equal(t, w.post(later).must(t).Status.State, a2a.TaskStateFailed)
		w.post(to(task, text("More"))).refused(t, a2a.ErrUnsupportedOperation, "WEB-1 has ended")
		w.post(to(&a2a.Task{ID: "nothing"}, text("More"))).refused(t, a2a.ErrTaskNotFound)
	})
}

func TestATemplateIsASkill(t *testing.T) {
	onBothBindings(t, func(t *testing.T, w *world) {
		try(w.CreateTask(t.Context(), w.ana.Actor, board.NewTask{
			Title: "Release {{version}}", Description: "As usual", Subtasks: []board.NewSubtask{{Title: "Count", ResultSchema: `{"type":"object"}`}},
		})).must(t)
		try(w.SaveTemplate(t.Context(), w.ana.Actor, "WEB-1", "Release")).must(t)
		card := try(w.client.GetExtendedAgentCard(t.Context(), &a2a.GetExtendedAgentCardRequest{})).must(t)
		equal(t, card.Name, "Website")
		equal(t, card.Skills[1].Examples, []string{`{"inputs":{"version":"..."},"template":"Release"}`})

		w.post(first(a2a.NewDataPart(object{"template": "Release"}))).refused(t, a2a.ErrInvalidParams, "needs a value", "version")
		w.post(first(a2a.NewDataPart(object{"template": "Other"}))).refused(t, a2a.ErrInvalidParams, "Other")
		task := w.post(first(text("Hurry"), a2a.NewDataPart(object{"template": "Release", "inputs": object{"version": 2}}))).must(t)
		made := w.onBoard(task)
		equal(t, []string{made.Title, made.Description, made.Comments[0].Body}, []string{"Release 2", "As usual", "Hurry"})
		claim := w.claim()
		equal(t, w.get(task).Status.State, a2a.TaskStateWorking)
		w.ask(claim, board.NewQuestion{Kind: board.Text, Prompt: "Of what?"})
		equal(t, w.get(task).Status.State, a2a.TaskStateInputRequired)
		w.post(to(task, text("Pages"))).must(t)
		w.finish(claim, board.Completed, `{"pages": 3}`)
		step := w.get(task).Artifacts[0]
		equal(t, step.Name, "Count")
		equal[any](t, step.Parts[0].Data(), object{"pages": 3.0})
	})
}

func TestAMessageToATemplateReachesItsOpenSteps(t *testing.T) {
	onBothBindings(t, func(t *testing.T, w *world) {
		try(w.Templates.AddStarter(t.Context(), w.ana.Actor, "WEB", "Article")).must(t)
		task := w.post(first(a2a.NewDataPart(object{"template": "Article", "inputs": object{"topic": "tea"}}))).must(t)
		w.finish(w.claim(), board.Completed, "Matcha")
		w.claim()
		w.post(to(task, text("Be brief"))).must(t)
		w.post(to(task, text("Only green tea"))).must(t)
		var comments, messages []int
		for _, s := range w.onBoard(task).Subtasks {
			step := try(w.Task(t.Context(), w.ana.Actor, s.Key)).must(t)
			comments = append(comments, step.CommentCount)
			if step.CommentCount > 0 {
				messages = append(messages, len(step.Comments[1].Receipts))
			}
		}
		equal(t, comments, []int{0, 2, 2, 2})
		equal(t, messages, []int{1, 0, 0})
	})
}

func TestFilesAndLinksSentWithATemplateReachItsOpenSteps(t *testing.T) {
	onBothBindings(t, func(t *testing.T, w *world) {
		try(w.Templates.AddStarter(t.Context(), w.ana.Actor, "WEB", "Article")).must(t)
		file := func(name string) *a2a.Part {
			p := a2a.NewRawPart([]byte("About " + name))
			p.Filename = name
			return p
		}
		task := w.post(first(a2a.NewDataPart(object{"template": "Article", "inputs": object{"topic": "tea"}}),
			file("notes.txt"), a2a.NewFileURLPart("https://example.com/tea", ""))).must(t)
		w.finish(w.claim(), board.Completed, "Matcha")
		w.post(to(task, file("more.txt"))).must(t)
		var files, links []int
		for _, s := range w.onBoard(task).Subtasks {
			step := try(w.Task(t.Context(), w.ana.Actor, s.Key)).must(t)
			files, links = append(files, len(step.Attachments)), append(links, len(step.Links))
		}
		equal(t, files, []int{1, 2, 2, 2})
		equal(t, links, []int{1, 1, 1, 1})
	})
}

func TestAHeadingGivesATitleWithoutItsMark(t *testing.T) {
	onBothBindings(t, func(t *testing.T, w *world) {
		equal(t, w.onBoard(w.start("## Paint\nThe fence")).Title, "Paint")
		equal(t, w.onBoard(w.start("#12 is broken")).Title, "#12 is broken")
	})
}

func TestAMessageAnswersOnlyAQuestionThatWasSent(t *testing.T) {
	onBothBindings(t, func(t *testing.T, w *world) {
		task := w.start("Paint")
		claim := w.claim()
		colour := w.ask(claim, board.NewQuestion{Kind: board.Choice, Prompt: "Which colour?", Options: []string{"Red", "Blue"}})
		order := w.ask(claim, board.NewQuestion{Kind: board.Form, Prompt: "Order", Fields: []form.Field{{Name: "cans", Type: form.IntegerField}, {Name: "shop"}}})
		crossing := to(task, text("Red"))
		status := w.post(crossing).must(t).Status
		w.post(crossing).must(t)
		equal(t, w.question(colour).State, board.Unanswered)
		equal(t, status.State, a2a.TaskStateInputRequired)
		contains(t, status.Message.Parts[0].Text(), "Which colour?", "- Blue")
		equal[any](t, status.Message.Parts[1].Data(), object{"question": colour, "kind": "choice", "prompt": "Which colour?", "options": []any{"Red", "Blue"}})

		w.post(to(task, text("Green"))).refused(t, a2a.ErrInvalidParams, "still open", "Blue")
		answer := to(task, text("blue"))
		contains(t, w.post(answer).must(t).Status.Message.Parts[0].Text(), "cans (integer)")
		w.post(answer).must(t)
		equal(t, w.question(colour).Answer.Value, "Blue")
		equal(t, w.question(colour).Answer.RelayedBy.Name, "sender")

		w.post(to(task, a2a.NewDataPart(object{"question": colour, "value": "Red"}))).refused(t, a2a.ErrInvalidParams, colour)
		w.post(to(task, text("Two"))).refused(t, a2a.ErrInvalidParams, "cans", "shop")
		w.post(to(task, a2a.NewDataPart(object{"cans": "many"}))).refused(t, a2a.ErrInvalidParams, "still open", "cans")
		answered := w.post(to(task, a2a.NewDataPart(object{"cans": 2}))).must(t)
		equal(t, answered.Status.State, a2a.TaskStateWorking)
		equal(t, w.question(order).Answer.Values["cans"], "2")
		var roles string
		for _, m := range answered.History {
			roles += string(m.Role[len("ROLE_")])
		}
		equal(t, roles, "UUAUAU")

		when := w.ask(claim, board.NewQuestion{Kind: board.Text, Prompt: "When?"})
		w.get(task)
		w.post(to(task, a2a.NewDataPart(object{"question": when, "decline": true}), text("Ask Bo"))).must(t)
		equal(t, w.question(when).State, board.Declined)
		equal(t, w.question(when).Answer.Note, "Ask Bo")
	})
}

func TestNoMessageDecidesWhatIsForPeople(t *testing.T) {
	w := onOneBinding(t)
	w.Person("Bo", board.Member)
	unableToAnswer := w.clientOf(w.Assistant(w.ana, account.NewToken{Assistant: "sender", SubmitOnly: true}))
	able := w.client
	for _, c := range []struct {
		question board.NewQuestion
		unable   bool
	}{
		{board.NewQuestion{Kind: board.Approval, Prompt: "Deploy?", ExactAction: "deploy"}, false},
		{board.NewQuestion{Kind: board.Text, Prompt: "Bo, when?", To: []string{"Bo"}}, false},
		{board.NewQuestion{Kind: board.Text, Prompt: "When?"}, true},
	} {
		if w.client = able; c.unable {
			w.client = unableToAnswer
		}
		task := w.start("Ship")
		id := w.ask(w.claim(), c.question)
		status := w.get(task).Status
		equal(t, status.State, a2a.TaskStateWorking)
		equal(t, status.Message.Parts[0].Text(), "Waiting for a person: "+w.url+"/q/"+id)
		w.post(to(task, text("yes"))).must(t)
		w.post(to(task, a2a.NewDataPart(object{"question": id, "decline": true, "note": "no"}))).refused(t, a2a.ErrInvalidParams, id)
		equal(t, w.question(id).State, board.Unanswered)
	}
}
