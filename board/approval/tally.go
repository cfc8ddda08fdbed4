package approval

import (
	"slices"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/policy"
)

// Question is what a policy needs to know of an approval or a review.
type Question struct {
	// ID is zero for one that is not stored yet.
	ID     store.RowID
	TaskID store.RowID
	Review bool
	// AskedBy is zero if the board asked. Owner is the person on whose behalf an assistant or the board did.
	AskedBy, Owner store.RowID
	// To are those whom the asker named.
	To []store.RowID
}

// Tally is how an open question stands under its project's present policy.
type Tally struct {
	policy.Case[store.RowID]
	tx         *store.Tx
	questionID store.RowID
	valid      []Approval
}

// TallyOf works out a question's tally. Its project must have a policy.
func TallyOf(tx *store.Tx, p *store.ProjectRow, q Question) (*Tally, error) {
	named, err := tx.QueryIDs(`SELECT person_id FROM approvers WHERE project_id = $1`, p.ID)
	if err != nil {
		return nil, err
	}
	t := &Tally{tx: tx, questionID: q.ID}
	t.Case, err = caseOf(tx, p, p.Policy, named, q)
	if err != nil {
		return nil, err
	}
	if p.Policy.NotOwn {
		t.Own, err = q.own(tx)
		if err != nil {
			return nil, err
		}
	}
	return t, t.loadApprovals()
}

// caseOf gathers the people of a question under a policy, without its approvals. A review goes to the policy's approvers. If
// it names none, the project's reviewers narrow the review as they do without a policy, but the admins do not stand in for them.
func caseOf(tx *store.Tx, p *store.ProjectRow, rule policy.Policy, named []store.RowID, q Question) (c policy.Case[store.RowID], err error) {
	c = policy.Case[store.RowID]{Policy: rule, Named: named}
	c.Members, err = tx.QueryIDs(`SELECT o.id FROM actors o CROSS JOIN projects p
		WHERE p.id = $1 AND o.owner_id IS NULL AND `+CanDecide+` ORDER BY o.name_key, o.id`, p.ID)
	switch {
	case err != nil:
	case !q.Review:
		c.Asked = q.To
	case len(named) == 0:
		c.Asked, err = tx.QueryIDs(`SELECT person_id FROM members WHERE project_id = $1 AND reviewer`, p.ID)
	}
	return c, err
}

func (t *Tally) loadApprovals() error {
	rows, err := Of(t.tx, t.questionID)
	t.valid, t.Given = rows.Valid(), nil
	for _, a := range t.valid {
		t.Given = append(t.Given, policy.Given[store.RowID]{By: a.By.ID, Passkey: a.Passkey})
	}
	return err
}

// Approvals lists those that count, oldest first.
func (t *Tally) Approvals() (counted []Approval) {
	for _, a := range t.valid {
		if t.Agreed(a.By.ID) {
			counted = append(counted, a)
		}
	}
	return counted
}

// Refuse returns a refusal that goes on from a sentence to say who may approve, whomever the question names.
func (t *Tally) Refuse(sentence string) error {
	names, err := namesOf(t.tx, t.Unnarrowed().Eligible())
	if err != nil {
		return err
	}
	return refusal.Invalid.Errorf("%s The project's policy needs %s, and those who may approve this are: %s.",
		sentence, textutil.Plural(t.Needed, "approval"), names)
}

// Add stores the caller's approval in place of any that they gave before. If they edited the text, it voids everybody's.
// The caller has checked that they may approve, and their passkey if the policy needs one.
func (t *Tally) Add(note string, edited bool) error {
	tx := t.tx
	err := tx.Exec(`UPDATE approvals SET void = TRUE WHERE question_id = $1 AND NOT imported AND (person_id = $2 OR $3)`, t.questionID, tx.Me.ID, edited)
	if err != nil {
		return err
	}
	given := Approval{By: store.Who{ID: tx.Me.ID}, At: tx.Now.Time(), Note: note, Passkey: t.Passkey}
	if err := Insert(tx, t.questionID, Row{Approval: given}); err != nil {
		return err
	}
	return t.loadApprovals()
}

// Track stores what lists and notices need of an open question's tally, which is nil if no policy governs it. It returns those
// for whom the question did not wait before.
func Track(tx *store.Tx, questionID store.RowID, t *Tally) (newcomers []store.RowID, _ error) {
	var c policy.Case[store.RowID]
	if t != nil {
		c = t.Case
	}
	err := tx.Exec(`UPDATE questions SET approvals_needed = $2, too_few_approvers = $3
		WHERE id = $1 AND (approvals_needed <> $2 OR too_few_approvers <> $3)`, questionID, c.Needed, !c.CanBeMet())
	if err != nil {
		return nil, err
	}
	stored, err := AwaitedBy(tx, questionID)
	if err != nil {
		return nil, err
	}
	wanted := c.ToAct()
	err = sliceutil.ForEach(without(stored, wanted), func(person store.RowID) error {
		return tx.Exec(`DELETE FROM awaited WHERE question_id = $1 AND person_id = $2`, questionID, person)
	})
	if err != nil {
		return nil, err
	}
	newcomers = without(wanted, stored)
	return newcomers, sliceutil.ForEach(newcomers, func(person store.RowID) error {
		return tx.Exec(`INSERT INTO awaited (question_id, person_id) VALUES ($1, $2)`, questionID, person)
	})
}

// AwaitedBy lists those for whom a question waits under a policy, as [Track] last stored them.
func AwaitedBy(tx *store.Tx, questionID store.RowID) ([]store.RowID, error) {
	return tx.QueryIDs(`SELECT person_id FROM awaited WHERE question_id = $1 ORDER BY person_id`, questionID)
}

// Close fixes the approvals of a question that is ending, and the number needed. Its tally is nil if no policy governs it.
func Close(tx *store.Tx, questionID store.RowID, t *Tally) error {
	needed := 0
	w := new(sqldb.Where)
	w.And(`question_id = ?`, questionID)
	if t != nil {
		needed = t.Needed
		for _, a := range t.Approvals() {
			w.And(`person_id <> ?`, a.By.ID)
		}
	}
	if err := tx.Exec(`UPDATE approvals SET void = TRUE`+w.String(), w.Args...); err != nil {
		return err
	}
	// An answer given on this board takes nothing from a file, not even a note.
	if err := tx.Exec(`DELETE FROM approvals WHERE question_id = $1 AND imported`, questionID); err != nil {
		return err
	}
	if err := tx.Exec(`DELETE FROM awaited WHERE question_id = $1`, questionID); err != nil {
		return err
	}
	return tx.Exec(`UPDATE questions SET approvals_needed = $2, too_few_approvers = FALSE WHERE id = $1`, questionID, needed)
}

func without(people, others []store.RowID) []store.RowID {
	return slices.DeleteFunc(slices.Clone(people), func(id store.RowID) bool { return slices.Contains(others, id) })
}
