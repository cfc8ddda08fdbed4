package board

import (
	"cmp"
	"context"
	"slices"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/notify"
)

// canAnswer is an SQL condition: the person o can answer questions in the project p.
const canAnswer = `o.disabled_at IS NULL AND o.role IN ('admin', 'member') AND ` + store.InProject

// nobodyCanAnswer is an SQL condition: none of the addressees of the question q can answer it.
const nobodyCanAnswer = `NOT EXISTS (SELECT 1 FROM addressees e CROSS JOIN actors o CROSS JOIN projects p
	WHERE e.question_id = q.id AND o.id = e.person_id AND p.id = q.project_id AND ` + canAnswer + `)`

// Readdress gives an open question to other people, when none of those whom it names can answer it any more. Only admins
// can.
func (b *Board) Readdress(ctx context.Context, a Actor, id string, to []string) (Question, error) {
	return inTxResult(ctx, b, a, store.Write, func(tx *tx) (Question, error) {
		q, t, err := tx.findQuestion(id)
		if err != nil {
			return Question{}, err
		}
		if err := tx.mayReaddress(q); err != nil {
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
		if err := tx.readdress(q, t, sliceutil.Unique(people)); err != nil {
			return Question{}, err
		}
		return tx.showQuestion(q.id)
	})
}

func (tx *tx) mayReaddress(q *question) error {
	if err := tx.Me.MustBeAdmin("readdress a question"); err != nil {
		return err
	}
	if err := tx.mustBeUnanswered(q); err != nil {
		return err
	}
	stranded, err := tx.isStranded(q)
	if err != nil {
		return err
	}
	if stranded {
		return nil
	}
	names, err := sliceutil.Map(q.to, tx.NameOf)
	if err != nil {
		return err
	}
	return Conflict.Errorf("This question can be answered by %s, so it stays as it is.", cmp.Or(textutil.Join(names), "any member"))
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
	if err := tx.trackStuck(t); err != nil {
		return err
	}
	e := store.Event{Kind: EventChanged, Field: PropAskedOf, Before: textutil.Join(before), After: textutil.Join(after), Note: q.prompt}
	if err := tx.record(t, e); err != nil {
		return err
	}
	newcomers := slices.DeleteFunc(slices.Clone(people), func(id store.RowID) bool { return id == tx.Cause || slices.Contains(q.to, id) })
	return tx.queueQuestionNotice(q, t, notify.ReasonAsked, notify.Audience{People: newcomers})
}

// isStranded reports whether an open question names people of whom none can answer it any more. A question for an imported
// person without an account is not stranded, since admins answer those.
func (tx *tx) isStranded(q *question) (bool, error) {
	if q.state != Unanswered || len(q.to) == 0 || q.toStandIn {
		return false, nil
	}
	return tx.Exists(`SELECT 1 FROM questions q WHERE q.id = $1 AND `+nobodyCanAnswer, q.id)
}

// answerers are the people who can be asked in a project, by name.
func (tx *tx) answerers(p *project) ([]Who, error) {
	return sqldb.All(tx.SQL, store.ScanWho,
		store.WhoQuery+` CROSS JOIN projects p WHERE a.id = o.id AND p.id = $1 AND `+canAnswer+` ORDER BY a.name_key, a.id`, p.ID)
}
