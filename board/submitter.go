package board

import (
	"slices"
	"strings"

	"docket/board/deferral"
	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// A submitter is an outside agent with a submit-only token. scope.go keeps it to the tasks that it made. This file says what it
// may ask for, and what it is told of those tasks. Each record is built from the fields that it may have, so that a field which
// is added later stays hidden.

// mayAskFor refuses a submitter's task that says who works on it, how soon or how often, or that adds to work under way.
// Nor may it rewrite a template, or its own orders would go to the template's assignee, in place of the team's checks.
func (tx *tx) mayAskFor(n NewTask) error {
	if !tx.Me.SubmitOnly {
		return nil
	}
	steers := func(assignee string, p Priority, labels []string, retries *int) bool {
		return assignee != "" || p != "" && p != Normal || len(labels) > 0 || retries != nil
	}
	if n.Parent != "" || n.Column != "" || steers(n.Assignee, n.Priority, n.Labels, n.Retries) ||
		slices.ContainsFunc(n.Subtasks, func(s NewSubtask) bool { return steers(s.Assignee, s.Priority, s.Labels, s.Retries) }) {
		return Forbidden.Errorf("With a submit-only token, leave out parent, column, assignee, priority, labels and retries. The team decides those.")
	}
	if n.Template != "" && (n.Description != "" || len(n.Checklist) > 0 || n.ResultSchema != "") {
		return Forbidden.Errorf("A submit-only token starts a template as the team wrote it. Leave out description, checklist and result_schema, and give inputs.")
	}
	return nil
}

// mayWaitFor keeps a submitter from making a step a blocker. The blocked task's worker would be given the step's result, and could
// hand it over before the review of the whole.
func (tx *tx) mayWaitFor(blocker *task) error {
	if tx.Me.SubmitOnly && blocker.parentID != 0 {
		return Forbidden.Errorf("%s is a subtask. With a submit-only token, only a whole task can be a blocker.", blocker.key())
	}
	return nil
}

// mayCancel keeps a submitter from cancelling one step, such as a template's check, and having the rest go on.
func (tx *tx) mayCancel(t *task) error {
	if !tx.Me.SubmitOnly {
		return nil
	}
	// A whole task stays one when the team gives it a parent.
	isStep, err := tx.Exists(`SELECT 1 FROM lineage l JOIN tasks a ON a.id = l.ancestor_id WHERE l.task_id = $1 AND a.id <> $1 AND a.created_by = $2`,
		t.id, tx.Me.ID)
	if isStep {
		return Forbidden.Errorf("%s is a subtask. A submit-only token can cancel only the whole task.", t.key())
	}
	return err
}

// mayListBy refuses a submitter the filters that would test what it is not told, such as the words of the team's comments.
func (tx *tx) mayListBy(f TaskFilter) error {
	f.Status, f.Priority, f.Due, f.Ready, f.Blocked, f.Archived, f.Parent, f.UpdatedSince, f.TopLevel = "", "", "", nil, false, false, "", "", false
	if f.CreatedBy == "me" {
		f.CreatedBy = ""
	}
	if tx.Me.SubmitOnly && (!f.KeepsAll() || f.Sort == ByColumn) {
		return Forbidden.Errorf("A submit-only token lists its own tasks. Leave out query, column, label, assignee and created_by.")
	}
	return nil
}

// mayNameFile keeps a submitter's file from passing for a worker's diff, which a reviewer trusts.
func (tx *tx) mayNameFile(name string) error {
	if tx.Me.SubmitOnly && strings.EqualFold(name, deferral.DiffName) {
		return Forbidden.Errorf("The name %s is kept for a worker's edits. Give the file another.", deferral.DiffName)
	}
	return nil
}

// mentionsFrom returns the part of the caller's own text in which mentions count. A submitter's tell nobody.
func (tx *tx) mentionsFrom(text string) string {
	if tx.Me.SubmitOnly {
		return ""
	}
	return text
}

// keepSeenRows keeps those of a task's comments or questions that the caller sees. A submitter sees its own comments, those that
// mention it, and the questions that it may relay.
func (tx *tx) keepSeenRows(w *sqldb.Where, table string) {
	switch {
	case !tx.Me.SubmitOnly:
	case table == "comments":
		w.And(`author_id = ? OR EXISTS (SELECT 1 FROM mentions m WHERE m.comment_id = comments.id AND m.actor_id = ?)`, tx.Me.ID, tx.Me.ID)
	case table == "questions" && tx.Me.MayAnswer:
		w.And(relayableFor("questions", "?"), tx.Me.PersonID)
	default:
		w.And(`FALSE`)
	}
}

// seesRow is [tx.keepSeenRows] for one row. It does not check the row's task.
func (tx *tx) seesRow(table string, id store.RowID) (bool, error) {
	if !tx.Me.SubmitOnly {
		return true, nil
	}
	var w sqldb.Where
	w.And(`id = ?`, id)
	tx.keepSeenRows(&w, table)
	return tx.Exists(`SELECT 1 FROM `+table+w.String(), w.Args...)
}

// seenRows lists, oldest first, a task's comments or questions that the caller sees.
func (tx *tx) seenRows(t *task, table string) ([]store.RowID, error) {
	var w sqldb.Where
	w.And(`task_id = ?`, t.id)
	tx.keepSeenRows(&w, table)
	return tx.QueryIDs(`SELECT id FROM `+table+w.String()+`ORDER BY id`, w.Args...)
}

// openForSubmitter lists the oldest open questions that a submitter may relay, on a task and its own tasks beneath that.
func (tx *tx) openForSubmitter(t *task) ([]store.RowID, error) {
	var w sqldb.Where
	w.And(`state = 'open' AND task_id IN (SELECT t.id FROM lineage l JOIN tasks t ON t.id = l.task_id WHERE l.ancestor_id = ? AND t.created_by = ?)`,
		t.id, tx.Me.ID)
	tx.keepSeenRows(&w, "questions")
	return tx.QueryIDs(`SELECT id FROM questions`+w.String()+`ORDER BY id LIMIT `+w.Bind(`?`, maxOpenQuestions), w.Args...)
}

// isDelivered reports whether a task's work is ready for its submitter: it is completed, and has passed any review above it.
func (tx *tx) isDelivered(t *task) (bool, error) {
	if t.status != Completed {
		return false, nil
	}
	unreviewed, err := tx.lacksReview(t, nil)
	return !unreviewed && err == nil, err
}

// seenFiles keeps those of a task's files that the caller sees. A submitter sees its own, and the current ones of delivered work.
func (tx *tx) seenFiles(t *task, files []Attachment) ([]Attachment, error) {
	if !tx.Me.SubmitOnly {
		return files, nil
	}
	delivered, err := tx.isDelivered(t)
	var seen []Attachment
	for _, f := range files {
		if f.addedBy == tx.Me.ID || delivered && !f.Replaced {
			f.By = withoutAddress(f.By)
			seen = append(seen, f)
		}
	}
	return seen, err
}

func withoutAddress(w *Who) *Who {
	if w == nil {
		return nil
	}
	return &Who{Name: w.Name, Owner: w.Owner}
}

// submittersCards is [tx.cardsOf] for a submitter.
func (tx *tx) submittersCards(tasks []*task, resultLength int) ([]Card, error) {
	return sliceutil.Map(tasks, func(t *task) (Card, error) { return tx.submittersCard(t, resultLength) })
}

func (tx *tx) submittersCard(t *task, resultLength int) (c Card, err error) {
	c = Card{
		Key: t.key(), Project: t.project.Key, Ref: t.ref, Title: t.title, Status: t.status, Priority: t.priority, Due: t.due,
		StatusMessage: tx.seenStatusMessage(t), Progress: t.progress, CancelRequested: t.cancelRequested, CancelReason: t.cancelReason,
		Ready: t.ready, Blocked: t.blocked, Group: t.group, SubtaskCounts: Counts{}, Attempt: t.attempt, Archived: t.archived,
		UpdatedAt: t.updatedAt.Time(),
	}
	if t.parentID != 0 {
		parent, err := tx.task(t.parentID)
		if err != nil {
			return c, err
		}
		if parent.createdBy == tx.Me.ID {
			c.Parent = parent.key()
		}
	}
	err = tx.Rows(func(r sqldb.Row) error {
		var s Status
		var n int
		err := r.Scan(&s, &n)
		c.SubtaskCounts[s] = n
		return err
	}, `SELECT status, count(*) FROM tasks WHERE parent_id = $1 AND `+tx.Unindexed("created_by")+` = $2 GROUP BY status`, t.id, tx.Me.ID)
	if err != nil {
		return c, err
	}
	if t.status.Ended() {
		c.Outcome, err = tx.submittersOutcome(t, resultLength)
	} else if t.status == InputRequired {
		c.Asking, err = tx.submittersAsking(t)
	}
	return c, err
}

func (tx *tx) submittersOutcome(t *task, resultLength int) (*Outcome, error) {
	o, err := tx.outcome(t.id, t.attempt, resultLength)
	if err != nil {
		return nil, err
	}
	shown := &Outcome{Attempt: o.Attempt, Status: o.Status, At: o.At}
	if o.Status == Completed {
		delivered, err := tx.isDelivered(t)
		if delivered {
			shown.Summary, shown.Result = o.Summary, o.Result
		}
		return shown, err
	}
	shown.Summary, err = tx.seenSummary(t, o)
	return shown, err
}

// seenSummary returns as much of an outcome's summary as the caller sees. Of work that was not completed, a submitter gets only
// the first line, since a worker adds its command's output below. It gets nothing if the summary is the note of a declined approval.
func (tx *tx) seenSummary(t *task, o Outcome) (string, error) {
	if !tx.Me.SubmitOnly || o.Status == Completed {
		return o.Summary, nil
	}
	declined, err := tx.Exists(`SELECT 1 FROM questions WHERE task_id = $1 AND kind = 'approval' AND state = 'declined' AND ended_at = $2`,
		t.id, store.InstantOf(o.At))
	if declined || err != nil {
		return "", err
	}
	line, _, _ := strings.Cut(o.Summary, "\n")
	return line, nil
}

// seenStatusMessage gives a submitter only what a holder reports. Between claims the message can quote a review's note or a
// failed attempt.
func (tx *tx) seenStatusMessage(t *task) string {
	if tx.Me.SubmitOnly && t.claim == nil {
		return ""
	}
	return t.statusMessage
}

func (tx *tx) submittersAsking(t *task) (*Asking, error) {
	var w sqldb.Where
	w.And(`task_id = ? AND state = 'open'`, t.id)
	tx.keepSeenRows(&w, "questions")
	a := new(Asking)
	err := tx.Row(`SELECT public_id, kind, prompt FROM questions`+w.String()+`ORDER BY id LIMIT 1`, w.Args...).Scan(&a.ID, &a.Kind, &a.Prompt)
	if sqldb.Missing(err) {
		return nil, nil
	}
	return a, err
}

// submittersTask is [tx.showTask] for a submitter.
func (tx *tx) submittersTask(t *task, description string) (s Task, err error) {
	s = Task{ID: t.publicID, Version: t.version, CreatedAt: t.createdAt.Time(), Description: description}
	if !t.status.Ended() {
		s.PollInterval = pollInterval(tx.Now.Since(t.updatedAt))
	}
	s.Card, err = tx.submittersCard(t, refusal.MaxResult)
	if err != nil {
		return s, err
	}
	s.CreatedBy, err = tx.Who(t.createdBy)
	if err != nil {
		return s, err
	}
	s.Attachments, err = tx.submittersFiles(t)
	if err != nil {
		return s, err
	}
	blockers, err := tx.blockers(t)
	if err != nil {
		return s, err
	}
	for _, b := range blockers {
		s.BlockedBy = append(s.BlockedBy, Blocker{Key: b.Key, Title: b.Title, Status: b.Status, Inherited: b.Inherited})
	}
	subtasks, err := tx.tasksFrom(`SELECT id FROM tasks WHERE parent_id = $1 AND `+tx.Unindexed("created_by")+` = $2 ORDER BY `+stepOrder+` LIMIT $3`,
		t.id, tx.Me.ID, maxSubtasksAtOnce)
	if err != nil {
		return s, err
	}
	s.Subtasks, err = sliceutil.Map(subtasks, tx.submittersSubtask)
	if err != nil {
		return s, err
	}
	return s, tx.addSubmittersActivity(&s, t)
}

func (tx *tx) submittersFiles(t *task) ([]Attachment, error) {
	current, _, err := tx.attachmentsOf(t.project, t.id)
	if err != nil {
		return nil, err
	}
	return tx.seenFiles(t, current)
}

func (tx *tx) submittersSubtask(t *task) (s Subtask, err error) {
	s = Subtask{Key: t.key(), Ref: t.ref, Title: t.title, Status: t.status, Ready: t.ready, Blocked: t.blocked}
	if t.status.Ended() {
		o, err := tx.submittersOutcome(t, maxExcerpt)
		if err != nil {
			return s, err
		}
		s.Summary, s.Result = o.Summary, o.Result
	}
	s.Attachments, err = tx.submittersFiles(t)
	return s, err
}

func (tx *tx) addSubmittersActivity(s *Task, t *task) error {
	questions, err := tx.seenRows(t, "questions")
	if err != nil {
		return err
	}
	comments, err := tx.seenRows(t, "comments")
	if err != nil {
		return err
	}
	s.QuestionCount, s.CommentCount = len(questions), len(comments)
	s.Questions, err = sliceutil.Map(questions[max(0, len(questions)-latestQuestions):], tx.showQuestion)
	if err != nil {
		return err
	}
	s.Comments, err = sliceutil.Map(comments[max(0, len(comments)-latestComments):], tx.comment)
	if err != nil {
		return err
	}
	s.Messages, err = tx.unseenMessages(t)
	return err
}

// submittersQuestion is [tx.showQuestion] for a submitter. It has the answer only if the submitter relayed that.
func (tx *tx) submittersQuestion(q *question, t *task) Question {
	s := Question{
		ID: q.publicID, Task: t.key(), TaskTitle: t.title, Project: t.project.Key, Kind: q.kind,
		AskedAt: q.askedAt.Time(), ExpiresAt: q.expiresAt.Time(), State: q.state, EndedAt: q.endedAt.Time(),
		MayAnswer: q.state == Unanswered && tx.Me.MustBeAbleToWrite() == nil && q.mayBeAnsweredBy(tx.Me, nil) == nil,
	}
	if !q.kind.IsDecision() {
		s.Prompt, s.Details, s.Options, s.Fields = q.prompt, q.details, q.options, q.fields
	}
	if q.state == Accepted || q.state == Declined {
		s.Answer = &Answer{At: s.EndedAt}
		if q.relayedBy == tx.Me.ID {
			s.Answer.Note, s.Answer.Value, s.Answer.Values = q.note, q.value, q.values
		}
	}
	return s
}

// isSubmitter reports whether an actor is an outside agent.
func (tx *tx) isSubmitter(id store.RowID) (bool, error) {
	return tx.Exists(`SELECT 1 FROM actors WHERE id = $1 AND submit_only`, id)
}
