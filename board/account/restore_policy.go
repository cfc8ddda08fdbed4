package account

import (
	"context"
	"errors"
	"slices"

	"docket/board/approval"
	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/policy"
)

// policyRow is a project's policy in a [snapshot].
type policyRow struct {
	policy.Policy
	approvers []stableKey // a stand-in without an address goes by its name
}

func (a *snapshot) loadPolicies(t *sqldb.Tx) error {
	a.policies = map[stableKey]policyRow{}
	// The file that a restore replaces may be older than policies.
	tables, err := sqldb.Value[int](t, `SELECT count(*) FROM sqlite_schema WHERE name = 'approvers'`)
	if tables == 0 || err != nil {
		return err
	}
	return t.Rows(func(r sqldb.Row) error {
		var project, person stableKey
		var row policyRow
		err := r.Scan(&project.name, &project.at, &row.Needed, &row.NotOwn, &row.Passkey, &person.name, &person.at)
		row.approvers = a.policies[project].approvers
		if person.name != "" {
			row.approvers = append(row.approvers, person)
		}
		a.policies[project] = row
		return err
	}, `SELECT p.key, p.created_at, p.approvals_needed, p.approvals_not_own, p.approvals_need_passkey,
			COALESCE(a.email, NULLIF(a.stand_in_email, ''), a.name, ''), a.created_at
		FROM projects p LEFT JOIN approvers n ON n.project_id = p.id LEFT JOIN actors a ON a.id = n.person_id WHERE p.approvals_needed > 0
		AND p.key NOT LIKE '%`+store.DeletedKeyMark+`%'`)
}

// tightenPolicies makes each of the backup's policies at least as strict as the present one.
func (r *restorer) tightenPolicies(ctx context.Context, svc *Service) error {
	for project, now := range r.present.policies {
		if _, known := r.backup.private[project]; !known || !r.presentIsNewer(project.name) {
			continue
		}
		err := svc.store.InTx(ctx, store.Operator(), store.Write, func(tx *store.Tx) error { return r.tightenPolicy(tx, project, now) })
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *restorer) tightenPolicy(tx *store.Tx, project stableKey, now policyRow) error {
	tx.AllowArchived()
	p, err := tx.FindProjectAsAdmin(project.name)
	if err != nil {
		return err
	}
	old, err := approval.PolicyOf(tx, p)
	if err != nil {
		return err
	}
	wanted := approval.Policy{Policy: old.Stricter(now.Policy), Approvers: old.Approvers}
	if len(now.approvers) > 0 {
		wanted.Approvers, err = sliceutil.Map(r.approversToKeep(r.backup.policies[project].approvers, now.approvers),
			func(k stableKey) (store.Who, error) { return r.personOrStandIn(tx, k) })
		if err != nil {
			return err
		}
	}
	if wanted.String() == old.String() {
		return nil
	}
	r.notes.keep("the policy of " + p.Key + " is " + wanted.String())
	return ChangePolicy(tx, p, old, wanted)
}

// approversToKeep returns those who were approvers both then and now. Failing that it returns the present ones whom the backup
// knows, or else all the present ones, since a policy that names nobody lets any member approve.
func (r *restorer) approversToKeep(then, now []stableKey) []stableKey {
	both := slices.DeleteFunc(slices.Clone(now), func(k stableKey) bool { return !slices.Contains(then, k) })
	if len(both) > 0 {
		return both
	}
	known := slices.DeleteFunc(slices.Clone(now), func(k stableKey) bool {
		_, known := r.backup.people[k]
		return !known
	})
	if len(known) > 0 {
		return known
	}
	return now
}

// personOrStandIn finds a person in the backup. One whom it lacks gets a stand-in, so that nobody approves in their place.
func (r *restorer) personOrStandIn(tx *store.Tx, k stableKey) (store.Who, error) {
	if _, known := r.backup.people[k]; known {
		return sqldb.One(tx.SQL, store.ScanWho, store.WhoQuery+` WHERE a.email = $1`, k.name)
	}
	id, err := tx.QueryID(`SELECT id FROM actors WHERE owner_id = id AND $1 IN (stand_in_email, name) ORDER BY id LIMIT 1`, k.name)
	if id == 0 && err == nil {
		id, err = StandIn(tx, k.name, k.name)
	}
	if err != nil {
		return store.Who{}, err
	}
	return sqldb.One(tx.SQL, store.ScanWho, store.WhoQuery+` WHERE a.id = $1`, id)
}

// keepReviewsNarrow comes after reviewers have been removed. Under a policy that names nobody, a project without reviewers lets any
// member review, so it gets its present ones. That adds no access, since each of them could otherwise review as a member.
func (r *restorer) keepReviewsNarrow(ctx context.Context, svc *Service) error {
	for project := range r.present.policies {
		if _, known := r.backup.private[project]; !known || !r.presentIsNewer(project.name) {
			continue
		}
		anybody, err := store.InTxResult(ctx, svc.store, store.Operator(), store.Read, func(tx *store.Tx) ([]string, error) {
			return sqldb.Values[string](tx.SQL, `SELECT o.email FROM actors o CROSS JOIN projects p WHERE p.key = $1 AND `+approval.CanDecide+`
				AND NOT EXISTS (SELECT 1 FROM approvers WHERE project_id = p.id)
				AND NOT EXISTS (SELECT 1 FROM members WHERE project_id = p.id AND reviewer)`, project.name)
		})
		if err != nil {
			return err
		}
		if err := r.nameReviewers(ctx, svc, project, anybody); err != nil {
			return err
		}
	}
	return nil
}

// nameReviewers makes reviewers of those of a project's present ones who are among some people, given by address.
func (r *restorer) nameReviewers(ctx context.Context, svc *Service, project stableKey, among []string) error {
	var reviewers []stableKey
	var named bool
	for k, m := range r.present.members {
		if k.project != project || m != ReviewerMembership {
			continue
		}
		reviewers = append(reviewers, k.person)
		if _, known := r.backup.people[k.person]; !known || !slices.Contains(among, k.person.name) {
			continue
		}
		named = true
		r.notes.keep(k.person.name + " is a reviewer of " + project.name)
		if err := svc.SetMembership(ctx, store.Operator(), project.name, k.person.name, ReviewerMembership); err != nil {
			return err
		}
	}
	if len(reviewers) == 0 || named || len(among) == 0 {
		return nil
	}
	// None of them can review in the backup. Only an account can be a reviewer, but a policy can name a stand-in.
	return svc.store.InTx(ctx, store.Operator(), store.Write, func(tx *store.Tx) error {
		return r.tightenPolicy(tx, project, policyRow{approvers: reviewers})
	})
}

// noteUnmeetable finds the projects in which no approval or no review can pass, so that the operator hears of them.
func (r *restorer) noteUnmeetable(tx *store.Tx) error {
	projects, err := store.LoadAll(tx, tx.Project, `SELECT p.id FROM projects p WHERE p.approvals_needed > 0 AND `+store.ProjectExists)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(projects, func(p *store.ProjectRow) error {
		restored, err := approval.PolicyOf(tx, p)
		if err != nil {
			return err
		}
		err = approval.MustBeMeetable(tx, p, restored)
		if e, refused := errors.AsType[*refusal.Error](err); refused && e.Code == refusal.Invalid {
			r.notes.unmeetable = append(r.notes.unmeetable, p.Key+" needs "+restored.String())
			return nil
		}
		return err
	})
}
