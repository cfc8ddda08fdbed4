package schedule

import (
	"cmp"
	"strings"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/notify"
)

// ownerHasAccess is an SQL condition: the person o may change the project p.
const ownerHasAccess = `(o.disabled_at IS NULL AND o.role <> 'viewer' AND ` + store.InProject + `)`

// row is a schedule as it is stored.
type row struct {
	id, templateID, ownerID, lastTaskID store.RowID

	project                           *store.ProjectRow
	publicID, template, cron, problem string
	version                           int
	inputs                            map[string]string
	state                             State
	nextAt                            store.Instant // zero unless it is active
}

// load reads a schedule with no access check. In a write it locks the project, so the row is current.
func load(tx *store.Tx, id store.RowID) (*row, error) {
	r := &row{id: id}
	var projectID store.RowID
	err := tx.Row(`SELECT s.public_id, s.project_id, s.template_id, t.name, s.owner_id, s.version, s.cron, s.inputs, s.state, s.problem,
			s.next_at, s.last_task_id FROM schedules s JOIN templates t ON t.id = s.template_id WHERE s.id = $1`, id).Scan(
		&r.publicID, &projectID, &r.templateID, &r.template, &r.ownerID, &r.version, &r.cron, store.JSON(&r.inputs), &r.state, &r.problem,
		&r.nextAt, &r.lastTaskID)
	if err != nil {
		return nil, err
	}
	r.project, err = tx.Project(projectID)
	return r, err
}

// forEach runs step on each schedule whose id a query finds.
func forEach(tx *store.Tx, step func(*row) error, query string, args ...any) error {
	rows, err := store.LoadAll(tx, func(id store.RowID) (*row, error) { return load(tx, id) }, query, args...)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(rows, step)
}

// find returns a schedule that the caller sees. A task's token sees none, as it sees no templates.
func find(tx *store.Tx, publicID string) (*row, error) {
	missing := refusal.NotFound.Errorf("There is no schedule %s.", textutil.Quote(publicID))
	id, err := tx.QueryID(`SELECT id FROM schedules WHERE public_id = $1`, publicID)
	if err != nil {
		return nil, err
	}
	if id == 0 || tx.Me.TaskID != 0 {
		return nil, missing
	}
	r, err := load(tx, id)
	if err != nil {
		return nil, err
	}
	seen, err := tx.SeesProject(r.project)
	if err != nil {
		return nil, err
	}
	if !seen {
		return nil, missing
	}
	return r, nil
}

// fill puts a cron line and inputs in r, if they can be stored.
func (r *row) fill(line string, inputs map[string]string) error {
	c, err := ParseCron(line)
	if err != nil {
		return err
	}
	var all strings.Builder
	r.cron, r.inputs = c.String(), map[string]string{}
	for name, value := range inputs {
		r.inputs[name] = value
		all.WriteString(name + "=" + value)
	}
	return refusal.CheckSize("text of a schedule's inputs", all.String(), maxInputs)
}

func (r *row) insert(tx *store.Tx) error {
	count, err := tx.Count(`SELECT count(*) FROM schedules WHERE project_id = $1`, r.project.ID)
	if err != nil {
		return err
	}
	if count >= MaxInProject {
		return refusal.TooLarge.Errorf("%s has %d schedules, which is the most that a project can have. Remove one first.", r.project.Key, count)
	}
	r.publicID, r.version = textutil.NewID(), 1
	id, err := tx.Add(`INSERT INTO schedules (public_id, project_id, template_id, owner_id, version, cron, inputs, state, problem, next_at, last_task_id)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
		r.publicID, r.project.ID, r.templateID, r.ownerID, r.version, r.cron, store.JSON(&r.inputs), r.state, r.problem, r.nextAt, r.lastTaskID)
	r.id = store.RowID(id)
	return err
}

func (r *row) save(tx *store.Tx) error {
	return tx.Exec(`UPDATE schedules SET owner_id = $2, version = $3, cron = $4, inputs = $5, state = $6, problem = $7, next_at = $8,
		last_task_id = $9 WHERE id = $1`, r.id, r.ownerID, r.version, r.cron, store.JSON(&r.inputs), r.state, r.problem, r.nextAt, r.lastTaskID)
}

// advance makes the schedule active, and due at its first time after now.
func (r *row) advance(tx *store.Tx) error {
	c, err := ParseCron(r.cron)
	if err != nil {
		return err
	}
	r.state, r.nextAt = Active, store.InstantOf(c.Next(tx.Now.Time(), r.project.TimeZone))
	return nil
}

// halt pauses or stops the schedule, and records that. problem is empty if a person chose it.
func (r *row) halt(tx *store.Tx, state State, problem string) error {
	r.state, r.problem, r.nextAt = state, problem, 0
	if err := r.save(tx); err != nil {
		return err
	}
	return r.record(tx, store.Property(state), problem)
}

// The fields of a [store.EventSchedule], besides the names of [Paused], [Stopped] and each [Result].
const (
	added   store.Property = "added"
	changed store.Property = "changed"
	resumed store.Property = "resumed"
	removed store.Property = "removed"
)

func (r *row) event(what store.Property, cause string) store.Event {
	return store.Event{Kind: store.EventSchedule, Field: what, Before: r.publicID, After: r.template, Note: cmp.Or(cause, Describe(r.cron))}
}

// record adds an event to the project's history.
func (r *row) record(tx *store.Tx, what store.Property, cause string) error {
	return tx.AppendEvent(r.project, 0, r.event(what, cause))
}

// tellOwner notifies the owner, unless they did it themselves or have lost access. what is a word such as "paused".
func (r *row) tellOwner(tx *store.Tx, what, why string) error {
	people, err := tx.QueryIDs(`SELECT o.id FROM actors o, projects p WHERE o.id = $1 AND p.id = $2 AND `+ownerHasAccess, r.ownerID, r.project.ID)
	if err != nil || r.ownerID == tx.Cause {
		return err
	}
	return r.tell(tx, notify.Audience{People: people}, what, why)
}

func (r *row) tell(tx *store.Tx, to notify.Audience, what, why string) error {
	channels, err := notify.ChannelsTo(tx, r.project, to)
	if err != nil {
		return err
	}
	return notify.Enqueue(tx, channels, notify.Notice{
		Reason: notify.ReasonSchedule, Project: r.project.Key, Title: "Schedule " + what + ": " + r.template + " in " + r.project.Key, Note: why,
	}, 0, 0)
}

// callerName names who is acting, to begin a sentence.
func callerName(tx *store.Tx) (string, error) {
	name, err := tx.NameOf(tx.Me.ID)
	return cmp.Or(name, "The operator"), err
}
