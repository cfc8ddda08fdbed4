package api_test

import (
	"net/http"
	"strings"
	"testing"

	"docket/board"
	"docket/board/account"
	"docket/board/schedule"
)

func TestAScriptReadsSchedulesUnlessItsTokenIsForOneTask(t *testing.T) {
	w := newWorld(t)
	task := w.bot.create(`{"title": "About {{topic}}"}`)
	_, err := w.SaveTemplate(t.Context(), w.ana.Actor, task, "Report")
	w.ok(err)
	s, err := w.Schedules.Add(t.Context(), w.ana.Actor, schedule.NewSchedule{Template: "Report", Cron: "0 9 * * 1", Inputs: map[string]string{"topic": "Tea"}})
	w.ok(err)
	want := `{"schedules":[{"id":"` + s.ID + `","template":"Report","cron":"0 9 * * 1","time_zone":"UTC","inputs":[{"name":"topic","value":"Tea"}],` +
		`"owner":"Ana","state":"active","next":["2027-03-08T09:00:00Z","2027-03-15T09:00:00Z","2027-03-22T09:00:00Z"],"firings":[]}]}`
	scoped := w.client(w.ana, account.NewToken{Assistant: "scoped", Scope: board.Scope{Task: task}})
	for c, want := range map[*client]string{&w.bot: want, &scoped: `{"schedules":[]}`} {
		if got := strings.TrimSpace(c.get("/projects/WEB/schedules").is(http.StatusOK).body); got != want {
			t.Errorf("got %s; want %s", got, want)
		}
	}
}
