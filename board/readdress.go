package board

import (
	"cmp"
	"context"
	"slices"

	"docket/board/approval"
	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/notify"
)

// nobodyCanAnswer is an SQL condition: none of the addressees of the question q can answer it.
const nobodyCanAnswer = `NOT EXISTS (SELECT 1 FROM addressees e CROSS JOIN actors o CROSS JOIN projects p
	WHERE e.question_id = q.id AND o.id = e.person_id AND p.id = q.project_id AND ` + approval.CanDecide + `)`

// Readdress gives an open question to other people, when none of those whom it names can answer it any more. Under a
// policy it adds them, so that approvals already given stand, and they must be people who may approve. Only admins can.
func (b *Board) Readdress(ctx context.Context, a Actor, id string, to []string) (Question, error) {
	return inTxResult(ctx, b, a, store.Write, func(tx *tx) (Question, error) {
		q, t, err := tx.findQuestion(id)
		if err != nil {
			return Question{}, err
		}
		tally, err := tx.tally(q, t)
		if err != nil {
			return Question{}, err
		}
		if err := tx.mayReaddress(q, tally); err != nil {
			return Question{}, err
		}
		if err := refusal.CheckPresent("list of people to ask", textutil.Join(to)); err != nil {
			return Question{}, err
		}
		if err := refusal.CheckCount("people to ask", len(to), refusal.MaxFields); err != nil {
			return Question{}, err
		}
		people, err := sliceutil.Map(to, func(name string) (store.RowID, error) { return tx.addressee(t.project, name) })
		if err != nil {
			return Question{}, err
		}
		if tally != nil {
			if slices.ContainsFunc(people, func(id store.RowID) bool { return tally.Unnarrowed().Excludes(id) != "" }) {
				return Question{}, tally.Refuse("Only somebody who may approve can be asked.")
			}
			people = append(tally.Eligible(), people...)
		}
		if err := tx.readdress(q, t, sliceutil.Unique(people)); err != nil {
			return Question{}, err
		}
		return tx.showQuestion(q.id)
	})
}

func (tx *tx) mayReaddress(q *question, tally *approval.Tally) error {
	if err := tx.Me.MustBeAdmin("readdress a question"); err != nil {
		return err
	}
	if err := tx.mustBeUnanswered(q); err != nil {
		return err
	}
	stranded, err := tx.isStranded(q, tally)
	if err != nil {
		return err
	}
	able := q.to
	if tally != nil {
		able = tally.Eligible()
	}
	switch {
	case stranded && tally != nil && !q.readdressingCouldMeet(tally):
		return Conflict.Errorf("Too few people may approve this under the project's policy, whoever is asked. Change the policy, or who is in the project.")
	case stranded:
		return nil
	}
	names, err := sliceutil.Map(able, tx.NameOf)
	if err != nil {
		return err
	}
	return Conflict.Errorf("This question can be answered by %s, so it stays as it is.", cmp.Or(textutil.Join(names), "any member"))
}

// readdressingCouldMeet reports whether a question would have enough approvers if its asker had not narrowed it.
func (q *question) readdressingCouldMeet(tally *approval.Tally) bool {
	return q.kind != Review && tally.Unnarrowed().CanBeMet()
}

// readdress replaces a question's addressees, and tells the new ones as if it had just been asked.
func (tx *tx) readdress(q *question, t *task, people []store.RowID) error {
	before, err := sliceutil.Map(q.to, tx.NameOf)
	if err != nil {
		return err
	}
	after, err := sliceutil.Map(people, tx.NameOf)
	if err != nil {
		return err
	}
	if err := tx.Exec(`DELETE FROM addressees WHERE question_id = $1`, q.id); err != nil {
		return err
	}
	if err := tx.setAddressees(q.id, people); err != nil {
		return err
	}
	newcomers := slices.DeleteFunc(slices.Clone(people), func(id store.RowID) bool { return id == tx.Cause || slices.Contains(q.to, id) })
	q.to = people
	if _, err := tx.trackApprovers(q, t); err != nil {
		return err
	}
	if err := tx.trackStuck(t); err != nil {
		return err
	}
	e := store.Event{Kind: EventChanged, Field: PropAskedOf, Before: textutil.Join(before), After: textutil.Join(after), Note: q.prompt}
	if err := tx.record(t, e); err != nil {
		return err
	}
	return tx.queueQuestionNotice(q, t, notify.ReasonAsked, notify.Audience{People: newcomers})
}

// isStranded reports whether an open question names people of whom none can answer it any more. A question for an imported
// person without an account is not stranded, since admins answer those. Under a policy it is stranded if too few may
// approve it, and admins stand in for nobody.
func (tx *tx) isStranded(q *question, tally *approval.Tally) (bool, error) {
	if tally != nil {
		return q.state == Unanswered && !tally.CanBeMet(), nil
	}
	if q.state != Unanswered || len(q.to) == 0 || q.toStandIn {
		return false, nil
	}
	return tx.Exists(`SELECT 1 FROM questions q WHERE q.id = $1 AND `+nobodyCanAnswer, q.id)
}

// answerers are the people who can be asked in a project, by name.
func (tx *tx) answerers(p *project) ([]Who, error) {
	return sqldb.All(tx.SQL, store.ScanWho,
		store.WhoQuery+` CROSS JOIN projects p WHERE a.id = o.id AND p.id = $1 AND `+approval.CanDecide+` ORDER BY a.name_key, a.id`, p.ID)
}

// replacementsFor lists those to whom a stranded question can be readdressed.
func (tx *tx) replacementsFor(q *question, t *task) ([]Who, error) {
	tally, err := tx.tally(q, t)
	switch {
	case err != nil:
		return nil, err
	case tally == nil:
		return tx.answerers(t.project)
	case !q.readdressingCouldMeet(tally):
		return nil, nil
	}
	return approval.People(tx.Tx, slices.DeleteFunc(tally.Unnarrowed().Eligible(), func(id store.RowID) bool { return slices.Contains(q.to, id) }))
}

// trackApprovers stores for whom an open question waits under a policy, and returns those for whom it did not before.
func (tx *tx) trackApprovers(q *question, t *task) (newcomers []store.RowID, _ error) {
	tally, err := tx.tally(q, t)
	if err != nil || tally == nil && q.approvalsNeeded == 0 {
		return nil, err
	}
	return approval.Track(tx.Tx, q.id, tally)
}

// applyPolicy follows a change to an open question's approvals, to the policy or to people's rights. It tells those who are newly
// awaited. It never ends the question, since only a person's approval may.
func (tx *tx) applyPolicy(q *question, t *task) error {
	newcomers, err := tx.trackApprovers(q, t)
	if err != nil {
		return err
	}
	if err := tx.updateStuckRows(t); err != nil {
		return err
	}
	newcomers = slices.DeleteFunc(newcomers, func(id store.RowID) bool { return id == tx.Cause })
	if len(newcomers) == 0 {
		return nil
	}
	return tx.queueQuestionNotice(q, t, notify.ReasonAsked, notify.Audience{People: newcomers})
}
