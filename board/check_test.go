package board_test

import (
	"fmt"
	"strings"
	"testing"

	"docket/board"
)

func TestTheCheckFindsEachKindOfFault(t *testing.T) {
	t.Parallel()
	// WEB-1 is claimed and asks, WEB-2 has the subtask WEB-3, which waits for WEB-1, and WEB-4 is completed.
	for fault, says := range map[string]string{
		`UPDATE tasks SET ready = TRUE WHERE id = 3`:                             "WEB-3: Whether it is ready",
		`UPDATE tasks SET blocked = FALSE`:                                       "WEB-3: Whether it is blocked",
		`UPDATE tasks SET status = 'working' WHERE id = 1`:                       "WEB-1: Its status and its open questions",
		`UPDATE tasks SET column_id = 1 WHERE id = 2`:                            "WEB-2: Its column",
		`DELETE FROM outcomes`:                                                   "WEB-4: It does not have one outcome",
		`UPDATE tasks SET ended_at = NULL`:                                       "WEB-4: When it ended",
		`UPDATE outcomes SET status = 'failed'`:                                  "WEB-4: Its status is not",
		`UPDATE tasks SET archived = TRUE WHERE id = 2`:                          "WEB-2: It is archived",
		`UPDATE tasks SET is_group = TRUE WHERE id = 1`:                          "WEB-1: It is claimed",
		`UPDATE claims SET expires_at = 9999999999999`:                           "WEB-1: Its claim's clock",
		`UPDATE tasks SET question_only = TRUE WHERE id = 4`:                     "WEB-4: It only carries",
		`UPDATE questions SET task_id = 2, kind = 'review' WHERE state = 'open'`: "WEB-2: It is under review",
		`UPDATE tasks SET cancel_requested = TRUE WHERE id = 2`:                  "WEB-3: It is open beneath",
		`UPDATE tasks SET cancel_requested = TRUE WHERE id = 3`:                  "WEB-3: Cancelling it",
		`UPDATE questions SET ended_by = asked_by WHERE state = 'accepted'`:      "WEB-1: An answer has no person",
		`UPDATE questions SET relayed_by = asked_by WHERE state = 'accepted'`:    "WEB-1: An assistant passed on",
		`UPDATE questions SET ended_at = NULL`:                                   "WEB-1: A question's state",
		`UPDATE tasks SET project_id = 2 WHERE id = 1`:                           "WEB-3: It has a parent or a blocker in another",
		`DELETE FROM lineage WHERE ancestor_id <> task_id`:                       "WEB-3: Its stored ancestors",
		`DELETE FROM events`:                                                     "WEB-1, WEB-2, WEB-3, WEB-4: It has no history",
		`UPDATE tasks SET due = '2020-01-01' WHERE id = 2`:                       "WEB-2: Whether it is stuck",
		`DELETE FROM comment_terms`:                                              "WEB-1: Search cannot",
		`INSERT INTO blockers VALUES (1, 2, TRUE)`:                               "wait for each other",
		`UPDATE attachment_chunks SET bytes = substr(bytes, 2)`:                  "WEB-1: The content of an attachment",
		`UPDATE columns SET stage = 'ready' WHERE id = 1`:                        "WEB: It lacks a backlog",
		`DELETE FROM columns WHERE status = 'failed'`:                            "WEB: It does not have one column",
		`UPDATE columns SET subtask_count = 7 WHERE id = 1`:                      "WEB: A column's stored count of subtasks",
		`UPDATE columns SET group_count = 7 WHERE id = 1`:                        "WEB: A column's stored count of subtasks or of groups",
		`UPDATE columns SET task_count = 7 WHERE id = 1`:                         "WEB: A column's stored count",
		`UPDATE projects SET approvals_not_own = TRUE`:                           "WEB: Its policy is incomplete",
		`INSERT INTO awaited SELECT id, 1 FROM questions`:                        "WEB-1: What a question awaits",
		`UPDATE questions SET approvals_needed = 1 WHERE state = 'accepted'`:     "WEB-1: A question was approved by fewer",
		`UPDATE projects SET last_number = 3`:                                    "WEB: Its next key",
		`UPDATE projects SET last_event = 1`:                                     "WEB: Its next event",
		`PRAGMA foreign_keys = off; DELETE FROM actors WHERE name = 'Ben'`:       "refers to one of actors that is missing",
		`UPDATE task_terms_content SET c0terms = 'other' WHERE docid = 1`:        "The file is damaged",
	} {
		t.Run(says, func(t *testing.T) {
			if strings.HasPrefix(fault, "PRAGMA") || strings.Contains(fault, "_content") {
				readsTheFile(t)
			}
			w := newWorld(t)
			busyExport(w)
			w.create(board.NewTask{Parent: w.add(), BlockedBy: []string{"WEB-1"}})
			w.end(w.add(), board.Completed)
			w.Project(board.NewProject{Key: "TWO"})
			w.sound()
			try(w.file().ExecContext(ctx, fault)).must(t)
			if found := fmt.Sprint(try(w.Check(ctx)).must(t)); !strings.Contains(found, says) {
				t.Errorf("after %s the check finds %s", fault, found)
			}
		})
	}
}
