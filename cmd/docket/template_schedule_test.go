package main

import (
	"database/sql"
	"testing"
)

func TestAScheduleFromTheCommandLineIsFiredByTheServer(t *testing.T) {
	h := newShop(t)
	h.planner.call("create_task", object{"title": "About {{topic}}"})
	h.run("template", "add", "Report", "--from", "WEB-1")
	command := func(more ...string) []string {
		return append([]string{"template", "schedule", "Report", "--project", "WEB", "--owner", "ana@example.com"}, more...)
	}
	h.refuses("never fires", command("--cron", "0 9 30 2 *", "--input", "topic=a")...)
	h.refuses(`needs a value for "topic"`, command("--cron", "0 9 * * 1")...)
	h.refuses("write NAME=VALUE", command("--cron", "0 9 * * 1", "--input", "topic")...)
	h.refuses("given twice", command("--cron", "0 9 * * 1", "--input", "topic=a", "--input", "topic=b")...)
	h.run(command("--cron", "0 9 29 2 *", "--input", `topic=a,b=c;d\,e`)...)
	wantIn(t, h.run("template", "list", "--project", "WEB"), "0 9 29 2 *", "ana@example.com  active", "-02-29 09:00 UTC", `"topic=a,b=c;d\\,e"`)

	// This server has the real clock, so its time is brought forward instead.
	db := must(sql.Open("sqlite3", h.db()))
	defer db.Close()
	must(db.ExecContext(t.Context(), `UPDATE schedules SET next_at = 1`))
	h.until("the schedule fires", func() bool {
		var fired bool
		return db.QueryRowContext(t.Context(), `SELECT EXISTS (SELECT 1 FROM firings)`).Scan(&fired) == nil && fired
	})
	wantIn(t, h.run("template", "list"), "started WEB-2")
	wantIn(t, h.run("export", "--project", "WEB"), `"title":"About a,b=c;d\\,e"`)
	h.run("check")
}
