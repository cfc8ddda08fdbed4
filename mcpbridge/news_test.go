package mcpbridge_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/board"
)

func TestOneSmallReplySaysWhatHappenedAndWhatIsStuck(t *testing.T) {
	for name, title := range map[string]string{"English": "Move the billing tables to the new cluster", "long Korean": strings.Repeat("결제 테이블 이전 ", 18)} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			ctx := t.Context()
			old := board.PortableProject{Source: "a test", Columns: []board.PortableColumn{{Name: "Backlog", Stage: board.BacklogStage}}}
			for i := range 1000 {
				old.Tasks = append(old.Tasks, board.PortableTask{ID: fmt.Sprint(i), Title: title, Column: "Backlog"})
			}
			must(w.Import(ctx, w.ana.Actor, old, board.Import{Project: "WEB"}))
			w.Clock.Advance(48 * time.Hour)

			var team []*client
			for i := range 10 {
				team = append(team, w.assistant(fmt.Sprint("worker", i)))
			}
			for i := range 120 {
				c, key := team[i%len(team)], fmt.Sprint("WEB-", i+1)
				claim := c.do("claim_task", object{"task": key}).str("claim_id")
				switch i % 3 {
				case 0:
					c.do("finish_task", object{"claim_id": claim, "outcome": "failed", "summary": "The disk was full. " + title})
				case 1:
					c.do("finish_task", object{"claim_id": claim, "outcome": "completed", "summary": title})
				default:
					c.do("ask_human", object{"claim_id": claim, "kind": "approval", "prompt": "May I go on?", "details": strings.Repeat("Because. ", 200)})
				}
			}
			c := w.assistant("reporter")
			c.do("update_task", object{"task": "WEB-900", "due": "2020-01-01", "priority": "urgent", "description": "It expires.", "version": 1})
			c.do("update_task", object{"task": "WEB-901", "add_blocked_by": []string{"WEB-1"}})

			r := c.do("get_board", object{"since": "24h"}).has(object{
				"stuck.0.key": "WEB-900", "stuck.0.reason": "overdue", "stuck.0.description": "It expires.", "stuck.0.column": "Backlog",
				"stuck.1.reason": "blocked", "stuck.1.blocker": "WEB-1", "stuck.2.reason": "failed",
				"stuck_counts": object{"overdue": 1, "blocked": 1, "failed": 40}, "waiting_on_owner_count": 40, "waiting_on_owner.0.task": "WEB-3",
				"changes.counts":     object{"claimed": 120, "failed": 40, "completed": 40, "asked": 40, "edited": 2},
				"changes.task_count": 122, "changes.tasks.0.what": "claimed, failed", "changes.tasks.2.what": "claimed, completed",
			}).says("The disk was full.", "look first")
			if len(r.text) > 8000 || r.count("changes.tasks") < 6 {
				t.Errorf("the reply has %d bytes and %d changed tasks", len(r.text), r.count("changes.tasks"))
			}
			c.do("get_board", nil).has(object{"changes": nil, "stuck.0.key": "WEB-900"})
			c.refused(board.Invalid, "get_board", object{"since": "lately"}, "24h")
		})
	}
}

func TestTheDigestSumsUpABatchAndNamesItsParent(t *testing.T) {
	w := newWorld(t)
	c := w.assistant("bot")
	c.do("create_task", object{"title": "Alt texts", "subtasks": slices.Repeat([]object{{"title": "One picture"}}, 30)})
	w.Clock.Advance(48 * time.Hour)
	for i := range 20 {
		outcome := map[bool]string{true: "failed", false: "completed"}[i == 0]
		c.do("finish_task", object{"claim_id": c.do("claim_task", nil).str("claim_id"), "outcome": outcome})
	}
	c.do("ask_human", object{"task": "WEB-31", "kind": "approval", "prompt": "May I?"})
	last := w.Clock.Now()
	w.Clock.Advance(time.Hour)
	c.do("get_board", object{"since": "24h"}).has(object{
		"changes.until": w.Clock.Now(), "changes.tasks.0.at": last, "stuck.0.parent_title": "Alt texts",
		"changes.groups.0.title": "Alt texts", "changes.groups.0.at": last, "changes.groups.1": nil,
		"changes.groups.0.counts":         object{"claimed": 20, "completed": 19, "failed": 1, "asked": 1},
		"changes.groups.0.subtask_counts": object{"working": 9, "input_required": 1, "completed": 19, "failed": 1},
		"waiting_on_owner.0.task_title":   "One picture", "waiting_on_owner.0.asked_at": last,
		"waiting_on_owner_kinds": object{"approval": 1},
	})
}
