package board

import (
	"cmp"
	"context"
	"regexp"
	"strconv"
	"strings"
	"time"

	"docket/board/account"
	"docket/board/approval"
	"docket/board/internal/ledger"
	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/internal/wake"
	"docket/board/schedule"
	"docket/board/usage"
	"docket/board/zone"
)

const (
	defaultLease    = 30 * time.Minute
	maxInstructions = 4000 // characters: they must fit in a reply
)

// The settings that a [store.EventConfigured] can name, besides [PropNeedsReview] and [PropLabels]. Webhooks and exports show these words.
const (
	propName         Property = "name"
	propInstructions Property = "instructions"
	propLease        Property = "lease"
	propTimeZone     Property = "time_zone"
	propReminderTime Property = "reminder_time"
	propColumns      Property = "columns"
	propImport       Property = "import" // left out of exports, since it is about this database
)

var projectKey = regexp.MustCompile(`^[A-Z][A-Z0-9]{0,9}$`)

// NewProject describes a project to make.
type NewProject struct {
	// Key is a letter and up to nine more letters or digits. It never changes.
	Key         string
	Name        string
	Private     bool
	NeedsReview bool
	// Lease is 30 minutes by default.
	Lease time.Duration
	// TimeZone is by default that of the person who makes the project, or else UTC.
	TimeZone zone.Name
}

// ProjectChange is a change to a project's settings. Zero fields change nothing.
type ProjectChange struct {
	Name         string
	Instructions *string
	NeedsReview  *bool
	Lease        time.Duration
	TimeZone     zone.Name
	// Budget is for a month. One that points to zero removes the budget.
	Budget *usage.USD
	// Seen is the project as the editor saw it. With it, only the fields that differ from it are changed.
	// If somebody else has changed one of those, it is a [Conflict] whose Fields name it: name, instructions, lease, time_zone or budget.
	Seen *Project
}

// Setup is the first-run form.
type Setup struct {
	Secret    string
	Admin     account.NewPerson // its role is ignored, and it needs a password unless passwords are turned off
	Project   NewProject
	UserAgent string
}

func (n *NewProject) check() error {
	n.Key, n.Lease = strings.ToUpper(strings.TrimSpace(n.Key)), cmp.Or(n.Lease, defaultLease)
	if !projectKey.MatchString(n.Key) {
		return Invalid.Errorf("A project's key is a letter from A to Z and up to nine more letters or digits, like WEB.")
	}
	n.TimeZone = cmp.Or(n.TimeZone, zone.UTC)
	return cmp.Or(refusal.CheckLine("project's name", &n.Name, refusal.MaxName), checkLease(n.Lease), checkTimeZone(&n.TimeZone))
}

// checkTimeZone checks a zone's name, and rewrites it as the zone database spells it.
func checkTimeZone(name *zone.Name) (err error) {
	*name, err = zone.Parse(string(*name))
	return err
}

// AddProject makes a project with the usual columns. Only admins can.
func (b *Board) AddProject(ctx context.Context, a Actor, n NewProject) (Project, error) {
	return inTxResult(ctx, b, a, store.Write, func(tx *tx) (Project, error) {
		if err := tx.Me.MustBeAdmin("add a project"); err != nil {
			return Project{}, err
		}
		n := n // this function may run again
		n.TimeZone = cmp.Or(n.TimeZone, tx.Me.TimeZone)
		if err := n.check(); err != nil {
			return Project{}, err
		}
		p, err := tx.addProject(n)
		if err != nil {
			return Project{}, err
		}
		return tx.showProject(p)
	})
}

func (tx *tx) addProject(n NewProject) (*project, error) {
	p, err := tx.insertProject(n)
	if err != nil {
		return nil, err
	}
	p.LastNumber, err = tx.lastDeletedNumber(p.Key) // the event below stores it
	if err != nil {
		return nil, err
	}
	return p, tx.RecordSetting(p.ProjectRow, propName, "", n.Name)
}

func (tx *tx) insertProject(n NewProject) (*project, error) {
	tx.Wake(wake.AccessChanged) // no wait watches the new project yet, so have them all check again
	id, err := tx.QueryID(`INSERT INTO projects (key, name, instructions, private, needs_review, lease_ms, time_zone, created_at)
		VALUES ($1, $2, '', $3, $4, $5, $6, $7) ON CONFLICT (key) DO NOTHING RETURNING id`,
		n.Key, n.Name, n.Private, n.NeedsReview, n.Lease.Milliseconds(), n.TimeZone, tx.Now)
	if err != nil {
		return nil, err
	}
	if id == 0 {
		return nil, Conflict.Errorf("There is already a project %s. Choose another key.", n.Key)
	}
	if err := tx.addDefaultColumns(id); err != nil {
		return nil, err
	}
	return tx.project(id)
}

// apply merges the change into p, in memory, and checks the result. It returns the budget that p should have.
func (c ProjectChange) apply(p *project) (budget usage.USD, _ error) {
	seen := cmp.Or(c.Seen, &Project{
		Name: p.Name, Instructions: p.Instructions, NeedsReview: p.NeedsReview, Lease: p.Lease, TimeZone: p.TimeZone, Budget: usage.Budget{Limit: p.Budget},
	})
	if c.TimeZone != "" && c.TimeZone != seen.TimeZone {
		if err := checkTimeZone(&c.TimeZone); err != nil {
			return 0, err
		}
	}
	collided := collisions{}
	merge(collided, "name", &p.Name, seen.Name, cmp.Or(c.Name, seen.Name))
	mergeText(collided, "instructions", &p.Instructions, seen.Instructions, *cmp.Or(c.Instructions, &seen.Instructions))
	merge(collided, "needs_review", &p.NeedsReview, seen.NeedsReview, *cmp.Or(c.NeedsReview, &seen.NeedsReview))
	merge(collided, "lease", &p.Lease, seen.Lease, cmp.Or(c.Lease, seen.Lease))
	merge(collided, "time_zone", &p.TimeZone, seen.TimeZone, cmp.Or(c.TimeZone, seen.TimeZone))
	budget = p.Budget
	merge(collided, "budget", &budget, seen.Budget.Limit, *cmp.Or(c.Budget, &seen.Budget.Limit))
	return budget, cmp.Or(collided.refusal(), refusal.CheckLine("project's name", &p.Name, refusal.MaxName), checkLease(p.Lease),
		refusal.CheckLength("text of the instructions", p.Instructions, maxInstructions))
}

// UpdateProject changes a project's settings. Only admins can.
func (b *Board) UpdateProject(ctx context.Context, a Actor, key string, c ProjectChange) error {
	return b.inProjectAsAdmin(ctx, a, key, func(tx *tx, p *project) error {
		old := *p.ProjectRow
		budget, err := c.apply(p)
		if err != nil {
			return err
		}
		if old.NeedsReview && !p.NeedsReview && p.Policy.IsSet() {
			return errReviewStaysOn
		}
		err = tx.Exec(`UPDATE projects SET name = $2, instructions = $3, needs_review = $4, lease_ms = $5, time_zone = $6 WHERE id = $1`,
			p.ID, p.Name, p.Instructions, p.NeedsReview, p.Lease.Milliseconds(), p.TimeZone)
		if err != nil {
			return err
		}
		if p.TimeZone != old.TimeZone {
			if err := tx.retimeOverdue(p); err != nil {
				return err
			}
			if err := schedule.Retime(tx.Tx, p.ProjectRow); err != nil {
				return err
			}
		}
		if err := ledger.SetBudget(tx.Tx, p.ProjectRow, budget); err != nil {
			return err
		}
		return sliceutil.ForEach([]store.Event{
			{Field: propName, Before: old.Name, After: p.Name},
			{Field: propInstructions, Before: old.Instructions, After: p.Instructions},
			{Field: PropNeedsReview, Before: strconv.FormatBool(old.NeedsReview), After: strconv.FormatBool(p.NeedsReview)},
			{Field: propLease, Before: old.Lease.String(), After: p.Lease.String()},
			{Field: propTimeZone, Before: string(old.TimeZone), After: string(p.TimeZone)},
		}, func(e store.Event) error {
			return tx.RecordSetting(p.ProjectRow, e.Field, e.Before, e.After)
		})
	})
}

// SetPolicy replaces or removes a project's policy, which applies at once to its open questions. Only admins can.
func (b *Board) SetPolicy(ctx context.Context, a Actor, key string, n approval.NewPolicy) error {
	return b.inProjectAsAdmin(ctx, a, key, func(tx *tx, p *project) error {
		old, err := approval.PolicyOf(tx.Tx, p.ProjectRow)
		if err != nil {
			return err
		}
		wanted, err := tx.readPolicy(p, old, n)
		if err != nil || wanted.String() == old.String() {
			return err
		}
		if n.Seen != nil && *n.Seen != old.String() {
			changed := Conflict.Errorf("Somebody else has changed the policy meanwhile, so nothing was saved. Read theirs first.")
			changed.Fields = map[string]string{string(approval.PropPolicy): changed.Message}
			return changed
		}
		if err := approval.MustBeMeetable(tx.Tx, p.ProjectRow, wanted); err != nil {
			return err
		}
		purpose, confirm := account.Purpose{Act: "set the policy of " + p.Key + " to " + wanted.String()}, account.GuardApprovers
		if wanted.Passkey {
			confirm = account.RequirePasskey // or an admin who has none could never change the policy again
		}
		if err := confirm(tx.Tx, purpose); err != nil {
			return err
		}
		return account.ChangePolicy(tx.Tx, p.ProjectRow, old, wanted)
	})
}

// readPolicy checks a new policy and finds its approvers. One whom the old policy names may stay, even without access.
func (tx *tx) readPolicy(p *project, old approval.Policy, n approval.NewPolicy) (approval.Policy, error) {
	if err := n.Check(); err != nil || !n.IsSet() {
		return approval.Policy{}, err
	}
	ids, err := sliceutil.Map(n.Approvers, func(name string) (store.RowID, error) {
		for _, who := range old.Approvers {
			if textutil.EmailKey(who.Address()) == textutil.EmailKey(name) {
				return who.ID, nil
			}
		}
		return tx.addressee(p, name)
	})
	if err != nil {
		return approval.Policy{}, err
	}
	approvers, err := approval.People(tx.Tx, sliceutil.Unique(ids))
	return approval.Policy{Policy: n.Policy, Approvers: approvers}, err
}

// PolicyCandidates lists, by name, the people whom a project's policy names or could name. Only admins can.
func (b *Board) PolicyCandidates(ctx context.Context, a Actor, key string) ([]approval.Candidate, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) ([]approval.Candidate, error) {
		p, err := tx.findProjectAsAdmin(key)
		if err != nil {
			return nil, err
		}
		return approval.Candidates(tx.Tx, p.ProjectRow)
	})
}

// ProjectSettings returns a project to somebody who may change it. Only admins can.
func (b *Board) ProjectSettings(ctx context.Context, a Actor, key string) (Project, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (Project, error) {
		p, err := tx.findProjectAsAdmin(key)
		if err != nil {
			return Project{}, err
		}
		return tx.showProject(p)
	})
}

// SetUp uses a one-time link to make the first admin and a project, and signs the admin in.
func (b *Board) SetUp(ctx context.Context, s Setup) (account.Session, error) {
	return b.Accounts.AddFirstAdmin(ctx, s.Secret, s.Admin, s.UserAgent, func(t *store.Tx) error {
		if err := s.Project.check(); err != nil {
			return err
		}
		_, err := txOf(t).addProject(s.Project)
		return err
	})
}

// inProjectAsAdmin runs fn in a write transaction on a project whose settings the actor may change.
func (b *Board) inProjectAsAdmin(ctx context.Context, a Actor, key string, fn func(*tx, *project) error) error {
	return b.inTx(ctx, a, store.Write, func(tx *tx) error {
		p, err := tx.findProjectAsAdmin(key)
		if err != nil {
			return err
		}
		return fn(tx, p)
	})
}

// findProjectAsAdmin finds a project whose settings the caller may change.
func (tx *tx) findProjectAsAdmin(key string) (*project, error) {
	row, err := tx.FindProjectAsAdmin(key)
	if err != nil {
		return nil, err
	}
	return tx.project(row.ID)
}
