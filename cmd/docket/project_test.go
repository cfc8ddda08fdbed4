package main

import "testing"

func TestProjectSetChangesTheTimeZone(t *testing.T) {
	h := newTeam(t)
	h.refuses("say what to set", "project", "set", "WEB")
	h.refuses("is not a time zone", "project", "set", "WEB", "--time-zone", "Seoul")
	h.refuses("There is no project", "project", "set", "OPS", "--time-zone", "Asia/Seoul")
	h.refuses("is not a time zone", "project", "add", "OPS", "--name", "Ops", "--time-zone", "Local")

	h.run("project", "set", "web", "--time-zone", "Asia/Seoul")
	h.run("project", "add", "OPS", "--name", "Ops", "--time-zone", "America/Los_Angeles")
	wantIn(t, h.run("export", "--project", "WEB"), `"time_zone":"Asia/Seoul"`)
	wantIn(t, h.run("export", "--project", "OPS"), `"time_zone":"America/Los_Angeles"`)
}
