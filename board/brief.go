package board

import (
	"context"
	"time"
	"unicode/utf8"

	"docket/board/delegation"
	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// How many of the latest comments, ended questions and earlier attempts a brief holds.
const (
	latestComments  = 10
	latestQuestions = 50
	latestAttempts  = 10
)

const maxPollInterval = 30 * time.Second

// maxWholeResults limits the bytes of uncut results in a [Board.WholeBrief]. Results past the limit stay cut, and are marked so.
const maxWholeResults = 16 << 20

// Task is a task with its brief: everything that somebody needs to start work on it.
type Task struct {
	Card
	// ID is random, and like the key never changes.
	ID          string `json:"ID"`
	Description string `json:"Description"`
	// Version counts edits of the title and description.
	Version     int       `json:"Version"`
	NeedsReview bool      `json:"NeedsReview"`
	CreatedBy   *Who      `json:"CreatedBy"`
	CreatedAt   time.Time `json:"CreatedAt"`
	// ParentTitle and ParentDescription are given even to a scope that cannot otherwise read the parent.
	ParentTitle       string `json:"ParentTitle"`
	ParentDescription string `json:"ParentDescription"`
	// Subtasks holds the first 500, in their order.
	Subtasks  []Subtask       `json:"Subtasks"`
	Checklist []ChecklistItem `json:"Checklist"`
	// SourceFields holds imported fields for which Docket has no field of its own.
	SourceFields []SourceField `json:"SourceFields"`
	// Attachments holds the current ones, oldest first.
	Attachments []Attachment `json:"Attachments"`
	// Questions holds the open questions and up to 50 of the latest ended ones, oldest first. If there are more,
	// permission prompts are dropped first. Declined reviews are included.
	Questions     []Question `json:"Questions"`
	QuestionCount int        `json:"QuestionCount"`
	// Comments holds the latest 10, oldest first.
	Comments     []Comment `json:"Comments"`
	CommentCount int       `json:"CommentCount"`
	// Earlier holds the outcomes of the latest 10 earlier attempts, oldest first.
	Earlier []Outcome `json:"Earlier"`
	// PollInterval is how long to wait before reading the task again, or zero once it has ended.
	PollInterval time.Duration `json:"PollInterval"`
	// ReplacedAttachments are the earlier versions of Attachments, oldest first.
	ReplacedAttachments []Attachment `json:"ReplacedAttachments,omitzero"`
	// Started is set for an open group once any of its steps has been worked on. Only a person is told.
	Started bool `json:"-"`
	// CompletesByReview is set if a policy sends it to review even when a person completes it, and CannotComplete says why the
	// policy lets no person do that now. Only a person is told.
	CompletesByReview bool   `json:"-"`
	CannotComplete    string `json:"-"`
	// Holders lists the assistants that hold or have held the task, the latest first. Only a person is told.
	Holders []Who `json:"-"`
	// Mentions is [Comment.Mentions] for the description. Only a person is told.
	Mentions []string `json:"-"`
	// Delegated is the state that its sender sees, if it was sent over A2A. Only a person is told.
	Delegated delegation.State `json:"-"`
	// Messages holds those that the caller has not seen, oldest first.
	Messages []Message `json:"Messages,omitzero"`
	// Retries and ResultSchema are the task's own, or else its group's.
	Retries      int    `json:"Retries,omitzero"`
	ResultSchema string `json:"ResultSchema,omitzero"`
	// SentTo is the key of its copy in another project, and SentFrom that of its original. Each is empty unless the caller sees that task.
	SentTo   string `json:"-"`
	SentFrom string `json:"-"`
	// InGroup is set if its parent is a group. OwnRetries and OwnResultSchema are set if it has those itself.
	InGroup         bool `json:"-"`
	OwnRetries      bool `json:"-"`
	OwnResultSchema bool `json:"-"`
}

// Subtask is a subtask as its parent's brief shows it. Result is cut to 24,000 characters.
type Subtask struct {
	Key         string       `json:"Key"`
	Ref         string       `json:"Ref"`
	Title       string       `json:"Title"`
	Status      Status       `json:"Status"`
	Column      string       `json:"Column"`
	Summary     string       `json:"Summary"`
	Result      string       `json:"Result"`
	Attachments []Attachment `json:"Attachments"`
	// Ready, Blocked and Stage describe a subtask that is still open. Stage is that of its working column, even while
	// it is in Needs input.
	Ready   bool  `json:"Ready,omitzero"`
	Blocked bool  `json:"Blocked,omitzero"`
	Stage   Stage `json:"Stage,omitzero"`

	attempt      int
	questionOnly bool
}

// outline says which parts a task has, such as comments or files, from one query. Most tasks lack most parts, so this
// saves the queries for them.
type outline struct {
	description                                       string
	sourceFields                                      []SourceField
	questions, comments                               int
	hasSubtasks, hasChecklist, hasFiles, mayBeBlocked bool
	hasUsage, hasLinks                                bool
	wasSent                                           bool
}

// Task returns a task with its brief. For an assistant, that collects answers, which means marking them as read: the
// answers to its own questions, or all of them if it holds the task.
func (b *Board) Task(ctx context.Context, a Actor, ref string) (Task, error) {
	ctx = expecting(ctx, a, named{task: ref})
	return inTxResult(ctx, b, a, store.Read|store.OpenToSubmitters, func(tx *tx) (Task, error) {
		t, err := tx.findTask(ref)
		if err != nil {
			return Task{}, err
		}
		return tx.brief(t)
	})
}

// ViewTask is [Board.Task] without collecting answers. It is for callers that may not pass the answers on to the assistant.
func (b *Board) ViewTask(ctx context.Context, a Actor, ref string) (Task, error) {
	return inTxResult(ctx, b, a, store.Read|store.OpenToSubmitters, func(tx *tx) (Task, error) {
		t, err := tx.findTask(ref)
		if err != nil {
			return Task{}, err
		}
		return tx.showTask(t)
	})
}

// WholeBrief is [Board.ViewTask] with the results of blockers and subtasks uncut.
func (b *Board) WholeBrief(ctx context.Context, a Actor, ref string) (Task, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (s Task, err error) {
		t, err := tx.findTask(ref)
		if err != nil {
			return s, err
		}
		s, err = tx.showTask(t)
		if err != nil {
			return s, err
		}
		room := maxWholeResults
		for i := range s.BlockedBy {
			if err := tx.loadWholeResult(s.BlockedBy[i].Key, &s.BlockedBy[i].Result, &room); err != nil {
				return s, err
			}
		}
		for i := range s.Subtasks {
			if err := tx.loadWholeResult(s.Subtasks[i].Key, &s.Subtasks[i].Result, &room); err != nil {
				return s, err
			}
		}
		return s, nil
	})
}

// loadWholeResult replaces a result that was cut with its full text, and subtracts its size from room. If no room is
// left, it marks the result as cut instead.
func (tx *tx) loadWholeResult(key string, result *string, room *int) error {
	if utf8.RuneCountInString(*result) < maxExcerpt {
		return nil
	}
	if *room <= 0 {
		*result += "\n…[cut]"
		return nil
	}
	id, err := tx.taskID(key)
	if err != nil {
		return err
	}
	if err := tx.Row(`SELECT result FROM outcomes WHERE task_id = $1 ORDER BY attempt DESC LIMIT 1`, id).Scan(result); err != nil {
		return err
	}
	*room -= len(*result)
	return nil
}

// brief is showTask that also marks the task and its answers as read by the caller.
func (tx *tx) brief(t *task) (Task, error) {
	o, err := tx.outlineOf(t)
	if err != nil {
		return Task{}, err
	}
	if o.questions > 0 {
		if err := tx.collect(t, 0); err != nil {
			return Task{}, err
		}
	}
	if err := tx.markRead(t); err != nil {
		return Task{}, err
	}
	return tx.showTaskWithOutline(t, o)
}

// showTask builds the [Task] that callers see. It changes nothing.
func (tx *tx) showTask(t *task) (Task, error) {
	o, err := tx.outlineOf(t)
	if err != nil {
		return Task{}, err
	}
	return tx.showTaskWithOutline(t, o)
}

func (tx *tx) outlineOf(t *task) (o outline, err error) {
	tx.replyAhead(t)
	err = tx.Row(`SELECT COALESCE((SELECT body FROM descriptions WHERE task_id = $1), ''), COALESCE((SELECT fields FROM source_fields WHERE task_id = $1), 'null'),
		(SELECT count(*) FROM questions WHERE task_id = $1), (SELECT count(*) FROM comments WHERE task_id = $1),
		EXISTS (SELECT 1 FROM tasks WHERE parent_id = $1), EXISTS (SELECT 1 FROM checklist_items WHERE task_id = $1),
		EXISTS (SELECT 1 FROM attachments WHERE task_id = $1), $2 OR EXISTS (SELECT 1 FROM blockers WHERE task_id = $1),
		EXISTS (SELECT 1 FROM task_usage WHERE task_id = $1), EXISTS (SELECT 1 FROM task_links WHERE task_id = $1),
		EXISTS (SELECT 1 FROM sent_tasks WHERE original_id = $1) OR EXISTS (SELECT 1 FROM sent_tasks WHERE copy_id = $1)`, t.id, t.parentID != 0).
		Scan(&o.description, store.JSON(&o.sourceFields), &o.questions, &o.comments, &o.hasSubtasks, &o.hasChecklist, &o.hasFiles, &o.mayBeBlocked,
			&o.hasUsage, &o.hasLinks, &o.wasSent)
	return o, err
}

func (tx *tx) showTaskWithOutline(t *task, o outline) (s Task, err error) {
	if tx.Me.SubmitOnly {
		return tx.submittersTask(t, o.description)
	}
	s = Task{
		ID: t.publicID, Version: t.version, NeedsReview: t.reviewed(), CreatedAt: t.createdAt.Time(),
		Description: o.description, SourceFields: o.sourceFields, QuestionCount: o.questions, CommentCount: o.comments,
		OwnRetries: t.retries != nil, OwnResultSchema: t.hasResultSchema,
	}
	if !t.status.Ended() {
		s.PollInterval = pollInterval(tx.Now.Since(t.updatedAt))
	}
	s.Card, err = tx.card(t, cardParts{
		resultLength: refusal.MaxResult, noSubtasks: !o.hasSubtasks, noQuestions: o.questions == 0, noUsage: !o.hasUsage, noLinks: !o.hasLinks,
	})
	if err != nil {
		return s, err
	}
	s.CreatedBy, err = tx.Who(t.createdBy)
	if err != nil {
		return s, err
	}
	if !tx.Me.IsAssistant() {
		s.Delegated, err = delegation.StateOf(tx.Tx, t.id)
		if err != nil {
			return s, err
		}
	}
	s.Retries, err = tx.retriesOf(t)
	if err != nil {
		return s, err
	}
	s.ResultSchema, err = tx.resultSchemaOf(t)
	if err != nil {
		return s, err
	}
	if o.hasChecklist {
		s.Checklist, err = tx.checklist(t)
		if err != nil {
			return s, err
		}
	}
	if o.mayBeBlocked {
		if err := tx.addBlockers(&s, t); err != nil {
			return s, err
		}
	}
	if o.hasFiles {
		s.Attachments, s.ReplacedAttachments, err = tx.attachmentsOf(t.project, t.id)
		if err != nil {
			return s, err
		}
	}
	if o.wasSent {
		if err := tx.addSentLinks(&s, t); err != nil {
			return s, err
		}
	}
	if err := tx.addParentAndSubtasks(&s, t); err != nil {
		return s, err
	}
	if t.claim != nil {
		queue, err := tx.queueFor(t)
		if err != nil {
			return s, err
		}
		s.Paused = queue.Stage == BacklogStage
	}
	if !tx.Me.IsAssistant() {
		if err := tx.addPolicyLimits(&s, t); err != nil {
			return s, err
		}
		s.Mentions, err = tx.namesInDescription(t, s.Description)
		if err != nil {
			return s, err
		}
		if err := tx.addWorkSoFar(&s, t); err != nil {
			return s, err
		}
	}
	if err := tx.addRelativesFiles(&s, t); err != nil {
		return s, err
	}
	return s, tx.addActivity(&s, t)
}

// addWorkSoFar sets [Task.Started] and [Task.Holders].
func (tx *tx) addWorkSoFar(s *Task, t *task) (err error) {
	if t.group && !t.status.Ended() {
		s.Started, err = tx.stepsHaveStarted(t)
		if err != nil {
			return err
		}
	}
	ids, err := tx.QueryIDs(`SELECT assistant_id FROM claims WHERE task_id = $1 GROUP BY assistant_id
		ORDER BY max(CASE WHEN ending = '' THEN 1 ELSE 0 END) DESC, max(created_at) DESC, assistant_id DESC`, t.id)
	if err != nil {
		return err
	}
	for _, id := range ids {
		holder, err := tx.Who(id)
		if err != nil {
			return err
		}
		s.Holders = append(s.Holders, *holder)
	}
	return nil
}

// pollInterval suggests how long to wait before polling again: a second, plus a tenth of the time for which nothing has
// happened, up to 30 seconds. After a quiet minute it is 7 seconds.
func pollInterval(quiet time.Duration) time.Duration {
	return min(time.Second+(max(quiet, 0)/10).Truncate(time.Second), maxPollInterval)
}

// addBlockers adds a task's blockers to its brief, with the outcomes of those that have ended.
func (tx *tx) addBlockers(s *Task, t *task) (err error) {
	s.BlockedBy, err = tx.blockers(t)
	if err != nil {
		return err
	}
	for i := range s.BlockedBy {
		if b := &s.BlockedBy[i]; b.Status.Ended() {
			b.Summary, b.Result, err = tx.latestOutcome(b.id)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (tx *tx) addParentAndSubtasks(s *Task, t *task) (err error) {
	if t.parentID != 0 {
		parent, err := tx.task(t.parentID)
		if err != nil {
			return err
		}
		s.ParentTitle, s.InGroup = parent.title, parent.group
		s.ParentDescription, err = tx.description(parent.id)
		if err != nil {
			return err
		}
	}
	if s.SubtaskCounts.Total() == 0 {
		return nil
	}
	s.Subtasks, err = sqldb.All(tx.SQL, func(r sqldb.Row) (sub Subtask, err error) {
		var number int64
		err = r.Scan(&number, &sub.Ref, &sub.Title, &sub.Status, &sub.Column, &sub.Ready, &sub.Blocked, &sub.Stage, &sub.Summary, &sub.Result,
			&sub.attempt, &sub.questionOnly)
		sub.Key = store.TaskKey(t.project.Key, number)
		return sub, err
	}, `SELECT t.number, t.ref, t.title, t.status, (SELECT name FROM columns WHERE id = t.column_id),
			t.ready, t.blocked, (SELECT stage FROM columns WHERE id = t.home_column_id),
			COALESCE(o.summary, ''), COALESCE(substr(o.result, 1, $2), ''), t.attempt, t.question_only
		FROM tasks t LEFT JOIN outcomes o ON o.task_id = t.id AND o.attempt = t.attempt
		WHERE t.parent_id = $1 ORDER BY `+stepOrder+` LIMIT $3`, t.id, maxExcerpt, maxSubtasksAtOnce)
	return err
}

// addActivity adds to a brief the latest questions, comments and outcomes of earlier attempts, and the caller's messages.
func (tx *tx) addActivity(s *Task, t *task) (err error) {
	if s.QuestionCount > 0 {
		s.Questions, err = store.LoadAll(tx.Tx, tx.showQuestion, `SELECT id FROM questions WHERE task_id = $1 AND (state = 'open'
			OR id IN (SELECT id FROM questions WHERE task_id = $1 AND state <> 'open' ORDER BY permission, id DESC LIMIT $2)) ORDER BY id`,
			t.id, latestQuestions)
		if err != nil {
			return err
		}
	}
	if s.CommentCount > 0 {
		tx.Ahead(func() { _, _ = tx.unseenMessages(t) })
		s.Comments, err = tx.latestComments(t)
		if err != nil {
			return err
		}
		s.Messages, err = tx.unseenMessages(t)
		if err != nil {
			return err
		}
	}
	for attempt := max(1, t.attempt-latestAttempts); attempt < t.attempt; attempt++ {
		o, err := tx.outcome(t.id, attempt, refusal.MaxResult)
		if err != nil {
			return err
		}
		s.Earlier = append(s.Earlier, o)
	}
	return nil
}

// addPolicyLimits says what a policy makes of a person's completing an open task.
func (tx *tx) addPolicyLimits(s *Task, t *task) error {
	if !t.project.Policy.IsSet() || t.status.Ended() {
		return nil
	}
	s.CompletesByReview = t.reviewedWhoeverCompletes()
	err := tx.mayCompleteUnderPolicy(t)
	if err != nil && ErrorOf(err).Code == Forbidden {
		s.CannotComplete = ErrorOf(err).Message
		return nil
	}
	return err
}
