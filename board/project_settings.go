package board

import (
	"cmp"
	"context"
	"regexp"
	"strconv"
	"strings"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/wake"
)

const (
	defaultLease    = 30 * time.Minute
	maxInstructions = 4000 // characters: they must fit in a reply
)

// What an eventConfigured can name, beside [PropNeedsReview] and [PropLabels]. Webhooks and exports show these words.
const (
	propName         Property = "name"
	propInstructions Property = "instructions"
	propLease        Property = "lease"
	propReminderTime Property = "reminder_time"
	propColumns      Property = "columns"
	propPrivate      Property = "private"
	propMembers      Property = "members"
	propPerson       Property = "person" // somebody's name
	propRole         Property = "role"
	propDisabled     Property = "disabled"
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
}

func (n *NewProject) check() error {
	n.Key, n.Lease = strings.ToUpper(strings.TrimSpace(n.Key)), cmp.Or(n.Lease, defaultLease)
	if !projectKey.MatchString(n.Key) {
		return Invalid.Errorf("A project's key is a letter from A to Z and up to nine more letters or digits, like WEB.")
	}
	return cmp.Or(refusal.CheckLine("project's name", &n.Name, refusal.MaxName), checkLease(n.Lease))
}

// AddProject makes a project with the usual columns. Only admins can.
func (b *Board) AddProject(ctx context.Context, a Actor, n NewProject) (Project, error) {
	return write(ctx, b, a, func(tx *tx) (Project, error) {
		if err := tx.me.mustBeAdmin("add a project"); err != nil {
			return Project{}, err
		}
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
	return p, tx.recordSetting(p, propName, "", n.Name)
}

func (tx *tx) insertProject(n NewProject) (*project, error) {
	tx.topics[wake.AccessChanged] = true // nobody watches it yet
	id, err := tx.id(`INSERT INTO projects (key, name, instructions, private, needs_review, lease_ms, created_at)
		VALUES ($1, $2, '', $3, $4, $5, $6) ON CONFLICT (key) DO NOTHING RETURNING id`,
		n.Key, n.Name, n.Private, n.NeedsReview, n.Lease.Milliseconds(), tx.now)
	if err != nil {
		return nil, err
	}
	if id == 0 {
		return nil, Conflict.Errorf("There is already a project %s. Choose another key.", n.Key)
	}
	if err := tx.addFirstColumns(id); err != nil {
		return nil, err
	}
	return tx.project(id)
}

// ProjectChange is a change to a project's settings. Zero fields change nothing.
type ProjectChange struct {
	Name         string
	Instructions *string
	NeedsReview  *bool
	Lease        time.Duration
	// Seen is the project as the editor saw it. With it, only the fields that differ from it are changed.
	// If somebody else has changed one of those, it is a [Conflict] whose Fields name it: name, instructions or lease.
	Seen *Project
}

func (c ProjectChange) apply(p *project) error {
	seen := cmp.Or(c.Seen, &Project{Name: p.name, Instructions: p.instructions, NeedsReview: p.needsReview, Lease: p.lease})
	collided := collisions{}
	merge(collided, "name", &p.name, seen.Name, cmp.Or(c.Name, seen.Name))
	mergeText(collided, "instructions", &p.instructions, seen.Instructions, *cmp.Or(c.Instructions, &seen.Instructions))
	merge(collided, "needs_review", &p.needsReview, seen.NeedsReview, *cmp.Or(c.NeedsReview, &seen.NeedsReview))
	merge(collided, "lease", &p.lease, seen.Lease, cmp.Or(c.Lease, seen.Lease))
	return cmp.Or(collided.refusal(), refusal.CheckLine("project's name", &p.name, refusal.MaxName), checkLease(p.lease),
		refusal.CheckLength("text of the instructions", p.instructions, maxInstructions))
}

// UpdateProject changes a project's settings. Only admins can.
func (b *Board) UpdateProject(ctx context.Context, a Actor, key string, c ProjectChange) error {
	return b.administer(ctx, a, key, func(tx *tx, p *project) error {
		old := *p
		if err := c.apply(p); err != nil {
			return err
		}
		err := tx.Exec(`UPDATE projects SET name = $2, instructions = $3, needs_review = $4, lease_ms = $5 WHERE id = $1`,
			p.id, p.name, p.instructions, p.needsReview, p.lease.Milliseconds())
		if err != nil {
			return err
		}
		return sliceutil.ForEach([]event{
			{field: propName, before: old.name, after: p.name},
			{field: propInstructions, before: old.instructions, after: p.instructions},
			{field: PropNeedsReview, before: strconv.FormatBool(old.needsReview), after: strconv.FormatBool(p.needsReview)},
			{field: propLease, before: old.lease.String(), after: p.lease.String()},
		}, func(e event) error { return tx.recordSetting(p, e.field, e.before, e.after) })
	})
}

// ProjectSettings returns a project to somebody who may change it. Only admins can.
func (b *Board) ProjectSettings(ctx context.Context, a Actor, key string) (Project, error) {
	return read(ctx, b, a, func(tx *tx) (Project, error) {
		p, err := tx.administered(key)
		if err != nil {
			return Project{}, err
		}
		return tx.showProject(p)
	})
}

func (b *Board) administer(ctx context.Context, a Actor, key string, fn func(*tx, *project) error) error {
	return change(ctx, b, a, func(tx *tx) error {
		p, err := tx.administered(key)
		if err != nil {
			return err
		}
		return fn(tx, p)
	})
}

// administered looks for the project first, so that an outsider is not told that it exists.
func (tx *tx) administered(key string) (*project, error) {
	p, err := tx.findProject(key)
	if err != nil {
		return p, err
	}
	return p, tx.me.mustBeAdmin("change a project's settings")
}
