package board

import (
	"context"
	"strings"

	"docket/board/account"
	"docket/board/approval"
	"docket/board/decision"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/notify"
	"docket/board/standing"
)

// What stands where a blanked decision's text was: in place of its prompt, and of a summary that came from it.
const (
	blankedPrompt  = "(Blanked by an admin)"
	blankedSummary = "An admin has blanked the text of this decision. Do not act on it: ask again."
)

// propBlanked names the project's event that says which decision was blanked.
const propBlanked Property = "blanked_decision"

// BlankDecision erases a decision's text and every copy of it, for good. It leaves who decided, when, and the text's hash.
// Only admins can. Blanking again changes nothing.
func (b *Board) BlankDecision(ctx context.Context, a Actor, id string) error {
	return b.inTx(ctx, a, store.Write, func(tx *tx) error {
		tx.AllowArchived() // a secret must not stay for as long as its project is archived
		d, err := decision.Find(tx.Tx, id)
		if err != nil {
			return err
		}
		if err := tx.Me.MustBeAdmin("blank a decision"); err != nil || d.IsBlanked() {
			return err
		}
		if err := account.GuardApprovers(tx.Tx, account.Purpose{Act: "blank a decision of " + d.Task, Detail: d.ID}); err != nil {
			return err
		}
		if err := decision.Blank(tx.Tx, d); err != nil {
			return err
		}
		tx.questionsChanged, tx.erased.content = true, true
		if !d.TaskDeleted() {
			if err := tx.blankQuestion(d.QuestionID); err != nil {
				return err
			}
		}
		if err := tx.blankSentOutcomes(d); err != nil {
			return err
		}
		if err := tx.NoteAccountChange("blanked the decision " + d.ID + " of " + d.Task); err != nil || d.ProjectDeleted {
			return err
		}
		p, err := tx.findProject(d.Project)
		if err != nil {
			return err
		}
		if err := tx.blankUses(p, d); err != nil {
			return err
		}
		return tx.RecordSetting(p.ProjectRow, propBlanked, "", d.ID)
	})
}

// blanking is what was erased from a question and its task, by which copies in stored replies and notices are recognised.
type blanking struct {
	q *question // as it was
	t *task
	// summary and result are set if the task's outcome had them from the question, and sentBack if its status message did.
	summary, result, sentBack string
	blanked                   Question
}

// blankQuestion erases the text of a question that has ended, and the copies that were made of it.
func (tx *tx) blankQuestion(id store.RowID) error {
	q, err := tx.question(id)
	if err != nil {
		return err
	}
	t, err := tx.task(q.taskID)
	if err != nil {
		return err
	}
	// Without its lease, a permission prompt's approval is refused to a call that has yet to collect it.
	err = tx.Exec(`UPDATE questions SET prompt = $2, details = '', exact_action = '', note = '', edited = NULL, editable = FALSE,
		fingerprint = '', held_until = NULL WHERE id = $1`, id, blankedPrompt)
	if err != nil {
		return err
	}
	if err := approval.BlankNotes(tx.Tx, id); err != nil {
		return err
	}
	if err := standing.BlankPrompt(tx.Tx, id); err != nil {
		return err
	}
	b := &blanking{q: q, t: t, sentBack: sentBackMessage(q.note)}
	for _, step := range []func(*blanking) error{tx.blankOutcome, tx.blankTask, tx.blankTerms, tx.blankReplies} {
		if err := step(b); err != nil {
			return err
		}
	}
	return notify.EditNotices(tx.Tx, t.project.ProjectRow, t.id, b.blankNotice)
}

// blankUses erases the commands that were recorded for a standing permission that was made from the decision's prompt.
func (tx *tx) blankUses(p *project, d decision.Decision) error {
	if !d.Permission {
		return nil
	}
	id := standing.IDFor(d.Origin)
	if err := standing.BlankUses(tx.Tx, p.ID, id); err != nil {
		return err
	}
	return notify.EditNotices(tx.Tx, p.ProjectRow, 0, func(n *notify.Notice) bool {
		if n.Event != EventPermissionUsed || n.Before != id {
			return false
		}
		n.Note = ""
		return true
	})
}

// blankOutcome erases what the task's outcome has from the question, if the two ended together: an accepted review's summary
// and result, or the answer that a task only carried.
func (tx *tx) blankOutcome(b *blanking) error {
	q, t := b.q, b.t
	var summary, result string
	err := tx.Row(`SELECT summary, result FROM outcomes WHERE task_id = $1 AND attempt = $2 AND (at = $3 OR $4)`,
		t.id, q.attempt, q.endedAt, t.questionOnly).Scan(&summary, &result)
	if sqldb.Missing(err) {
		return nil
	}
	if err != nil {
		return err
	}
	if t.questionOnly || summary == q.details || strings.Contains(q.note, summary) {
		b.summary = summary
	}
	if t.questionOnly || result == q.approvedAction() || result == q.exactAction {
		b.result = result
	}
	b.blankCopy(&summary, &result)
	if err := tx.Exec(`UPDATE outcomes SET summary = $3, result = $4 WHERE task_id = $1 AND attempt = $2`, t.id, q.attempt, summary, result); err != nil {
		return err
	}
	return tx.Exec(`UPDATE events SET note = '' WHERE task_id = $1 AND kind = $2 AND note = $3`, t.id, EventEnded, b.summary)
}

// blankSentOutcomes erases the decision from the outcomes of the copies that sending its task has made, and of the copies of those.
func (tx *tx) blankSentOutcomes(d decision.Decision) error {
	copies, err := tx.tasksFrom(`SELECT t.id FROM decisions d JOIN sent_outcomes s ON s.decision_id = d.id JOIN tasks t ON t.id = s.task_id
		JOIN projects p ON p.id = t.project_id WHERE d.public_id = $1 AND `+store.ProjectExists+` ORDER BY t.id`, d.ID)
	if err != nil || len(copies) == 0 {
		return err
	}
	// The question may be gone, so the decision stands in for it. A copy's first attempt is the one that was sent.
	q := &question{
		publicID: d.ID, attempt: 1, endedAt: store.InstantOf(d.EndedAt), details: d.Details, exactAction: d.Proposed, edited: d.Edited, note: d.Note,
	}
	err = sliceutil.ForEach(copies, func(t *task) error {
		sent := &blanking{q: q, t: t}
		return sliceutil.InOrder(
			func() error { return tx.blankOutcome(sent) },
			func() error { return tx.replaceTerms(outcomeTerms, t.id) },
			func() error { return tx.editReplies(t.project, sent.blankReply) },
		)
	})
	if err != nil {
		return err
	}
	return tx.PurgeSearch()
}

// blankCopy erases a summary and a result if they are the question's, and then says so in the summary. In a stored reply the
// result may be cut short, and the summary may follow a warning.
func (b *blanking) blankCopy(summary, result *string) {
	erased := b.t.questionOnly
	if b.summary != "" && strings.HasSuffix(*summary, b.summary) {
		*summary, erased = "", true
	}
	if *result != "" && strings.HasPrefix(b.result, strings.TrimSuffix(*result, CutMark)) {
		*result, erased = "", true
	}
	if erased && *summary == "" {
		*summary = blankedSummary
	}
}

// blankTask erases the question's text from its task's history and status message. A task that only carries the question also
// has its prompt as a title.
func (tx *tx) blankTask(b *blanking) error {
	t := b.t
	err := tx.Exec(`UPDATE events SET note = '' WHERE task_id = $1 AND (kind IN ($2, $3) AND subject_id = $4 OR field = $5 AND note = $6)`,
		t.id, EventAgreed, EventSettled, b.q.id, PropAskedOf, b.q.prompt)
	if err != nil {
		return err
	}
	if t.statusMessage == b.sentBack {
		t.statusMessage = ""
	}
	if !t.questionOnly {
		return tx.save(t)
	}
	t.title = blankedPrompt
	if err := tx.save(t); err != nil {
		return err
	}
	err = tx.Exec(`UPDATE events SET old_value = '', new_value = $2 WHERE task_id = $1 AND (kind = $3 OR field = $4)`,
		t.id, blankedPrompt, EventCreated, PropTitle)
	if err != nil {
		return err
	}
	return tx.indexTask(t)
}

// blankTerms erases the words of the question, and of the outcome that came from it, from search.
func (tx *tx) blankTerms(b *blanking) error {
	if err := tx.replaceTerms(questionTerms, b.q.id); err != nil {
		return err
	}
	if err := tx.replaceTerms(outcomeTerms, b.t.id); err != nil {
		return err
	}
	return tx.PurgeSearch()
}

func (tx *tx) blankReplies(b *blanking) (err error) {
	b.blanked, err = tx.showQuestion(b.q.id)
	if err != nil {
		return err
	}
	return tx.editReplies(b.t.project, b.blankReply)
}

// blankReply erases the question from a handle's stored reply, and reports whether that showed its task at all.
func (b *blanking) blankReply(r *HandleReply) (found bool) {
	blankRelative := func(key string, status Status, title, summary, result *string) {
		if key != b.t.key() {
			return
		}
		found = true
		if b.t.questionOnly {
			*title = blankedPrompt
		}
		if status.Ended() {
			if b.summary != "" && strings.HasSuffix(*summary, CutMark) {
				*summary = b.summary // too little may be left to tell whose it is
			}
			b.blankCopy(summary, result)
		}
	}
	blankQuestion := func(q *Question) {
		if q != nil && q.ID == b.q.publicID {
			*q, found = b.blanked, true
		}
	}
	blankCard := func(c *Card) {
		outcome := c.Outcome
		if outcome == nil {
			outcome = new(Outcome)
		}
		blankRelative(c.Key, c.Status, &c.Title, &outcome.Summary, &outcome.Result)
		if c.Key == b.t.key() && c.StatusMessage == b.sentBack {
			c.StatusMessage = ""
		}
		if c.Asking != nil && c.Asking.ID == b.q.publicID {
			c.Asking.Prompt = blankedPrompt
		}
		for i := range c.BlockedBy {
			s := &c.BlockedBy[i]
			blankRelative(s.Key, s.Status, &s.Title, &s.Summary, &s.Result)
		}
	}
	blankQuestion(r.Waited.Question)
	for i := range r.Waited.Tasks {
		blankCard(&r.Waited.Tasks[i])
	}
	if r.Task == nil {
		return found
	}
	blankCard(&r.Task.Card)
	for i := range r.Task.Questions {
		blankQuestion(&r.Task.Questions[i])
	}
	for i := range r.Task.Subtasks {
		s := &r.Task.Subtasks[i]
		blankRelative(s.Key, s.Status, &s.Title, &s.Summary, &s.Result)
	}
	for i := range r.Task.Earlier {
		o := &r.Task.Earlier[i]
		blankRelative(r.Task.Key, o.Status, &r.Task.Title, &o.Summary, &o.Result)
	}
	return found
}

// blankNotice erases the question from a queued notice, and reports whether that could have held it.
func (b *blanking) blankNotice(n *notify.Notice) bool {
	if n.Task != b.t.key() {
		return false
	}
	if n.Question == b.q.publicID {
		n.Text, n.Note = blankedPrompt, ""
	}
	if n.Note == b.q.prompt || n.Note == b.summary {
		n.Note = ""
	}
	if b.t.questionOnly {
		n.Title = blankedPrompt
	}
	if b.t.questionOnly && (n.Event == EventCreated || n.Field == PropTitle) {
		n.Before, n.After = "", blankedPrompt
	}
	return true
}
