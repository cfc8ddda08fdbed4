package board_test

import (
	"database/sql"
	"slices"

	"pgregory.net/rapid"

	"docket/board"
	"docket/board/deferral"
)

// stored is the database's rows, read without the board's help. Its methods derive the rules afresh.
type stored struct {
	tasks     []*taskRow // oldest first
	byKey     map[string]*taskRow
	questions []*questionRow
	columns   []columnRow
	messages  []messageRow
	// deferred holds the claims for which deferral is on.
	deferred map[string]deferral.Finish
}

// taskFacts is what may not change without an event on the task itself.
type taskFacts struct {
	title, home, assignee, holder, claim          string
	parentKey                                     string
	attempt, priority, links, comments, questions int
	group, needsReview, cancelRequested, archived bool
	ended                                         bool
	retries                                       int // -1 if it has none of its own
}

type taskRow struct {
	taskFacts
	id                       int64
	key, project             string
	status, columnStatus     board.Status
	column                   string
	stage                    board.Stage
	blocked, ready, carrier  bool
	rank, expires, lastEvent int64
	lapses                   int

	parent             *taskRow
	subtasks, blockers []*taskRow
	personsBlockers    []*taskRow // those of its blockers that a person added
	open               []*questionRow
	outcomes           []outcomeRow
}

type outcomeRow struct {
	status     board.Status
	by, record string
	retried    bool
}

type questionRow struct {
	id, task, askedBy, endedBy, relayedBy string
	kind                                  board.QuestionKind
	state                                 board.QuestionState
	expires, collected                    int64
	asked, ended                          string // every column of each half
}

type columnRow struct {
	project, name string
	count         int
}

func eachRow(t *rapid.T, db *sql.DB, query string, row func(scan func(...any))) {
	rows, err := db.Query(query)
	noError(t, err)
	defer rows.Close()
	for rows.Next() {
		row(func(dest ...any) { noError(t, rows.Scan(dest...)) })
	}
	noError(t, rows.Err())
}

func noError(t *rapid.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v (%v)", err, board.ErrorOf(err).Unwrap())
	}
}

const withKeys = `WITH k AS (SELECT t.id, p.key AS project, p.key || '-' || t.number AS key FROM tasks t JOIN projects p ON p.id = t.project_id) `

func nameIn(column string) string {
	return `COALESCE((SELECT name FROM actors WHERE id = ` + column + `), '')`
}

func load(t *rapid.T, db *sql.DB) *stored {
	s := &stored{byKey: map[string]*taskRow{}}
	s.loadTasks(t, db)
	s.loadMessages(t, db)
	s.loadDeferred(t, db)
	var key, other string
	eachRow(t, db, withKeys+`SELECT k.key, o.key, b.by_person FROM blockers b JOIN k ON k.id = b.task_id JOIN k o ON o.id = b.blocker_id`, func(scan func(...any)) {
		var byPerson bool
		if scan(&key, &other, &byPerson); byPerson {
			s.byKey[key].personsBlockers = append(s.byKey[key].personsBlockers, s.byKey[other])
		}
		s.byKey[key].blockers = append(s.byKey[key].blockers, s.byKey[other])
		s.byKey[key].links++
	})
	eachRow(t, db, withKeys+`SELECT k.key, status, `+nameIn("actor_id")+`, concat_ws('|', attempt, at, summary, result), retried
		FROM outcomes JOIN k ON k.id = task_id ORDER BY attempt`, func(scan func(...any)) {
		var o outcomeRow
		scan(&key, &o.status, &o.by, &o.record, &o.retried)
		s.byKey[key].outcomes = append(s.byKey[key].outcomes, o)
	})
	eachRow(t, db, withKeys+`SELECT public_id, k.key, `+nameIn("q.asked_by")+`, `+nameIn("q.ended_by")+`, `+nameIn("q.relayed_by")+`,
			kind, state, COALESCE(expires_at, 0), COALESCE(collected_at, 0),
			concat_ws('|', task_id, kind, asked_by, editable, asked_at, expires_at, prompt, options, fields, details, exact_action),
			concat_ws('|', attempt, state, ended_at, ended_by, relayed_by, note, value, form_values, edited)
		FROM questions q JOIN k ON k.id = task_id ORDER BY q.id`, func(scan func(...any)) {
		q := new(questionRow)
		scan(&q.id, &q.task, &q.askedBy, &q.endedBy, &q.relayedBy, &q.kind, &q.state, &q.expires, &q.collected, &q.asked, &q.ended)
		s.questions = append(s.questions, q)
		task := s.byKey[q.task]
		if task.questions++; q.state == board.Unanswered {
			task.open = append(task.open, q)
		}
	})
	eachRow(t, db, `SELECT p.key, c.name, c.task_count FROM columns c JOIN projects p ON p.id = c.project_id`, func(scan func(...any)) {
		var c columnRow
		scan(&c.project, &c.name, &c.count)
		s.columns = append(s.columns, c)
	})
	return s
}

func (s *stored) loadTasks(t *rapid.T, db *sql.DB) {
	eachRow(t, db, withKeys+`SELECT t.id, k.key, k.project, COALESCE((SELECT key FROM k WHERE id = t.parent_id), ''), t.title, t.status,
			c.name, c.status, h.name, h.stage, `+nameIn("t.assignee_id")+`, `+nameIn("x.assistant_id")+`, COALESCE(x.id, ''),
			COALESCE(x.expires_at, 0), t.attempt, t.priority, t.rank, t.lapses, t.is_group, t.needs_review, t.cancel_requested, t.archived,
			t.blocked, t.ready, t.question_only, COALESCE(t.retries, -1), (SELECT count(*) FROM comments WHERE task_id = t.id),
			(SELECT COALESCE(max(seq), 0) FROM events WHERE task_id = t.id)
		FROM tasks t JOIN k ON k.id = t.id JOIN columns c ON c.id = t.column_id JOIN columns h ON h.id = t.home_column_id
		LEFT JOIN claims x ON x.task_id = t.id AND x.ending = '' ORDER BY t.id`, func(scan func(...any)) {
		r := new(taskRow)
		scan(&r.id, &r.key, &r.project, &r.parentKey, &r.title, &r.status, &r.column, &r.columnStatus, &r.home, &r.stage,
			&r.assignee, &r.holder, &r.claim, &r.expires, &r.attempt, &r.priority, &r.rank, &r.lapses, &r.group, &r.needsReview,
			&r.cancelRequested, &r.archived, &r.blocked, &r.ready, &r.carrier, &r.retries, &r.comments, &r.lastEvent)
		r.ended = r.status != board.Working && r.status != board.InputRequired
		s.tasks, s.byKey[r.key] = append(s.tasks, r), r
	})
	for _, r := range s.tasks { // a parent can be newer than its subtasks
		if r.parent = s.byKey[r.parentKey]; r.parent != nil {
			r.parent.subtasks = append(r.parent.subtasks, r)
		}
	}
}

func (s *stored) question(id string) *questionRow {
	if i := slices.IndexFunc(s.questions, func(q *questionRow) bool { return q.id == id }); i >= 0 {
		return s.questions[i]
	}
	return nil
}

func keep[T any](all []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(v T) bool { return !wanted(v) })
}

// line is the task and its ancestors.
func (r *taskRow) line() []*taskRow {
	if r == nil {
		return nil
	}
	return append(r.parent.line(), r)
}

func (r *taskRow) allBlockers() []*taskRow {
	return slices.Concat(pluck(r.line(), func(a *taskRow) []*taskRow { return a.blockers })...)
}

func (r *taskRow) isOpen() bool         { return !r.ended }
func (r *taskRow) isHeld() bool         { return r.claim != "" }
func (r *taskRow) hasOpenSubtask() bool { return slices.ContainsFunc(r.subtasks, (*taskRow).isOpen) }

func (r *taskRow) hasSubtask(status board.Status) bool {
	return slices.ContainsFunc(r.subtasks, func(s *taskRow) bool { return s.status == status })
}

func (r *taskRow) isBlocked() bool {
	return !r.ended && slices.ContainsFunc(r.allBlockers(), func(b *taskRow) bool { return b.status != board.Completed })
}

func (r *taskRow) isReady() bool {
	return !r.ended && len(r.open) == 0 && r.stage == board.ReadyStage && !r.isHeld() && !r.isBlocked() && !r.group && !r.hasOpenSubtask()
}

func (r *taskRow) isUnderReview() bool {
	return slices.ContainsFunc(r.open, func(q *questionRow) bool { return q.kind == board.Review })
}

// isReviewed knows that SEC is the project that reviews everything.
func (r *taskRow) isReviewed() bool {
	return r.needsReview || r.project == "SEC" && !r.group && !r.carrier
}

// canAllEnd plays the board through from the start, to see that no task would wait for ever.
func (s *stored) canAllEnd() bool {
	done := map[*taskRow]bool{}
	for before := -1; before < len(done); {
		before = len(done)
		for _, r := range s.tasks {
			if !slices.ContainsFunc(append(r.allBlockers(), r.subtasks...), func(other *taskRow) bool { return !done[other] }) {
				done[r] = true
			}
		}
	}
	return len(done) == len(s.tasks)
}
