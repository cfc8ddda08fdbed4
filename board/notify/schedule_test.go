package notify_test

import (
	"strings"
	"testing"

	"docket/board"
	"docket/board/account"
	"docket/board/notify"
	"docket/board/schedule"
)

func TestAStoppedScheduleReachesAWebhookAndSlack(t *testing.T) {
	w := newWorld(t)
	ctx, hook, slack, owner := t.Context(), w.receive(nil), w.receive(nil), w.Person("Olga", board.Member)
	must(w.SaveTemplate(ctx, owner.Actor, must(w.CreateTask(ctx, w.bot, board.NewTask{Title: "Report"})).Key, "Weekly"))
	w.channel(notify.WebhookChannel, hook.url)
	w.channel(notify.SlackChannel, slack.url)
	s := must(w.Schedules.Add(ctx, owner.Actor, schedule.NewSchedule{Template: "Weekly", Cron: "0 9 * * 1"}))
	must(0, w.Accounts.UpdatePerson(ctx, w.ana.Actor, owner.Email, account.PersonChange{Role: board.Viewer}))
	w.flush()
	var sent string
	for _, got := range append(next(t, hook.got, 3), next(t, slack.got, 1)...) {
		sent += got.body
	}
	for _, want := range []string{
		`"type":"schedule.added"`, `"note":"Each Monday at 09:00","schedule":"` + s.ID + `","template":"Weekly"`,
		`"type":"schedule.stopped"`, `"note":"Olga is a viewer.`, "Schedule stopped: Weekly in WEB", "/p/WEB/templates",
	} {
		if !strings.Contains(sent, want) {
			t.Errorf("%s lacks %s", sent, want)
		}
	}
}
