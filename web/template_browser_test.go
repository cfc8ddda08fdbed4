package web_test

import (
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"docket/board"
)

func TestATaskBecomesATemplateThatStartsByHandAndOnASchedule(t *testing.T) {
	s := newSiteWith(t, publicURL, board.Options{SweepEvery: 50 * time.Millisecond})
	s.Project(board.NewProject{Key: "WEB"})
	person := s.Person("Ana", board.Admin)
	must(s.CreateTask(t.Context(), person.Actor, board.NewTask{
		Title: "Digest of {{topic}}", EndsWithSubtasks: new(true), Subtasks: []board.NewSubtask{{Title: "Read about {{topic}}"}},
	}))
	ana := s.browse(person, "/t/WEB-1")
	ana.click("#more-actions", "")
	ana.click("#action-template", "")
	ana.click("#prompt button", "Save template")
	ana.sees("#steps", "Read about {{topic}}")

	ana.click("a", "Schedule")
	ana.sees("#schedule-preview", "Each weekday at 09:00")
	ana.tabTo("#field-repeat", "")
	ana.keys("Every h")
	ana.sees("#field-minute", "")
	ana.sees("#schedule-preview", "Mon Mar 1, 12:00")
	ana.click("#input-0", "")
	ana.keys("moths\r")
	ana.sees(".schedule", "Every hour, on the hour")
	s.Clock.Advance(time.Hour)
	ana.sees(".firings li", "WEB-3")
	s.Clock.Advance(time.Hour)
	ana.sees(".firings li", "Skipped")
	must(s.CancelTasks(t.Context(), person.Actor, board.Cancel{Tasks: []string{"WEB-3"}}))
	ana.sees(".firings li", "Cancelled")
	ana.click(".schedule button", "Pause")
	ana.sees(".schedule button", "Resume")
	ana.focuses(".schedule button")
	ana.audit("a schedule with outcomes")

	ana.open("/p/WEB/pipelines").click("#starts a", "Start Digest")
	ana.focuses("#input-0")
	ana.click("#prompt a", "Start several")
	ana.focuses("#field-lines")
	ana.keys("owls\rbats, too")
	ana.open("/p/WEB/templates").click("a", "Start several")
	ana.holds("#field-lines", "owls\nbats, too")
	at := ana.find("#prompt button", "Start all")
	ana.do(chromedp.MouseClickXY(at.X, at.Y), chromedp.MouseClickXY(at.X, at.Y, chromedp.ClickCount(2)))
	ana.sees("#started-WEB-7", "Digest of bats, too")
	ana.audit("what was started")
	if _, err := s.Task(t.Context(), person.Actor, "WEB-9"); err == nil {
		t.Error("a double click started them twice")
	}
}
