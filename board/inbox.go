package board

import (
	"context"
	"slices"
	"strings"
	"time"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/runs"
	"docket/board/tasklink"
)

// InboxPart is one of the lists in a person's inbox.
type InboxPart int

// The parts of the inbox.
const (
	// ForMe holds the open questions that name the person, or that name nobody and come from their assistants.
	// Of those under a policy, it holds the ones that await the person. An admin's also holds those that nobody can settle. See [Question.Stranded].
	ForMe InboxPart = iota
	// ForAnyone holds the other open questions that name nobody.
	ForAnyone
	// Answered holds what the person answered or agreed to, if it ended in the last day, latest first, so that they can see each [Receipt].
	Answered
	// Replies holds the person's own questions that somebody else answered in the last week, latest first.
	Replies
)

// replyLife is how long an answer to a person's own question is listed.
const replyLife = 7 * 24 * time.Hour

// InboxFilter narrows an inbox. A field that names nothing the actor sees matches no question.
type InboxFilter struct {
	// Project is a project's key, and Assistant the name of the assistant that asked.
	Project, Assistant string
	Kind               QuestionKind
}

// InboxList is a page of one part of an inbox.
type InboxList struct {
	Page[InboxItem]
	// Count is the number of questions on all its pages.
	Count int
}

// InboxItem is a question with what is needed to settle it on the spot. A list leaves out the fields from Checklist on.
type InboxItem struct {
	Question
	// Parent and ParentTitle are the key and title of the task's parent, if the actor sees one.
	Parent, ParentTitle string
	// Blocks holds the keys of the first five open tasks that wait for the question's task, and BlockCount their number.
	Blocks     []string
	BlockCount int
	// Checklist is the task's, for a review.
	Checklist []ChecklistItem
	// Links are the task's as they are now, for a review.
	Links []tasklink.Link
	// Run is the run that submitted a review's work, if it had one.
	Run *runs.Run
	// SentBack is the review before this one, if that was declined.
	SentBack *Question
	// Unseen holds, for a review, the first 50 messages that the assistant had not seen when it submitted the work.
	Unseen []Comment
	// BlockedBy holds the task's unmet blockers, for a review.
	BlockedBy []Blocker
	// Answerers are those to whom the actor can readdress a stranded question.
	Answerers []Who
	// MaySetPolicy is set for a stranded question if the actor can change its project's policy.
	MaySetPolicy bool
}

// Inbox lists one part of the actor's inbox, across projects. Open questions come oldest first.
// A viewer can answer nothing, so has an empty one.
func (b *Board) Inbox(ctx context.Context, a Actor, part InboxPart, p Paging) (Page[InboxItem], error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (Page[InboxItem], error) {
		projectIDs, err := tx.CurrentProjectIDs()
		if err != nil {
			return Page[InboxItem]{}, err
		}
		return tx.inboxPage(part, tx.inbox(part, projectIDs), p)
	})
}

// FilteredInbox is [Board.Inbox] for the questions that pass a filter, with their number.
func (b *Board) FilteredInbox(ctx context.Context, a Actor, part InboxPart, f InboxFilter, p Paging) (InboxList, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (list InboxList, err error) {
		from, seen := tx.SeenProjects()
		if tx.Me.ProjectID == 0 {
			seen.And(store.ProjectIsActive)
		}
		if f.Project != "" {
			seen.And(`p.key = ?`, strings.ToUpper(textutil.NameKey(f.Project)))
		}
		projectIDs, err := tx.QueryIDs(`SELECT p.id FROM `+from+seen.String(), seen.Args...)
		if err != nil {
			return list, err
		}
		w := tx.inbox(part, projectIDs)
		if f.Kind != "" {
			w.And(`q.kind = ?`, f.Kind)
		}
		if f.Assistant != "" {
			w.And(`(SELECT a.name FROM actors a WHERE a.id = q.asked_by AND a.owner_id IS NOT NULL) = ?`, f.Assistant)
		}
		list.Count, err = tx.countQuestions(w)
		if err != nil {
			return list, err
		}
		list.Page, err = tx.inboxPage(part, w, p)
		return list, err
	})
}

func (tx *tx) inboxPage(part InboxPart, w *sqldb.Where, p Paging) (Page[InboxItem], error) {
	list := store.Listing{From: "questions q", Order: []string{"q.id"}}
	if part == Answered || part == Replies {
		list.Order, list.NewestFirst = []string{"q.ended_at", "q.id"}, true
	}
	return store.PageOf(tx.Tx, list, w, p, tx.inboxRow)
}

// InboxAssistants names, in order, the assistants that have an open question in the actor's inbox.
func (b *Board) InboxAssistants(ctx context.Context, a Actor) ([]string, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (names []string, err error) {
		projectIDs, err := tx.CurrentProjectIDs()
		if err != nil {
			return nil, err
		}
		for _, part := range []InboxPart{ForMe, ForAnyone} {
			w := tx.inbox(part, projectIDs)
			found, err := sqldb.Values[string](tx.SQL, `SELECT a.name FROM actors a
				WHERE a.owner_id IS NOT NULL AND a.id IN (SELECT q.asked_by FROM questions q`+w.String()+`)`, w.Args...)
			if err != nil {
				return nil, err
			}
			names = append(names, found...)
		}
		slices.Sort(names)
		return slices.Compact(names), nil
	})
}

// InboxCount is the number of questions in one part of the actor's inbox.
func (b *Board) InboxCount(ctx context.Context, a Actor, part InboxPart) (int, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (int, error) {
		projectIDs, err := tx.CurrentProjectIDs()
		if err != nil {
			return 0, err
		}
		return tx.countQuestions(tx.inbox(part, projectIDs))
	})
}

// InboxItem returns one question as the inbox shows it.
func (b *Board) InboxItem(ctx context.Context, a Actor, id string) (InboxItem, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (InboxItem, error) {
		q, t, err := tx.findQuestion(id)
		if err != nil {
			return InboxItem{}, err
		}
		return tx.inboxItem(q, t)
	})
}

func (tx *tx) countQuestions(w *sqldb.Where) (int, error) {
	return tx.Count(`SELECT count(*) FROM questions q`+w.String(), w.Args...)
}

// ofTasks starts a condition for a table with a task id in column. It keeps the rows whose task is in the caller's scope. It
// is a subquery so that the database starts from those rows, which are few, and not from the tasks.
func (tx *tx) ofTasks(column string, projectIDs []store.RowID) *sqldb.Where {
	tasks := tx.tasksOf(projectIDs...)
	tasks.And(`t.id = ` + column)
	w := &sqldb.Where{Args: tasks.Args}
	w.And(`(SELECT count(*) FROM tasks t` + tasks.String() + `) > 0`)
	return w
}

// inbox returns the condition on questions q that selects one part of the caller's inbox.
func (tx *tx) inbox(part InboxPart, projectIDs []store.RowID) *sqldb.Where {
	// The person who made the question's task, as in [tx.awaitedPeople], but NULL if they asked the question themselves.
	const creator = `(SELECT NULLIF(COALESCE(a.owner_id, a.id), q.asked_by) FROM tasks t JOIN actors a ON a.id = t.created_by WHERE t.id = q.task_id)`
	w, me := new(sqldb.Where), tx.Me.PersonID
	if tx.Me.TaskID != 0 {
		w.And(`q.task_id IN (SELECT task_id FROM lineage WHERE ancestor_id = ?)`, tx.Me.TaskID)
	}
	seen := sqldb.Among(w, "q.project_id", projectIDs)
	switch {
	case tx.Me.Role == Viewer:
		w.And(seen + ` AND FALSE`)
	case part == ForMe:
		// Each arm of the UNION is one range of an index, so that other people's questions are not read.
		all := `SELECT q.id FROM questions q WHERE q.state = 'open' AND ` + seen
		open := all + ` AND q.approvals_needed = 0`
		w.And(`q.id IN (`+open+` AND q.addressed = FALSE AND q.owner_id = ?
			UNION ALL `+open+` AND q.addressed = FALSE AND q.owner_id IS NULL AND `+creator+` = ?
			UNION ALL `+open+` AND q.addressed = TRUE
				AND EXISTS (SELECT 1 FROM addressees d WHERE d.question_id = q.id AND (d.person_id = ? OR ? AND (`+isStandIn+` OR `+nobodyCanAnswer+`)))
			UNION ALL `+all+` AND q.approvals_needed > 0
				AND (EXISTS (SELECT 1 FROM awaited d WHERE d.question_id = q.id AND d.person_id = ?) OR ? AND q.too_few_approvers))`,
			me, me, me, tx.Me.Role == Admin, me, tx.Me.Role == Admin)
	case part == ForAnyone:
		w.And(seen+` AND q.state = 'open' AND q.approvals_needed = 0 AND q.addressed = FALSE AND COALESCE(q.owner_id, `+creator+`, 0) <> ?`, me)
	case part == Replies:
		w.And(seen+` AND q.owner_id IS NULL AND q.asked_by = ? AND q.ended_at > ? AND q.state IN ('accepted', 'declined') AND q.ended_by <> q.asked_by`,
			me, tx.Now.Add(-replyLife))
	default:
		// The second arm finds the questions that somebody else ended after the person had agreed. It names a decision q, so that seen applies.
		since := tx.Now.Add(-24 * time.Hour)
		w.And(`q.id IN (SELECT q.id FROM questions q WHERE `+seen+` AND q.ended_by = ? AND q.ended_at > ?
			UNION ALL SELECT q.question_id FROM decisions q WHERE `+seen+` AND q.ended_at > ? AND q.approvals_needed > 0
				AND EXISTS (SELECT 1 FROM approvals g WHERE g.question_id = q.question_id AND g.person_id = ? AND NOT g.imported))`,
			me, since, since, me)
	}
	return w
}

// inboxRow loads what a list shows of a question.
func (tx *tx) inboxRow(id store.RowID) (item InboxItem, err error) {
	item.Question, err = tx.showQuestion(id)
	if err != nil {
		return item, err
	}
	t, err := tx.findTask(item.Task)
	if err != nil {
		return item, err
	}
	// The parent of the task that a token is limited to is outside its scope.
	if t.parentID != 0 && t.id != tx.Me.TaskID {
		parent, err := tx.task(t.parentID)
		if err != nil {
			return item, err
		}
		item.Parent, item.ParentTitle = parent.key(), parent.title
	}
	w := tx.ofTasks("b.task_id", []store.RowID{t.project.ID})
	w.And(`b.blocker_id = ? AND d.status`+isOpen, t.id)
	numbers, err := sqldb.Values[int64](tx.SQL, `SELECT d.number FROM blockers b JOIN tasks d ON d.id = b.task_id`+w.String()+`ORDER BY b.task_id`,
		w.Args...)
	item.BlockCount = len(numbers)
	for _, number := range numbers[:min(len(numbers), 5)] {
		item.Blocks = append(item.Blocks, store.TaskKey(t.project.Key, number))
	}
	return item, err
}

func (tx *tx) inboxItem(q *question, t *task) (item InboxItem, err error) {
	item, err = tx.inboxRow(q.id)
	if err != nil {
		return item, err
	}
	if item.Kind == Review {
		item.Checklist, err = tx.checklist(t)
		if err != nil {
			return item, err
		}
		item.Links, err = tasklink.Of(tx.Tx, t.id)
		if err != nil {
			return item, err
		}
		item.Run, err = runs.OfReview(tx.Tx, t.id, q.id)
		if err != nil {
			return item, err
		}
		item.SentBack, err = tx.reviewSentBack(t, q.id)
		if err != nil {
			return item, err
		}
		item.Unseen, err = tx.missedMessages(t, q)
		if err != nil {
			return item, err
		}
		item.BlockedBy, err = tx.unmetBlockersOf(t)
		if err != nil {
			return item, err
		}
	}
	if item.Stranded && tx.Me.Kind == store.PersonActor && tx.Me.Role == Admin {
		item.MaySetPolicy = true
		item.Answerers, err = tx.replacementsFor(q, t)
	}
	return item, err
}
