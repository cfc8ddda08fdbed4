package worker

import (
	"testing"

	"docket/board/runs"
	"docket/board/wire/record"
	"docket/cmd/docket/internal/a2aclient"
)

func TestSessionsOfOtherAgentsAndRoundsAreNotTakenUp(t *testing.T) {
	t.Parallel()
	ours := a2aclient.Session{Agent: "ours", Attempt: 1, Context: "c", Task: "a/b?c=d &é", Question: "q", Asked: "x"}
	all := []record.Run{
		{ClaimID: "now", By: "worker"},
		{By: "worker", Ending: runs.HandedBack, Session: "t", Checkpoint: a2aclient.Session{Agent: "theirs", Attempt: 1, Context: "d"}.Checkpoint()},
		{By: "worker", Ending: runs.HandedBack, Session: "acp-session"},
		{By: "another", Ending: runs.Lapsed, Session: string(ours.Task), Checkpoint: ours.Checkpoint()},
	}
	if s, _ := openSession(all, "ours"); s != ours {
		t.Errorf("A2A takes up %+v", s)
	}
	if s := earlierSession(all, "now").Session; s != "acp-session" {
		t.Errorf("ACP takes up %q", s)
	}
	all[2].ClaimID, all[2].Ending = "reviewed", runs.Completed
	if s, round := openSession(all, "ours"); s != (a2aclient.Session{}) || round != "reviewed" {
		t.Errorf("after a review, A2A takes up %+v in round %q", s, round)
	}
	if _, found := abandonedSession(all, "ours"); found {
		t.Error("the remote task of a task that is being run would be cancelled")
	}
	if s, _ := abandonedSession(all[1:], "ours"); s != ours {
		t.Errorf("once another worker has completed the task, %+v is cancelled", s)
	}
}
