package board_test

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/board/decision"
	"docket/board/form"
	"docket/board/runs"
	"docket/board/transfer"
)

func exported(t testing.TB, b *board.Board, project string) string {
	t.Helper()
	var text strings.Builder
	if err := transfer.WriteJSON(ctx, &text, b, board.Operator(), project); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func importExport(b *board.Board, text string, how board.Import) (board.ImportReport, error) {
	p, err := transfer.Read(strings.NewReader(text), int64(len(text)), transfer.Options{Project: how.Project})
	if err != nil {
		return board.ImportReport{}, err
	}
	return b.Import(ctx, board.Operator(), p, how)
}

var awkwardTexts = []string{"plain", "<b>&amp; \"quoted\"", "한글 😀 é", "two\r\nlines\t", "=1+1", `back\slash`, " spaces ", "\u2028"}

// decorate adds what the rules do not depend on, so that the game leaves out.
func (g *game) decorate() {
	r, text := oneOf(g, g.now.tasks...), oneOf(g, awkwardTexts...)+g.title()
	if r == nil {
		return
	}
	p := g.who(r, anybody)
	g.act(p, "decorate", r, func() (any, error) {
		switch g.roll(8) {
		case 7:
			return g.SetResultSchema(ctx, p.Actor, r.key, "", `{"title": "한글 <b>"}`)
		case 6:
			return g.Dismiss(ctx, p.Actor, r.key, "")
		case 0:
			c, _, err := g.AddComment(ctx, p.Actor, board.NewComment{Task: r.key, Body: text})
			if err == nil && g.chance(40) {
				c, err = g.EditComment(ctx, p.Actor, board.CommentChange{Comment: c.ID, Body: text + " as in " + r.key})
			}
			if err == nil && g.chance(30) {
				return g.DeleteComment(ctx, p.Actor, c.ID)
			}
			return c, err
		case 1, 2:
			f, _, err := g.Attach(ctx, p.Actor, board.NewAttachment{Task: r.key, Name: "file.bin", Content: strings.NewReader("\x00\xff" + text)})
			if err == nil && g.chance(30) {
				_, _ = g.RemoveAttachment(ctx, p.Actor, r.key, f.ID)
			}
			return nil, err
		case 3:
			return g.MoveTask(ctx, p.Actor, board.Move{Task: r.key, Top: true})
		case 4:
			return g.Ask(ctx, p.Actor, board.NewQuestion{Task: r.key, Kind: board.Form, Prompt: text, To: []string{"Ben", "Ana"}, Fields: []form.Field{
				{Name: "count", Type: form.IntegerField, Default: "3"}, {Name: "words", Default: form.TextValue(text)},
			}})
		}
		return g.UpdateTask(ctx, p.Actor, board.TaskChange{
			Task: r.key, Description: text, Version: g.get(r.key).Version, Due: "2027-04-01", AddLabels: []string{oneOf(g, awkwardTexts[:3]...)},
			AddChecklist: []string{text}, Check: []string{"1"},
		})
	})
}

// report has somebody, mostly a task's holder, add to its run.
func (g *game) report() {
	r := oneOf(g, keep(g.now.tasks, (*taskRow).isHeld)...)
	if r == nil {
		return
	}
	p, _ := g.worker(r)
	text := oneOf(g, awkwardTexts...)
	usage := runs.UsageReport{InputTokens: new(int64(g.roll(1000))), Dollars: new(float64(g.roll(1000)) / 7)}
	_, logErr := g.Runs.Append(ctx, p.Actor, r.claim, nil, []byte(text))
	_, err := g.Runs.Describe(ctx, p.Actor, r.claim, runs.Report{Usage: usage, Commit: "0123abc", Session: text})
	g.require(logErr != nil && err != nil || p.name == r.holder && p.sees(r) && !p.readOnly, "only its holder reports on a run", p.name)
}

// ofThisBoard matches what a page shows that no export carries: accounts, who can act, and a claim's clock.
var ofThisBoard = regexp.MustCompile(`"(Email|LastCall|StandIn|Imported|MayAnswer|ExpiresAt)": [^,\n]*|An imported file says so.*?board\. ?`)

// shown is all that the board shows of a task, read without the exporter.
func shown(t *rapid.T, b *board.Board, key string) string {
	task, err := b.Task(ctx, board.Operator(), key)
	noError(t, err)
	history, err := b.History(ctx, board.Operator(), key, board.Paging{Limit: 100})
	noError(t, err)
	text, err := json.MarshalIndent([]any{task, history.Items}, "", " ")
	noError(t, err)
	return string(ofThisBoard.ReplaceAll(text, nil))
}

func firstDifference(a, b string) string {
	before, after := strings.Split(a, "\n"), strings.Split(b, "\n")
	for i := range min(len(before), len(after)) {
		if before[i] != after[i] {
			return strings.Join(before[max(0, i-3):i+1], "\n") + "\nbecame\n" + after[i]
		}
	}
	return "one is longer"
}

func TestAnExportImportsBackWhole(t *testing.T) {
	t.Parallel()
	var all bytes.Buffer
	parts := []string{
		`"claim":`, `"cancel_requested":true`, `"kind":"review"`, `"state":"accepted"`, `"removed":true`, `"content":`,
		`"blocked_by":[`, `"parent":`, `"kind":"reopened"`, `"kind":"commented"`, `"to":[`, `"question_only":true`, `"archived":true`,
		`"kind":"seen"`, `"seen_at":`, `"runs":[`, `"cost_usd":`, `"blanked_at":`,
	}
	playUntilReached(t, parts, func(part string) bool { return bytes.Contains(all.Bytes(), []byte(part)) }, func(rt *rapid.T) {
		g := newGame(t, rt, map[string]int{})
		noError(rt, g.UpdateProject(ctx, g.ana, "WEB", board.ProjectChange{Instructions: new(oneOf(g, awkwardTexts...))}))
		noError(rt, g.Accounts.SetMembership(ctx, g.ana, "SEC", "ben@example.com", account.ReviewerMembership))
		for range 50 {
			if g.step(); g.chance(40) {
				g.decorate()
				g.report()
			}
			if r := oneOf(g, keep(g.now.tasks, (*taskRow).isHeld)...); r != nil && g.chance(25) { // or few games would have a message that was seen
				g.playMessage(r)
			}
		}
		decided, err := g.Decisions.List(ctx, g.ana, decision.Filter{}, board.Paging{})
		noError(rt, err)
		for _, d := range decided.Items {
			if g.chance(30) {
				noError(rt, g.BlankDecision(ctx, g.ana, d.ID))
			}
		}
		first := exported(t, g.Board.Board, "")
		all.WriteString(first)

		empty := boardtest.New(t, board.Options{})
		defer empty.Close()
		empty.Clock.Advance(g.Clock.Now().Sub(empty.Clock.Now()))
		if g.chance(50) {
			empty.Person("Ana", board.Admin)
		}
		for _, key := range []string{"WEB", "SEC"} {
			_, err := importExport(empty.Board, first, board.Import{Project: key})
			noError(rt, err)
			again, err := importExport(empty.Board, first, board.Import{Project: key})
			g.require(err == nil && again.Tasks == 0, "importing again adds nothing", again)
		}
		second := exported(t, empty.Board, "")
		g.require(first == second, "the second export is the first", firstDifference(first, second))
		for _, r := range g.now.tasks {
			was, is := shown(rt, g.Board.Board, r.key), shown(rt, empty.Board, r.key)
			g.require(was == is, "a task shows as it did", firstDifference(was, is))
		}
		problems, err := empty.Check(ctx)
		g.require(err == nil && len(problems) == 0, "what was imported passes the check", problems)
	})
}

// TestEveryTableIsExportedOrLeftOnPurpose makes whoever adds a table decide.
func TestEveryTableIsExportedOrLeftOnPurpose(t *testing.T) {
	readsTheFile(t)
	w := newWorld(t)
	const decided = `'actors', 'addressees', 'attachment_chunks', 'attachments', 'blockers', 'checklist_items', 'claims', 'columns', 'comments',
		'descriptions', 'events', 'labels', 'lineage', 'members', 'messages', 'origins', 'outcomes', 'projects', 'questions', 'review_attachments',
		'source_fields', 'stuck', 'task_labels', 'tasks',
		'deleted_origins',
		-- This board finishes them:
		'unfinished_changes',
		'decisions', 'decision_approvals',
		-- An import lists the questions that it adds:
		'question_changes', 'question_clock',
		'runs',
		-- These are for this board's workers:
		'abandoned_sessions',
		'result_schemas',
		-- A project's export says nothing of other projects:
		'sent_tasks', 'sent_outcomes',
		-- These are for a sender's token, which no export holds. Its messages are exported as descriptions, comments and answers:
		'delegations', 'delegation_messages', 'delegation_artifacts',
		'approvers', 'approvals',
		-- An import works out who is awaited:
		'awaited',
		-- Logs can hold secrets:
		'logs', 'log_chunks',
		'task_links',
		-- A person's own, like their channels:
		'watches', 'watch_news', 'undos',
		-- Imported schedules are paused, and have not fired:
		'schedules', 'firings',
		'templates', 'template_steps',
		-- Only the shared ones:
		'saved_views',
		-- The webhook's secret, and what it remembers of deliveries. A link's own state is exported with it:
		'github_hooks', 'pull_requests', 'commit_checks',
		-- An import indexes what it adds:
		'search_backlog', 'task_references',
		-- An import sums up the runs that it adds:
		'task_usage', 'project_usage', 'assistant_usage',
		-- Secrets, and what is of one server:
		'account_changes', 'channels', 'deliveries', 'grant_secrets', 'grants', 'handle_tasks', 'handles', 'identities', 'links', 'mentions',
		'cancelled_calls', 'client_assertions', 'confirmation_mails', 'deferred_finishes', 'description_mentions', 'push_key', 'submissions',
		'passkeys', 'passkey_challenges', 'prompt_actions', 'standing_permissions',
		'oauth_clients', 'overview_visits', 'requests', 'sendings', 'sessions', 'sign_in_attempts', 'sqlite_sequence', 'tokens', 'trips', 'unread_subtasks'`
	var undecided string
	ok(t, w.file().QueryRowContext(ctx, `SELECT COALESCE(group_concat(name), '') FROM sqlite_schema
		WHERE type = 'table' AND name NOT LIKE '%_terms%' AND name NOT IN (`+decided+`)`).Scan(&undecided))
	equal(t, undecided, "")
}
