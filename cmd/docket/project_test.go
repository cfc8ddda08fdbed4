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

func TestProjectSetChangesOnlyWhatItIsToldOfAPolicy(t *testing.T) {
	h := newTeam(t)
	h.run("user", "add", "zoe@example.com", "--name", "Zoe", "--no-password")
	set := func(says string, flags ...string) {
		t.Helper()
		_, said, err := h.try(append([]string{"project", "set", "WEB"}, flags...)...)
		if err != nil {
			t.Fatal(said)
		}
		wantIn(t, said, says)
	}
	h.refuses("Nobody could meet", "project", "set", "WEB", "--approvals", "2", "--approver", "zoe@example.com")
	h.refuses("Nobody here is called", "project", "set", "WEB", "--approver", "nobody@example.com")
	h.refuses("removes the policy", "project", "set", "WEB", "--approvals", "0", "--passkey")
	set("1 approval from zoe@example.com, never of one's own request.", "--approvals", "1", "--approver", "zoe@example.com", "--not-own")
	set("own request, each with a passkey.\nzoe@example.com has no passkey", "--passkey")
	set("2 approvals from any member, each with a passkey.", "--approvals", "2", "--any-member", "--not-own=false")
	wantIn(t, h.run("export", "--project", "WEB"), `"policy":{"approvals_needed":2,"passkey":true}`)
	set("WEB now has no policy.", "--approvals", "0")
	h.run("check")
}
