package board_test

import (
	"cmp"
	"crypto/rand"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/decision"
	"docket/board/delegation"
	"docket/board/standing"
	"docket/board/transfer"
)

// SQLite has no statistics here, so it plans for a small board as it does for a huge one.
func TestHotQueriesUseTheirIndexes(t *testing.T) {
	readsTheFile(t)
	w := newWorld(t)
	parent := w.create(board.NewTask{Title: "Launch", Labels: []string{"web"}, Checklist: []string{"Test"}, Subtasks: []board.NewSubtask{
		{Ref: "a", Title: "Write"}, {Title: "Publish", BlockedBy: []string{"a"}},
	}})
	w.end(w.add(), board.Completed)
	key := w.create(board.NewTask{Title: "Deploy", Description: "Carefully"})
	w.approve(w.ask(approval(key)))
	comment := w.comment(w.bot, board.NewComment{Task: key, Body: "Done"}).must(t).ID
	question := w.ask(approval(w.add()))
	handle := try(w.WaitWithHandle(ctx, w.bot, board.Wait{Question: question})).must(t).ID
	ana := board.PortableWho{Name: "Ana", Email: "ana@example.com"}
	w.many(board.ManyHits+1, func(int) board.PortableTask {
		return board.PortableTask{Title: "Chore", Labels: []string{"common"}, Assignee: ana, CreatedBy: ana}
	})
	w.create(board.NewTask{Title: "Batch", Subtasks: slices.Repeat([]board.NewSubtask{{Title: "Item"}}, 13)})
	large := w.batch("WEB", 201)
	w.Project(board.NewProject{Key: "OPS"})
	for range 2 {
		w.create(board.NewTask{Project: "OPS", Labels: []string{"common"}, Assignee: "Ana"})
	}
	scoped := w.scoped(parent)
	list := func(f board.TaskFilter) func() {
		return func() {
			f.Project, f.Limit = cmp.Or(f.Project, "WEB"), 1
			f.Cursor = try(w.ListTasks(ctx, w.bot, f)).must(t).Next
			w.list(w.bot, f)
		}
	}
	lanes := func(f board.TaskFilter) func() {
		f.Project = "WEB"
		return func() { try(w.FilteredLanes(ctx, w.ana, f)).must(t) }
	}
	for range 3 {
		w.approved(approval(key))
	}
	decisions := func(a board.Actor, f decision.Filter) func() { return func() { w.decisions(a, f) } }
	questions := func(a board.Actor, f board.QuestionFilter) func() { return func() { w.changed(a, f) } }
	sent := func(f delegation.Filter) func() {
		return func() {
			for range 2 {
				m := delegation.Message{ID: rand.Text(), Parts: []delegation.Part{{Kind: delegation.TextPart, Text: "Sent"}}}
				try(w.Delegate(ctx, w.bot, delegation.Send{Project: "OPS", ContextID: "c", Message: m}, delegation.Parts{History: 1})).must(t)
			}
			next := try(w.Delegations(ctx, w.bot, "OPS", f, board.Paging{Limit: 1}, delegation.Parts{})).must(t).Next
			try(w.Delegations(ctx, w.bot, "OPS", f, board.Paging{Cursor: next}, delegation.Parts{})).must(t)
		}
	}
	inbox := func(part board.InboxPart) func() { return func() { w.inbox(w.ana, part) } }

	for _, c := range []struct {
		name string
		run  func()
		// indexes also holds what the second page of a list must seek by. One after a ! must not be used.
		indexes string
		// sorts is set where the rows to be put in order are few, however large the board.
		sorts bool
	}{
		{"get", func() { try(w.Task(ctx, w.bot, parent)).must(t) }, "sqlite_autoindex_tasks_2 tasks_by_parent checklist_by_task claims_due questions_due", false},
		{"get, with an answer", func() { try(w.Task(ctx, w.bot, key)).must(t) }, "questions_by_task questions_with_receipt", false},
		{"colours of labels", func() { try(w.LabelColours(ctx, w.ana, "WEB")).must(t) }, "labels_coloured", false},
		{"suggest by key", func() { try(w.SuggestTasks(ctx, w.ana, "", "WEB-1")).must(t) }, "sqlite_autoindex_tasks_2", false},
		{"get a comment", func() { try(w.Comment(ctx, w.bot, comment)).must(t) }, "sqlite_autoindex_comments_1", false},
		{"create", func() { w.create(board.NewTask{Project: "WEB", Description: "Text", Labels: []string{"web"}}) }, "questions_open_by_task channels_by_project", false},
		{"update", func() { w.update(w.bot, board.TaskChange{Task: key, Title: "Ship"}) }, "questions_with_receipt", false},
		{"comment", func() { w.comment(w.bot, board.NewComment{Task: key, Body: "Soon"}).must(t) }, "sqlite_autoindex_tasks_2 channels_by_project", false},
		{"get, with a message", func() {
			w.send(key, "bot", "Slowly")
			w.collect(w.bot, try(w.Task(ctx, w.bot, key)).must(t).Messages)
		}, "messages_unseen_by_task", false},
		{"report a lost reply", func() { ok(t, w.ReportLostReplies(ctx, w.bot, []string{"once"})) }, "messages_by_call", false},
		{"list", list(board.TaskFilter{}), "tasks_by_project id>?)", false},
		{"list by status", list(board.TaskFilter{Status: board.Working}), "tasks_by_status id>?)", false},
		{"list ready", list(board.TaskFilter{Ready: new(true)}), "tasks_ready priority=? rank>?)", false},
		{"list a column", list(board.TaskFilter{Column: "Ready"}), "tasks_by_column rank>?)", false},
		{"sort by priority", list(board.TaskFilter{Sort: board.ByPriority}), "tasks_by_priority priority=? id>?)", false},
		{"sort by due date", list(board.TaskFilter{Sort: board.ByDue}), "tasks_by_due <expr>=? id>?)", false},
		{"sort by change", list(board.TaskFilter{Sort: board.ByUpdate, Reversed: true}), "tasks_by_update updated_at=? id<?)", false},
		{"sort by column", list(board.TaskFilter{Sort: board.ByColumn}), "columns_by_project tasks_by_column rank>?)", false},
		{"sort subtasks", list(board.TaskFilter{Parent: parent, Sort: board.ByPriority}), "(parent_id=?)", true},
		{"sort one's own", list(board.TaskFilter{CreatedBy: "me", Sort: board.ByDue}), "tasks_by_creator", true},
		{"sort a status", list(board.TaskFilter{Status: board.InputRequired, Sort: board.ByPriority}), "tasks_by_column", true},
		{"people", func() { try(w.People(ctx, w.ana, "WEB")).must(t) }, "tasks_by_assignee (assignee_id=? tasks_by_creator (created_by=?", true},
		{"one's own in a long column", list(board.TaskFilter{CreatedBy: "me", Column: "Ready"}), "tasks_by_creator !tasks_by_column", true},
		{"a busy person's", list(board.TaskFilter{Assignee: "Ana"}), "tasks_by_assignee id>?) !tasks_by_project", false},
		{"a busy person's, ready", list(board.TaskFilter{Assignee: "Ana", Ready: new(true)}), "tasks_next", false},
		{"a busy person's, sorted", list(board.TaskFilter{Assignee: "Ana", Sort: board.ByPriority}), "tasks_by_priority", false},
		{"a busy maker's, ready", list(board.TaskFilter{CreatedBy: "Ana", Ready: new(true)}), "tasks_ready", false},
		{"a busy maker's that wait", list(board.TaskFilter{CreatedBy: "Ana", Status: board.InputRequired}), "tasks_by_column", true},
		{"a common label, ready", list(board.TaskFilter{Label: "common", Ready: new(true)}), "tasks_ready", false},
		{"a common label, sorted", list(board.TaskFilter{Label: "common", Sort: board.ByUpdate}), "tasks_by_update", false},
		{"a common label", list(board.TaskFilter{Label: "common"}), "task_labels_by_label task_id>?) !tasks_by_project !LIST", false},
		{"the few blocked, sorted", list(board.TaskFilter{Blocked: true, Sort: board.ByUpdate}), "tasks_blocked !tasks_by_update", true},
		{"the few archived, sorted", list(board.TaskFilter{Archived: true, Sort: board.ByUpdate}), "tasks_archived !tasks_by_update", true},
		{"the few overdue, sorted", list(board.TaskFilter{Due: board.Overdue, Sort: board.ByUpdate}), "tasks_open_by_due !tasks_by_update", true},
		{"the few urgent, sorted", list(board.TaskFilter{Priority: board.Urgent, Sort: board.ByUpdate}), "tasks_by_priority !tasks_by_update", true},
		{"board, by a common label", lanes(board.TaskFilter{Label: "common"}), "tasks_by_column !tasks_by_project !LIST", false},
		{"board, by a busy person", lanes(board.TaskFilter{Assignee: "Ana"}), "tasks_by_column !tasks_by_project", false},
		{"board, by a rare label", lanes(board.TaskFilter{Label: "web"}), "task_labels_by_label !tasks_by_column !tasks_by_project", true},
		{"board, by a rare word", lanes(board.TaskFilter{Query: "launch"}), "(rowid=?) !tasks_by_column !tasks_by_project", true},
		{"a person who is busy elsewhere", list(board.TaskFilter{Project: "OPS", Assignee: "Ana", Sort: board.ByDue}), "tasks_by_assignee project_id=?) !tasks_by_due", true},
		{"a label that is common elsewhere", list(board.TaskFilter{Project: "OPS", Label: "common", Sort: board.ByDue}), "task_labels_by_label project_id=?) !tasks_by_due", true},
		{"sort a search", list(board.TaskFilter{Query: "launch", Sort: board.ByUpdate}), "(rowid=?)", true},
		{"search", list(board.TaskFilter{Query: "launch"}), "task_terms comment_terms", false},
		{"board", func() { w.counts(w.ana) }, "tasks_by_column", false},
		{"board, with steps inside cards", func() {
			try(w.FilteredLanes(ctx, w.ana, board.TaskFilter{Project: "WEB", TopLevel: true, IncludeOutlines: true})).must(t)
		}, "tasks_top_by_column", false},
		{"the rest of such a column", list(board.TaskFilter{Column: "Ready", TopLevel: true}), "tasks_top_by_column rank>?) !tasks_by_column", false},
		{"board, without what ended long ago", func() {
			w.end(w.add(), board.Completed)
			for _, nested := range []bool{true, false} {
				try(w.FilteredLanes(ctx, w.ana, board.TaskFilter{Project: "WEB", TopLevel: nested, EndedLately: true})).must(t)
			}
		}, "tasks_by_ending <expr><?)", false},
		{"what ended lately", list(board.TaskFilter{Column: "Done", TopLevel: true, EndedLately: true}), "tasks_by_ending !tasks_top_by_column !tasks_by_column", false},
		{"board in rows", func() {
			for _, by := range []board.Grouping{board.ByAssignee, board.ByLabel, board.ByParent} {
				w.grouped(board.TaskFilter{EndedLately: true}, board.Rows{By: by})
			}
		}, "tasks_by_column tasks_by_ending", true},
		{"views", func() { w.viewNames(w.ana) }, "saved_views_by_project", true},
		{"a tree", list(board.TaskFilter{TopLevel: true, Sort: board.ByKey, Reversed: true}), "tasks_top_by_project !tasks_by_project", false},
		{"a tree by column", list(board.TaskFilter{TopLevel: true, Sort: board.ByColumn}), "tasks_top_by_column !tasks_by_column", false},
		{"pipelines", list(board.TaskFilter{OpenGroups: true, IncludeOutlines: true}), "tasks_open_groups home_column_id=? blocked=?)", false},
		{"a plan", func() { try(w.Plan(ctx, w.ana, parent)).must(t) }, "tasks_by_step tasks_by_parent_status", false},
		{"a batch's failures", func() { try(w.StepResults(ctx, w.ana, parent, board.Failed, board.Paging{})).must(t) }, "tasks_by_parent_status", true},
		{"a batch's export", func() { ok(t, transfer.WriteResults(ctx, io.Discard, w.Board.Board, w.ana, parent)) }, "tasks_by_step", false},
		{"sent over A2A", sent(delegation.Filter{}), "delegations_by_change changed_at<?) delegation_messages_by_task", true},
		{"sent in a context", sent(delegation.Filter{ContextID: "c"}), "delegations_by_context", true},
		{"sent and not started", sent(delegation.Filter{State: delegation.Submitted}), "delegations_by_state", true},
		{"changed lately", list(board.TaskFilter{UpdatedSince: "9999d", Sort: board.ByUpdate, Reversed: true}), "tasks_by_update updated_at>?)", false},
		{"few changed lately, by priority", list(board.TaskFilter{Project: "OPS", UpdatedSince: "1h", Sort: board.ByPriority}), "tasks_by_update !tasks_by_priority", true},
		{"inbox, mine", inbox(board.ForMe), "questions_in_inbox", false},
		{"inbox, anyone's", inbox(board.ForAnyone), "questions_in_inbox", true},
		{"inbox, answered", inbox(board.Answered), "questions_answered decisions_by_project ended_at>?)", true},
		{"stuck", func() {
			w.create(board.NewTask{Due: "2020-01-01"})
			w.create(board.NewTask{Due: "2020-01-01"})
			next := try(w.Stuck(ctx, w.ana, "WEB", board.Paging{Limit: 1})).must(t).Next
			try(w.Stuck(ctx, w.ana, "WEB", board.Paging{Cursor: next})).must(t)
		}, "stuck_in_order reason=? since<?)", true},
		{"usage, under a budget", func() {
			w.setBudget(100)
			w.spend(w.bot, w.under(w.add()), 1)
			try(w.Task(ctx, w.bot, parent)).must(t)
		}, "lineage_by_task project_usage day>? day<?) !runs_by_task", true},
		{"changes", func() { try(w.News(ctx, w.bot, "", "24h")).must(t) }, "events_by_time at>?) stuck_in_order", true},
		{"a task's changes", func() { try(w.News(ctx, scoped, "", "24h")).must(t) }, "events_by_task !events_by_time !stuck_in_order", true},
		{"ended", func() { try(w.Ended(ctx, w.ana, "", w.Clock.Now())).must(t) }, "events_by_time at>?)", true},
		{"working", func() { try(w.Working(ctx, w.ana, "", board.Paging{})).must(t) }, "claims_held", true},
		{"inbox, answers to mine", inbox(board.Replies), "questions_of_people", false},
		{"inbox, filtered", func() {
			try(w.FilteredInbox(ctx, w.ana, board.ForMe, board.InboxFilter{Project: "WEB", Kind: board.Approval, Assistant: "bot"}, board.Paging{})).must(t)
			try(w.InboxAssistants(ctx, w.ana)).must(t)
		}, "questions_in_inbox", false},
		{"decisions", decisions(w.ana, decision.Filter{Project: "WEB"}), "decisions_by_project id<?)", false},
		{"decisions, filtered", decisions(w.ana, decision.Filter{Project: "WEB", State: decision.Accepted, DecidedBy: "Ana", From: "2020-01-01"}), "decisions_by_project ended_at>?)", false},
		{"decisions of all projects", decisions(w.ana, decision.Filter{}), "decisions_by_project", true},
		{"decisions by who asked", decisions(w.ana, decision.Filter{Project: "WEB", AskedBy: "bot"}), "decisions_by_asker", false},
		{"a task's decisions", decisions(scoped, decision.Filter{}), "questions_by_task !decisions_by_project !decisions_by_time", true},
		{"who has decided", func() { try(w.Decisions.People(ctx, w.ana)).must(t) }, "decisions_by_asker decisions_by_decider decision_approvals_by_person", true},
		{"all questions", questions(w.bot, board.QuestionFilter{Project: "WEB", Since: "24h", Kind: board.Approval}), "question_changes_by_project changed_at>?)", false},
		{"all questions of all projects", questions(w.bot, board.QuestionFilter{}), "question_changes_by_project", true},
		{"all of a task's questions", questions(scoped, board.QuestionFilter{}), "questions_by_task !question_changes_by_project !question_changes_by_time", true},
		{"standing permissions", func() {
			w.Drain()
			id := w.permit(w.add(), "make", standing.ForProject)
			w.allows(w.rival, running("", "make"))
			w.permissionOf(id)
			try(w.Permissions.List(ctx, w.ben, standing.InForce, board.Paging{})).must(t)
		}, "standing_to_match events_of_permission standing_by_maker questions_in_inbox", false},
		{"schedules", func() {
			id := w.schedule(w.ben, "* * * * *")
			w.fireAfter(time.Minute)
			w.scheduleProblems(w.ana)
			ok(t, w.Schedules.Remove(ctx, w.ben, id))
		}, "schedules_by_next schedules_with_problems firings_by_schedule", true},
		{"poll a handle", func() { w.poll(handle) }, "sqlite_autoindex_handles_1", false},
		{"claim one with an answer", func() { w.claim(w.bot, key) }, "questions_by_task", false},
		{"claim the next steps of a large group", func() {
			w.finishAll(w.bot, w.claimBatch(w.bot, board.NewBatch{NewClaim: board.NewClaim{Parent: large}, Count: 3}))
		}, "tasks_next_step claims_held", true},
		{"claim the next", func() { try(w.ClaimTask(ctx, w.bot, board.NewClaim{})).must(t) }, "tasks_next", false},
		{"answer", func() { w.approve(question) }, "handle_tasks_by_task", true},
	} {
		w.Restart(0)
		atStart := try(w.Plans(ctx)).must(t)
		c.run()
		var words []string
		for query, steps := range try(w.Plans(ctx)).must(t) {
			if _, ok := atStart[query]; ok {
				continue
			}
			for _, step := range steps {
				words = append(words, strings.Fields(step)...)
				if readsAll(step) || !c.sorts && sortsTasks(query, step) || c.sorts && strings.HasPrefix(step, "SEARCH t ") && strings.HasSuffix(step, "(project_id=?)") {
					t.Errorf("%s: %s\nin %s", c.name, step, query)
				}
			}
		}
		for index := range strings.FieldsSeq(c.indexes) {
			if index, barred := strings.CutPrefix(index, "!"); slices.Contains(words, index) == barred {
				t.Errorf("%s: uses %s is %t", c.name, index, barred)
			}
		}
	}
}

// fewRows are the projects, the actors, the one row of a clock, a set of ids, a full-text match and the results of subqueries.
var fewRows = regexp.MustCompile(`^SCAN (p|a|s|deadlines|question_clock|CONSTANT ROW|\(subquery-\d+|\w+_terms VIRTUAL TABLE INDEX [1-9])\b`)

func readsAll(step string) bool {
	return strings.HasPrefix(step, "SCAN") && !fewRows.MatchString(step) || strings.Contains(step, "AUTOMATIC")
}

// sortsTasks is for a page of a list, which should come from its index in order.
func sortsTasks(query, step string) bool {
	return strings.Contains(step, "TEMP B-TREE FOR") && strings.Contains(step, "ORDER BY") && pageQuery.MatchString(query)
}

var pageQuery = regexp.MustCompile(`LIMIT (\$\d+|1)$`)
