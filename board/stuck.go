package board

import (
	"context"
	"slices"
	"strconv"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// StuckReason says why a task will not move until a person acts.
type StuckReason string

// The reasons for which a task is stuck.
const (
	// StuckUnanswerable means that none of the people whom its question names can answer any more, or too few to meet a policy.
	StuckUnanswerable StuckReason = "unanswerable"
	// StuckLapsed means that its claim lapsed, nobody has claimed it since, and it is not assigned to a person.
	StuckLapsed StuckReason = "lapsed"
	// StuckBlocked means that one of its own blockers failed or was cancelled.
	StuckBlocked StuckReason = "blocked"
	// StuckFailed means that it failed, and neither it nor a task above it is archived.
	StuckFailed StuckReason = "failed"
	// StuckAssigneeAbsent means that it has been ready for an hour, and the assistant that it is assigned to has not called in that time.
	StuckAssigneeAbsent StuckReason = "assignee_absent"
	// StuckOverdue means that it is open and its due date has passed in its project's time zone.
	StuckOverdue StuckReason = "overdue"
)

// stuckReasons is the order in which tasks of one priority are listed. A reason is stored as its index here.
var stuckReasons = []StuckReason{StuckUnanswerable, StuckLapsed, StuckBlocked, StuckFailed, StuckAssigneeAbsent, StuckOverdue}

func (r StuckReason) stored() int { return slices.Index(stuckReasons, r) }

// PropDismissed is the change that [Board.Dismiss] records. After is the [StuckReason].
const PropDismissed Property = "dismissed"

const (
	// MaxStuckCount is where the count of each reason stops, so that years of failures cost nothing to count.
	MaxStuckCount = 500
	// absentAfter is how long a ready task waits for an assistant that does not call, before it is stuck.
	absentAfter = time.Hour
)

// Stuck is a task with one reason for which it is stuck. A task that has two reasons is listed twice.
type Stuck struct {
	Card
	ParentTitle string
	// Description is set only in [News] that has changes.
	Description string
	Reason      StuckReason
	// Since is when it became stuck.
	Since time.Time
	// Blocker is the last one to fail or be cancelled, for [StuckBlocked].
	Blocker *Blocker
	// Assistant is the one whose claim lapsed, or the assignee that is absent. It is nil if the lapse was imported.
	Assistant *Who
	// Question is the one that nobody can answer, for [StuckUnanswerable].
	Question *Question

	taskID store.RowID
}

// StuckList is a page of what is stuck: the highest priority first, then by reason, then the oldest.
type StuckList struct {
	Page[Stuck]
	// Count is the sum of Counts. Capped is set if one of those stopped at [MaxStuckCount].
	Count  int
	Counts map[StuckReason]int
	Capped bool
}

// Stuck lists what is stuck in the actor's scope, or in one project of it.
func (b *Board) Stuck(ctx context.Context, a Actor, project string, p Paging) (StuckList, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (list StuckList, err error) {
		ids, err := tx.findProjectIDs(project)
		if err != nil {
			return list, err
		}
		list, err = tx.countStuck(ids)
		if err != nil || list.Count == 0 {
			return list, err
		}
		list.Page, err = tx.pageOfStuck(tx.stuckIn(ids, stuckReasons...), p)
		return list, err
	})
}

// StuckState says whether a task is stuck for one reason.
type StuckState string

// The states of a reason.
const (
	NotStuck       StuckState = "not_stuck"
	StillStuck     StuckState = "stuck"
	StuckDismissed StuckState = "dismissed"
)

// StuckFor returns a task's row of [Board.Stuck] for one reason, whichever page it is on. The row is zero unless it is [StillStuck].
func (b *Board) StuckFor(ctx context.Context, a Actor, ref string, reason StuckReason) (s Stuck, state StuckState, err error) {
	err = b.inTx(ctx, a, store.Read, func(tx *tx) error {
		t, err := tx.findTask(ref)
		if err != nil {
			return err
		}
		w := tx.stuckIn([]store.RowID{t.project.ID}, reason)
		w.And(`k.task_id = ?`, t.id)
		page, err := tx.pageOfStuck(w, Paging{Limit: 1})
		if err != nil {
			return err
		}
		if len(page.Items) > 0 {
			s, state = page.Items[0], StillStuck
			return nil
		}
		dismissed, err := tx.Exists(`SELECT 1 FROM stuck WHERE task_id = $1 AND reason = $2 AND dismissed`, t.id, reason.stored())
		state = NotStuck
		if dismissed {
			state = StuckDismissed
		}
		return err
	})
	return s, state, err
}

// Reschedule gives an overdue task another due date, or with "" none. It refuses a day that has passed in the person's zone.
func (b *Board) Reschedule(ctx context.Context, a Actor, ref, due string) (Task, error) {
	if err := checkDue(&due); err != nil {
		return Task{}, err
	}
	change := TaskChange{Task: ref, Due: due}
	if due == "" {
		change.Clear = []Property{PropDue}
	} else if due < a.TimeZone().Day(b.Now()).Format(time.DateOnly) {
		return Task{}, Invalid.Errorf("That date has passed, so the task would still be overdue. Choose a later one.")
	}
	return b.UpdateTask(ctx, a, change)
}

// Dismiss takes a task off everybody's list of what is stuck, for one reason, or with "" for all that it has now. It is listed
// again if it gets stuck anew. Only people can.
func (b *Board) Dismiss(ctx context.Context, a Actor, ref string, reason StuckReason) (Task, error) {
	return b.actAsPerson(ctx, a, ref, "dismiss what is stuck", func(tx *tx, t *task) error {
		reasons := stuckReasons
		if reason != "" {
			if err := refusal.CheckOneOf("reason", reason, stuckReasons...); err != nil {
				return err
			}
			reasons = []StuckReason{reason}
		}
		return tx.dismiss(t, reasons)
	})
}

func (tx *tx) dismiss(t *task, reasons []StuckReason) error {
	w := tx.stuckNow(reasons)
	w.And(`k.task_id = ?`, t.id)
	rows, err := sqldb.All(tx.SQL, scanStuck, selectStuck+w.String(), w.Args...)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(rows, func(row stuckRow) error {
		if err := tx.Exec(`UPDATE stuck SET dismissed = TRUE, notify_at = NULL WHERE id = $1`, row.id); err != nil {
			return err
		}
		return tx.recordChange(t, PropDismissed, "", string(row.reason))
	})
}

// stuckNow starts a condition that keeps the rows k of the table stuck that hold at this moment, with no access check.
func (tx *tx) stuckNow(reasons []StuckReason) *sqldb.Where {
	var stored []int
	for _, r := range reasons {
		stored = append(stored, r.stored())
	}
	w := new(sqldb.Where)
	sqldb.In(w, "k.reason", stored)
	w.And(`NOT k.dismissed AND k.since <= ?`, tx.Now)
	w.And(`k.reason <> ? OR COALESCE((SELECT last_call_at FROM actors WHERE id = k.subject), 0) <= ?`,
		StuckAssigneeAbsent.stored(), tx.Now.Add(-absentAfter))
	return w
}

// stuckIn is [tx.stuckNow] within the caller's scope. The caller must be known to see the projects.
func (tx *tx) stuckIn(projectIDs []store.RowID, reasons ...StuckReason) *sqldb.Where {
	w := tx.stuckNow(reasons)
	if tx.Me.TaskID == 0 {
		sqldb.In(w, "k.project_id", projectIDs)
		// With every priority named, the index can skip the rows whose time has not come.
		sqldb.In(w, "k.priority", []storedPriority{storedPriority(Urgent), storedPriority(High), storedPriority(Normal), storedPriority(Low)})
		return w
	}
	const subtree = ` IN (SELECT task_id FROM lineage WHERE ancestor_id = ?)`
	w.And(`k.task_id`+subtree, tx.Me.TaskID)
	// How a blocker ended is only for those who may read it, by the rule of [tx.seesBlocker].
	w.And(`k.reason <> ? OR k.subject`+subtree+` OR k.task_id = ? AND (? OR ? OR k.subject`+subtree+`)`,
		StuckBlocked.stored(), tx.Me.TaskID, tx.Me.TaskID, tx.Me.RootID == tx.Me.TaskID, tx.Me.RootID == 0, tx.Me.RootID)
	return w
}

// countStuck returns a list that has only its counts.
func (tx *tx) countStuck(projectIDs []store.RowID) (StuckList, error) {
	list := StuckList{Counts: map[StuckReason]int{}}
	for _, reason := range stuckReasons {
		w := tx.stuckIn(projectIDs, reason)
		n, err := tx.Count(`SELECT count(*) FROM (SELECT 1 FROM stuck k`+w.String()+`LIMIT `+strconv.Itoa(MaxStuckCount)+`) s`, w.Args...)
		if err != nil {
			return list, err
		}
		if n > 0 {
			list.Counts[reason] = n
		}
		list.Count += n
		list.Capped = list.Capped || n == MaxStuckCount
	}
	return list, nil
}

func (tx *tx) pageOfStuck(w *sqldb.Where, p Paging) (Page[Stuck], error) {
	listing := store.Listing{From: "stuck k", Order: []string{"k.priority", "k.reason", "k.since", "k.id"}}
	return store.PageOfAll(tx.Tx, listing, w, p, func(ids []store.RowID) ([]Stuck, error) {
		rows, err := sliceutil.Map(ids, tx.stuckRow)
		if err != nil {
			return nil, err
		}
		var taskIDs []store.RowID
		for _, row := range rows {
			taskIDs = append(taskIDs, row.taskID)
		}
		cards, err := tx.cardsByID(taskIDs)
		if err != nil {
			return nil, err
		}
		return sliceutil.Map(rows, func(row stuckRow) (Stuck, error) { return tx.showStuck(row, *cards[row.taskID]) })
	})
}

func (tx *tx) showStuck(row stuckRow, card Card) (s Stuck, err error) {
	s = Stuck{Card: card, Reason: row.reason, Since: row.since.Time(), taskID: row.taskID}
	s.ParentTitle, err = tx.visibleParentTitle(tx.tasks[row.taskID])
	if err != nil {
		return s, err
	}
	switch row.reason {
	case StuckUnanswerable:
		q, err := tx.showQuestion(row.subject)
		s.Question = &q
		return s, err
	case StuckLapsed:
		s.Assistant, err = tx.lapsedHolder(row.taskID)
		return s, err
	case StuckBlocked:
		if i := slices.IndexFunc(card.BlockedBy, func(b Blocker) bool { return b.id == row.subject }); i >= 0 {
			s.Blocker = &card.BlockedBy[i]
		}
	case StuckAssigneeAbsent:
		s.Assistant = card.Assignee
		if absent := s.Assistant.LastCall.Add(absentAfter); absent.After(s.Since) {
			s.Since = absent
		}
	case StuckFailed, StuckOverdue: // the card says it all
	}
	return s, nil
}

// lapsedHolder returns the assistant whose claim on a task lapsed last, or nil.
func (tx *tx) lapsedHolder(taskID store.RowID) (*Who, error) {
	id, err := tx.QueryID(`SELECT assistant_id FROM claims WHERE task_id = $1 AND ending = $2
		AND created_at = (SELECT max(created_at) FROM claims WHERE task_id = $1 AND ending = $2)`, taskID, Lapsed)
	if err != nil {
		return nil, err
	}
	return tx.Who(id)
}

// cardsByID builds the cards of tasks, with no access check. An id may be repeated.
func (tx *tx) cardsByID(ids []store.RowID) (cardSet, error) {
	tasks, err := tx.tasksByID(sliceutil.Unique(ids))
	if err != nil {
		return nil, err
	}
	cards, err := tx.cardsOf(tasks, cardParts{})
	if err != nil {
		return nil, err
	}
	set := cardSet{}
	for i, t := range tasks {
		set[t.id] = &cards[i]
	}
	return set, nil
}

// visibleParentTitle returns the title of the parent of a task in the caller's scope, or "" if that parent is outside it.
func (tx *tx) visibleParentTitle(t *task) (string, error) {
	if t.parentID == 0 || t.id == tx.Me.TaskID {
		return "", nil
	}
	parent, err := tx.task(t.parentID)
	if err != nil {
		return "", err
	}
	return parent.title, nil
}
