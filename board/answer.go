package board

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"docket/board/account"
	"docket/board/approval"
	"docket/board/form"
	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/standing"
)

// NewAnswer is a reply to a question.
type NewAnswer struct {
	Question string `json:"Question"`
	// Decline refuses the question. For an approval or a review that needs a Note or an edit.
	// Whatever else was entered is added to the note, unchecked.
	Decline bool   `json:"Decline"`
	Note    string `json:"Note"`
	// Value answers a choice or a text.
	Value string `json:"Value"`
	// Values answers a form, by field. A field that is left out takes its default.
	Values map[string]form.Value `json:"Values"`
	// ExactAction is the text of an editable approval, or a review's result, as the person left it.
	ExactAction *string `json:"ExactAction"`
	RequestID   string  `json:"RequestID"`
	// Standing makes a standing permission with the approval of a permission prompt.
	Standing standing.Choice `json:"Standing,omitzero"`
	// EditHidden says that the page was not showing ExactAction. The answer is then refused if that text was edited, so
	// that nobody approves an edit which they could not see.
	EditHidden bool `json:"EditHidden,omitzero"`
	// PastBlockers holds the keys of the unmet blockers that the person agreed to ignore. A review can be accepted only
	// if every unmet blocker is listed.
	PastBlockers []string `json:"PastBlockers,omitzero"`
	// Shown is the [Question.TextID] of the text that the person was shown. An approval is refused with a [Conflict] if the
	// text has been edited since.
	Shown string `json:"Shown,omitzero"`
}

// AnswerQuestion accepts or declines a question. If two people answer at once, one wins and the other gets a [Conflict]
// that names the winner. Under a policy, accepting adds one approval, and the question stays open until enough count.
func (b *Board) AnswerQuestion(ctx context.Context, a Actor, n NewAnswer) (Question, error) {
	return inTxResult(ctx, b, a, store.Write|store.OpenToSubmitters, func(tx *tx) (Question, error) {
		q, t, err := tx.findQuestion(n.Question)
		if err != nil {
			return Question{}, err
		}
		r, err := findRequest(tx, n.RequestID, n)
		if err != nil {
			return Question{}, err
		}
		if r.seen() {
			return tx.showQuestion(q.id)
		}
		if err := tx.answer(q, t, n); err != nil {
			return Question{}, err
		}
		if err := tx.makeStanding(q, t, n.Standing); err != nil {
			return Question{}, err
		}
		if err := tx.saveRequest(r, t, q.publicID); err != nil {
			return Question{}, err
		}
		return tx.showQuestion(q.id)
	})
}

// PropExactAction is the Field of an [EventAgreed] whose author edited the text.
const PropExactAction Property = "exact_action"

// answer checks a reply and the caller's right to give it, and then ends the question, unless a policy needs more approvals.
func (tx *tx) answer(q *question, t *task, n NewAnswer) error {
	tally, err := tx.tally(q, t)
	if err != nil {
		return err
	}
	if err := q.mayBeAnsweredBy(tx.Me, tally); err != nil {
		return err
	}
	if err := tx.mustBeUnanswered(q); err != nil {
		return err
	}
	if err := refusal.CheckSize("note", n.Note, refusal.MaxBody); err != nil {
		return err
	}
	if !n.Decline && n.Shown != q.textID(q.approvedAction()) {
		return Conflict.Errorf("The text has been edited since it was shown to you, so nothing was decided. Read it as it is now, and decide again.")
	}
	edited := q.editable && q.isEdit(n)
	if n.EditHidden && edited {
		return Conflict.Errorf("The form held an edit that the page was not showing, so nothing was decided. Read the edit, and decide again.")
	}
	q.state, q.note, q.endedBy = Accepted, strings.TrimSpace(n.Note), tx.Me.PersonID
	if tx.Me.IsAssistant() {
		q.relayedBy = tx.Me.ID
	}
	if n.Decline {
		err = q.decline(n)
	} else {
		err = q.accept(n)
	}
	if err != nil {
		return err
	}
	if q.kind == Review && q.state == Accepted {
		if err := tx.mustHaveConfirmedBlockers(t, n.PastBlockers); err != nil {
			return err
		}
	}
	if tally != nil && q.state == Accepted {
		return tx.agree(q, t, tally, edited)
	}
	return tx.settle(q, t)
}

// agree adds the caller's approval under a policy. q holds their checked answer, which ends the question if enough have now agreed.
func (tx *tx) agree(q *question, t *task, tally *approval.Tally, edited bool) error {
	if tally.Agreed(tx.Me.ID) && !edited && !tally.Met() {
		return Conflict.Errorf("You have already approved this. It needs %s from others.", textutil.Plural(tally.Needed-tally.Count(), "more approval"))
	}
	if err := tx.confirmWithPasskey(q, t, tally); err != nil {
		return err
	}
	if err := tally.Add(q.note, edited); err != nil {
		return err
	}
	e := store.Event{
		Kind: EventAgreed, Subject: q.id, After: fmt.Sprintf("%d of %d", tally.Count(), tally.Needed), Note: textutil.Excerpt(q.note, refusal.MaxLine),
	}
	if edited {
		e.Field, q.editedBy = PropExactAction, tx.Me.ID
	}
	if err := tx.record(t, e); err != nil {
		return err
	}
	if tally.Met() {
		return tx.settle(q, t)
	}
	if err := tx.Exec(`UPDATE questions SET edited = $2, edited_by = $3 WHERE id = $1`, q.id, q.edited, q.editedBy); err != nil {
		return err
	}
	if err := tx.applyPolicy(q, t); err != nil {
		return err
	}
	return tx.save(t)
}

// confirmWithPasskey demands the caller's passkey for the text that they approve, if the policy needs that. It uses the passkey's
// assertion up, so it comes after every other check.
func (tx *tx) confirmWithPasskey(q *question, t *task, tally *approval.Tally) error {
	if !tally.Passkey {
		return nil
	}
	excluded, err := tx.exclusion(tally)
	if err != nil {
		return err
	}
	if excluded != "" {
		return Forbidden.Errorf("%s", excluded.Message())
	}
	act := "approve " + textutil.Quote(q.prompt) + " on " + t.key()
	if q.kind == Review {
		act = "accept the work on " + t.key()
	}
	return account.RequirePasskey(tx.Tx, account.Purpose{Act: act, Detail: q.publicID + "\n" + q.approvedAction()})
}

// mayBeAnsweredBy refuses a caller who sees the question but may not answer it. tally is nil if no policy governs the question.
func (q *question) mayBeAnsweredBy(c store.Caller, tally *approval.Tally) error {
	switch {
	case c.Kind != store.PersonActor && (q.kind.IsDecision() || !c.IsAssistant()):
		return Forbidden.Errorf("Only a signed-in person can decide this %s; no token can.", q.kind)
	case c.IsAssistant() && !c.MayAnswer:
		return Forbidden.Errorf("This token was not granted may-answer, so a person must answer.")
	case tally != nil:
		if excluded := tally.Excludes(c.ID); excluded != "" {
			return Forbidden.Errorf("%s", excluded.Message())
		}
	case len(q.to) > 0 && !slices.Contains(q.to, c.PersonID) && (!q.toStandIn || c.Role != Admin):
		return Forbidden.Errorf("This question is for somebody else.")
	}
	return nil
}

func (tx *tx) mustBeUnanswered(q *question) error {
	switch q.state {
	case Unanswered:
		return nil
	case Expired:
		return Conflict.Errorf("This question has expired.")
	case Withdrawn:
		return Conflict.Errorf("This question was withdrawn.")
	default:
		if tx.Me.SubmitOnly {
			return Conflict.Errorf("This question has already been %s.", q.state)
		}
		name, err := tx.NameOf(q.endedBy)
		if err != nil {
			return err
		}
		return Conflict.Errorf("%s has already %s this question.", name, q.state)
	}
}

// accept checks that the answer fits the question's kind, and copies it into q.
func (q *question) accept(n NewAnswer) (err error) {
	switch {
	case n.Value != "" && q.kind != Choice && q.kind != Text:
		return Invalid.Errorf("Only a choice or a text is answered with a value. A form takes values, by field.")
	case len(n.Values) > 0 && q.kind != Form:
		return Invalid.Errorf("Only a form is answered with values. A choice or a text takes one value.")
	}
	switch q.kind {
	case Choice:
		i := textutil.Finder(q.options)(n.Value)
		if i < 0 {
			return Invalid.Errorf("Choose one of: %s.", textutil.QuoteAll(q.options))
		}
		q.value = q.options[i]
	case Text:
		q.value = n.Value
		return cmp.Or(refusal.CheckSize("answer", n.Value, refusal.MaxBody), refusal.CheckPresent("answer", n.Value))
	case Form:
		q.values, err = form.Read(q.fields, n.Values)
	default:
		if q.isEdit(n) {
			return q.edit(textutil.LineEnds.Replace(*n.ExactAction))
		}
	}
	return err
}

// edit checks and keeps a person's edit of the exact action. If the original had CRLF line endings, so does the edit,
// and if it was a JSON object or array, the edit must be valid JSON.
func (q *question) edit(text string) error {
	if !q.editable {
		return Invalid.Errorf("This action cannot be edited. Approve it as it is, or decline with a note.")
	}
	if n := strings.Count(q.exactAction, "\r\n"); n > 0 && n == strings.Count(q.exactAction, "\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	err := refusal.CheckSize("result", text, refusal.MaxResult)
	if q.kind == Approval {
		err = cmp.Or(refusal.CheckSize("exact action", text, refusal.MaxBody), refusal.CheckPresent("exact action", text))
	}
	if err != nil {
		return err
	}
	if original := strings.TrimSpace(q.exactAction); json.Valid([]byte(original)) && strings.ContainsAny(original[:1], "{[") {
		if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
			return Invalid.Errorf("This was JSON and must stay JSON: %s.", err)
		}
	}
	q.edited = &text
	if q.textID(text) == "" {
		q.edited = nil
	}
	return nil
}

// isEdit reports whether the person changed the text that they were shown. It ignores line endings, which browsers rewrite
// in every form that they send.
func (q *question) isEdit(n NewAnswer) bool {
	return n.ExactAction != nil && q.textID(*n.ExactAction) != n.Shown
}

// decline marks the question declined, and appends to the note whatever the person had entered. In the note, the
// assistant reads that as feedback and cannot mistake it for an answer.
func (q *question) decline(n NewAnswer) error {
	q.state = Declined
	if entered := q.entered(n); entered != "" {
		q.note = strings.TrimLeft(q.note+"\n\n"+entered, "\n")
	}
	if q.kind.IsDecision() && q.note == "" {
		return Invalid.Errorf("Add a note that says why you decline, or what should change.")
	}
	return refusal.CheckSize("note, with what else you entered,", q.note, refusal.MaxBody)
}

// entered describes what a person typed or changed in a question's form. It is empty if they changed nothing.
func (q *question) entered(n NewAnswer) string {
	if q.isEdit(n) {
		return "Edited before declining (not approved):\n" + textutil.LineEnds.Replace(*n.ExactAction)
	}
	var lines []string
	if strings.TrimSpace(n.Value) != "" {
		lines = append(lines, n.Value)
	}
	for _, f := range q.fields {
		if text := textutil.Join(n.Values[f.Name].Texts()); strings.TrimSpace(text) != "" && text != textutil.Join(f.Default.Texts()) {
			lines = append(lines, f.Name+": "+text)
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return "Entered before declining:\n" + strings.Join(lines, "\n")
}
