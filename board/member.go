package board

import (
	"context"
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
	// NoMembership still sees a project that is not private.
	NoMembership Membership = "none"
	// PlainMembership sees the project even if it is private.
	PlainMembership Membership = "member"
	// ReviewerMembership is also sent its reviews. Without reviewers, any member may decide them.
	ReviewerMembership Membership = "reviewer"
)

// ProjectPerson is a person with their place in one project.
type ProjectPerson struct {
	Person
	Membership Membership
}

// Memberships lists everybody who is not disabled, by name, with their place in a project. Only admins can.
func (b *Board) Memberships(ctx context.Context, a Actor, key string) ([]ProjectPerson, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) ([]ProjectPerson, error) {
		p, err := tx.findProjectAsAdmin(key)
		if err != nil {
			return nil, err
		}
		team, err := tx.team(false)
		if err != nil {
			return nil, err
		}
		return sliceutil.Map(team, func(person Person) (ProjectPerson, error) {
			m, err := tx.membership(p, person.ID)
			return ProjectPerson{person, m}, err
		})
	})
}

func (tx *tx) membership(p *project, personID store.RowID) (Membership, error) {
	reviewer, err := sqldb.Value[bool](tx.SQL, `SELECT reviewer FROM members WHERE project_id = $1 AND person_id = $2`, p.ID, personID)
	switch {
	case sqldb.Missing(err):
		return NoMembership, nil
	case reviewer:
		return ReviewerMembership, nil
	}
	return PlainMembership, err
}

var membershipChanges = map[Membership]string{
	NoMembership:       "removed %s from the members of %s",
	PlainMembership:    "made %s a member of %s",
	ReviewerMembership: "made %s a reviewer of %s",
}

// SetMembership changes a person's place in a project. Only admins can.
func (b *Board) SetMembership(ctx context.Context, a Actor, key, email string, m Membership) error {
	return b.administer(ctx, a, key, func(tx *tx, p *project) error {
		if err := refusal.CheckOneOf("membership", m, NoMembership, PlainMembership, ReviewerMembership); err != nil {
			return err
		}
		person, err := tx.person(email)
		if err != nil {
			return err
		}
		was, err := tx.membership(p, person.ID)
		switch {
		case err != nil || m == was:
			return err
		case m == ReviewerMembership && person.Role == Viewer:
			return Invalid.Errorf("%s is a viewer, and viewers cannot review. Change their role first.", person.Name)
		case m == NoMembership:
			err = tx.Exec(`DELETE FROM members WHERE project_id = $1 AND person_id = $2`, p.ID, person.ID)
		default:
			err = tx.Exec(`INSERT INTO members (project_id, person_id, reviewer) VALUES ($1, $2, $3)
				ON CONFLICT (project_id, person_id) DO UPDATE SET reviewer = excluded.reviewer`, p.ID, person.ID, m == ReviewerMembership)
		}
		if err != nil {
			return err
		}
		if err := tx.accessAltered(); err != nil {
			return err
		}
		if err := tx.recordAboutPerson(p, person.ID, propMembers, person.Email+" "+string(was), person.Email+" "+string(m)); err != nil {
			return err
		}
		return tx.RecordAccountChange(membershipChanges[m], person.ID, p.Key)
	})
}

// SetPrivate keeps a project to its members and the admins, or opens it to the team. Only admins can.
// Whoever is shut out loses it at once: their assistants' claims are handed back, and their waits and streams end.
func (b *Board) SetPrivate(ctx context.Context, a Actor, key string, private bool) error {
	return b.administer(ctx, a, key, func(tx *tx, p *project) error {
		if p.Private == private {
			return nil
		}
		p.Private = private
		if err := tx.Exec(`UPDATE projects SET private = $2 WHERE id = $1`, p.ID, private); err != nil {
			return err
		}
		if err := tx.accessAltered(); err != nil {
			return err
		}
		if err := tx.RecordSetting(p.ProjectRow, propPrivate, strconv.FormatBool(!private), strconv.FormatBool(private)); err != nil {
			return err
		}
		if private {
			return tx.NoteAccountChange("made " + p.Key + " private")
		}
		return tx.NoteAccountChange("opened " + p.Key + " to the whole team")
	})
}

// accessAltered follows a change to who is in a project.
func (tx *tx) accessAltered() error {
	tx.Wake(wake.AccessChanged)
	return tx.followAccess()
}

func (tx *tx) reviewers(p *project) ([]store.RowID, error) {
	return tx.QueryIDs(`SELECT o.id FROM members m JOIN actors o ON o.id = m.person_id
		WHERE m.project_id = $1 AND m.reviewer AND o.role <> 'viewer' AND o.disabled_at IS NULL`, p.ID)
}

// recordPersonChange records a change to a person's account in every project, since any board may show them.
func (tx *tx) recordPersonChange(personID store.RowID, field Property, before, after string) error {
	projects, err := store.LoadAll(tx.Tx, tx.project, `SELECT id FROM projects ORDER BY id`)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(projects, func(p *project) error { return tx.recordAboutPerson(p, personID, field, before, after) })
}

// recordAboutPerson is recordSetting for a change to one person. Their address is the note, so that an export names them too.
func (tx *tx) recordAboutPerson(p *project, personID store.RowID, field Property, before, after string) error {
	who, err := tx.Who(personID)
	if err != nil || before == after {
		return err
	}
	return tx.AppendEvent(p.ProjectRow, 0, store.Event{Kind: store.EventConfigured, Field: field, Before: before, After: after, Note: who.Email})
}

// isAboutPerson recognises the events of recordAboutPerson, which are the only changes of settings with a note.
func isAboutPerson(e store.Event) bool { return e.Kind == store.EventConfigured && e.Note != "" }

// What a project's event can say has changed about its people. Webhooks and exports show these words.
const (
	propPrivate  Property = "private"
	propMembers  Property = "members"
	propPerson   Property = "person" // somebody's name
	propRole     Property = "role"
	propDisabled Property = "disabled"
)
