package approval

import (
	"cmp"
	"slices"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/policy"
)

// PropPolicy names a change of policy in a project's history. Before and After are as [Policy.String] gives them.
const PropPolicy store.Property = "policy"

// CanDecide is an SQL condition: the person o can answer questions in the project p.
const CanDecide = `o.disabled_at IS NULL AND o.role IN ('admin', 'member') AND ` + store.InProject

// Policy is a project's policy with the people whom it names.
type Policy struct {
	policy.Policy
	// Approvers are in order of name, and include any who have since lost access. If there are none, any member may approve.
	Approvers []store.Who
}

// NewPolicy describes a policy that replaces a project's. One that needs no approvals removes it.
type NewPolicy struct {
	policy.Policy
	// Approvers are people's emails or names.
	Approvers []string
}

// Candidate is a person whom a policy could name, or does.
type Candidate struct {
	store.Who
	// Named is set if the present policy names them.
	Named bool
	// CanDecide is false for a named approver who has become a viewer, been disabled or left the project.
	CanDecide  bool
	HasPasskey bool
}

// String gives every value of the policy, as in "2 approvals from ana@example.com, ben@example.com, each with a passkey".
func (p Policy) String() string {
	if !p.IsSet() {
		return "none"
	}
	var addresses []string
	for _, who := range p.Approvers {
		addresses = append(addresses, who.Address())
	}
	slices.Sort(addresses)
	text := textutil.Plural(p.Needed, "approval") + " from " + cmp.Or(textutil.Join(addresses), "any member")
	if p.NotOwn {
		text += ", never of one's own request"
	}
	if p.Passkey {
		text += ", each with a passkey"
	}
	return text
}

// Check refuses values that no project could take.
func (n NewPolicy) Check() error {
	if n.Needed < 0 || n.Needed > policy.MaxNeeded {
		return refusal.Invalid.Errorf("A policy needs from 1 to %d approvals. 0 removes it.", policy.MaxNeeded)
	}
	return refusal.CheckCount("approvers", len(n.Approvers), refusal.MaxFields)
}

// PolicyOf loads a project's policy.
func PolicyOf(tx *store.Tx, p *store.ProjectRow) (Policy, error) {
	if !p.Policy.IsSet() {
		return Policy{}, nil
	}
	named, err := sqldb.All(tx.SQL, store.ScanWho,
		store.WhoQuery+` WHERE a.id IN (SELECT person_id FROM approvers WHERE project_id = $1) ORDER BY a.name_key, a.id`, p.ID)
	return Policy{p.Policy, named}, err
}

// Candidates lists, by name, those who can answer questions in a project and those whom its policy names.
func Candidates(tx *store.Tx, p *store.ProjectRow) ([]Candidate, error) {
	const named = `EXISTS (SELECT 1 FROM approvers n WHERE n.project_id = p.id AND n.person_id = o.id)`
	const canDecide = `o.owner_id IS NULL AND ` + CanDecide
	all, err := sqldb.All(tx.SQL, func(r sqldb.Row) (c Candidate, err error) {
		err = r.Scan(&c.ID, &c.Named, &c.CanDecide, &c.HasPasskey)
		return c, err
	}, `SELECT o.id, `+named+`, `+canDecide+`, EXISTS (SELECT 1 FROM passkeys k WHERE k.person_id = o.id)
		FROM actors o CROSS JOIN projects p WHERE p.id = $1 AND (`+named+` OR `+canDecide+`) ORDER BY o.name_key, o.id`, p.ID)
	if err != nil {
		return nil, err
	}
	return sliceutil.Map(all, func(c Candidate) (_ Candidate, err error) {
		c.Who, err = whoIs(tx, c.ID)
		return c, err
	})
}

// MustBeMeetable refuses a policy under which no approval, or no review, could pass. A missing passkey is no obstacle, since its
// approver can add one.
func MustBeMeetable(tx *store.Tx, p *store.ProjectRow, wanted Policy) error {
	if !wanted.IsSet() {
		return nil
	}
	for _, review := range []bool{false, true} {
		c, err := caseOf(tx, p, wanted.Policy, idsOf(wanted.Approvers), Question{Review: review})
		if err != nil {
			return err
		}
		if c.CanBeMetForSomeAsker() {
			continue
		}
		names, err := namesOf(tx, c.Eligible())
		if err != nil {
			return err
		}
		needs := "Nobody could meet this policy. It needs " + textutil.Plural(wanted.Needed, "approval")
		switch {
		case review:
			return refusal.Invalid.Errorf("%s, and the reviewers of %s who could give them for a review are: %s. Name approvers, or add reviewers.",
				needs, p.Key, names)
		case c.CanBeMet():
			return refusal.Invalid.Errorf("%s from people other than the asker, and %s has only: %s. Add a member, or ask for less.", needs, p.Key, names)
		}
		return refusal.Invalid.Errorf("%s, and those who could approve are: %s. Add approvers, or ask for fewer.", needs, names)
	}
	return nil
}

// Store replaces a project's policy, unchecked and unrecorded.
func Store(tx *store.Tx, p *store.ProjectRow, wanted Policy) error {
	p.Policy = wanted.Policy
	err := tx.Exec(`UPDATE projects SET approvals_needed = $2, approvals_not_own = $3, approvals_need_passkey = $4 WHERE id = $1`,
		p.ID, wanted.Needed, wanted.NotOwn, wanted.Passkey)
	if err != nil {
		return err
	}
	if err := tx.Exec(`DELETE FROM approvers WHERE project_id = $1`, p.ID); err != nil {
		return err
	}
	return sliceutil.ForEach(sliceutil.Unique(idsOf(wanted.Approvers)), func(person store.RowID) error {
		return tx.Exec(`INSERT INTO approvers (project_id, person_id) VALUES ($1, $2)`, p.ID, person)
	})
}

// People names the people of a list such as [policy.Case.Awaited].
func People(tx *store.Tx, ids []store.RowID) ([]store.Who, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return sliceutil.Map(ids, func(id store.RowID) (store.Who, error) { return whoIs(tx, id) })
}

func idsOf(people []store.Who) (ids []store.RowID) {
	for _, who := range people {
		ids = append(ids, who.ID)
	}
	return ids
}

func whoIs(tx *store.Tx, id store.RowID) (store.Who, error) {
	who, err := tx.Who(id)
	if who == nil {
		return store.Who{}, err
	}
	return *who, nil
}

// namesOf lists people for a refusal.
func namesOf(tx *store.Tx, people []store.RowID) (string, error) {
	names, err := sliceutil.Map(people, tx.NameOf)
	return cmp.Or(textutil.Join(names), "nobody"), err
}
