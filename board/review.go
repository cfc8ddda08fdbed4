package board

import (
	"cmp"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

var errReviewStaysOn = Forbidden.Errorf("Review cannot be turned off while the project has a policy. An admin can remove the policy first.")

// reviewed reports whether the task's completion needs a person's acceptance, unless a person completes it.
func (t *task) reviewed() bool {
	return t.needsReview || t.project.NeedsReview && !t.group && !t.questionOnly
}

// reviewedWhoeverCompletes reports whether a policy sends the task to review even if a person completes it. That includes a group
// in a project that needs review, which otherwise relies on the reviews of its steps.
func (t *task) reviewedWhoeverCompletes() bool {
	return t.project.Policy.IsSet() && (t.needsReview || t.project.NeedsReview)
}

// mayCompleteUnderPolicy refuses a person's completion that would pass over a review which a policy governs. No confirmation helps, so
// the refusals are not a [Conflict].
func (tx *tx) mayCompleteUnderPolicy(t *task) error {
	var inReview, hasSubtasks, hasReviewedStep bool
	err := tx.Row(`SELECT `+taskIsInReview+`, `+taskHasSubtasks+`, EXISTS (SELECT 1 FROM lineage l CROSS JOIN tasks t
			WHERE l.ancestor_id = $1 AND t.id = l.task_id AND t.id <> $1 AND `+taskIsOpen+` AND (t.needs_review OR `+taskIsInReview+`))
		FROM tasks t WHERE t.id = $1`, t.id).Scan(&inReview, &hasSubtasks, &hasReviewedStep)
	const first = "Under the project's policy, completing %s sends it to review. %s first."
	switch {
	case err != nil:
		return err
	case inReview:
		return Forbidden.Errorf("%s is under review, and under the project's policy only accepting that completes it.", t.key())
	case hasReviewedStep:
		return Forbidden.Errorf("%s has an open subtask that needs review, which the project's policy lets nobody pass over. Finish or cancel that first.", t.key())
	case !t.reviewedWhoeverCompletes():
		return nil
	case t.claim != nil:
		return Forbidden.Errorf(first, t.key(), "Take it back from its assistant")
	case t.status == InputRequired:
		return Forbidden.Errorf(first, t.key(), "Settle its questions")
	case hasSubtasks:
		return Forbidden.Errorf(first, t.key(), "Finish or cancel its subtasks")
	}
	return nil
}

func (tx *tx) mustNotBeUnderReview(t *task) error {
	if t.status != InputRequired {
		return nil
	}
	review, err := tx.openReview(t)
	if err != nil {
		return err
	}
	switch {
	case review == nil:
		return nil
	case tx.Me.IsAssistant():
		return Forbidden.Errorf("%s is under review, as question %s. Until a person decides, you can only comment on it or cancel it.",
			t.key(), review.publicID)
	}
	return Conflict.Errorf("%s is under review. Accept or decline that first.", t.key())
}

// openReview returns the task's open review, or nil if it is not under review.
func (tx *tx) openReview(t *task) (*question, error) {
	id, err := tx.QueryID(`SELECT id FROM questions WHERE task_id = $1 AND state = 'open' AND kind = 'review'`, t.id)
	if err != nil {
		return nil, err
	}
	if id == 0 {
		return nil, nil
	}
	return tx.question(id)
}

// mayCompleteUnderReview refuses to let the caller complete a task that is under review, unless they could decide the review. Admins
// may too, since they could make themselves reviewers. Under a policy nobody may.
func (tx *tx) mayCompleteUnderReview(t *task) error {
	if t.project.Policy.IsSet() {
		return tx.mayCompleteUnderPolicy(t)
	}
	review, err := tx.openReview(t)
	if err != nil {
		return err
	}
	if review == nil || tx.Me.Role == Admin || review.mayBeAnsweredBy(tx.Me, nil) == nil {
		return nil
	}
	return Forbidden.Errorf("%s is under review, so only one of its reviewers or an admin can complete it.", t.key())
}

// withSubmission fills an outcome's empty summary and result from the task's open review. So submitted work is not lost when
// a person completes the task without deciding the review.
func (tx *tx) withSubmission(t *task, o Outcome) (Outcome, error) {
	review, err := tx.openReview(t)
	if review != nil && o.Status == Completed {
		o.Summary, o.Result = cmp.Or(o.Summary, review.details), cmp.Or(o.Result, review.exactAction)
	}
	return o, err
}

// submit opens a review of an outcome in place of completing the task, and returns the review's id.
func (tx *tx) submit(t *task, o Outcome) (store.RowID, error) {
	reviewers, err := tx.reviewAddressees(t.project)
	if err != nil {
		return 0, err
	}
	q := &question{
		kind: Review, askedBy: tx.Me.ID, to: reviewers, editable: true,
		prompt: textutil.Excerpt("Review: "+t.title, refusal.MaxLine), details: o.Summary, exactAction: o.Result,
	}
	// Nobody submits a group, so its review is for whoever planned it.
	planner, err := tx.Who(t.createdBy)
	if err != nil {
		return 0, err
	}
	if t.group && planner != nil {
		q.ownerID = planner.PersonID
	}
	t.lapses, t.statusMessage = 0, ""
	if err := tx.insertQuestion(t, q); err != nil {
		return 0, err
	}
	return q.id, tx.Exec(`INSERT INTO review_attachments (question_id, attachment_id)
		SELECT CAST($1 AS BIGINT), id FROM attachments WHERE task_id = $2 AND NOT removed AND NOT replaced`, q.id, t.id)
}

// reviewAddressees returns who decides a new review: the project's reviewers, or the admins if none of them can. If the
// project names no reviewers it is empty, and any member may decide.
func (tx *tx) reviewAddressees(p *project) ([]store.RowID, error) {
	named, err := tx.Exists(`SELECT 1 FROM members WHERE project_id = $1 AND reviewer`, p.ID)
	if err != nil {
		return nil, err
	}
	if !named {
		return nil, nil
	}
	return tx.reviewersOrAdmins(p)
}

func (tx *tx) reviewersOrAdmins(p *project) ([]store.RowID, error) {
	reviewers, err := tx.reviewers(p)
	if err != nil {
		return nil, err
	}
	if len(reviewers) > 0 {
		return reviewers, nil
	}
	return tx.admins()
}

func (tx *tx) reviewers(p *project) ([]store.RowID, error) {
	return tx.QueryIDs(`SELECT o.id FROM members m JOIN actors o ON o.id = m.person_id
		WHERE m.project_id = $1 AND m.reviewer AND o.role <> 'viewer' AND o.disabled_at IS NULL`, p.ID)
}

func (tx *tx) admins() ([]store.RowID, error) {
	return tx.QueryIDs(`SELECT id FROM actors WHERE role = 'admin' AND disabled_at IS NULL`)
}

// reviewSentBack returns the review of a task that came just before this one, if that was declined. Otherwise it returns nil.
func (tx *tx) reviewSentBack(t *task, reviewID store.RowID) (*Question, error) {
	id, err := tx.QueryID(`SELECT id FROM questions WHERE task_id = $1 AND id < $2 AND kind = 'review' ORDER BY id DESC LIMIT 1`, t.id, reviewID)
	if err != nil {
		return nil, err
	}
	if id == 0 {
		return nil, nil
	}
	earlier, err := tx.showQuestion(id)
	if err != nil {
		return nil, err
	}
	if earlier.State != Declined {
		return nil, nil
	}
	return &earlier, nil
}

// reviewDecided completes a task whose review was accepted. Otherwise it sends the task back to be claimed, with the
// reviewer's note, or cancels it if that was requested.
func (tx *tx) reviewDecided(t *task, q *question) error {
	queue, err := tx.queueFor(t)
	if err != nil {
		return err
	}
	switch {
	case q.state == Accepted:
		return tx.end(t, Outcome{Status: Completed, Summary: q.details, Result: q.approvedAction()})
	case t.cancelRequested:
		return tx.end(t, Outcome{Status: Cancelled, Summary: t.cancelReason})
	case t.group:
		// Nobody claims a group, so it becomes an ordinary task, or nobody would act on the note.
		if err := tx.handDownToSteps(t); err != nil {
			return err
		}
		t.group = false
		if err := tx.recordChange(t, PropGroup, "true", "false"); err != nil {
			return err
		}
	}
	t.home, t.progress = queue, nil
	t.statusMessage = sentBackMessage(q.note)
	return tx.save(t)
}

func sentBackMessage(note string) string {
	return textutil.Excerpt("Sent back: "+textutil.OneLine(note), refusal.MaxLine)
}
