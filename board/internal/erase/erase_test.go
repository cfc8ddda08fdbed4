package erase_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/approval"
	"docket/board/boardtest"
	"docket/board/decision"
	"docket/board/internal/erase"
	"docket/board/policy"
	"docket/board/transfer"
)

func TestADeletedProjectIsGoneFromTheFirstStepAndLeavesOnlyItsDecisions(t *testing.T) {
	m := newTeam(t, board.Options{})
	m.furnish()
	ctx, ana, claude := t.Context(), m.ana.Actor, m.claude.Actor
	for range 3 { // more than one step deletes
		m.add(board.NewTask{Subtasks: slices.Repeat([]board.NewSubtask{{Title: doomed}}, 100)})
	}
	m.ask(board.NewQuestion{Project: "WEB", Kind: board.Text, Prompt: doomed, ExpiresIn: time.Hour})
	kept := m.add(board.NewTask{Project: "OPS", Title: "Kept"})
	must(m.WaitWithHandle(ctx, claude, board.Wait{Tasks: []string{kept, m.ready}}))
	limited := m.Assistant(m.bob, account.NewToken{Assistant: "limited", Scope: board.Scope{Project: "WEB"}})
	forTask := m.Assistant(m.bob, account.NewToken{Assistant: "claude", Scope: board.Scope{Task: m.ready}})
	narrowed := must(m.Accounts.ActorForToken(ctx, m.claude.Token, board.Scope{Project: "WEB"}))

	m.wantRefusal("deleting an active project", m.DeleteProject(ctx, ana, "WEB", "WEB"), board.Conflict, "Archive it first")
	m.archive(true)
	m.wantRefusal("a member", m.DeleteProject(ctx, m.bob.Actor, "WEB", "WEB"), board.Forbidden, "Only an admin")
	m.wantRefusal("another key", m.DeleteProject(ctx, ana, "WEB", "OPS"), board.Invalid, "Type WEB")
	check(m.DeleteProject(ctx, ana, "WEB", " web "))
	m.Project(board.NewProject{Key: "WEB", Name: "The next one"})

	steps := 0
	for done := false; ; steps++ {
		m.mustBeValid()
		m.wantRefusal("a task", errOf(m.Task(ctx, board.Operator(), m.ready)), board.NotFound, "")
		m.wantRefusal("a question", errOf(m.Question(ctx, ana, m.approval)), board.NotFound, "")
		m.wantRefusal("a file", errOf(m.OpenAttachment(ctx, ana, m.file)), board.NotFound, "")
		m.wantRefusal("a member's decision", errOf(m.Decisions.Get(ctx, m.bob.Actor, m.decided)), board.NotFound, "")
		m.wantRefusal("the project's token", errOf(m.Projects(ctx, limited.Actor)), board.Forbidden, "revoked")
		m.wantRefusal("the task's token", errOf(m.Projects(ctx, forTask.Actor)), board.Forbidden, "revoked")
		for what, n := range map[string]int{
			"search":                      len(must(m.ListTasks(ctx, ana, board.TaskFilter{Query: doomed})).Items),
			"archived projects":           len(must(m.ArchivedProjects(ctx, ana))),
			"a narrowed token":            len(must(m.Projects(ctx, narrowed))),
			"questions":                   len(must(m.AllQuestions(ctx, ana, board.QuestionFilter{})).Items),
			"the new project's decisions": len(must(m.Decisions.List(ctx, ana, decision.Filter{Project: "WEB"}, board.Paging{})).Items),
		} {
			if n > 0 {
				t.Errorf("after %d steps, %s has %d", steps, what, n)
			}
		}
		if d := must(m.Decisions.Get(ctx, ana, m.decided)); d.Project != "WEB (deleted)" || d.Proposed != "pay 5" || !d.TaskDeleted() {
			t.Errorf("after %d steps, the decision is %+v", steps, d)
		}
		if done {
			break
		}
		// Others go on meanwhile, a deadline passes, and the server is restarted.
		m.Person(fmt.Sprint("Person", steps), board.Member)
		check(m.Accounts.SetPrivate(ctx, ana, "OPS", false))
		check(m.Accounts.UpdatePerson(ctx, ana, fmt.Sprintf("person%d@example.com", steps), account.PersonChange{Disabled: new(true)}))
		m.Restart(2 * time.Hour)
		done = must(m.ContinueChanges(ctx))
	}
	if steps < 3 {
		t.Errorf("it took %d steps", steps)
	}

	decisions := must(m.Decisions.List(ctx, ana, decision.Filter{Project: decision.DeletedProjects}, board.Paging{})).Items
	if len(decisions) != 2 || decisions[0].ID != m.approval || decisions[0].State != decision.Withdrawn || decisions[0].Task != "WEB-9" {
		t.Errorf("the decisions are %+v", decisions)
	}
	check(m.BlankDecision(ctx, ana, m.decided))
	if key := m.add(board.NewTask{Project: "WEB", Title: "First"}); key != "WEB-317" || m.count(`SELECT count(*) FROM tasks`) != 2 {
		t.Errorf("the new project starts with %s, among %d tasks", key, m.count(`SELECT count(*) FROM tasks`))
	}
	m.mustBeValid()
	if boardtest.OnPostgres() {
		return
	}
	check(m.FinishDeleting(ctx))
	for _, path := range []string{m.Path, m.Path + "-wal"} {
		if bytes.Contains(must(os.ReadFile(path)), []byte(doomed)) {
			t.Errorf("%s still has the project's text", path)
		}
	}
}

func TestAnImportAfterADeletionUsesOldKeysOnlyForAnExport(t *testing.T) {
	m := newTeam(t, board.Options{})
	ctx := t.Context()
	first := m.add(board.NewTask{})
	m.archive(true)
	var export board.PortableProject
	var tasks []board.PortableTask
	check(m.Export(ctx, m.ana.Actor, board.Export{
		Project: "WEB", Whole: true,
		Begin: func(p board.PortableProject) error { export = p; return nil },
		Task: func(task board.PortableTask) error {
			for i, f := range task.Attachments { // their content can be read only now
				content := must(io.ReadAll(f.Open()))
				task.Attachments[i].Content = io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
			}
			tasks = append(tasks, task)
			return nil
		},
	}))
	export.Tasks = tasks
	csv := strings.NewReader("title,status\nAnother,To do\n")
	sheet := must(transfer.Read(csv, csv.Size(), transfer.Options{}))
	for _, c := range []struct {
		file board.PortableProject
		key  string
	}{{export, first}, {sheet, "WEB-2"}} {
		check(m.DeleteProject(ctx, m.ana.Actor, "WEB", "WEB"))
		check(m.FinishDeleting(ctx))
		must(m.Import(ctx, m.ana.Actor, c.file, board.Import{Project: "WEB"}))
		if got := must(m.ListTasks(ctx, m.ana.Actor, board.TaskFilter{})).Items; len(got) != 1 || got[0].Key != c.key {
			t.Errorf("the import gave %+v, want %s", got, c.key)
		}
		m.archive(true)
	}
	m.mustBeValid()
}

func TestSweepsFinishADeletion(t *testing.T) {
	m := newTeam(t, board.Options{SweepEvery: 5 * time.Millisecond})
	m.furnish()
	m.archive(true)
	check(m.DeleteProject(t.Context(), m.ana.Actor, "WEB", "WEB"))
	m.until(func() bool { return m.count(`SELECT count(*) FROM projects WHERE state = 'deleting'`) == 0 })
	if left := m.count(`SELECT count(*) FROM tasks`); left > 0 {
		t.Errorf("%d tasks are left", left)
	}
}

func TestDeletingNeedsAPasskeyWhileAnyPolicyDoes(t *testing.T) {
	m := newTeam(t, board.Options{})
	ctx := t.Context()
	passkey := m.Passkey(m.ana)
	check(m.SetPolicy(ctx, board.Operator(), "WEB", approval.NewPolicy{Policy: policy.Policy{Needed: 1, Passkey: true}}))
	m.archive(true)
	deleteWeb := func(a board.Actor) error { return m.DeleteProject(ctx, a, "WEB", "WEB") }
	m.wantRefusal("deleting", deleteWeb(m.ana.Actor), board.Forbidden, "passkey to delete the project WEB")
	check(passkey.Confirm(m.ana.Actor, deleteWeb))
	check(m.FinishDeleting(ctx))
	must(m.Accounts.Invite(ctx, m.ana.Actor, "ivy@example.com", board.Member)) // no policy needs a passkey now
}

// elsewhere says what deals with the columns that have no cascade, in tables that package erase does not name.
var elsewhere = map[string]string{
	"decisions.project_id":        "decision.MoveNext",
	"decisions.question_id":       "decision.MoveNext",
	"question_changes.project_id": "decision.MoveNext",
	"tokens.project_id":           "account.RevokeTokensFor",
	"tokens.root_task_id":         "account.RevokeTokensFor",
	"handle_tasks.task_id":        "it goes with its handle",
	"task_labels.label_id":        "it goes with its task",
	"messages.task_id":            "it goes with its comment",
	"origins.project_id":          "it goes with its task",
	"stuck.project_id":            "it goes with its task",
	"delegations.project_id":      "it goes with its task",
	"requests.task_id":            "it holds only hashes and ids, finds no task, and expires in a day",

	"standing_permissions.project_id": "it goes with its question",
}

// searchIndexes are emptied by [erase.Step.Comments] and by board's unindex.
var searchIndexes = []string{"comment_terms", "outcome_terms", "question_terms", "task_terms"}

func TestEveryTableThatRefersToAProjectIsErased(t *testing.T) {
	if boardtest.OnPostgres() {
		t.Skip("this reads SQLite's schema")
	}
	db := newTeam(t, board.Options{}).Raw()
	defer db.Close()
	// The rows of an owned table go with a project. A column that refers to one needs a cascade, or somebody who sees to it.
	rows := must(db.QueryContext(t.Context(), `WITH RECURSIVE
		refs AS (SELECT m.name AS child, k."from" AS col, k."table" AS parent, k.on_delete FROM sqlite_master m, pragma_foreign_key_list(m.name) k WHERE m.type = 'table'),
		owned (name) AS (SELECT 'projects' UNION SELECT child FROM refs JOIN owned ON parent = name WHERE child <> 'decisions')
		SELECT child, col FROM refs WHERE parent IN owned AND on_delete NOT IN ('CASCADE', 'SET NULL')
		UNION SELECT m.name, c.name FROM sqlite_master m, pragma_table_info(m.name) c
			WHERE m.type = 'table' AND (c.name LIKE '%project_id' OR c.name LIKE '%task_id') AND (m.name, c.name) NOT IN (SELECT child, col FROM refs)
		UNION SELECT name, 'docid' FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE%'`))
	defer rows.Close()
	unused := len(elsewhere)
	for rows.Next() {
		var table, column string
		check(rows.Scan(&table, &column))
		switch {
		case elsewhere[table+"."+column] != "":
			unused--
		case !slices.Contains(erase.Tables(), table) && !slices.Contains(searchIndexes, table):
			t.Errorf("deleting a project forgets %s.%s: give it ON DELETE CASCADE, or add its table to package erase", table, column)
		}
	}
	check(rows.Err())
	if unused > 0 {
		t.Errorf("%d of the listed columns were not found", unused)
	}
}
