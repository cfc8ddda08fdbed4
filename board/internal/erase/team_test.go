package erase_test

import (
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/board/delegation"
	"docket/board/notify"
	"docket/board/runs"
	"docket/board/schedule"
)

// These tests follow a project to its end: archive_test.go has the first half, and erase_test.go the second.

func TestOnPostgres(t *testing.T) { boardtest.AgainOnPostgres(t) }

// doomed is in the texts of WEB that must not outlive it.
const doomed = "zebrafinch"

// team has the projects WEB and OPS.
type team struct {
	*boardtest.Board
	t        *testing.T
	ana, bob boardtest.Person
	claude   boardtest.Assistant

	// These are set by furnish.
	held, claim, ready, ended, sent, question, approval, decided, schedule, channel, file string
}

func newTeam(t *testing.T, o board.Options) *team {
	t.Parallel()
	m := &team{Board: boardtest.New(t, o), t: t}
	m.ana, m.bob = m.Person("Ana", board.Admin), m.Person("Bob", board.Member)
	m.Project(board.NewProject{Key: "OPS"})
	m.Project(board.NewProject{Key: "WEB", Name: doomed})
	m.claude = m.Assistant(m.bob, account.NewToken{Assistant: "claude"})
	return m
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err.Error() + " " + errorCause(err))
	}
}

func errorCause(err error) string {
	if cause := board.ErrorOf(err).Unwrap(); cause != nil {
		return cause.Error()
	}
	return ""
}

func errOf[T any](_ T, err error) error { return err }

func errOf3[T, U any](_ T, _ U, err error) error { return err }

func (m *team) add(n board.NewTask) string {
	if n.Project == "" {
		n.Project, n.Title = "WEB", doomed
	}
	return must(m.CreateTask(m.t.Context(), m.claude.Actor, n)).Key
}

func (m *team) ask(n board.NewQuestion) string {
	return must(m.Ask(m.t.Context(), m.claude.Actor, n)).Question.ID
}

// furnish gives WEB something of nearly every kind. Its decisions do not have the word doomed.
func (m *team) furnish() {
	ctx := m.t.Context()
	m.channel = must(m.Notifications.AddChannel(ctx, m.ana.Actor, notify.NewChannel{Kind: notify.WebhookChannel, Project: "WEB", Address: "https://example.com/" + doomed})).ID
	must(m.GitHub.SetRepository(ctx, m.ana.Actor, "WEB", "octo/"+doomed))
	check(m.Accounts.SetMembership(ctx, m.ana.Actor, "WEB", m.bob.Email, account.ReviewerMembership))
	m.ended = m.add(board.NewTask{})
	must(m.FinishTask(ctx, m.claude.Actor, board.Finish{Task: m.ended, Status: board.Failed, Summary: doomed, Result: doomed}))
	plan := m.add(board.NewTask{Description: doomed + " @Ana", Labels: []string{doomed}, Checklist: []string{doomed}, Links: []string{"https://example.com/" + doomed},
		Subtasks: []board.NewSubtask{{Title: doomed}, {Title: doomed}}})
	must(m.SaveTemplate(ctx, m.ana.Actor, plan, "Release"))
	m.schedule = must(m.Schedules.Add(ctx, m.bob.Actor, schedule.NewSchedule{Project: "WEB", Template: "Release", Cron: "0 * * * *"})).ID
	m.add(board.NewTask{BlockedBy: []string{m.ended}})
	m.ready = m.add(board.NewTask{Assignee: "Ana", Due: "2027-03-02"})
	m.held = m.add(board.NewTask{})
	m.claim = must(m.ClaimTask(ctx, m.claude.Actor, board.NewClaim{Task: m.held, WithToken: true})).ClaimID
	must(m.Runs.Append(ctx, m.claude.Actor, m.claim, nil, []byte(strings.Repeat(doomed+"\n", 20_000))))
	must(m.Runs.Describe(ctx, m.claude.Actor, m.claim, runs.Report{Session: "remote-1", Checkpoint: "a2a:agent=x"}))
	check(errOf3(m.AddComment(ctx, m.ana.Actor, board.NewComment{Task: m.held, Body: doomed + " @Bob"})))
	f, _, err := m.Attach(ctx, m.ana.Actor, board.NewAttachment{Task: m.held, Name: doomed + ".txt", Content: strings.NewReader(strings.Repeat(doomed, 50_000))})
	check(err)
	m.file = f.ID
	m.question = m.ask(board.NewQuestion{Project: "WEB", Kind: board.Text, Prompt: doomed})
	m.approval = m.ask(board.NewQuestion{Project: "WEB", Kind: board.Approval, Prompt: "Deploy?"})
	m.decided = m.ask(board.NewQuestion{Project: "WEB", Kind: board.Approval, Prompt: "Pay?", ExactAction: "pay 5"})
	must(m.AnswerQuestion(ctx, m.ana.Actor, board.NewAnswer{Question: m.decided}))
	m.sent = must(m.Delegate(ctx, m.claude.Actor, message("", "first"), delegation.Parts{})).ID
	check(m.DeleteTask(ctx, m.ana.Actor, m.add(board.NewTask{})))
}

func message(task, id string) delegation.Send {
	return delegation.Send{Project: "WEB", Task: task, Message: delegation.Message{ID: id, Parts: []delegation.Part{{Kind: delegation.TextPart, Text: doomed}}}}
}

func (m *team) archive(archived bool) {
	check(m.ArchiveProject(m.t.Context(), m.ana.Actor, "web", archived))
}

func (m *team) count(query string) (n int) {
	db := m.Raw()
	defer db.Close()
	check(db.QueryRowContext(m.t.Context(), query).Scan(&n))
	return n
}

func (m *team) mustBeValid() {
	m.t.Helper()
	if problems := must(m.Check(m.t.Context())); len(problems) > 0 {
		m.t.Fatalf("the database has problems: %v", problems)
	}
}

func (m *team) wantRefusal(what string, err error, code board.Code, words string) {
	m.t.Helper()
	if err == nil || board.ErrorOf(err).Code != code || !strings.Contains(err.Error(), words) {
		m.t.Errorf("%s gave %v, want %s with %q", what, err, code, words)
	}
}

// until waits for something that the board does by itself.
func (m *team) until(done func() bool) {
	m.t.Helper()
	ticks, limit := time.Tick(5*time.Millisecond), time.After(time.Minute)
	for !done() {
		select {
		case <-ticks:
		case <-limit:
			m.t.Fatal("it never happened")
		}
	}
}
