package account

import (
	"context"
	"slices"

	"docket/board/approval"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/policy"
)

// policyRow is a project's policy in a [snapshot].
type policyRow struct {
	policy.Policy
	approvers []stableKey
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
	}, `SELECT p.key, p.created_at, p.approvals_needed, p.approvals_not_own, p.approvals_need_passkey, COALESCE(a.email, ''), a.created_at
		FROM projects p LEFT JOIN approvers n ON n.project_id = p.id LEFT JOIN actors a ON a.id = n.person_id WHERE p.approvals_needed > 0`)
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
	p, err := tx.FindProjectAsAdmin(project.name)
	if err != nil {
		return err
	}
	old, err := approval.PolicyOf(tx, p)
	if err != nil {
		return err
	}
	wanted := approval.Policy{Policy: old.Stricter(now.Policy), Approvers: old.Approvers}
	named := r.approversToKeep(r.backup.policies[project].approvers, now.approvers)
	if len(named) > 0 {
		wanted.Approvers, err = sliceutil.Map(named, func(k stableKey) (store.Who, error) {
			return sqldb.One(tx.SQL, store.ScanWho, store.WhoQuery+` WHERE a.email = $1`, k.name)
		})
		if err != nil {
			return err
		}
	}
	switch {
	case len(named) == 0 && len(now.approvers) > 0:
		r.notes.keep("the policy of " + p.Key + " is " + wanted.String() + "; none of its latest approvers is in the backup, so name them again")
	case wanted.String() != old.String():
		r.notes.keep("the policy of " + p.Key + " is " + wanted.String())
	}
	if wanted.String() == old.String() {
		return nil
	}
	return ChangePolicy(tx, p, old, wanted)
}

// approversToKeep returns those who were approvers both then and now. If there are none it returns the present ones whom the
// backup knows, since a policy that names nobody lets any member approve.
func (r *restorer) approversToKeep(then, now []stableKey) []stableKey {
	both := slices.DeleteFunc(slices.Clone(now), func(k stableKey) bool { return !slices.Contains(then, k) })
	if len(both) > 0 {
		return both
	}
	return slices.DeleteFunc(slices.Clone(now), func(k stableKey) bool {
		_, known := r.backup.people[k]
		return !known
	})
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
	var hasReviewers, named bool
	for k, m := range r.present.members {
		if k.project != project || m != ReviewerMembership {
			continue
		}
		hasReviewers = true
		if _, known := r.backup.people[k.person]; !known || !slices.Contains(among, k.person.name) {
			continue
		}
		named = true
		r.notes.keep(k.person.name + " is a reviewer of " + project.name)
		if err := svc.SetMembership(ctx, store.Operator(), project.name, k.person.name, ReviewerMembership); err != nil {
			return err
		}
	}
	if hasReviewers && !named && len(among) > 0 {
		r.notes.keep("any member may review in " + project.name + ", since the backup has none of its latest reviewers; name them again")
	}
	return nil
}
