package account

import (
	"context"
	"fmt"
	"strconv"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/wake"
)

// Membership is a person's place in one project.
type Membership string

// The memberships.
const (
	// NoMembership lets a person see the project only if it is not private.
	NoMembership Membership = "none"
	// PlainMembership lets a person see the project even if it is private.
	PlainMembership Membership = "member"
	// ReviewerMembership is a membership whose holder is also sent the project's reviews. Without reviewers, any member may decide
	// them.
	ReviewerMembership Membership = "reviewer"
)

// The properties that a project's events name when its people or its privacy change. Webhooks and exports show these words.
const (
	propPrivate  store.Property = "private"
	propMembers  store.Property = "members"
	propPerson   store.Property = "person" // somebody's name
	propRole     store.Property = "role"
	propDisabled store.Property = "disabled"
)

// MembershipChanges holds, for each new membership, the format of its line in the log of account changes. The verbs take the
// person and the project's key.
var MembershipChanges = map[Membership]string{
	NoMembership:       "removed %s from the members of %s",
	PlainMembership:    "made %s a member of %s",
	ReviewerMembership: "made %s a reviewer of %s",
}

// membershipActs is [MembershipChanges] for a [Purpose].
var membershipActs = map[Membership]string{
	NoMembership:       "remove %s from the members of %s",
	PlainMembership:    "make %s a member of %s",
	ReviewerMembership: "make %s a reviewer of %s",
}

// ProjectPerson is a person with their place in one project.
type ProjectPerson struct {
	Person
	Membership Membership
}

// Memberships lists everybody who is not disabled, by name, with their place in a project. Only admins can.
func (svc *Service) Memberships(ctx context.Context, a store.Actor, key string) ([]ProjectPerson, error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) ([]ProjectPerson, error) {
		p, err := tx.FindProjectAsAdmin(key)
		if err != nil {
			return nil, err
		}
		team, err := People(tx, false)
		if err != nil {
			return nil, err
		}
		return sliceutil.Map(team, func(person Person) (ProjectPerson, error) {
			m, err := membershipOf(tx, p, person.ID)
			return ProjectPerson{person, m}, err
		})
	})
}

// SetMembership changes a person's place in a project. Only admins can.
func (svc *Service) SetMembership(ctx context.Context, a store.Actor, key, email string, m Membership) error {
	return svc.store.InTx(ctx, a, store.Write, func(tx *store.Tx) error {
		tx.AllowArchived() // it can still be read
		p, err := tx.FindProjectAsAdmin(key)
		if err != nil {
			return err
		}
		if err := refusal.CheckOneOf("membership", m, NoMembership, PlainMembership, ReviewerMembership); err != nil {
			return err
		}
		person, err := FindPerson(tx, email)
		if err != nil {
			return err
		}
		was, err := membershipOf(tx, p, person.ID)
		switch {
		case err != nil || m == was:
			return err
		case m == ReviewerMembership && person.Role == store.Viewer:
			return refusal.Invalid.Errorf("%s is a viewer, and viewers cannot review. Change their role first.", person.Name)
		}
		if err := GuardApprovers(tx, Purpose{Act: fmt.Sprintf(membershipActs[m], person.Email, p.Key)}); err != nil {
			return err
		}
		if m == NoMembership {
			err = tx.Exec(`DELETE FROM members WHERE project_id = $1 AND person_id = $2`, p.ID, person.ID)
		} else {
			err = tx.Exec(`INSERT INTO members (project_id, person_id, reviewer) VALUES ($1, $2, $3)
				ON CONFLICT (project_id, person_id) DO UPDATE SET reviewer = excluded.reviewer`, p.ID, person.ID, m == ReviewerMembership)
		}
		if err != nil {
			return err
		}
		if err := applyAccessChange(tx); err != nil {
			return err
		}
		if err := recordAboutPerson(tx, p, person.ID, propMembers, person.Email+" "+string(was), person.Email+" "+string(m)); err != nil {
			return err
		}
		return tx.RecordAccountChange(MembershipChanges[m], person.ID, p.Key)
	})
}

// SetPrivate keeps a project to its members and the admins, or opens it to the team. Only admins can.
// Whoever is shut out loses it at once: their assistants' claims are handed back, and their waits and streams end.
func (svc *Service) SetPrivate(ctx context.Context, a store.Actor, key string, private bool) error {
	return svc.store.InTx(ctx, a, store.Write, func(tx *store.Tx) error {
		tx.AllowArchived() // it can still be read
		p, err := tx.FindProjectAsAdmin(key)
		if err != nil {
			return err
		}
		if p.Private == private {
			return nil
		}
		purpose := Purpose{Act: "open " + p.Key + " to the whole team"}
		if private {
			purpose.Act = "make " + p.Key + " private"
		}
		if err := GuardApprovers(tx, purpose); err != nil {
			return err
		}
		p.Private = private
		if err := tx.Exec(`UPDATE projects SET private = $2 WHERE id = $1`, p.ID, private); err != nil {
			return err
		}
		if err := applyAccessChange(tx); err != nil {
			return err
		}
		if err := tx.RecordSetting(p, propPrivate, strconv.FormatBool(!private), strconv.FormatBool(private)); err != nil {
			return err
		}
		if private {
			return tx.NoteAccountChange("made " + p.Key + " private")
		}
		return tx.NoteAccountChange("opened " + p.Key + " to the whole team")
	})
}

// SeesPrivateProject reports whether a person with this role, and this membership of a project, sees it while it is private.
func SeesPrivateProject(role store.Role, m Membership) bool {
	return role == store.Admin || m != NoMembership
}

func membershipOf(tx *store.Tx, p *store.ProjectRow, personID store.RowID) (Membership, error) {
	reviewer, err := sqldb.Value[bool](tx.SQL, `SELECT reviewer FROM members WHERE project_id = $1 AND person_id = $2`, p.ID, personID)
	switch {
	case sqldb.Missing(err):
		return NoMembership, nil
	case reviewer:
		return ReviewerMembership, nil
	}
	return PlainMembership, err
}

// applyAccessChange follows a change to who is in a project. It makes every wait check its access again, and takes claims and
// questions from whoever has lost it.
func applyAccessChange(tx *store.Tx) error {
	tx.Wake(wake.AccessChanged)
	return tx.Hooks.AccessChanged()
}

// recordPersonChange records a change to a person's account in every active project, since any board may show them.
func recordPersonChange(tx *store.Tx, personID store.RowID, field store.Property, before, after string) error {
	projects, err := store.LoadAll(tx, tx.Project, `SELECT p.id FROM projects p WHERE `+store.ProjectIsActive+` ORDER BY p.id`)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(projects, func(p *store.ProjectRow) error { return recordAboutPerson(tx, p, personID, field, before, after) })
}

// recordAboutPerson is [store.Tx.RecordSetting] for a change to one person. It puts their email address in the event's note,
// so that an export names them too.
func recordAboutPerson(tx *store.Tx, p *store.ProjectRow, personID store.RowID, field store.Property, before, after string) error {
	who, err := tx.Who(personID)
	if err != nil || before == after {
		return err
	}
	return tx.AppendEvent(p, 0, store.Event{Kind: store.EventConfigured, Field: field, Before: before, After: after, Note: who.Email})
}
