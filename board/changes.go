package board

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/tasklink"
)

const (
	// maxEventsSummed bounds the cost of a time that is long ago. The latest events are the ones that are read.
	maxEventsSummed  = 20_000
	maxChangedTasks  = 25
	maxChangedGroups = 8
	maxEndedGroups   = 30
	// maxOfOneParent keeps a large batch from crowding out all other news.
	maxOfOneParent = 5
)

// ChangeKind is a word for something that happened to a task. A task's ending is its [Status].
type ChangeKind string

// The kinds of change, besides the endings.
const (
	ChangeCreated         ChangeKind = "created"
	ChangeEdited          ChangeKind = "edited"
	ChangeMoved           ChangeKind = "moved"
	ChangeClaimed         ChangeKind = "claimed"
	ChangeProgressed      ChangeKind = "progressed"
	ChangeReleased        ChangeKind = "released"
	ChangeLapsed          ChangeKind = "lapsed"
	ChangeCommented       ChangeKind = "commented"
	ChangeAttached        ChangeKind = "attached"
	ChangeAsked           ChangeKind = "asked"
	ChangeAnswered        ChangeKind = "answered"
	ChangeDeclined        ChangeKind = "declined"
	ChangeExpired         ChangeKind = "expired"
	ChangeWithdrawn       ChangeKind = "withdrawn"
	ChangeCancelRequested ChangeKind = "cancel_requested"
	ChangeReopened        ChangeKind = "reopened"
	ChangeRetried         ChangeKind = "retried"
	// ChangeDeleted is only counted, since its tasks are gone.
	ChangeDeleted ChangeKind = "deleted"
)

// Changes sums up the events since a time.
type Changes struct {
	Since, Until time.Time
	// Counts holds the number of tasks to which each kind of change happened.
	Counts map[ChangeKind]int
	// Tasks holds up to 25 of the TaskCount that changed. The failed, those that need input, the other ended ones and the rest
	// take turns, each with its latest first.
	Tasks     []ChangedTask
	TaskCount int
	// Groups holds up to 8 of the tasks whose subtasks changed, the latest first.
	Groups []ChangedGroup
	// Partial is set if there were more than 20,000 events, and the earlier ones were left out.
	Partial bool
}

// ChangedTask is a task as it is now, with what happened to it.
type ChangedTask struct {
	Card
	// What names each kind of change once, in the order in which they last happened.
	What []ChangeKind
	At   time.Time // of the latest
}

// ChangedGroup is a task as it is now, with what happened to its subtasks.
type ChangedGroup struct {
	Card
	// Counts holds the number of its subtasks to which each kind of change happened.
	Counts map[ChangeKind]int
	At     time.Time // of the latest
}

// Endings is what has ended since a time, and has not been reopened.
type Endings struct {
	// Groups holds up to 30 of GroupCount, the latest to have an ending first.
	Groups     []EndedGroup
	GroupCount int
	// Counts covers all the tasks, those that are not listed too.
	Counts Counts
	// Partial is set if there were more than 20,000 endings, and the earlier ones were left out.
	Partial bool
}

// EndedGroup is a parent with its subtasks that ended, or one task that has no parent.
type EndedGroup struct {
	// Parent may be open or ended. It is nil for a task without one. A parent that heads a group is not also listed in another.
	Parent *Card
	// Tasks holds up to five of those that Counts covers: the failed, and then the latest.
	Tasks  []Card
	Counts Counts
}

// Changes sums up what has happened since a time in the actor's scope, or in one project of it.
func (b *Board) Changes(ctx context.Context, a Actor, project string, since time.Time) (Changes, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (Changes, error) {
		ids, err := tx.findProjectIDs(project)
		if err != nil {
			return Changes{}, err
		}
		return tx.changes(ids, since)
	})
}

// Ended lists what has ended since a time in the actor's scope, or in one project of it. It leaves out the tasks that only
// carry a question.
func (b *Board) Ended(ctx context.Context, a Actor, project string, since time.Time) (Endings, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (Endings, error) {
		ids, err := tx.findProjectIDs(project)
		if err != nil {
			return Endings{}, err
		}
		return tx.endings(ids, since)
	})
}

// recentEvent is an event with what is needed of its task to rank it. taskID is zero for the deletion of a top-level task.
type recentEvent struct {
	kind             ChangeKind
	taskID, parentID store.RowID
	status           Status
	questionOnly     bool
	at               store.Instant
}

// recentEvents reads the events of some kinds since a time in the caller's scope, the latest first.
func (tx *tx) recentEvents(projectIDs []store.RowID, since time.Time, kinds ...EventKind) (events []recentEvent, partial bool, _ error) {
	var w sqldb.Where
	if tx.Me.TaskID == 0 {
		sqldb.In(&w, "e.project_id", projectIDs)
	} else {
		w.And(`e.task_id IN (SELECT task_id FROM lineage WHERE ancestor_id = ?)`, tx.Me.TaskID)
	}
	sqldb.In(&w, "e.kind", kinds)
	from := since.UnixMilli()
	if tx.Me.TaskID == 0 {
		var err error
		if from, err = tx.skipOldEvents(&w, from); err != nil {
			return nil, false, err
		}
	}
	w.And(`e.at >= ?`, from)
	events, err := sqldb.All(tx.SQL, func(r sqldb.Row) (e recentEvent, err error) {
		var raw store.Event
		err = r.Scan(&raw.Kind, &raw.Field, &raw.After, &e.taskID, &e.parentID, &e.status, &e.questionOnly, &e.at)
		e.kind = changeKindOf(raw)
		// The parent of a token's own task is outside its scope.
		if e.taskID == tx.Me.TaskID {
			e.parentID = 0
		}
		return e, err
	}, `SELECT e.kind, e.field, CASE WHEN e.kind IN ('released', 'settled', 'ended') THEN substr(e.new_value, 1, 20) ELSE '' END,
			e.task_id, t.parent_id, COALESCE(t.status, ''), COALESCE(t.question_only, FALSE), e.at
		FROM events e LEFT JOIN tasks t ON t.id = e.task_id`+w.String()+`ORDER BY e.at DESC, e.id DESC LIMIT `+strconv.Itoa(maxEventsSummed+1), w.Args...)
	return events[:min(len(events), maxEventsSummed)], len(events) > maxEventsSummed, err
}

// skipOldEvents moves a time forward, by halving, until one to two times maxEventsSummed of w's events follow it. Their index is by
// kind before time, so all that follow must be sorted. Each try reads only the index.
func (tx *tx) skipOldEvents(w *sqldb.Where, from int64) (int64, error) {
	const tooMany = 2 * maxEventsSummed
	for try, late := from, int64(tx.Now); try < late; try = from + (late-from+1)/2 {
		after := w.Clone()
		after.And(`e.at >= ?`, try)
		n, err := tx.Count(`SELECT count(*) FROM (SELECT 1 FROM events e`+after.String()+
			`ORDER BY e.project_id, e.kind, e.at LIMIT `+strconv.Itoa(tooMany)+`) s`, after.Args...)
		switch {
		case err != nil:
			return 0, err
		case n <= maxEventsSummed:
			late = try
		case n < tooMany:
			return try, nil
		default:
			from = try
		}
	}
	return from, nil
}

// changeKindOf gives one of a few known words, though an imported event's After can be any text.
func changeKindOf(e store.Event) ChangeKind {
	switch {
	case e.Kind == EventEnded && slices.Contains([]Status{Completed, Failed, Cancelled}, Status(e.After)),
		e.Kind == EventSettled && slices.Contains([]QuestionState{Declined, Expired, Withdrawn}, QuestionState(e.After)):
		return ChangeKind(e.After)
	case e.Kind == EventSettled && QuestionState(e.After) == Accepted:
		return ChangeAnswered
	case e.Kind == EventReleased && ClaimEnding(e.After) == Lapsed:
		return ChangeLapsed
	case e.Field == PropColumn, e.Field == PropPlace, e.Field == PropParent, e.Field == PropStepOrder:
		return ChangeMoved
	case e.Field == PropStatusMessage, e.Field == PropProgress, e.Field == PropChecked,
		e.Field == tasklink.PropState, e.Field == tasklink.PropChecks, e.Field == tasklink.PropMerge:
		return ChangeProgressed
	case e.Kind == EventChanged, e.Kind == EventDetached, e.Kind == EventEnded, e.Kind == EventSettled,
		e.Kind == EventCommentEdited, e.Kind == EventCommentDeleted:
		return ChangeEdited
	default:
		return ChangeKind(e.Kind)
	}
}

func (tx *tx) changes(projectIDs []store.RowID, since time.Time) (Changes, error) {
	events, partial, err := tx.recentEvents(projectIDs, since, EventCreated, EventChanged, EventCommented, EventAttached, EventDetached,
		EventClaimed, EventReleased, EventAsked, EventSettled, EventCancelRequested, EventEnded, EventReopened, EventRetried, EventDeleted,
		EventCommentEdited, EventCommentDeleted)
	if err != nil {
		return Changes{}, err
	}
	c := Changes{Since: since, Until: tx.Now.Time(), Counts: map[ChangeKind]int{}, Partial: partial}
	what := map[store.RowID][]ChangeKind{}
	ofSubtasks := map[store.RowID]map[ChangeKind]int{}
	var latest, latestInGroups []recentEvent // one for each task, and one for each parent
	for _, e := range events {
		if e.kind == ChangeDeleted {
			c.Counts[e.kind]++
			continue
		}
		if what[e.taskID] == nil {
			latest = append(latest, e)
		}
		if slices.Contains(what[e.taskID], e.kind) {
			continue
		}
		what[e.taskID] = slices.Insert(what[e.taskID], 0, e.kind)
		c.Counts[e.kind]++
		if e.parentID == 0 {
			continue
		}
		if ofSubtasks[e.parentID] == nil {
			ofSubtasks[e.parentID] = map[ChangeKind]int{}
			latestInGroups = append(latestInGroups, e)
		}
		ofSubtasks[e.parentID][e.kind]++
	}
	c.TaskCount = len(latest)
	latest, latestInGroups = mostNotable(latest), latestInGroups[:min(len(latestInGroups), maxChangedGroups)]
	var ids []store.RowID
	for _, e := range latest {
		ids = append(ids, e.taskID)
	}
	for _, e := range latestInGroups {
		ids = append(ids, e.parentID)
	}
	cards, err := tx.cardsByID(ids)
	if err != nil {
		return c, err
	}
	for _, e := range latest {
		c.Tasks = append(c.Tasks, ChangedTask{*cards[e.taskID], what[e.taskID], e.at.Time()})
	}
	for _, e := range latestInGroups {
		c.Groups = append(c.Groups, ChangedGroup{*cards[e.parentID], ofSubtasks[e.parentID], e.at.Time()})
	}
	return c, nil
}

// mostNotable chooses the tasks to list. The ranks of attentionOrder take turns, so that forty failures do not hide all that was
// completed. A parent's subtasks beyond its first few come after all other tasks.
func mostNotable(latest []recentEvent) []recentEvent {
	slices.SortStableFunc(latest, byAttention)
	turn, ofParent, ofRank := map[store.RowID]int{}, map[store.RowID]int{}, map[int]int{}
	for _, e := range latest {
		ofParent[e.parentID]++
		if e.parentID != 0 && ofParent[e.parentID] > maxOfOneParent {
			turn[e.taskID] = len(latest)
			continue
		}
		turn[e.taskID] = ofRank[attentionOrder[e.status]]
		ofRank[attentionOrder[e.status]]++
	}
	slices.SortStableFunc(latest, func(a, b recentEvent) int { return cmp.Compare(turn[a.taskID], turn[b.taskID]) })
	return latest[:min(len(latest), maxChangedTasks)]
}

var attentionOrder = map[Status]int{Failed: 0, InputRequired: 1, Completed: 2, Cancelled: 2, Working: 3}

func byAttention(a, b recentEvent) int {
	return cmp.Compare(attentionOrder[a.status], attentionOrder[b.status])
}

func (tx *tx) endings(projectIDs []store.RowID, since time.Time) (Endings, error) {
	events, partial, err := tx.recentEvents(projectIDs, since, EventEnded)
	if err != nil {
		return Endings{}, err
	}
	counts, seen, isParent := Counts{}, map[store.RowID]bool{}, map[store.RowID]bool{}
	var ended []recentEvent
	for _, e := range events {
		if e.status.Ended() && !e.questionOnly && !seen[e.taskID] {
			seen[e.taskID], isParent[e.parentID] = true, true
			counts[e.status]++
			ended = append(ended, e)
		}
	}
	// A group is known by its parent's id, or by its one task's.
	var order []store.RowID
	members := map[store.RowID][]recentEvent{}
	for _, e := range ended {
		if isParent[e.taskID] {
			continue
		}
		group := cmp.Or(e.parentID, e.taskID)
		if members[group] == nil {
			order = append(order, group)
		}
		members[group] = append(members[group], e)
	}
	var shown [][]recentEvent
	for _, group := range order[:min(len(order), maxEndedGroups)] {
		shown = append(shown, members[group])
	}
	groups, err := tx.showEndedGroups(shown)
	return Endings{Groups: groups, GroupCount: len(order), Counts: counts, Partial: partial}, err
}

func (tx *tx) showEndedGroups(groups [][]recentEvent) ([]EndedGroup, error) {
	var ids []store.RowID
	for _, members := range groups {
		slices.SortStableFunc(members, byAttention)
		for _, e := range members[:min(len(members), maxOfOneParent)] {
			ids = append(ids, e.taskID, cmp.Or(e.parentID, e.taskID))
		}
	}
	cards, err := tx.cardsByID(ids)
	if err != nil {
		return nil, err
	}
	var shown []EndedGroup
	for _, members := range groups {
		g := EndedGroup{Parent: cards[members[0].parentID], Counts: Counts{}}
		for i, e := range members {
			g.Counts[e.status]++
			if i < maxOfOneParent {
				g.Tasks = append(g.Tasks, *cards[e.taskID])
			}
		}
		shown = append(shown, g)
	}
	return shown, nil
}
