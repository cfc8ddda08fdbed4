package board

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"docket/board/approval"
	"docket/board/decision"
	"docket/board/delegation"
	"docket/board/internal/ledger"
	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/reference"
	"docket/board/runs"
	"docket/board/schedule"
	"docket/board/standing"
	"docket/board/tasklink"
	"docket/board/template"
	"docket/board/watch"
	"docket/board/zone"
)

const problemTasksShown = 5

// Problem is a fault in what is stored. It prints as one line.
type Problem struct {
	rule string // what is wrong
	// tasks holds the keys of the first five tasks that break the rule, and count how many do in all. A fault of a
	// project or of the database file has no tasks.
	tasks []string
	count int
}

// rule is an invariant of the stored data. Rules are written in SQL, independently of the code that maintains them, so
// that they can catch its mistakes.
type rule struct {
	says   string // what is wrong
	broken string // SQL that is true of a task t, or a project p, that breaks the rule
}

// String describes the problem in one line, with the tasks that have it.
func (p Problem) String() string {
	switch more := p.count - len(p.tasks); {
	case more > 0:
		return fmt.Sprintf("%s and %d more: %s", textutil.Join(p.tasks), more, p.rule)
	case p.count > 0:
		return textutil.Join(p.tasks) + ": " + p.rule
	}
	return p.rule
}

// Check reads a snapshot of the whole database, and lists what is damaged or breaks the board's rules. It repairs
// nothing. It is for whoever runs the program, so it takes no actor.
func (b *Board) Check(ctx context.Context) (problems []Problem, err error) {
	err = b.transact(ctx, store.LongRead, func(tx *tx) error {
		problems, err = tx.check(ctx)
		return err
	})
	return problems, refusal.Wrap(err)
}

func (tx *tx) check(ctx context.Context) (problems []Problem, _ error) {
	faults, err := tx.Faults()
	for _, fault := range faults {
		problems = append(problems, Problem{rule: "The file is damaged: " + fault})
	}
	if len(faults) > 0 || err != nil {
		return problems, err
	}
	projects, err := store.LoadAll(tx.Tx, tx.project, `SELECT id FROM projects ORDER BY id`)
	if err != nil {
		return nil, err
	}
	for _, p := range projects {
		checks := []func(*project) ([]Problem, error){tx.brokenProjectRules, tx.allBrokenTaskRules, tx.cycles, tx.damagedFiles, tx.damagedTemplates}
		if p.IsDeleted() { // only its decisions are still read
			checks = checks[:1]
		}
		for _, check := range checks {
			found, err := check(p)
			if err != nil {
				return nil, err
			}
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			problems = append(problems, found...)
		}
		damaged, err := decision.Damaged(ctx, tx.Tx, p.ID)
		if err != nil {
			return nil, err
		}
		for _, id := range damaged {
			problems = append(problems, Problem{rule: p.Key + ": The text of the decision " + id + " does not match its hash, or was not blanked."})
		}
		unreadable, err := schedule.Unreadable(tx.Tx, p.ID)
		if err != nil {
			return nil, err
		}
		for _, id := range unreadable {
			problems = append(problems, Problem{rule: p.Key + ": The schedule " + id + " has a bad cron line or inputs."})
		}
	}
	unknown, err := tx.unknownZones()
	return append(problems, unknown...), err
}

// unknownZones finds the projects and people whose time zone is not in this program's zone database.
func (tx *tx) unknownZones() (problems []Problem, err error) {
	err = tx.Rows(func(r sqldb.Row) error {
		var whose string
		var name zone.Name
		if err := r.Scan(&whose, &name); err != nil {
			return err
		}
		if !name.Known() {
			problems = append(problems, Problem{rule: whose + ": The time zone " + textutil.Quote(string(name)) + " is unknown, so UTC is used."})
		}
		return nil
	}, `SELECT key, time_zone FROM projects UNION ALL SELECT COALESCE(email, name), time_zone FROM actors WHERE time_zone <> '' ORDER BY 1`)
	return problems, err
}

func (tx *tx) brokenProjectRules(p *project) (problems []Problem, err error) {
	rules := projectRules
	if p.IsDeleted() {
		rules = deletedProjectRules
	}
	err = sliceutil.ForEach(rules, func(r rule) error {
		broken, err := tx.Exists(`SELECT 1 FROM projects p WHERE p.id = $1 AND (`+r.broken+`)`, p.ID)
		if broken {
			problems = append(problems, Problem{rule: p.Key + ": " + r.says})
		}
		return err
	})
	return problems, err
}

func (tx *tx) allBrokenTaskRules(p *project) ([]Problem, error) { return tx.brokenTaskRules(p, 1) }

// brokenTaskRules checks taskRules against the project's tasks whose row id is at least from.
func (tx *tx) brokenTaskRules(p *project, from store.RowID) ([]Problem, error) {
	found, err := sliceutil.Map(taskRules, func(r rule) ([]Problem, error) {
		numbers, err := sqldb.Values[int64](tx.SQL, `SELECT t.number FROM tasks t WHERE t.project_id = $1 AND t.id >= $2 AND (`+r.broken+`)`,
			p.ID, from)
		return problemWith(p, r.says, numbers), err
	})
	return slices.Concat(found...), err
}

// cycles finds blockers that make tasks wait for each other.
func (tx *tx) cycles(p *project) ([]Problem, error) {
	graph, err := tx.loadGraph(p, false)
	if err != nil {
		return nil, err
	}
	nodes, _ := sliceutil.Map(slices.Sorted(maps.Keys(graph)), func(id store.RowID) (*node, error) { return graph[id], nil })
	cutCycles(nodes)
	nodes = slices.DeleteFunc(nodes, func(n *node) bool { return !slices.ContainsFunc(n.blockers, func(l *edge) bool { return l.cut }) })
	numbers, err := sliceutil.Map(nodes, func(n *node) (int64, error) {
		return sqldb.Value[int64](tx.SQL, `SELECT number FROM tasks WHERE id = $1`, n.id)
	})
	return problemWith(p, "One of its blockers makes tasks wait for each other for ever.", numbers), err
}

// damagedFiles finds attachments whose content does not match their stored hash or size.
func (tx *tx) damagedFiles(p *project) ([]Problem, error) {
	files, err := tx.attachments(p, `t.project_id = $1 AND NOT f.removed`, p.ID)
	if err != nil {
		return nil, err
	}
	var numbers []int64
	err = sliceutil.ForEach(files, func(f Attachment) error {
		content, err := tx.content(f.id)
		if err != nil || digestOf(content) == f.SHA256 && int64(len(content)) == f.Size {
			return err
		}
		number, err := sqldb.Value[int64](tx.SQL, `SELECT number FROM tasks WHERE id = $1`, f.taskID)
		numbers = append(numbers, number)
		return err
	})
	return problemWith(p, "The content of an attachment does not match its hash.", numbers), err
}

func (tx *tx) damagedTemplates(p *project) (problems []Problem, _ error) {
	names, err := template.Damaged(tx.Tx, p.ID)
	for _, name := range names {
		problems = append(problems, Problem{rule: p.Key + ": The steps of the template " + textutil.Quote(name) + " are damaged."})
	}
	return problems, err
}

// problemWith returns one problem that names the tasks with these numbers, or none if there are no numbers.
func problemWith(p *project, rule string, numbers []int64) []Problem {
	if len(numbers) == 0 {
		return nil
	}
	slices.Sort(numbers)
	numbers = slices.Compact(numbers)
	problem := Problem{rule: rule, count: len(numbers)}
	for _, n := range numbers[:min(len(numbers), problemTasksShown)] {
		problem.tasks = append(problem.tasks, store.TaskKey(p.Key, n))
	}
	return []Problem{problem}
}

var deletedProjectRules = []rule{
	{"It is deleted, but has a token, a schedule or a channel.", `p.id IN (SELECT project_id FROM tokens
		UNION ALL SELECT project_id FROM schedules UNION ALL SELECT project_id FROM channels)`},
	{"It only keeps a deleted project's decisions, but has tasks.", `p.state = 'deleted' AND EXISTS (SELECT 1 FROM tasks WHERE project_id = p.id)`},
	{"A deleted task's decision is missing from its list of questions.", decision.KeptAreUnlisted},
}

var projectRules = []rule{
	{"Its state and its time of archiving disagree.", `(p.state = 'active') <> (p.archived_at IS NULL)`},
	{"It is archived, but one of its tasks is claimed.", `p.state = 'archived'
		AND EXISTS (SELECT 1 FROM claims c CROSS JOIN tasks t WHERE c.ending = '' AND t.id = c.task_id AND t.project_id = p.id)`},
	{"It lacks a backlog, a ready or an active column.",
		`(SELECT count(DISTINCT stage) FROM columns WHERE project_id = p.id AND status = 'working') <> 3`},
	{"It does not have one column for each other status.",
		`(SELECT count(*) <> 4 OR count(DISTINCT status) <> 4 FROM columns WHERE project_id = p.id AND status <> 'working')`},
	{"A column's stored count is not the number of its tasks.", `EXISTS (SELECT 1 FROM columns c WHERE c.project_id = p.id
		AND c.task_count <> (SELECT count(*) FROM tasks WHERE column_id = c.id AND NOT archived))`},
	{"A column's stored count of subtasks or of groups is wrong.", `EXISTS (SELECT 1 FROM columns c WHERE c.project_id = p.id
		AND (c.subtask_count <> (SELECT count(parent_id) FROM tasks WHERE column_id = c.id AND NOT archived)
		OR c.group_count <> (SELECT count(*) FROM tasks WHERE column_id = c.id AND NOT archived AND is_group)))`},
	{"Its record of deleted tasks holds something other than hashes.",
		fmt.Sprintf(`EXISTS (SELECT 1 FROM deleted_origins WHERE project_id = p.id AND length(hash) <> %d)`, deletedHashLength)},
	{"A deleted task's decision is missing from its list of questions.", decision.KeptAreUnlisted},
	{"Its usage by day and by assistant disagree.", ledger.MonthsDisagree},
	{"An assistant's stored usage is less than that of its runs.", ledger.AssistantSumIsShort},
	{"Its policy is incomplete, or names an assistant.", approval.PolicyIsBroken},
	{"It has a standing permission that no approval made, or that should have ended.", standing.Broken},
	{"It has a schedule that should have stopped, or that reaches outside the project.", schedule.Broken},
	{"Its next key is already in use.", `EXISTS (SELECT 1 FROM tasks WHERE project_id = p.id AND number > p.last_number)`},
	{"Its next event's number is already in use.", `EXISTS (SELECT 1 FROM events WHERE project_id = p.id AND seq > p.last_event)`},
}

// SQL fragments about a task t, for taskRules.
const (
	taskIsOpen      = `(t.status` + isOpen + `)`
	openQuestions   = `FROM questions q WHERE q.task_id = t.id AND q.state = 'open'`
	taskAsks        = `EXISTS (SELECT 1 ` + openQuestions + `)`
	taskIsInReview  = `EXISTS (SELECT 1 ` + openQuestions + ` AND q.kind = 'review')`
	heldClaims      = `FROM claims c WHERE c.task_id = t.id AND c.ending = ''`
	taskIsHeld      = `EXISTS (SELECT 1 ` + heldClaims + `)`
	taskHasSubtasks = `EXISTS (SELECT 1 FROM tasks s WHERE s.parent_id = t.id AND s.status` + isOpen + `)`
	taskIsBlocked   = `EXISTS (SELECT 1 FROM lineage l JOIN blockers b ON b.task_id = l.ancestor_id JOIN tasks s ON s.id = b.blocker_id
		WHERE l.task_id = t.id AND s.status <> 'completed')`
)

var taskRules = []rule{
	{"Its status and its open questions disagree.", `(t.status = 'input_required') <> ` + taskAsks},
	{"Its column does not follow from its status.",
		`NOT EXISTS (SELECT 1 FROM columns c, columns h WHERE c.id = t.column_id AND h.id = t.home_column_id
		AND c.project_id = t.project_id AND h.project_id = t.project_id AND c.status = t.status AND h.status = 'working' AND (c.id = h.id OR t.status <> 'working'))`},
	{"Whether it is blocked is stored wrongly.", `t.blocked <> (` + taskIsOpen + ` AND ` + taskIsBlocked + `)`},
	{"Whether it is ready is stored wrongly.", `t.ready <> (t.status = 'working' AND (SELECT stage FROM columns WHERE id = t.home_column_id) = 'ready'
		AND NOT t.is_group AND NOT ` + taskIsHeld + ` AND NOT ` + taskHasSubtasks + ` AND NOT ` + taskIsBlocked + `)`},
	{"It does not have one outcome for each attempt that ended.", `t.attempt < 1 OR (SELECT count(*) <> COALESCE(max(attempt), 0)
		OR count(*) <> t.attempt - CASE WHEN ` + taskIsOpen + ` THEN 1 ELSE 0 END FROM outcomes WHERE task_id = t.id)`},
	{"Its status is not that of its outcome.", `t.status <> (SELECT status FROM outcomes WHERE task_id = t.id AND attempt = t.attempt)`},
	{"When it ended is stored wrongly.", `COALESCE(t.ended_at, 0) <> COALESCE((SELECT at FROM outcomes WHERE task_id = t.id AND attempt = t.attempt), 0)`},
	{"An outcome that was retried is no failure, is its last, or is past the most retries in a row.", fmt.Sprintf(`EXISTS (SELECT 1 FROM outcomes o
		WHERE o.task_id = t.id AND o.retried AND (o.status <> 'failed' OR o.attempt >= t.attempt OR o.attempt > %d +
			(SELECT COALESCE(max(attempt), 0) FROM outcomes WHERE task_id = t.id AND attempt < o.attempt AND NOT retried)))`, MaxRetries)},
	{"Its retries are out of range.", fmt.Sprintf(`t.retries NOT BETWEEN 0 AND %d`, MaxRetries)},
	{"Whether it has a result schema is stored wrongly.", `t.has_result_schema <> EXISTS (SELECT 1 FROM result_schemas WHERE task_id = t.id AND body <> '')`},
	{"It is archived and still open.", `t.archived AND ` + taskIsOpen},
	{"It is claimed, but has ended, is a group, only carries a question or is under review.",
		taskIsHeld + ` AND (NOT ` + taskIsOpen + ` OR t.is_group OR t.question_only OR ` + taskIsInReview + `)`},
	{"Its claim's clock runs while it waits, or stands while it does not.", `EXISTS (SELECT 1 ` + heldClaims + `
		AND (c.expires_at IS NOT NULL) <> (t.cancel_requested OR NOT ` + taskAsks + ` AND NOT ` + taskHasSubtasks + `))`},
	{"A finish waits for the worker of a claim that has ended.",
		`EXISTS (SELECT 1 FROM claims c JOIN deferred_finishes d ON d.claim_id = c.id WHERE c.task_id = t.id AND c.ending <> '' AND d.outcome <> '')`},
	{"It only carries a question, but not exactly one that ends with it.",
		`t.question_only AND ((SELECT count(*) FROM questions WHERE task_id = t.id) <> 1 OR ` + taskIsOpen + ` <> ` + taskAsks + `)`},
	{"It is under review with another open question or an open subtask.",
		taskIsInReview + ` AND ((SELECT count(*) ` + openQuestions + `) > 1 OR ` + taskHasSubtasks + `)`},
	{"It is open beneath a task that has ended or is to be cancelled, and was not asked to cancel.", taskIsOpen + ` AND NOT t.cancel_requested
		AND EXISTS (SELECT 1 FROM tasks a WHERE a.id = t.parent_id AND (a.cancel_requested OR NOT a.status` + isOpen + `))`},
	{"Cancelling it waits for neither a holder nor a review.",
		`t.cancel_requested AND NOT ` + taskIsInReview + ` AND (NOT ` + taskIsHeld + ` OR ` + taskAsks + `)`},
	{"An answer has no person behind it, or a question that has none names one.", `EXISTS (SELECT 1 FROM questions q WHERE q.task_id = t.id
		AND CASE WHEN q.state IN ('accepted', 'declined')
			THEN NOT EXISTS (SELECT 1 FROM actors a WHERE a.id = q.ended_by AND COALESCE(a.owner_id, a.id) = a.id) ELSE q.ended_by IS NOT NULL END)`},
	{"An assistant passed on the decision of an approval or a review.",
		`EXISTS (SELECT 1 FROM questions q WHERE q.task_id = t.id AND q.kind IN ('approval', 'review') AND q.relayed_by IS NOT NULL)`},
	{"An outside agent has claimed it, or is its assignee.", `EXISTS (SELECT 1 FROM actors a WHERE a.id = t.assignee_id AND a.submit_only)
		OR EXISTS (SELECT 1 FROM claims c JOIN actors a ON a.id = c.assistant_id WHERE c.task_id = t.id AND a.submit_only)`},
	{"A question was approved by fewer people than its policy needed.", approval.TooFewAgreed},
	{"What a question awaits does not follow from the project's policy.", approval.TrackedWrongly},
	{"A question's stored project or addressees are not its own.", `EXISTS (SELECT 1 FROM questions q WHERE q.task_id = t.id
		AND (q.project_id <> t.project_id OR q.addressed <> EXISTS (SELECT 1 FROM addressees WHERE question_id = q.id)))`},
	{"A question's state, its time of ending and its attempt disagree.", `EXISTS (SELECT 1 FROM questions q WHERE q.task_id = t.id
		AND ((q.state = 'open') <> (q.ended_at IS NULL) OR q.attempt NOT BETWEEN 1 AND t.attempt OR q.state = 'open' AND q.attempt <> t.attempt))`},
	{"It has a parent or a blocker in another project.", `t.project_id <> (SELECT project_id FROM tasks WHERE id = t.parent_id)
		OR EXISTS (SELECT 1 FROM blockers b JOIN tasks s ON s.id = b.blocker_id WHERE b.task_id = t.id AND s.project_id <> t.project_id)`},
	{"Its stored ancestors are not those of its parent.", `t.depth <> COALESCE((SELECT depth + 1 FROM tasks WHERE id = t.parent_id), 0)
		OR (SELECT count(*) FROM lineage WHERE task_id = t.id) <> t.depth + 1
		OR EXISTS (SELECT 1 FROM lineage l WHERE l.task_id = t.id AND l.ancestor_id <> t.id
			AND NOT EXISTS (SELECT 1 FROM lineage WHERE ancestor_id = l.ancestor_id AND task_id = t.parent_id))`},
	{"A token for it has outlived the reach of the token that it was made from.", `EXISTS (SELECT 1 FROM tokens k WHERE k.task_id = t.id AND ` + outreachesItsMaker + `)`},
	{"It was sent to its own project.", `EXISTS (SELECT 1 FROM sent_tasks s JOIN tasks o ON o.id = s.original_id WHERE s.copy_id = t.id AND o.project_id = t.project_id)`},
	{"Whether it is stuck is stored wrongly.", stuckIsWrong},
	{"One of its messages is not from a person or the task's maker to an assistant, or names another task.", `EXISTS (SELECT 1 FROM comments c
		JOIN messages m ON m.comment_id = c.id WHERE c.task_id = t.id AND (m.task_id <> t.id
			OR NOT EXISTS (SELECT 1 FROM actors a WHERE a.id = c.author_id AND (COALESCE(a.owner_id, a.id) = a.id OR a.id = t.created_by))
			OR NOT EXISTS (SELECT 1 FROM actors a WHERE a.id = m.assistant_id AND a.owner_id <> a.id)))`},
	{"Its stored usage is not that of its runs and subtasks.", ledger.TaskSumIsWrong},
	{"Somebody who cannot see it watches it.", watch.Broken},
	{"Its runs and its claims disagree.", runs.DisagreeWithClaims},
	{"The log of one of its runs is damaged.", runs.HaveBrokenLog},
	{"It has too many links, one that is no web address, or the text of an outsider's pull request.", tasklink.Broken},
	{"Its questions and their decisions disagree.", decision.DisagreeWithQuestions},
	{"One of its questions is listed wrongly.", decision.ChangesAreWrong},
	{"Its A2A state is not the task's.", delegation.DisagreesWithTask},
	{"It has no history.", `NOT EXISTS (SELECT 1 FROM events WHERE task_id = t.id)`},
	{"Search cannot find it, or one of its texts.", unsearchable},
	{"It mentions a task in a comment that it does not have.", reference.Stray},
}
